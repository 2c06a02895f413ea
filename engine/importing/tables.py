"""Finding a sheet's tables: runs of rows that hold a time and a number, each under a header."""

from dataclasses import dataclass, replace

import numpy as np

from engine.importing import size_limits
from engine.importing.cells import Kind, Sheet
from engine.importing.header import Header, read_header
from engine.importing.numeric_times import could_be_times
from engine.importing.parameters import recognise_parameter
from engine.importing.roles import Role, names_a_time, role_of
from engine.importing.titles import Title, read_title

_ROWS_LOOKED_AT = 30
_PREAMBLE_ROWS = 200
_STRAY_ROWS = 3


@dataclass(frozen=True, eq=False)
class Table:
    sheet: Sheet
    header: Header
    title: Title
    start: int
    stop: int
    repeats: tuple[int, ...] = ()
    """Rows within it that repeat its title or header."""


def find_tables(sheet: Sheet, header_row: int | None = None, time_column: int | None = None) -> list[Table]:
    """Where dates run across the sheet, the tables are those of the sheet turned on its side."""
    if not sheet.kinds.size:
        return []
    dates = sheet.kinds == Kind.DATE
    wordless = ~(sheet.kinds == Kind.NUMBER).any(axis=0)
    runs_across = dates[:, wordless].sum(axis=0).max(initial=0) > dates.sum(axis=1).max()
    may_turn = sheet.height <= size_limits.COLUMNS // 8 and header_row is None and time_column is None
    for turn in (runs_across, not runs_across) if may_turn else (False,):
        if tables := _find_upright(sheet.turn() if turn else sheet, header_row, time_column):
            return tables
    return []


def _find_upright(sheet: Sheet, header_row: int | None, time_column: int | None) -> list[Table]:
    stamps = _stamp_cells(sheet, time_column)
    values = (sheet.kinds == Kind.NUMBER) & ~stamps
    is_dated = stamps.any(axis=0)
    is_data = is_dated & values.any(axis=0)
    if header_row is not None:
        is_data[: header_row + 1] = False
    data_rows = np.flatnonzero(is_data)
    worded_rows = np.flatnonzero((sheet.kinds == Kind.TEXT).any(axis=0) & ~is_dated)
    tables: list[Table] = []
    for position in np.unique(np.append(np.searchsorted(data_rows, worded_rows), 0)):
        if position == len(data_rows):
            break
        gap = range(data_rows[position - 1] + 1 if position else 0, data_rows[position])
        following = data_rows[position : position + _ROWS_LOOKED_AT]
        following = following[: np.argmax(np.append(np.diff(np.searchsorted(worded_rows, following)), 1) > 0) + 1]
        columns = [np.flatnonzero(cells[:, following].any(axis=1)).tolist() for cells in (stamps, values)]
        above = _rows_above(sheet, gap, is_dated)
        header = read_header(sheet, above, columns[0], columns[1], None if position else header_row)
        if header:
            title = read_title(
                [
                    sheet.row(row)
                    for row in above
                    if (row < header.rows[0] and not is_dated[row]) or row < header.rows[0]
                ]
            )
            _add(tables, Table(sheet, header, title, header.rows[-1] + 1, sheet.height), columns[0])
    return _without_strays(tables, is_data)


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
    if table.header.headings == last.header.headings and table.title in (last.title, Title()):
        tables[-1] = replace(last, repeats=(*last.repeats, *table.header.rows))
    elif (
        table.header.names_the_time
        or _is_like(table, last, times)
        or table.header.rows[0] - last.start < _STRAY_ROWS * (not last.header.names_the_time)
    ):
        tables[-1] = replace(last, stop=table.header.rows[0])
        tables.append(replace(table, title=table.title.or_else(last.title)))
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
    stamps = sheet.kinds == Kind.DATE
    for at, column in enumerate(sheet.columns):
        words = np.flatnonzero(column.texts.kinds == Kind.TEXT)[:_PREAMBLE_ROWS]
        for code in words:
            if names_a_time(text := column.texts.values[code]) and not text.endswith(":"):
                under = slice(int(np.argmax(column.codes == code)) + 1, None)
                stamps[at, under] |= could_be_times(column.take(under), role_of(text))
        if at == time_column:
            stamps[at] |= could_be_times(column, Role.TIME)
    return stamps
