"""Which of a file's series are one tag, and what each tag is called."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.domain.quantities.parameters import place_word, recognise_parameter, recognise_place, without_place
from engine.domain.quantities.tag_units import new_tag
from engine.domain.quantities.units import can_convert, plain_unit, split_unit
from engine.domain.tags import Place, Tag
from engine.domain.vocabulary import folded
from engine.importing.layout.titles import Title, without_period
from engine.importing.rows.skips import SkippedRows
from engine.importing.tags.series import Series, same_values

_FEW = 3


@dataclass(frozen=True, eq=False)
class Block:
    """The series of one table."""

    sheet: str
    title: Title
    series: list[Series]
    fates: SkippedRows

    @property
    def label(self) -> str:
        place = self.title.caption if _is_surely_a_place(self.title.caption) else ""
        sheet = without_period(self.sheet)
        return self.title.site or (place if not recognise_place(sheet) else "") or sheet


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
    blocks = [replace(block, series=_distinctly_named(block, file_stem, len(blocks) == 1)) for block in blocks]
    labels = _block_labels(blocks)
    if not any(labels) and not any(s.site or recognise_place(s.name) for block in blocks for s in block.series):
        labels = [place_word(file_stem)] * len(blocks)
    grouped: dict[tuple[str, str], list[list[tuple[Series, Block]]]] = defaultdict(list)
    spellings: dict[tuple[str, str], tuple[str, str]] = {}
    for block, label in zip(blocks, labels, strict=True):
        for series in block.series:
            where = series.site if label.casefold() in series.site.casefold() else f"{label} {series.site}".strip()
            spelling = spellings.setdefault((folded(where), folded(series.name)), (where, series.name))
            by_unit = grouped[spelling]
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
    shown = f"{shown} ({plain_unit(series.unit)})" if unit_tells and series.unit else shown
    return replace(new_tag(shown, series.unit, split_unit(name)[0]), site=site, place=place, imported_as=(full,))


def _site_of_place(where: str) -> str:
    """The place "North Works effluent" is at North Works; "Aeration tank 2" is at no particular site."""
    rest = without_place(where)
    if recognise_place(where) == Place.PROCESS:
        return where if len(re.findall(r"[a-zA-Z]{3,}", rest)) > 1 else ""
    return rest if re.search(r"[^\W\d]", rest) else ""


def _name_from_surroundings(block: Block, file_stem: str, is_only_table: bool) -> str:
    caption, sheet, file = block.title.caption, without_period(block.sheet), without_period(file_stem)
    telling = [name for name in (caption, sheet, file) if recognise_parameter(name) or re.search(r"\d", name)]
    others = [file] if is_only_table else [sheet, caption, file]
    return next(filter(None, (block.title.tag, *telling, *others, file_stem)))


def _distinctly_named(block: Block, file_stem: str, is_only_table: bool) -> list[Series]:
    """Columns with one heading are different instruments. A column headed "Value" is named by what else there is."""
    fallback = split_unit(_name_from_surroundings(block, file_stem, is_only_table))
    named = [
        series if series.name else replace(series, name=fallback[0], unit=series.unit or fallback[1])
        for series in block.series
    ]
    columns: dict[tuple[str, str], dict[str, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))
    for series in named:
        numbered = columns[series.site, folded(series.name)][plain_unit(series.unit)]
        numbered.setdefault(series.column, len(numbered) + 1)
    renamed = []
    for series in named:
        by_unit = columns[series.site, folded(series.name)]
        own = plain_unit(series.unit)
        rivals = [unit for unit in by_unit if unit != own and series.column not in by_unit[unit]]
        name = f"{series.name} ({own})" if any(can_convert(unit, own) for unit in rivals) else series.name
        number = by_unit[own][series.column]
        renamed.append(replace(series, name=f"{name} ({number})" if number > 1 else name))
    return renamed


def _block_labels(blocks: list[Block]) -> list[str]:
    """Tables with the same headings continue one another, unless their titles or their readings say otherwise."""
    labels = [block.label for block in blocks]
    sharing: dict[tuple[str, str], list[tuple[int, Series]]] = defaultdict(list)
    for index, block in enumerate(blocks):
        for series in block.series:
            sharing[folded(series.site), folded(series.name)].append((index, series))
    apart: set[int] = set()
    clashing: set[int] = set()
    for shared in sharing.values():
        if len({labels[index] for index, _ in shared}) > 1:
            apart |= {index for index, _ in shared}
        for (one, first), (other, second) in _overlapping(shared):
            if one != other and labels[one] == labels[other] and _disagree(first, second):
                clashing |= {one, other}
    for index, block in enumerate(blocks):
        if index not in apart and not _speaks_for_itself(block):
            labels[index] = ""
    for index, label in zip(sorted(clashing), _told_apart([blocks[index] for index in sorted(clashing)]), strict=True):
        labels[index] = label
    return labels


def _speaks_for_itself(block: Block) -> bool:
    """Whether its label counts though no other table shares its headings."""
    has_row_sites = any(series.site for series in block.series)
    return _is_surely_a_place(block.label) or (bool(block.title.site) and not has_row_sites)


def _is_surely_a_place(label: str) -> bool:
    """A lone sheet called "Raw" or "Final" more often speaks of the data than of the water."""
    return bool(recognise_place(f"the {label}"))


def _told_apart(blocks: list[Block]) -> list[str]:
    captions = [block.title.caption for block in blocks]
    if all(captions) and len(set(captions)) > 1:
        return captions
    seen: Counter[str] = Counter()
    labels = []
    for block in blocks:
        seen[block.sheet] += 1
        labels.append(f"{block.sheet} ({seen[block.sheet]})".strip() if seen[block.sheet] > 1 else block.sheet)
    return labels


def _overlapping(shared: list[tuple[int, Series]]) -> Iterator[tuple[tuple[int, Series], tuple[int, Series]]]:
    """Each series with the one before it that reaches latest, where their periods meet."""
    latest, *rest = sorted(shared, key=lambda item: item[1].time[0])
    for item in rest:
        if item[1].time[0] <= latest[1].time[-1]:
            yield latest, item
        latest = max(latest, item, key=lambda item: item[1].time[-1])


def _disagree(earlier: Series, later: Series) -> bool:
    """They differ at the times that they share, or run side by side and share none."""
    if plain_unit(earlier.unit) != plain_unit(later.unit):
        return False
    _, mine, theirs = np.intersect1d(earlier.time, later.time, return_indices=True)
    if not len(mine):
        return min((earlier.time > later.time[0]).sum(), (later.time < earlier.time[-1]).sum()) > _FEW
    different = int((~same_values(earlier.value[mine], later.value[theirs])).sum())
    return different > min(_FEW, min(len(earlier.time), len(later.time)) // 2)
