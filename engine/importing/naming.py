"""Which of a file's series are one tag, and what each tag is called."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from engine.domain.tags import Place, Tag
from engine.importing.parameters import recognise_parameter, recognise_place, without_place
from engine.importing.series import Series, same_values
from engine.importing.skips import RowFates
from engine.importing.titles import Title, read_period, without_period
from engine.importing.units import can_convert, split_unit

_FEW = 3


@dataclass(frozen=True, eq=False)
class Block:
    """The series of one table."""

    sheet: str
    title: Title
    series: list[Series]
    fates: RowFates

    @property
    def label(self) -> str:
        return self.title.site or self.title.place or without_period(self.sheet)


@dataclass(frozen=True)
class Named:
    tag: Tag
    where: str
    """The site or place, as the file words it."""
    parts: list[tuple[Series, Block]]


def name_series(blocks: list[Block], file_stem: str) -> list[Named]:
    """A tag is called by its heading, after its site or place where the file has several.

    It is imported as the longer form even where the file has one, so that another site's file never lands on it.
    """
    blocks = [replace(block, series=_distinctly_named(block, file_stem)) for block in blocks]
    labels = _block_labels(blocks)
    grouped: dict[tuple[str, str], list[list[tuple[Series, Block]]]] = defaultdict(list)
    for block, label in zip(blocks, labels, strict=True):
        for series in block.series:
            where = series.site if label.casefold() in series.site.casefold() else f"{label} {series.site}".strip()
            by_unit = grouped[where, series.name]
            alike = next((parts for parts in by_unit if can_convert(series.unit, parts[0][0].unit)), None)
            if alike is None:
                by_unit.append(alike := [])
            alike.append((series, block))
    has_several = len({where for where, _ in grouped}) > 1
    return [
        Named(_tag(where, name, parts, has_several, len(by_unit) > 1), where, parts)
        for (where, name), by_unit in grouped.items()
        for parts in by_unit
    ]


def _tag(where: str, name: str, parts: list[tuple[Series, Block]], has_several: bool, unit_tells: bool) -> Tag:
    series, block = parts[0]
    full = name if name.casefold().startswith(f"{where.casefold()} ") else f"{where} {name}".strip()
    shown = full if has_several else name
    place = recognise_place(name) or recognise_place(where)
    names_a_site = series.site or block.title.site or (where and place == Place.UNKNOWN)
    site = where if names_a_site else ""
    if recognise_place(site):
        site = _site_of_place(site)
    return Tag(
        name=f"{shown} ({series.unit})" if unit_tells and series.unit else shown,
        unit=series.unit,
        parameter=recognise_parameter(name, series.unit),
        site=site,
        place=place,
        imported_as=(full,),
    )


def _site_of_place(where: str) -> str:
    """ "North Works effluent" is at North Works; "Aeration tank 2" is at no particular site."""
    rest = without_place(where)
    if recognise_place(where) == Place.PROCESS:
        return where if len(re.findall(r"[a-zA-Z]{3,}", rest)) > 1 else ""
    return rest if len(re.sub(r"[\W\d]", "", rest)) > 2 else ""


def _distinctly_named(block: Block, file_stem: str) -> list[Series]:
    """Columns with one heading are different instruments. A column headed "Value" is named by what else there is."""
    fallback = split_unit(block.title.tag or without_period(block.sheet) or without_period(file_stem) or file_stem)
    named = [
        series if series.name else replace(series, name=fallback[0], unit=series.unit or fallback[1])
        for series in block.series
    ]
    columns: dict[tuple[str, str], list[Series]] = defaultdict(list)
    for series in named:
        columns[series.site, series.name].append(series)
    renamed = []
    for series in named:
        twins = [twin for twin in columns[series.site, series.name] if twin.column != series.column]
        rivals = [twin for twin in twins if can_convert(twin.unit, series.unit)]
        name = f"{series.name} ({series.unit})" if any(twin.unit != series.unit for twin in rivals) else series.name
        earlier = sum(twin.unit == series.unit and twin.column < series.column for twin in rivals)
        renamed.append(replace(series, name=f"{name} ({earlier + 1})" if earlier else name))
    return renamed


def _block_labels(blocks: list[Block]) -> list[str]:
    """Tables with the same headings continue one another, unless their titles or their values say otherwise."""
    labels = [block.label for block in blocks]
    sharing: dict[tuple[str, str], list[tuple[int, Series]]] = defaultdict(list)
    for index, block in enumerate(blocks):
        for series in block.series:
            sharing[series.site, series.name].append((index, series))
    apart: set[int] = set()
    clashing: set[int] = set()
    for shared in sharing.values():
        if len({labels[index] for index, _ in shared}) > 1:
            apart |= {index for index, _ in shared}
        for (one, first), (other, second) in combinations(shared, 2):
            if one != other and labels[one] == labels[other] and _disagree(first, second):
                clashing |= {one, other}
    seen: Counter[str] = Counter()
    for index, block in enumerate(blocks):
        if index in clashing:
            is_period = any(read_period([block.sheet]))
            seen[block.sheet] += 1
            number = f"({seen[block.sheet]})" if seen[block.sheet] > 1 else ""
            labels[index] = f"{labels[index] if is_period else ''} {block.sheet} {number}".strip()
        elif not (index in apart or block.title.site or recognise_place(labels[index])):
            labels[index] = ""
    return labels


def _disagree(one: Series, other: Series) -> bool:
    if one.time[0] > other.time[-1] or other.time[0] > one.time[-1] or one.unit != other.unit:
        return False
    _, mine, theirs = np.intersect1d(one.time, other.time, return_indices=True)
    different = int((~same_values(one.value[mine], other.value[theirs])).sum())
    return different > min(_FEW, min(len(one.time), len(other.time)) // 2)
