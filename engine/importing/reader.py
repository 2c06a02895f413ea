"""Reads one export: file -> cells -> tables -> layouts -> series -> tags with their readings."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from engine.domain.clock import PlantClock
from engine.domain.errors import ClearwellError, NeedsAnswerError
from engine.domain.imports import Source
from engine.domain.language import tr
from engine.domain.measurements.readings import EXPORT_COLUMNS
from engine.domain.progress import Progress
from engine.importing import size_limits
from engine.importing.answers import Answers
from engine.importing.cells import time_format
from engine.importing.cells.calendar_words import in_english
from engine.importing.cells.sheet import Sheet, column_index
from engine.importing.formats.files import read_sheets
from engine.importing.formats.own_export import with_dates_restored
from engine.importing.layout.chosen_roles import ChosenRoles
from engine.importing.layout.role_names import LineRole
from engine.importing.layout.sheet_choice import hidden_copies, uncalculated_columns, without_notes_sheets
from engine.importing.layout.sources import source_of
from engine.importing.layout.tables import Table, find_tables
from engine.importing.layout.time_content import with_digits_parted
from engine.importing.layout.titles import Title, TitleDate, without_period
from engine.importing.notes import ImportNotes, describe_notes, describe_set_aside, describe_uncalculated
from engine.importing.results import FileReadings, TagReadings
from engine.importing.roles.columns import find_layouts
from engine.importing.roles.layout import Layout
from engine.importing.rows.extraction import ReadContext, extract_series
from engine.importing.rows.skips import SkippedRows, SkipReason
from engine.importing.tags.corrections import corrected
from engine.importing.tags.duplicates import distinct_samples
from engine.importing.tags.naming import NamedSeries, TableSeries, name_series
from engine.importing.tags.series import Series

SITE_SEPARATOR = "|"
ALL_SITES = "*"


class LayoutError(ClearwellError):
    """Says that the file's cells were read but not understood, so a preview may help."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message, path)  # both, so that it survives the trip from a child process
        self.path = path

    def __str__(self) -> str:
        return self.args[0]


@dataclass(frozen=True)
class ReadRequest:
    """Holds all that is needed to read one file in a child process, away from the plant."""

    path: Path
    zone: str | None = None
    answers: Mapping[str, str] = field(default_factory=dict)
    remembered: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Earlier answers, by the key of their source."""
    ask_for_sites: bool = False
    content: bytes | None = None
    """What a live source has fetched. It is read in place of the file, of which only the name then counts."""
    shared_answers: frozenset[str] = field(default=frozenset(), kw_only=True)
    """The keys of the answers that were given for several files at once."""


@dataclass(frozen=True)
class OpenFile:
    """Holds a file whose tables have been found but not yet read."""

    request: ReadRequest
    answers: Answers
    source: Source
    sheets: list[Sheet]
    tables: list[Table]
    chosen: ChosenRoles
    layouts: list[tuple[Table, Layout]]
    hidden_sheets: list[str]
    """Those that were left out."""


def read_file(request: ReadRequest, progress: Progress) -> FileReadings:
    """Return a file's tags and readings. Any question or error that is raised names the file."""
    file = None
    try:
        file = open_file(request, progress.part(0, 0.6))
        return read_tables(file, progress.part(0.6, 1))
    except NeedsAnswerError as asked:
        raise NeedsAnswerError(replace(asked.question, file=str(request.path))) from None
    except ClearwellError as error:
        message = tr("{file}: {problem}", file=request.path, problem=error)
        raise (LayoutError(message, request.path) if file else ClearwellError(message)) from None


def open_file(request: ReadRequest, progress: Progress) -> OpenFile:
    """Find a file's sheets and tables, and the roles of their columns, with the operator's corrections."""
    answers = Answers(request.answers, request.shared_answers)
    encodings = sorted({earlier["encoding"] for earlier in request.remembered.values() if "encoding" in earlier})
    found = read_sheets(request.content or request.path, answers, encodings, progress)
    sheets = [with_digits_parted(with_dates_restored(sheet)) for sheet in found]
    names = in_english([sheet.name for sheet in sheets])
    sheets = [replace(sheet, name_in_english=name) for sheet, name in zip(sheets, names, strict=True)]
    tables = [table for sheet in sheets for table in find_tables(sheet)]
    size_limits.check_tables(len(tables))
    source = source_of(sheets, tables, request.path.stem)
    answers.recall(request.remembered.get(source.key, {}))
    if pattern := answers.known(time_format.KEY):
        as_written, sheets = sheets, [time_format.with_time_format(sheet, pattern) for sheet in sheets]
        if sheets != as_written:
            answers.note_use(time_format.KEY)
    wanted, header_row, time_column = _corrections(sheets, answers)
    chosen = ChosenRoles(answers, time_column)
    if pattern or chosen or wanted != sheets or header_row is not None:
        tables = [table for sheet in wanted for table in find_tables(sheet, header_row, chosen)]
    hidden = hidden_copies(tables)
    tables = without_notes_sheets([table for table in tables if table.sheet.name not in hidden])
    layouts = [(table, layout) for table in tables for layout in find_layouts(table, chosen, time_column)]
    return OpenFile(request, answers, source, sheets, tables, chosen, layouts, hidden)


def read_tables(file: OpenFile, progress: Progress) -> FileReadings:
    """Read the tables' rows, and gather their series into named tags."""
    notes = ImportNotes(
        uncalculated_columns=dict.fromkeys(uncalculated_columns(file.sheets, file.tables)),
        hidden_sheets=dict.fromkeys(file.hidden_sheets),
    )
    context = ReadContext(file.request.zone, file.answers, notes)
    skipped_rows = {sheet.name: SkippedRows(sheet) for sheet in (*file.sheets, *(table.sheet for table in file.tables))}
    read = _read_series(file, skipped_rows, context, progress)
    named = name_series(read, file.request.path.stem)
    if not named and notes.uncalculated_columns:
        raise ClearwellError(describe_uncalculated(notes))
    if not named:
        raise ClearwellError(
            tr(
                "It holds no readings that can be found. A table needs a row of headings, then dates or times with "
                "numbers beside them. If it has them, say which column holds the times, or how they are written."
            )
        )
    size_limits.check_tags(len(named))
    sites = tuple(dict.fromkeys(one.tag.site for one in named if one.tag.site))
    if file.request.ask_for_sites and len(sites) > 1:
        file.answers.ask("sites", tr("It holds readings of {count} sites. Which are to be kept?", count=len(sites)))
    clock = PlantClock(file.request.zone)
    is_own_export = tuple(file.tables[0].sheet.row(0)) == EXPORT_COLUMNS
    tags = [
        TagReadings(
            corrected(one.tag, file.answers),
            _frame(distinct_samples(one, file.answers, clock.zone, is_own_export), clock),
            read_as=one.tag.name,
        )
        for one in _at_chosen_sites(named, file.answers)
    ]
    return FileReadings(
        file.source,
        tuple(tags),
        sites,
        skips=tuple(skip for sheet in skipped_rows.values() for skip in sheet.skips()),
        notes=(*describe_set_aside(file.answers.set_aside), *describe_notes(context.notes)),
        answers=file.answers.to_remember(),
        by_wall_clock=context.notes.offsets_missing and file.answers.known("clock") != "standard",
        unused_answers=file.answers.unused(),
        overruled_answers=frozenset(file.answers.set_aside),
    )


def _corrections(sheets: list[Sheet], answers: Answers) -> tuple[list[Sheet], int | None, int | None]:
    """Return the sheets, the header row and the time column that the operator has chosen."""
    keys = "sheet", "header-row", "time-column"
    name, row, column = map(answers.known, keys)
    answers.note_use(*keys)
    chosen = [sheet for sheet in sheets if sheet.name == name] if name else sheets
    if name and not chosen:
        answers.ask(
            "sheet",
            tr('It has no sheet "{name}". Which one holds the readings?', name=name),
            tuple(sheet.name for sheet in sheets),
        )
    return chosen, int(row) - 1 if row else None, column_index(column) if column else None


def _read_series(
    file: OpenFile, skipped_rows: dict[str, SkippedRows], context: ReadContext, progress: Progress
) -> list[TableSeries]:
    """Read each table. One whose dates are ambiguous is read last, since another may prove the order."""
    read: dict[int, TableSeries] = {}
    work, titles = file.layouts, _titles(file)
    waiting = list(range(len(work)))
    for may_wait in (True, False):
        for index in list(waiting):
            progress.report(len(read) / len(work))
            table, layout = work[index]
            title, rows = titles[table], skipped_rows[table.sheet.name]
            try:
                series = extract_series(layout, title, rows, context)
            except NeedsAnswerError as asked:
                if may_wait and asked.question.key == "date-order" and len(work) > 1:
                    continue
                raise
            stated = [line.row for line in title.lines if line.role != LineRole.IGNORED and not table.sheet.transposed]
            rows.mark([*stated, *table.header.rows], None)
            rows.mark(table.repeats, SkipReason.REPEATED_HEADER)
            read[index] = TableSeries(
                table.sheet.name, title, series, rows, without_period(table.sheet.name_in_english)
            )
            waiting.remove(index)
    return [read[index] for index in sorted(read)]


def _titles(file: OpenFile) -> dict[Table, Title]:
    """Return each table's title. A given month or date takes the place of the titles' own, if they have but one."""
    titles = {table: table.title.on_sheet(table.sheet.name_in_english) for table in file.tables}
    if any(map(file.answers.insists, ("month", "date"))) and len({title.period for title in titles.values()}) == 1:
        return {table: replace(title, period=TitleDate()) for table, title in titles.items()}
    return titles


def _at_chosen_sites(named: list[NamedSeries], answers: Answers) -> list[NamedSeries]:
    chosen = set(filter(None, answers.known("sites").split(SITE_SEPARATOR))) - {ALL_SITES}
    if not chosen or any(one.tag.site for one in named):
        answers.note_use("sites")
    kept = [one for one in named if not chosen or not one.tag.site or one.tag.site in chosen]
    if not kept:
        raise ClearwellError(
            tr(
                "None of the sites chosen for files like this is in it. It has {sites}. Choose again.",
                sites=", ".join(list(dict.fromkeys(one.tag.site for one in named))[:12]),
            )
        )
    for one in named:
        for series, table in one.parts if chosen and one.tag.site not in chosen | {""} else ():
            table.skipped_rows.mark(series.rows, SkipReason.SITE_LEFT_OUT)
    return kept


def _frame(series: Series, clock: PlantClock) -> pd.DataFrame:
    time = pd.DatetimeIndex(series.time, dtype=pd.DatetimeTZDtype("us", clock.tz), copy=False)
    columns = ("value", "qualifier", "quality", "date_only")
    return pd.DataFrame({"time": time, **{name: getattr(series, name) for name in columns}}, copy=False)
