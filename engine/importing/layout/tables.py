"""Finding a sheet's tables: runs of rows that hold a time and a number, each under a header."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from engine.domain.quantities.parameters import recognise_parameter
from engine.importing import size_limits
from engine.importing.cells.sheet import Sheet
from engine.importing.cells.texts import CellKind
from engine.importing.layout.header import Header, read_header
from engine.importing.layout.roles import ColumnRole, names_a_time, role_of
from engine.importing.layout.titles import Title, read_title
from engine.importing.layout.transpose import may_run_across, runs_across, turned
from engine.importing.times.numeric_times import could_be_times

_ROWS_LOOKED_AT = 5_000
_PREAMBLE_ROWS = 200
_STRAY_ROWS = 3


@dataclass(frozen=True, eq=False)
class Table:
    sheet: Sheet
    header: Header
    title: Title
    start: int
    stop: int
    repeats: list[int] = field(default_factory=list)
    """Rows within it that repeat its title or header."""


def find_tables(sheet: Sheet, header_row: int | None = None, time_column: int | None = None) -> list[Table]:
    """Where dates run across the sheet, the tables are those of the sheet turned on its side."""
    if not sheet.kinds.size:
        return []
    may_turn = may_run_across(sheet) and header_row is None and time_column is None
    is_across = may_turn and runs_across(sheet)
    for turn in (is_across, not is_across) if may_turn else (False,):
        if tables := _find_upright(turned(sheet) if turn else sheet, header_row, time_column):
            return tables
    return []


def _find_upright(sheet: Sheet, header_row: int | None, time_column: int | None) -> list[Table]:
    stamps = _stamp_cells(sheet, time_column)
    numbers = (sheet.kinds == CellKind.NUMBER.value) & ~stamps
    is_dated = np.logical_or.reduce(stamps)
    is_data = is_dated & numbers.any(axis=0)
    if header_row is not None:
        is_data[: header_row + 1] = False
    data_rows = np.flatnonzero(is_data)
    is_worded = (sheet.kinds == CellKind.TEXT.value).any(axis=0) & (sheet.kinds[1:] > 0).any(axis=0)
    worded_rows = np.flatnonzero(is_worded & ~is_dated)
    tables: list[Table] = []
    for first, after in pairwise(np.unique([0, *np.searchsorted(data_rows, worded_rows), len(data_rows)])):
        run = data_rows[first:after][:_ROWS_LOOKED_AT]
        dated, counted = stamps[:, run].sum(axis=1), numbers[:, run].sum(axis=1)
        times = np.flatnonzero(dated > counted).tolist()
        values = np.flatnonzero((counted > 0) & (counted >= dated)).tolist()
        if sheet.turned and times:  # what stands above the dates describes the samples
            values = [at for at in values if at > times[0]]
        above = _rows_above(sheet, range(data_rows[first - 1] + 1 if first else 0, run[0]), is_dated)
        if times and values and (header := read_header(sheet, above, times, values, None if first else header_row)):
            title = read_title(_title_rows(sheet, above, header, times[0]))
            _add(tables, Table(sheet, header, title, header.rows[-1] + 1, sheet.height), times)
    return _without_strays(tables, is_data)


def _title_rows(sheet: Sheet, above: list[int], header: Header, time_column: int) -> list[list[str]]:
    if sheet.turned:
        return [[column.text(row) for row in range(header.rows[-1] + 1)] for column in sheet.columns[:time_column]]
    return [sheet.row(row) for row in above if row < header.rows[0]]


def _rows_above(sheet: Sheet, gap: range, is_dated: np.ndarray) -> list[int]:
    """The gap's filled rows, less the bulk of any long run of dated rows that hold no number."""
    rows = gap.start + np.flatnonzero(sheet.kinds[:, gap.start : gap.stop].any(axis=0))
    undated = rows[~is_dated[rows]]
    last = undated[-1] if len(undated) else gap.start
    return [*rows[rows <= last][-_PREAMBLE_ROWS:].tolist(), *rows[rows > last][:_STRAY_ROWS].tolist()]


def _add(tables: list[Table], table: Table, times: list[int]) -> None:
    """Words between rows of readings start a new table only if they are surely a header, and not an event's note."""
    if not tables:
        tables.append(table)
        return
    last = tables[-1]
    last_was_stray = not last.header.names_the_time and table.header.rows[0] - last.start < _STRAY_ROWS
    if table.header.headings == last.header.headings and table.title in (last.title, Title()):
        last.repeats.extend(table.header.rows)
    elif table.header.names_the_time or last_was_stray or _is_like(table, last, times):
        tables[-1] = replace(last, stop=table.header.rows[0])
        tables.append(replace(table, title=table.title.after(last.title)))
        size_limits.check_tables(len(tables))


def _is_like(table: Table, last: Table, times: list[int]) -> bool:
    headings, earlier = table.header.headings, last.header.headings
    named = [heading for at, heading in enumerate(headings) if heading.name and at not in times]
    is_known = [
        heading in earlier or (len(heading.name) < 20 and recognise_parameter(heading.name)) for heading in named
    ]
    return all(headings[at].name == earlier[at].name for at in times) and 2 * sum(map(bool, is_known)) > len(named)


def _without_strays(tables: list[Table], is_data: np.ndarray) -> list[Table]:
    """A line or two of a preamble can look like readings."""
    sure = [
        table
        for table in tables
        if table.header.names_the_time or is_data[table.start : table.stop].sum() > _STRAY_ROWS
    ]
    return sure or tables[-1:]


def _stamp_cells(sheet: Sheet, time_column: int | None) -> np.ndarray:
    """Dates, and the numbers and times of day that stand under a word such as "Time" or "Day"."""
    stamps = sheet.kinds == CellKind.DATE.value
    for at, column in enumerate(sheet.columns):
        words = np.flatnonzero(column.texts.kinds == CellKind.TEXT)[:_PREAMBLE_ROWS]
        for code in words:
            if names_a_time(text := column.texts[code]) and not text.endswith(":"):
                under = slice(int(np.argmax(column.codes == code)) + 1, None)
                stamps[at, under] |= could_be_times(column.take(under), role_of(text))
        if at == time_column:
            stamps[at] |= could_be_times(column, ColumnRole.TIME)
    return stamps
