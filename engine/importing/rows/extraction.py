"""Extracts the series of readings from a table whose layout is known."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.readings import Qualifier, Quality
from engine.domain.quantities.parameters import recognise_parameter
from engine.domain.quantities.units import split_unit
from engine.importing import size_limits
from engine.importing.answers import Answers
from engine.importing.cells.gap_codes import NO_READING, judge_gap_codes
from engine.importing.cells.sheet import Column, describe_cell
from engine.importing.cells.texts import CellKind
from engine.importing.cells.time_numbers import NO_TIME
from engine.importing.cells.values import CellResults, proven_decimal_mark, read_results, supply_limits
from engine.importing.layout.role_names import ColumnRole, LineRole
from engine.importing.layout.titles import Title
from engine.importing.notes import ImportNotes
from engine.importing.roles.columns import month_columns
from engine.importing.roles.fields import Field
from engine.importing.roles.layout import Layout
from engine.importing.roles.result_column import pair_units
from engine.importing.rows.clashes import add_key_for_clashes
from engine.importing.rows.detection_limits import carry_over_limit, limit_columns, stated_limit, with_row_limits
from engine.importing.rows.flag_columns import Flags, read_flags
from engine.importing.rows.labels import RowKeys, find_keys, is_qc_sample, unwanted_rows
from engine.importing.rows.row_checks import reject_shifted_rows, reject_undated_rows
from engine.importing.rows.row_units import by_unit, row_units
from engine.importing.rows.skips import SkippedRows, SkipReason
from engine.importing.rows.sorting import RowOrder, sort_rows
from engine.importing.rows.stated_units import are_fractions, unit_above
from engine.importing.rows.unknown_columns import ask_role, remember_role, settle_unknown_columns
from engine.importing.tags.series import Series
from engine.importing.times.stated_zones import ClockFinder
from engine.importing.times.written import read_written_times
from engine.importing.times.zones import to_instants

_MARK_NAMES = {".": "point", ",": "comma"}


@dataclass(frozen=True)
class ReadContext:
    zone: str | None
    answers: Answers
    notes: ImportNotes


@dataclass(frozen=True)
class _Rows:
    """Holds what is known of a table's rows, which are counted from its first."""

    keys: RowKeys
    usable: np.ndarray
    """Whether each may hold readings."""
    order: RowOrder
    date_only: np.ndarray
    on_sheet: np.ndarray
    has_reading: np.ndarray
    """These last three follow `order`."""


def extract_series(layout: Layout, title: Title, skipped_rows: SkippedRows, context: ReadContext) -> list[Series]:
    """Return a series for each measure, tag, site and unit, and record why any other row was skipped.

    The layout is left with the roles that the rows have shown its columns to have.
    """
    _check_times(layout, context.answers)
    rows = _read_rows(layout, title, skipped_rows, context)
    settle_unknown_columns(layout, rows.keys, rows.usable, context.answers)
    pair_units(layout)
    flags = read_flags(layout, rows.usable, context.answers)
    table_mark = proven_decimal_mark([measure.cells for measure in layout.measures])
    size_limits.check_tags(len(rows.order.series) * len(layout.measures))
    found: list[Series] = []
    for measure in layout.measures:
        if measure.is_chosen or not (is_qc_sample(measure.heading.name) or is_qc_sample(measure.heading.site)):
            mark = _decimal_mark(measure, table_mark, context.answers)
            results = _results(measure, flags, mark, title, context.notes)
            _settle_brackets(measure, results, rows.usable, context.answers)
            _count_states(measure, results, rows.usable, context.notes)
            found += _measure_series(measure, layout, title, rows, results, context)
    used = rows.usable.copy()
    used[rows.order.rows[~rows.has_reading]] = False
    skipped_rows.use(layout.measures[0].first_row, used)
    unused = layout.having(ColumnRole.NONE, ColumnRole.IGNORED) + layout.unheaded
    context.notes.unused_columns |= dict.fromkeys(column.title for column in unused if not column.is_chosen)
    return found


def _check_times(layout: Layout, answers: Answers) -> None:
    """Stop at a doubt about the columns of time, and remember a time of day that only its numbers have shown."""
    if month_columns(layout):
        raise ClearwellError(
            tr(
                "Its columns are months. Put the readings one under another, each with its date, or if its rows are "
                'days, give one month\'s column the role "value".'
            )
        )
    if layout.time.doubt:
        ask_role(*layout.time.doubt)
    for found, role in layout.time.roles().items():
        if found in layout.time.parts.values() and not found.heading.role:
            remember_role(found, role, answers)


def _read_rows(layout: Layout, title: Title, skipped_rows: SkippedRows, context: ReadContext) -> _Rows:
    first, answers = layout.measures[0].first_row, context.answers
    has_number = np.any([measure.cells.kinds == CellKind.NUMBER.value for measure in layout.measures], axis=0)
    keys = find_keys(layout, has_number, answers)
    period = replace(title.period, month=layout.month, day=0) if layout.month else title.period
    written = read_written_times(layout.time, keys.groups(), period, answers)
    usable = written.time != NO_TIME
    rejected = [*unwanted_rows(keys, layout), (reject_shifted_rows(layout, usable, answers), SkipReason.SHIFTED)]
    for rows, reason in rejected:
        skipped_rows.skip(first, rows & usable if reason == SkipReason.NO_NAME else rows, reason)
        usable &= ~rows
        has_number &= ~rows
    reject_undated_rows(layout, written.time == NO_TIME, has_number, skipped_rows, answers)
    add_key_for_clashes(keys, layout, written.time, usable, answers)
    groups = keys.groups()
    clock = ClockFinder(context.zone, answers, context.notes)
    written = clock.settle(written, layout.time, title.having(LineRole.ZONE), groups)
    time = to_instants(written, groups, context.zone, answers)
    skipped_rows.skip(first, usable, SkipReason.NO_VALUE)
    skipped_rows.skip(first, usable & (time == NO_TIME), SkipReason.NO_SUCH_TIME)
    usable &= time != NO_TIME
    has_no_offset = np.isnan(written.offset)
    context.notes.offsets_dropped |= context.zone is None and (bool(written.region) or not has_no_offset.all())
    context.notes.offsets_missing |= written.region in ("", context.zone) and bool((has_no_offset & usable).any())
    order = sort_rows(time, usable, groups)
    return _Rows(keys, usable, order, order.of(written.date_only), order.rows + first, np.zeros(len(order.rows), bool))


def _results(measure: Field, flags: list[Flags], mark: str, title: Title, notes: ImportNotes) -> CellResults:
    """Read a measure's cells, with the qualities and qualifiers that other columns give them."""
    results = read_results(measure.cells, mark)
    for flag in flags:
        if measure in flag.measures:
            np.maximum(results.quality, flag.quality, out=results.quality)
            np.copyto(results.qualifier, flag.qualifier, where=flag.qualifier != 0)
    for line in title.having(LineRole.GAP_CODE):
        is_gap = (results.value == Column.of([line.value]).plain_numbers()[0]) & (results.qualifier == 0)
        results.value[is_gap] = np.nan
        notes.no_values[line.value] += int(is_gap.sum())
    return results


def _decimal_mark(measure: Field, table_mark: str, answers: Answers) -> str:
    numbers, codes = measure.cells.texts.numbers, measure.cells.codes
    if answers.insists("decimal"):
        answers.note_use("decimal")
        return "." if answers.given("decimal") == "point" else ","
    mark = proven_decimal_mark([measure.cells]) or table_mark
    if mark in _MARK_NAMES:
        answers.note_stated("decimal", agrees=answers.given("decimal") == _MARK_NAMES[mark])
        if mark == table_mark:
            answers.learn("decimal", _MARK_NAMES[mark])
        return mark
    ambiguous = numbers.ambiguous[codes]
    marks, usual = set(numbers.mark[codes[ambiguous]]), "," if measure.sheet.separator == ";" else "."
    # Whole numbers beside 1,234 hint at thousands; 1.234 beside 7 is just a trimmed decimal.
    if marks <= {usual} and not answers.known("decimal") and (mark != "?" or not marks):
        return usual
    if not marks:
        return usual
    row = int(np.argmax(ambiguous))
    question = tr(
        "Is the decimal mark a point or a comma? {number} at {place} can be read either way.",
        number=measure.cells.text(row),
        place=describe_cell(measure.sheet, measure.first_row + row, measure.at),
    )
    return "." if answers.ask("decimal", question, ("point", "comma")) == "point" else ","


def _settle_brackets(measure: Field, results: CellResults, usable: np.ndarray, answers: Answers) -> None:
    """Ask what brackets round a number mean, and change the results to suit."""
    cells = measure.cells
    if (
        not cells.texts.numbers.bracketed.any()
        or not (rows := cells.texts.numbers.bracketed[cells.codes] & usable).any()
    ):
        return
    row = int(np.argmax(rows))
    question = tr(
        "What do the brackets mean in {number} at {place}: a negative number, an uncertain result, or one below that "
        "detection limit?",
        number=cells.text(row),
        place=describe_cell(measure.sheet, measure.first_row + row, measure.at),
    )
    match answers.ask("brackets", question, ("negative", "uncertain", "below")):
        case "negative":
            results.value[rows] = 0 - results.value[rows]
        case "below":
            results.qualifier[rows] = Qualifier.BELOW
        case _:
            results.quality[rows] = np.maximum(results.quality[rows], Quality.UNCERTAIN)


def _count_states(measure: Field, results: CellResults, usable: np.ndarray, notes: ImportNotes) -> None:
    if measure.counts[CellKind.NUMBER] < measure.filled:
        cells = measure.cells
        states = (
            usable
            & (cells.codes > 0)
            & (cells.kinds != CellKind.NUMBER.value)
            & np.isnan(results.value)
            & (results.qualifier == 0)
        )
        codes, counts = np.unique(cells.codes[states], return_counts=True)
        for text, count in zip(cells.texts.at(codes), counts.tolist(), strict=True):
            notes.no_values[text[:40]] += count * bool(text)


def _measure_series(
    measure: Field, layout: Layout, title: Title, rows: _Rows, results: CellResults, context: ReadContext
) -> Iterator[Series]:
    order, units = rows.order, row_units(measure, layout, rows.order, context.answers)
    values, qualifiers, qualities = map(order.of, (results.value, results.qualifier, results.quality))
    is_long = bool(rows.keys.tags)
    for part in order.series:
        tag, tag_unit = split_unit(rows.keys.tag_at(order.rows[part.start]))
        name = " ".join(filter(None, (tag, measure.heading.measured)))
        usual = tag_unit or measure.heading.unit or ("" if units else unit_above(name, measure, layout, title))
        for unit, members in by_unit(part, units, usual):
            value, qualifier = values[members], qualifiers[members]
            if not units and are_fractions(value, unit, measure, context.answers):
                value = np.round(value * 100, 10)
            if qualifier.any():
                limits = limit_columns(measure, layout, results.decimal_mark, context.answers)
                value = with_row_limits(value, qualifier, order.rows[members], unit, limits)
                in_header = measure.heading.limit or "".join(line.value for line in title.having(LineRole.LIMIT)[:1])
                value = supply_limits(value, qualifier, stated_limit(name, unit, in_header, context.answers))
                carry_over_limit(value, qualifier, f"last-limit:{name} {unit}", context.answers)
                has_no_limit = np.isnan(value) & (qualifier == Qualifier.BELOW)
                context.notes.without_limit[name] += int(has_no_limit.sum())
                value[has_no_limit] = 0
            quality = np.maximum(qualities[members], _judged(value, qualifier, name, unit, context.notes))
            is_reading = quality != NO_READING
            rows.has_reading[members] |= is_reading
            if is_reading.any():
                series = Series(
                    name,
                    unit,
                    f"{rows.keys.site_at(order.rows[part.start])} {measure.heading.site}".strip(),
                    layout.measures[0].at if is_long else measure.at,
                    order.time[members],
                    value,
                    qualifiers[members],
                    quality,
                    rows.date_only[members],
                    rows.on_sheet[members],
                    rows.keys.name_part_at(order.rows[part.start]),
                )
                yield series if is_reading.all() else series.take(is_reading)


def _judged(value: np.ndarray, qualifier: np.ndarray, name: str, unit: str, notes: ImportNotes) -> np.ndarray:
    """Return each cell's quality as its number tells it, or `NO_READING` for a gap."""
    is_number = ~np.isnan(value)
    rows = slice(None) if is_number.all() else is_number
    numbers, verdicts = value[rows], np.full(len(value), NO_READING, np.int8)
    verdicts[rows] = judged = judge_gap_codes(numbers, qualifier[rows], recognise_parameter(name, unit), unit)
    if judged.any():
        left_out = judged == NO_READING
        for tally, which in ((notes.no_values, left_out), (notes.doubtful_codes, (judged > 0) & ~left_out)):
            codes, counts = np.unique(numbers[which], return_counts=True)
            tally.update({f"{code:.10g}": int(count) for code, count in zip(codes, counts, strict=True)})
    return verdicts
