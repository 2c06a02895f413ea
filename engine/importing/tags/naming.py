"""Decides which of a file's series are one tag, and what each tag is called."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.domain.measurements.tags import Place, Tag
from engine.domain.quantities.parameters import place_word, recognise_parameter, recognise_place, without_place
from engine.domain.quantities.tag_units import new_tag
from engine.domain.quantities.units import can_convert, plain_unit, split_unit
from engine.domain.vocabulary import folded
from engine.importing.layout.titles import Title, without_period
from engine.importing.rows.skips import SkippedRows
from engine.importing.tags.series import Series, same_values

# Two tables may differ in this many readings and still continue one another. It is a judgement that allows for
# corrections.
_FEW_DIFFERENCES = 3


@dataclass(frozen=True, eq=False)
class TableSeries:
    """Holds the series of one table."""

    sheet: str
    title: Title
    series: list[Series]
    skipped_rows: SkippedRows
    sheet_label: str
    """The sheet's name without its month or year."""

    @property
    def label(self) -> str:
        place = self.title.caption if _is_surely_a_place(self.title.caption) else ""
        return self.title.site or (place if not recognise_place(self.sheet_label) else "") or self.sheet_label


@dataclass(frozen=True)
class NamedSeries:
    """Holds a tag with its series, which may come from several tables."""

    tag: Tag
    where: str
    """The site or place, as the file words it."""
    parts: list[tuple[Series, TableSeries]]


def name_series(tables: list[TableSeries], file_stem: str) -> list[NamedSeries]:
    """Gather series into tags, each named by its heading, after its site or place where the file has several.

    A tag is imported as the longer form even where the file has one site, so that another site's file never lands on
    it.
    """
    tables = [replace(table, series=_distinctly_named(table, file_stem, len(tables) == 1)) for table in tables]
    labels = _table_labels(tables)
    if not any(labels) and not any(s.site or recognise_place(s.name) for table in tables for s in table.series):
        labels = [place_word(file_stem)] * len(tables)
    grouped: dict[tuple[str, str], list[list[tuple[Series, TableSeries]]]] = defaultdict(list)
    spellings: dict[tuple[str, str], tuple[str, str]] = {}
    for table, label in zip(tables, labels, strict=True):
        for series in table.series:
            where = series.site if label.casefold() in series.site.casefold() else f"{label} {series.site}".strip()
            spelling = spellings.setdefault((folded(where), folded(series.name)), (where, series.name))
            by_unit = grouped[spelling]
            alike = next((parts for parts in by_unit if can_convert(series.unit, parts[0][0].unit)), None)
            if alike is None:
                by_unit.append(alike := [])
            alike.append((series, table))
    has_several = len({where for where, _ in grouped}) > 1
    return [
        NamedSeries(_tag(where, name, parts, has_several, len(by_unit) > 1), where, parts)
        for (where, name), by_unit in grouped.items()
        for parts in by_unit
    ]


def _tag(where: str, name: str, parts: list[tuple[Series, TableSeries]], has_several: bool, needs_unit: bool) -> Tag:
    series, table = parts[0]
    full = name if name.casefold().startswith(f"{where.casefold()} ") else f"{where} {name}".strip()
    shown = full if has_several else name
    place = recognise_place(name) or recognise_place(where)
    names_a_site = series.site or table.title.site or (where and place == Place.UNKNOWN)
    site = where if names_a_site else ""
    if recognise_place(site):
        site = _site_of_place(site)
    shown = f"{shown} ({plain_unit(series.unit)})" if needs_unit and series.unit else shown
    return replace(new_tag(shown, series.unit, split_unit(name)[0]), site=site, place=place, imported_as=(full,))


def _site_of_place(where: str) -> str:
    """Return the site in a place's name: North Works for "North Works effluent", and none for "Aeration tank 2"."""
    rest = without_place(where)
    if recognise_place(where) == Place.PROCESS:
        return where if len(re.findall(r"[a-zA-Z]{3,}", rest)) > 1 else ""
    return rest if re.search(r"[^\W\d]", rest) else ""


def _name_from_surroundings(table: TableSeries, file_stem: str, is_only_table: bool) -> str:
    caption, sheet, file = table.title.caption, table.sheet_label, without_period(file_stem)
    specific = [name for name in (caption, sheet, file) if recognise_parameter(name) or re.search(r"\d", name)]
    others = [file] if is_only_table else [sheet, caption, file]
    return next(filter(None, (table.title.tag, *specific, *others, file_stem)))


def _distinctly_named(table: TableSeries, file_stem: str, is_only_table: bool) -> list[Series]:
    """Name apart the columns that share a heading, and name one headed "Value" after its title, sheet or file."""
    fallback = split_unit(_name_from_surroundings(table, file_stem, is_only_table))
    named = [
        series if series.name else replace(series, name=fallback[0], unit=series.unit or fallback[1])
        for series in table.series
    ]
    named = [replace(series, name=f"{series.name} {series.name_part}".strip()) for series in named]
    columns: dict[tuple[str, str], dict[str, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))
    for series in named:
        numbered = columns[series.site, folded(series.name)][plain_unit(series.unit)]
        numbered.setdefault(series.column, len(numbered) + 1)
    renamed = []
    for series in named:
        by_unit = columns[series.site, folded(series.name)]
        own = plain_unit(series.unit)
        other_units = [unit for unit in by_unit if unit != own and series.column not in by_unit[unit]]
        name = f"{series.name} ({own})" if any(can_convert(unit, own) for unit in other_units) else series.name
        number = by_unit[own][series.column]
        renamed.append(replace(series, name=f"{name} ({number})" if number > 1 else name))
    return renamed


def _table_labels(tables: list[TableSeries]) -> list[str]:
    """Return a label for each table. Those with the same headings share one, unless titles or readings differ."""
    labels = [table.label for table in tables]
    sharing: dict[tuple[str, str], list[tuple[int, Series]]] = defaultdict(list)
    for index, table in enumerate(tables):
        for series in table.series:
            sharing[folded(series.site), folded(series.name)].append((index, series))
    apart: set[int] = set()
    clashing: set[int] = set()
    for shared in sharing.values():
        if len({labels[index] for index, _ in shared}) > 1:
            apart |= {index for index, _ in shared}
        for (one, first), (other, second) in _overlapping(shared):
            if one != other and labels[one] == labels[other] and _disagree(first, second):
                clashing |= {one, other}
    for index, table in enumerate(tables):
        if index not in apart and not _label_counts_alone(table):
            labels[index] = ""
    for index, label in zip(
        sorted(clashing), _distinct_labels([tables[index] for index in sorted(clashing)]), strict=True
    ):
        labels[index] = label
    return labels


def _label_counts_alone(table: TableSeries) -> bool:
    """Tell whether a table's label counts even though no other table shares its headings."""
    has_row_sites = any(series.site for series in table.series)
    return _is_surely_a_place(table.label) or (bool(table.title.site) and not has_row_sites)


def _is_surely_a_place(label: str) -> bool:
    """Tell whether a label names a place. A lone "Raw" or "Final" more often describes the data than the water."""
    return bool(recognise_place(f"the {label}"))


def _distinct_labels(tables: list[TableSeries]) -> list[str]:
    captions = [table.title.caption for table in tables]
    if all(captions) and len(set(captions)) > 1:
        return captions
    seen: Counter[str] = Counter()
    labels = []
    for table in tables:
        seen[table.sheet] += 1
        labels.append(f"{table.sheet} ({seen[table.sheet]})".strip() if seen[table.sheet] > 1 else table.sheet)
    return labels


def _overlapping(shared: list[tuple[int, Series]]) -> Iterator[tuple[tuple[int, Series], tuple[int, Series]]]:
    """Pair each series with the earlier one that reaches latest, where their periods meet."""
    latest, *rest = sorted(shared, key=lambda item: item[1].time[0])
    for item in rest:
        if item[1].time[0] <= latest[1].time[-1]:
            yield latest, item
        latest = max(latest, item, key=lambda item: item[1].time[-1])


def _disagree(earlier: Series, later: Series) -> bool:
    """Tell whether two series differ at the times that they share, or run side by side and share none."""
    if plain_unit(earlier.unit) != plain_unit(later.unit):
        return False
    _, mine, theirs = np.intersect1d(earlier.time, later.time, return_indices=True)
    if not len(mine):
        return min((earlier.time > later.time[0]).sum(), (later.time < earlier.time[-1]).sum()) > _FEW_DIFFERENCES
    different = int((~same_values(earlier.value[mine], later.value[theirs])).sum())
    return different > min(_FEW_DIFFERENCES, min(len(earlier.time), len(later.time)) // 2)
