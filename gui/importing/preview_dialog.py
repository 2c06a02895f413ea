"""Shows one file before it is imported, and takes the operator's answers and corrections."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from engine.domain.clock import format_time
from engine.domain.errors import Question
from engine.domain.language import tr
from engine.importing.cells.sheet import column_letters
from engine.importing.formats.files import SUGGESTED_ENCODINGS
from engine.importing.preview import FilePreview
from engine.importing.reader import ALL_SITES, SITE_SEPARATOR
from engine.workflows.ingest.importing import preview_import
from gui.importing.cell_grid import CellGrid
from gui.importing.details_tabs import ImportDetailsTabs
from gui.importing.question_panel import QuestionPanel
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, Dialog, button, column, label, row, set_variant
from gui.widgets.check_list import CheckList


class PreviewDialog(Dialog):
    answered = Signal(object, bool)
    """The answers, and whether they are for the other files too."""

    def __init__(
        self,
        session: PlantSession,
        parent: QWidget,
        path: Path,
        answers: Mapping[str, str],
        question: Question | None = None,
        is_one_of_several: bool = False,
    ) -> None:
        super().__init__(parent, tr("Import {file}", file=path.name))
        self._session, self._path, self._answers = session, path, dict(answers)
        self._preview: FilePreview | None = None
        self._open_keys = {question.key} - {"sites"} if question else set()
        self.resize(1000, 660)
        self._build()
        self.for_all.setVisible(is_one_of_several)
        if question and self._open_keys:
            self.questions.ask(question)
        self.finished.connect(lambda: session.abandon(self))
        self._read()

    def _build(self) -> None:
        self.status = label(wrap=True)
        self.questions, self.grid = QuestionPanel(), CellGrid()
        self.findings, self.sites = ImportDetailsTabs(), SitePicker()
        self.sheet, self.time_column = QComboBox(minimumContentsLength=16), QComboBox(minimumContentsLength=10)
        self.header_row = QSpinBox(maximum=9999)
        self.header_row.setSpecialValueText(tr("Automatic"))
        self.header_row.setKeyboardTracking(False)
        self.encoding = QComboBox()
        self.encoding.addItem(tr("Automatic"), "")
        for encoding in SUGGESTED_ENCODINGS:
            self.encoding.addItem(encoding, encoding)
        self.only_sheet = QCheckBox(tr("Import only this sheet"))
        self.for_all = QCheckBox(tr("Use these answers for the other files too"))
        self.import_button = button(tr("Import"), self._accept, primary=True)
        cancel = button(tr("Cancel"), self.reject)
        for each in (self.import_button, cancel):
            each.setAutoDefault(False)  # Enter ends a typed answer, and must not also import
        self._sheet_controls = label(tr("Sheet")), self.sheet, self.only_sheet
        found = row(self.findings, self.sites, grow={self.findings: 3, self.sites: 1})
        corrections = label(tr("Header row")), self.header_row, label(tr("Time column")), self.time_column
        controls = row(*self._sheet_controls, STRETCH, label(tr("Encoding")), self.encoding, *corrections)
        buttons = row(self.for_all, STRETCH, cancel, self.import_button)
        parts = self.status, self.questions, controls, self.grid, found, buttons
        self.setLayout(column(*parts, grow={self.grid: 1, found: 1}))
        self.questions.answered.connect(self._answer)
        self.sites.list.ticks_changed.connect(self._show_findings)
        self.sheet.activated.connect(self._choose_sheet)
        self.only_sheet.clicked.connect(self._choose_sheet)
        self.header_row.valueChanged.connect(lambda number: self._answer("header-row", str(number or "")))
        self.time_column.activated.connect(lambda: self._answer("time-column", self.time_column.currentData()))
        self.encoding.activated.connect(lambda: self._answer("encoding", self.encoding.currentData()))

    def _answer(self, key: str, answer: str) -> None:
        if self._answers.get(key) != answer:
            self._answers[key] = answer
            self._read()

    def _choose_sheet(self) -> None:
        self._show_cells()
        if self.only_sheet.isChecked() or self._answer_in_force("sheet"):
            self._answer("sheet", self.sheet.currentText() if self.only_sheet.isChecked() else "")

    def _answer_in_force(self, key: str) -> str:
        """Return the answer given in this dialog, or else the one that the preview was read with."""
        return self._answers.get(key, dict(self._preview.answers if self._preview else ()).get(key, ""))

    def _read(self) -> None:
        workspace, path, answers = self._session.workspace, self._path, dict(self._answers)
        self._show_status(tr("Reading {file}…", file=path.name), "muted")
        self.import_button.setEnabled(False)
        self._session.run("", lambda progress: preview_import(workspace, path, answers, progress), self._show, key=self)

    def _show(self, preview: FilePreview) -> None:
        self._preview = preview
        if preview.question:
            self.questions.ask(preview.question)
        self._show_controls(preview)
        self._show_cells()
        if preview.tags:
            self.sites.show_sites(preview.sites, self._answer_in_force("sites"))
        self.findings.show_skips_and_notes([(self._path.name, skip) for skip in preview.skips], preview.notes)
        self.findings.setVisible(bool(preview.tags))
        self._show_findings()

    def _show_controls(self, preview: FilePreview) -> None:
        names = [sheet.name for sheet in preview.sheets]
        with_table = [sheet.name for sheet in preview.sheets if sheet.header_rows]
        shown = self.sheet.currentText() or self._answer_in_force("sheet") or "".join((with_table or names)[:1])
        self.sheet.clear()
        self.sheet.addItems(names)
        self.sheet.setCurrentText(shown)
        self.only_sheet.setChecked(bool(self._answer_in_force("sheet")))
        for control in self._sheet_controls:
            control.setVisible(len(names) > 1)
        with QSignalBlocker(self.header_row):
            self.header_row.setValue(int(self._answer_in_force("header-row") or 0))
        self.encoding.setCurrentIndex(self.encoding.findData(self._answer_in_force("encoding")))
        self.time_column.clear()
        self.time_column.addItem(tr("Automatic"), "")
        width = max((len(sheet.rows[0]) for sheet in preview.sheets if sheet.rows), default=0)
        for letters in map(column_letters, range(width)):
            self.time_column.addItem(letters, letters)
        self.time_column.setCurrentIndex(self.time_column.findData(self._answer_in_force("time-column").upper()))

    def _show_cells(self) -> None:
        if self._preview and self._preview.sheets:
            self.grid.show_sheet(self._preview.sheets[self.sheet.currentIndex()], self._preview.skips)

    def _show_findings(self) -> None:
        if self._preview is None:
            return
        kept = {"", *self.sites.list.ticked}
        tags = [(tag, coverage) for tag, coverage in self._preview.tags if tag.site in kept]
        self.findings.show_tags(
            (tr("Tag"), tr("Unit"), tr("Parameter"), tr("Readings"), tr("From"), tr("To")),
            [(tag.name, tag.unit, tr(tag.parameter), f"{c.count:,}", c.earliest, c.latest) for tag, c in tags],
        )
        is_waiting = self._preview.question or any(not self._answers.get(key) for key in self._open_keys)
        self.import_button.setEnabled(bool(tags) and not is_waiting)
        if self._preview.problem:
            self._show_status(self._preview.problem, "fault")
        elif is_waiting:
            self._show_status(
                tr("This file leaves something open. The readings in question wait until you answer."), "heading"
            )
        elif not tags:
            self._show_status(tr("Tick at least one site."), "heading")
        else:
            found = tr(
                "Found {count:,} readings, from {earliest} to {latest}.",
                count=sum(coverage.count for _, coverage in tags),
                earliest=format_time(min(coverage.earliest for _, coverage in tags)),
                latest=format_time(max(coverage.latest for _, coverage in tags)),
            )
            self._show_status(found, "heading")

    def _show_status(self, text: str, variant: str) -> None:
        self.status.setText(text)
        set_variant(self.status, variant)

    def _accept(self) -> None:
        sites = {"sites": self.sites.answer or ALL_SITES} if self.sites.isVisibleTo(self) else {}
        self.answered.emit(self._answers | sites, self.for_all.isChecked())
        self.accept()


class SitePicker(QWidget):
    """Asks which of a file's sites to keep."""

    def __init__(self) -> None:
        super().__init__()
        self.list = CheckList[str](str)
        every = button(tr("All"), lambda: self.list.tick_only(self.list.values))
        none = button(tr("None"), lambda: self.list.tick_only(()))
        every.setAutoDefault(False)
        none.setAutoDefault(False)
        self.setLayout(column(row(label(tr("Sites to keep")), STRETCH, every, none), self.list, margins=False))
        self.hide()

    def show_sites(self, sites: tuple[str, ...], answer: str) -> None:
        if sites != self.list.values:
            self.list.set_values(sites, set(answer.split(SITE_SEPARATOR)) & set(sites) or sites)
            self.setVisible(len(sites) > 1 or answer not in ("", ALL_SITES))

    @property
    def answer(self) -> str:
        """Return the ticked sites as the importer takes them. With all ticked, a site that is new later is kept too."""
        ticked = self.list.ticked
        return ALL_SITES if len(ticked) == len(self.list.values) else SITE_SEPARATOR.join(ticked)
