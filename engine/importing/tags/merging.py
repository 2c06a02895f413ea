"""Matches a file's tags with those that the plant already has."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from engine.domain.measurements.tags import Tag
from engine.domain.quantities.tag_units import as_stored, continues
from engine.domain.vocabulary import folded


def match_tags(arriving: Sequence[Tag], stored: Sequence[Tag]) -> list[Tag]:
    """Return for each arriving tag the stored one that it continues, or else itself under a name that is free."""
    by_alias: dict[str, list[Tag]] = defaultdict(list)
    for tag in stored:
        for alias in () if tag.parts else tag.imported_as or (tag.name,):
            by_alias[folded(alias)].append(tag)
    taken = {folded(tag.name) for tag in stored}
    by_name = {folded(tag.name): tag for tag in stored if not tag.parts}
    exact = [_fitting(tag, by_alias[folded(tag.imported_as[0])]) for tag in arriving]
    claimed = {found.id for found in exact if found}
    matched = []
    for tag, found in zip(arriving, exact, strict=True):
        namesake = by_name.get(folded(tag.name))
        if not found and namesake and namesake.id not in claimed and _may_be_the_same(tag, namesake):
            found = _fitting(tag, [namesake])
        if found is None:
            found = replace(tag, name=_free_name(tag, taken))
            taken.add(folded(found.name))
        claimed.add(found.id)
        matched.append(found)
    return matched


def as_new_tag(tag: Tag, others: Sequence[Tag]) -> Tag:
    """Return the arriving tag under a name that none of the others has."""
    return replace(tag, name=_free_name(tag, {folded(other.name) for other in others}))


def in_unit_of(readings: pd.DataFrame, arriving: Tag, tag: Tag) -> pd.DataFrame:
    return readings.assign(value=as_stored(readings["value"], arriving, tag))


def _fitting(tag: Tag, candidates: list[Tag]) -> Tag | None:
    """Find a candidate whose unit is the same or converts. A missing unit fits, unless it changes the parameter."""
    fits = [other for other in candidates if other.unit == tag.unit]
    fits += [other for other in candidates if continues(tag, other)]
    unitless = [other for other in candidates if not (tag.unit and other.unit)]
    fits += [other for other in unitless if not tag.unit or other.parameter == tag.parameter] * (len(candidates) == 1)
    return fits[0] if fits else None


def _may_be_the_same(tag: Tag, namesake: Tag) -> bool:
    """Tell whether two tags of one name may be one, because at most one of them says where it is measured."""
    is_bare = folded(tag.imported_as[0]) == folded(tag.name)
    return is_bare or (namesake.imported_as == (namesake.name,) and not namesake.site and not tag.place)


def _free_name(tag: Tag, taken: set[str]) -> str:
    full = tag.imported_as[0]
    names = [tag.name, full, *([f"{full} ({tag.unit})"] if tag.unit else [])]
    numbered = (f"{full} ({number})" for number in range(2, len(taken) + 3))
    return next(name for options in (names, numbered) for name in options if folded(name) not in taken)
