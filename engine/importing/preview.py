"""Previews a file before it is imported: as much as can be read, and what stands in the way of the rest."""

from dataclasses import dataclass, replace

from engine.domain.errors import ClearwellError, NeedsAnswerError, Question
from engine.domain.imports import Coverage
from engine.domain.progress import Progress
from engine.domain.tags import Tag
from engine.importing.cells.sheet import Sheet
from engine.importing.layout.columns import find_layouts
from engine.importing.reader import ALL_SITES, OpenFile, ReadRequest, open_file, read_tables
from engine.importing.rows.skips import Skip

# The preview's size is a judgement: past any preamble and header, yet quick to send to the window.
ROWS_SHOWN = 300
_COLUMNS_SHOWN = 100


@dataclass(frozen=True)
class SheetView:
    """Holds a sheet's first cells, as they were read."""

    name: str
    rows: tuple[tuple[str, ...], ...]
    height: int
    header_rows: tuple[int, ...]
    time_columns: tuple[int, ...]
    dates_run_across: bool
    """The header's rows are then the file's columns, and the other way round."""


@dataclass(frozen=True)
class FilePreview:
    sheets: tuple[SheetView, ...] = ()
    tags: tuple[tuple[Tag, Coverage], ...] = ()
    sites: tuple[str, ...] = ()
    skips: tuple[Skip, ...] = ()
    notes: tuple[str, ...] = ()
    answers: tuple[tuple[str, str], ...] = ()
    """Those in force, remembered ones included."""
    question: Question | None = None
    problem: str = ""


def preview_file(request: ReadRequest, progress: Progress) -> FilePreview:
    """Read a file as far as possible. A question or a refusal is returned in the preview, not raised."""
    preview = FilePreview()
    try:
        file = open_file(request, progress.part(0, 0.6))
        views = tuple(_view(sheet, file) for sheet in file.sheets)
        preview = FilePreview(views, answers=tuple(file.answers.to_remember().items()))
        file.answers.give("sites", ALL_SITES)  # all are shown, for the operator to pick from
        read = read_tables(file, progress.part(0.6, 1))
    except NeedsAnswerError as asked:
        return replace(preview, question=asked.question)
    except ClearwellError as error:
        return replace(preview, problem=str(error))
    tags = tuple(
        (one.tag, Coverage(one.readings["time"].iloc[0], one.readings["time"].iloc[-1], len(one.readings)))
        for one in read.tags
    )
    return FilePreview(views, tags, read.sites, read.skips, read.notes, preview.answers)


def _view(sheet: Sheet, file: OpenFile) -> SheetView:
    tables = [table for table in file.tables if table.sheet.name == sheet.name and table.start <= ROWS_SHOWN]
    layouts = [layout for table in tables for layout in find_layouts(table, file.time_column)]
    columns = sheet.columns[:_COLUMNS_SHOWN]
    return SheetView(
        sheet.name,
        tuple(tuple(column.text(row)[:200] for column in columns) for row in range(min(ROWS_SHOWN, sheet.height))),
        sheet.height,
        header_rows=tuple(row for table in tables for row in table.header.rows),
        time_columns=tuple({found.at for layout in layouts for found in layout.time.fields}),
        dates_run_across=any(table.sheet.transposed for table in tables),
    )
