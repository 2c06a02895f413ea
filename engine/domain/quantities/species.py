"""Tells what nitrogen or phosphorus is weighed as: nitrate as NO3 is 4.4 times the same nitrate as N.

A species is an element, N or P, or an ion such as NO3. It is "" where nothing says.
"""

import re
import unicodedata
from functools import cache, lru_cache

from engine.domain.quantities.units import can_convert, known_unit
from engine.domain.vocabulary import alphanumeric, phrase_pattern, resource, words_of


def element_of(species: str) -> str:
    return str(resource("species")["species"][species]["element"]) if species else ""


def is_ion(species: str) -> bool:
    return species != element_of(species)


def mass_ratio(species: str, to: str) -> float | None:
    """Return what a result as one species is multiplied by to give the other, or None if it cannot be converted."""
    if not species or species == to or not (is_ion(species) or is_ion(to)):
        return 1.0
    if element_of(species) != element_of(to):
        return None
    table = resource("species")["species"]
    return float(table[to]["mass"] / table[species]["mass"])


def is_by_mass(unit: str) -> bool:
    """Tell whether the species makes a difference to a unit, as it does to mg/L and not to mmol/L."""
    return can_convert(unit, "mg/L") or can_convert(unit, "kg/d")


@lru_cache(maxsize=4096)
def split_species(unit: str) -> tuple[str, str]:
    """Split a unit from the species that it states: "mg NO3/L" and "mg/L as NO3" are both mg/L and NO3."""
    text = "".join(unicodedata.normalize("NFKC", unit).split())
    for found in _in_unit().finditer(text):
        rest = known_unit(text[: found.start()] + text[found.end() :])
        if rest and is_by_mass(rest):
            return rest, _by_name()[alphanumeric(found[1])]
    return unit, ""


@lru_cache(maxsize=4096)
def species_in_name(name: str) -> str:
    """Return the species that a name states: NO3 for "Nitrate as NO3", N for "NO3-N", and none for a bare "NO3"."""
    words = words_of(name)
    if found := _in_name().search(words):
        return _by_name()[alphanumeric(found[1])]
    elements = resource("species")["element_words"]
    return next((element for element, phrases in elements.items() if phrase_pattern(*phrases).search(words)), "")


def without_species(name: str) -> str:
    """Return a name's words without its "as PO4", which says nothing of what is measured."""
    return _in_name().sub(" ", words_of(name))


@cache
def _spellings() -> dict[str, str]:
    """Return the species by spelling, the longest first, so that NO3-N is not taken for NO3."""
    table = resource("species")["species"]
    spellings = [(words_of(name), species) for species, entry in table.items() for name in (species, *entry["names"])]
    return dict(sorted(spellings, key=lambda spelling: -len(spelling[0])))


@cache
def _by_name() -> dict[str, str]:
    return {alphanumeric(name): species for name, species in _spellings().items()}


@cache
def _in_unit() -> re.Pattern[str]:
    names = "|".join(name.replace(" ", "[-_]?") for name in _spellings())
    return re.compile(rf"[-_,(]?(?:as|以)?({names})(?:3?[-−+](?![a-z]))?计?\)?", re.IGNORECASE)


@cache
def _in_name() -> re.Pattern[str]:
    """Return the pattern of a species in a name, after "as" or an unrecognised unit, as in "Nitrate (ppm NO3)"."""
    names = "|".join(name.replace(" ", " ?") for name in _spellings())
    after_a_word = r"(?<![a-z])(?:(?:as|als|pp[mb]|[mμu]g(?: ?l)?) |as(?=[a-z]{2}\d))"
    return re.compile(rf"(?:{after_a_word}|以 ?)({names})(?![a-z\d])")
