"""From a table whose layout is known to its series of readings."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from engine.domain.language import tr
from engine.domain.readings import Qualifier
from engine.importing import size_limits
from engine.importing.answers import Answers, bad_answer
from engine.importing.cells import Column, Kind
from engine.importing.fields import Field
from engine.importing.flag_columns import Flags, read_flags, subjects_of
from engine.importing.labels import Labels, RowKeys, add_key_for_clashes, find_keys, is_a_check, unwanted_rows
from engine.importing.layout import Layout
from engine.importing.numeric_times import NO_TIME
from engine.importing.parameters import recognise_parameter
from engine.importing.roles import Role
from engine.importing.row_checks import reject_shifted_rows, reject_undated_rows
from engine.importing.series import Series
from engine.importing.skips import Reason, RowFates, describe_cell
from engine.importing.times import read_written_times
from engine.importing.titles import Period
from engine.importing.units import split_unit, tidy_unit
from engine.importing.values import Results, find_sentinels, proven_mark, read_results, supply_limits
from engine.importing.vocabulary import CHINESE
from engine.importing.zones import to_instants


@dataclass
class Findings:
    """What the operator should hear of, besides skipped rows."""

    no_values: Counter[str] = field(default_factory=Counter)
    """How often each text or sentinel stood in place of a value."""
    without_limit: Counter[str] = field(default_factory=Counter)
    unused_columns: dict[str, None] = field(default_factory=dict)
    offsets_dropped: bool = False


@dataclass(frozen=True)
class Context:
    zone: str | None
    answers: Answers
    findings: Findings


@dataclass(frozen=True)
class _Rows:
    """A table's rows, counted from its first."""

    keys: RowKeys
    time: np.ndarray
    date_only: np.ndarray
    usable: np.ndarray
    """Positions of the rows that may hold readings, in order of time."""


def extract(layout: Layout, period: Period, fates: RowFates, context: Context) -> list[Series]:
    rows = _read_rows(layout, period, fates, context)
    flags = read_flags(layout, rows.usable, context.answers)
    table_mark = proven_mark([measure.cells for measure in layout.measures])
    groups = _split(rows.usable, rows.keys.groups())
    size_limits.check_tags(len(groups) * len(layout.measures))
    found: list[Series] = []
    for measure in layout.measures:
        if not is_a_check(measure.heading.name) and not is_a_check(measure.heading.site):
            results = _results(measure, layout, flags, table_mark, context)
            _count_states(measure, results, rows.usable, context.findings)
            found += _measure_series(measure, layout, rows, groups, results, context)
    for series in found:
        fates.mark(series.rows, None)
    keys = [labels.field for labels in (*rows.keys.tags, *rows.keys.sites)]
    unused = [column for column in layout.having(Role.NONE, Role.IGNORED) + layout.unheaded if column not in keys]
    context.findings.unused_columns |= dict.fromkeys(column.title for column in unused)
    return found


def _read_rows(layout: Layout, period: Period, fates: RowFates, context: Context) -> _Rows:
    first = layout.measures[0].first_row
    has_number = np.any([measure.cells.kinds == Kind.NUMBER.value for measure in layout.measures], axis=0)
    keys = find_keys(layout, has_number, context.answers)
    groups = keys.groups()
    written = read_written_times(layout.time, groups, period, context.answers)
    usable = written.time != NO_TIME
    rejected = [*unwanted_rows(keys, layout), (reject_shifted_rows(layout, usable), Reason.SHIFTED)]
    for rows, reason in rejected:
        fates.skip(first, rows & usable if reason == Reason.NO_NAME else rows, reason)
        usable &= ~rows
        has_number &= ~rows
    reject_undated_rows(layout, written.time == NO_TIME, has_number, fates)
    add_key_for_clashes(keys, layout, written.time, usable)
    time = to_instants(written, keys.groups(), context.zone, context.answers)
    fates.skip(first, usable, Reason.NO_VALUE)
    fates.skip(first, usable & (time == NO_TIME), Reason.NO_SUCH_TIME)
    order = np.flatnonzero(usable & (time != NO_TIME))
    context.findings.offsets_dropped |= context.zone is None and not np.isnan(written.offset).all()
    if (time[1:] < time[:-1]).any():
        order = order[np.argsort(time[order], kind="stable")]
    return _Rows(keys, time, written.date_only, order)


def _split(rows: np.ndarray, groups: np.ndarray) -> list[np.ndarray]:
    if not groups.any():
        return [rows]
    codes = groups[rows]
    codes = codes.astype(np.min_scalar_type(codes.max(initial=0)))  # small integers sort in linear time
    parts = np.split(rows[np.argsort(codes, kind="stable")], np.cumsum(np.bincount(codes))[:-1])
    return [part for part in parts if len(part)]


def _results(measure: Field, layout: Layout, flags: list[Flags], table_mark: str, context: Context) -> Results:
    mark = _decimal_mark(measure, table_mark, context.answers)
    results = read_results(measure.cells, mark)
    for flag in flags:
        if measure in flag.measures:
            np.maximum(results.quality, flag.quality, out=results.quality)
            np.copyto(results.qualifier, flag.qualifier, where=flag.qualifier != 0)
    for limits in layout.having(Role.LIMIT):
        lacking = (results.qualifier == Qualifier.BELOW) & ~(results.value > 0)
        if lacking.any() and measure in subjects_of(limits, layout, context.answers):
            results.value[lacking] = read_results(limits.cells, mark).value[lacking]
    return results


def _decimal_mark(measure: Field, table_mark: str, answers: Answers) -> str:
    numbers, codes = measure.cells.texts.numbers, measure.cells.codes
    mark = proven_mark([measure.cells]) or table_mark
    if mark in (".", ","):
        if mark == table_mark:
            answers.learn("decimal", "point" if mark == "." else "comma")
        return mark
    in_doubt = numbers.in_doubt[codes]
    marks, usual = set(numbers.mark[codes[in_doubt]]), "," if measure.sheet.separator == ";" else "."
    # Whole numbers beside 1,234 hint at thousands; 1.234 beside 7 is just a trimmed decimal.
    if marks <= {usual} and not answers.known("decimal") and (mark != "?" or not marks):
        return usual
    if not marks:
        return usual
    row = int(np.argmax(in_doubt))
    question = tr(
        "Is the decimal mark a point or a comma? {number} at {place} can be read either way.",
        number=measure.cells.text(row),
        place=describe_cell(measure.sheet, measure.first_row + row, measure.at),
    )
    return "." if answers.ask("decimal", question, ("point", "comma")) == "point" else ","


def _count_states(measure: Field, results: Results, usable: np.ndarray, findings: Findings) -> None:
    if measure.counts[Kind.NUMBER] < measure.filled:
        cells = measure.cells
        states = usable[np.isnan(results.value[usable]) & (results.qualifier[usable] == 0)]
        codes, counts = np.unique(cells.codes[states], return_counts=True)
        for text, count in zip(cells.texts.values[codes], counts.tolist(), strict=True):
            findings.no_values[text[:40]] += count * bool(text)


def _measure_series(
    measure: Field, layout: Layout, rows: _Rows, groups: list[np.ndarray], results: Results, context: Context
) -> Iterator[Series]:
    units = _row_units(measure, layout, context.answers)
    is_chinese = bool(CHINESE.search("".join(found.heading.name for found in (*layout.time.fields, measure))))
    is_long = bool(rows.keys.tags)
    for group in filter(len, groups):
        tag, tag_unit = split_unit(rows.keys.tag_at(group[0]))
        name = " ".join(filter(None, (tag, measure.heading.measured)))
        for unit, members in _by_unit(group, units, tag_unit or measure.heading.unit):
            value, qualifier = results.value[members], results.qualifier[members]
            if qualifier.any():
                value = supply_limits(value, qualifier, _stated_limit(name, measure, context.answers))
                context.findings.without_limit[name] += int((np.isnan(value) & (qualifier != 0)).sum())
            if np.isnan(value).any():
                members, value = members[~np.isnan(value)], value[~np.isnan(value)]
            sentinels = find_sentinels(value, recognise_parameter(name, unit), is_chinese)
            if sentinels.any():
                codes, counts = np.unique(value[sentinels], return_counts=True)
                context.findings.no_values.update({f"{c:g}": int(n) for c, n in zip(codes, counts, strict=True)})
                members, value = members[~sentinels], value[~sentinels]
            if len(members):
                yield Series(
                    name,
                    unit,
                    f"{rows.keys.site_at(members[0])} {measure.heading.site}".strip(),
                    layout.measures[0].at if is_long else measure.at,
                    rows.time[members],
                    value,
                    results.qualifier[members],
                    results.quality[members],
                    rows.date_only[members],
                    members.astype(np.int32) + measure.first_row,
                )


def _row_units(measure: Field, layout: Layout, answers: Answers) -> tuple[np.ndarray, list[str]] | None:
    """From a column of units, or from cells such as "8.2 mg/L"."""
    for column in layout.having(Role.UNIT):
        if measure in subjects_of(column, layout, answers):
            labels = Labels.of(column)
            return labels.codes, list(map(tidy_unit, labels.names))
    units = measure.cells.texts.numbers.unit
    return Column.of(units[measure.cells.codes]).labels() if units.any() else None


def _by_unit(
    group: np.ndarray, units: tuple[np.ndarray, list[str]] | None, usual: str
) -> Iterator[tuple[str, np.ndarray]]:
    """Rows that state no unit take the heading's, or else the only one that the tag's other rows state."""
    if units is None:
        yield usual, group
        return
    codes, names = units[0][group], units[1]
    present = {code: names[code] for code in np.unique(codes)}
    stated = set(present.values()) - {""}
    usual = usual or (min(stated) if len(stated) == 1 else "")
    members = {
        unit: group[np.isin(codes, [code for code, name in present.items() if (name or usual) == unit])]
        for unit in dict.fromkeys(name or usual for name in present.values())
    }
    yield from sorted(members.items(), key=lambda item: -len(item[1]))


def _stated_limit(name: str, measure: Field, answers: Answers) -> float:
    answer = answers.known(f"limit:{name}")
    limit = float(Column.of([answer or measure.heading.limit]).plain_numbers()[0])
    if answer and not limit > 0:
        raise bad_answer(f"limit:{name}", answer, "0.05")
    return limit
