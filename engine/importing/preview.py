"""Previews a file before it is imported: as much as can be read, and what stands in the way of the rest."""

from dataclasses import dataclass, field, replace

import pandas as pd

from engine.domain.errors import ClearwellError, NeedsAnswerError, Question
from engine.domain.imports import Coverage
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.importing.cells.sheet import Sheet
from engine.importing.layout.chosen_roles import position_key
from engine.importing.layout.role_names import ColumnRole, LineRole, answer_for
from engine.importing.layout.tables import Table
from engine.importing.reader import ALL_SITES, OpenFile, ReadRequest, open_file, read_tables
from engine.importing.results import TagReadings
from engine.importing.roles.fields import fields_of
from engine.importing.rows.skips import Skip
from engine.importing.sketch import Sketch, sketch_of

# The preview's size is a judgement: past any preamble and header, yet quick to send to the window.
ROWS_SHOWN = 300
_COLUMNS_SHOWN = 300
_READINGS_SHOWN = 100
_TAGS_WITH_READINGS = 300


@dataclass(frozen=True)
class RoleView:
    """Says what a column or a line was taken for, and how to change that."""

    key: str
    role: str
    """As an answer would give it."""
    is_chosen: bool = False


@dataclass(frozen=True)
class SheetView:
    """Holds a sheet's first cells, as they were read."""

    name: str
    rows: tuple[tuple[str, ...], ...]
    height: int
    header_rows: tuple[int, ...]
    column_roles: dict[int, RoleView]
    line_roles: dict[int, RoleView]
    """By row, those of the lines above its tables."""
    dates_run_across: bool
    """The rows that are meant above are then the file's columns, and the other way round."""


@dataclass(frozen=True, eq=False)
class TagView:
    tag: Tag
    read_as: str
    """The name by which answers about it are keyed."""
    coverage: Coverage
    first_readings: pd.DataFrame | None
    sketch: Sketch | None


@dataclass(frozen=True)
class FilePreview:
    sheets: tuple[SheetView, ...] = ()
    tags: tuple[TagView, ...] = ()
    sites: tuple[str, ...] = ()
    skips: tuple[Skip, ...] = ()
    notes: tuple[str, ...] = ()
    layout_key: str = ""
    remembered: dict[str, str] = field(default_factory=dict)
    """The answers that the plant has for this layout."""
    question: Question | None = None
    problem: str = ""


def preview_file(request: ReadRequest, progress: Progress) -> FilePreview:
    """Read a file as far as possible. A question or a refusal is returned in the preview, not raised."""
    file = None
    try:
        file = open_file(request, progress.part(0, 0.6))
        file.answers.give("sites", ALL_SITES)  # all are shown, for the operator to pick from
        read = read_tables(file, progress.part(0.6, 1))
        tags = tuple(_tag_view(one, index < _TAGS_WITH_READINGS) for index, one in enumerate(read.tags))
        preview = FilePreview((), tags, read.sites, read.skips, read.notes)
    except NeedsAnswerError as asked:
        preview = FilePreview(question=asked.question)
    except ClearwellError as error:
        preview = FilePreview(problem=str(error))
    if file is None:
        return preview
    sheets = tuple(_view(sheet, file) for sheet in file.sheets)  # only now, since reading settles more roles
    remembered = dict(request.remembered.get(file.source.key, {}))
    return replace(preview, sheets=sheets, layout_key=file.source.key, remembered=remembered)


def _tag_view(found: TagReadings, with_readings: bool) -> TagView:
    readings = found.readings
    coverage = Coverage(readings["time"].iloc[0], readings["time"].iloc[-1], len(readings))
    if not with_readings:
        return TagView(found.tag, found.read_as, coverage, None, None)
    return TagView(found.tag, found.read_as, coverage, readings.head(_READINGS_SHOWN).copy(), sketch_of(readings))


def _view(sheet: Sheet, file: OpenFile) -> SheetView:
    tables = [table for table in file.tables if table.sheet.name == sheet.name and table.start <= ROWS_SHOWN]
    columns = sheet.columns[:_COLUMNS_SHOWN]
    return SheetView(
        sheet.name,
        tuple(tuple(column.text(row)[:200] for column in columns) for row in range(min(ROWS_SHOWN, sheet.height))),
        sheet.height,
        header_rows=tuple(row for table in tables for row in table.header.rows),
        column_roles=_column_roles(tables[0], file) if tables else _roles_without_table(sheet, file),
        line_roles=_line_roles([table for table in tables if not table.sheet.transposed]),
        dates_run_across=any(table.sheet.transposed for table in tables),
    )


def _column_roles(table: Table, file: OpenFile) -> dict[int, RoleView]:
    layouts = [layout for owner, layout in file.layouts if owner is table]
    roles = {found.at: role for layout in layouts for found, role in layout.roles().items()}
    return {
        found.at: RoleView(
            found.key,
            answer_for(found.heading.role if found.is_chosen else roles.get(found.at, ColumnRole.IGNORED)),
            found.is_chosen,
        )
        for found in fields_of(table, file.chosen)
    }


def _roles_without_table(sheet: Sheet, file: OpenFile) -> dict[int, RoleView]:
    unused = {at: RoleView(position_key(sheet, at), answer_for(ColumnRole.IGNORED)) for at in range(len(sheet.columns))}
    chosen = file.chosen.in_sheet(sheet)
    return unused | {at: RoleView(key, answer_for(role), True) for at, (key, role) in chosen.items()}


def _line_roles(tables: list[Table]) -> dict[int, RoleView]:
    """Return for each row the statement that counts most, since a row may make several."""
    lines = [line for table in tables for line in reversed(table.title.lines)]
    lines.sort(key=lambda line: (line.is_chosen, line.role != LineRole.IGNORED))
    return {line.row: RoleView(line.key, line.role.value, line.is_chosen) for line in lines}
