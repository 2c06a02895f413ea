"""Recognises what a heading measures, and where, from its English or Chinese words."""

import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from engine.domain.measurements.tags import Place
from engine.domain.quantities.species import split_species, without_species
from engine.domain.quantities.units import can_convert, tidy_unit
from engine.domain.vocabulary import alphanumeric, phrase_pattern, resource, words_of


@dataclass(frozen=True)
class ValueTraits:
    """Says how far a parameter's numbers can go, in any of its units."""

    signed: bool | None = None
    """Whether it can be negative; None where nobody knows."""
    large: bool = True
    """It can run to thousands."""
    bounded: bool = False
    """It never reaches 999 or -99."""


@dataclass(frozen=True)
class _Parameter:
    unit: str
    other_units: tuple[str, ...]
    element: str
    traits: ValueTraits
    names: tuple[str, ...]
    whole_names: frozenset[str]
    unless: tuple[str, ...]

    @cached_property
    def _alphanumeric_names(self) -> list[str]:
        return [alphanumeric(name) for name in (*self.names, *self.whole_names)]

    def match_length(self, words: str, unit: str) -> int:
        """Return the length of its longest name in the words, or 0 if none is there or the unit rules it out."""
        letters = words.replace(" ", "")
        if not any(name in letters for name in self._alphanumeric_names):
            return 0
        fits_unit = not unit or unit in self.other_units or can_convert(unit, self.unit)
        if not fits_unit or phrase_pattern(*self.unless).search(words):
            return 0
        if self.whole_names and re.sub(r"[\d ]", "", without_place(words)) in self.whole_names:
            return 1
        return max((len(found.replace(" ", "")) for found in phrase_pattern(*self.names).findall(words)), default=0)


def parameter_codes() -> tuple[str, ...]:
    return tuple(_parameters())


def is_never_negative(parameter: str) -> bool:
    return value_traits(parameter).signed is False


def element_measured(parameter: str) -> str:
    """Return N or P for a form of nitrogen or phosphorus, and "" for anything else."""
    return _parameters()[parameter].element if parameter in _parameters() else ""


def value_traits(parameter: str, unit: str = "") -> ValueTraits:
    """Return how far a parameter's numbers can go. Of an unknown one, only a concentration's sign is known."""
    if parameter in _parameters():
        return _parameters()[parameter].traits
    return ValueTraits(signed=False) if can_convert(split_species(unit)[0], "mg/L") else ValueTraits()


@lru_cache(maxsize=4096)
def recognise_parameter(name: str, unit: str = "") -> str:
    """Return a code such as TN, or "" if the name says none or the unit rules it out, as kg/d does for TN."""
    unit = split_species(tidy_unit(unit))[0]
    wordings = dict.fromkeys((without_species(name), words_of(name), words_of(name.lower())))  # the last for CODcr
    return next(filter(None, (_best_match(words, unit) for words in wordings)), "")


def _best_match(words: str, unit: str) -> str:
    lengths = {code: parameter.match_length(words, unit) for code, parameter in _parameters().items()}
    best = max(lengths, key=lengths.__getitem__)
    return best if lengths[best] else ""


@lru_cache(maxsize=4096)
def recognise_place(name: str) -> Place:
    """Return the place that a name says. A tank's outlet is in the process; both inlet and outlet say nothing."""
    found = {place for place, pattern in _places().items() if pattern.search(words_of(name))}
    if Place.PROCESS in found:
        return Place.PROCESS
    if not found:
        return Place(resource("parameters")["leading_places"].get(words_of(name).partition(" ")[0], ""))
    return found.pop() if len(found) == 1 else Place.UNKNOWN


def place_word(name: str) -> str:
    """Return the word by which a name says inlet or outlet, or "" if it says neither or both."""
    found = [match[0] for place in (Place.INLET, Place.OUTLET) if (match := _places()[place].search(words_of(name)))]
    return found[0] if len(found) == 1 else ""


def without_place(name: str) -> str:
    for pattern in _places().values():
        name = pattern.sub("", name)
    name = " ".join(name.split()).strip(" -_/,")
    return "" if name.lower() in resource("parameters")["leading_places"] else name


@cache
def _places() -> dict[Place, re.Pattern[str]]:
    return {Place(place): phrase_pattern(*words) for place, words in resource("parameters")["places"].items()}


@cache
def _parameters() -> dict[str, _Parameter]:
    data = resource("parameters")
    return {
        code: _Parameter(
            unit=entry["unit"],
            other_units=tuple(entry.get("also", ())),
            element=entry.get("element", ""),
            traits=ValueTraits(*(entry.get(trait, False) for trait in ("signed", "large", "bounded"))),
            names=tuple(entry["names"]),
            whole_names=frozenset(map(alphanumeric, entry.get("alone", ()))),
            unless=(*data["unless"], *entry.get("unless", ())),
        )
        for code, entry in data["parameters"].items()
    }
