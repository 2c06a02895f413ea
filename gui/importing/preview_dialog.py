"""Shows one file before it is imported, and takes the operator's answers and corrections."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from engine.domain.clock import format_time
from engine.domain.errors import Question
from engine.domain.language import tr
from engine.importing.answers import ASKED_ON_STORING
from engine.importing.preview import FilePreview
from engine.importing.reader import ALL_SITES
from engine.importing.wording import describe_answers
from engine.workflows.ingest.importing import preview_import
from engine.workflows.ingest.layouts import forget_layout
from gui.dialogs.base import Dialog
from gui.importing.cell_grid import CellGrid
from gui.importing.details_tabs import ImportDetailsTabs
from gui.importing.found_tags import FoundTags
from gui.importing.question_panel import QuestionPanel
from gui.importing.reading_options import ReadingOptions
from gui.importing.site_picker import SitePicker
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, column, label, panel, row, set_variant
from gui.widgets.elided_label import ElidedLabel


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
        self.resize(1120, 690)
        self._build()
        self.for_all.setVisible(is_one_of_several)
        if question and self._open_keys:
            self.questions.ask(question)
            self.questions.show_answers(self._answers, self._open_keys)
        self.finished.connect(lambda: session.abandon(self))
        self._read()

    def _build(self) -> None:
        self.status = label(wrap=True)
        self.questions, self.options, self.grid = QuestionPanel(), ReadingOptions(), CellGrid()
        self.tags, self.sites = FoundTags(), SitePicker()
        self.findings = ImportDetailsTabs(self.tags)
        self.sheet = QComboBox(minimumContentsLength=16)
        self.only_sheet = QCheckBox(tr("Import only this sheet"))
        self.more = QCheckBox(tr("More options"))
        self.for_all = QCheckBox(tr("Use these answers for the other files too"))
        self.remembered = ElidedLabel(variant="muted")
        self.forget = button(tr("Forget"), self._forget, quiet=True)
        self.import_button = button(tr("Import"), self._accept, primary=True)
        cancel = button(tr("Cancel"), self.reject)
        for each in (self.import_button, cancel, self.forget):
            each.setAutoDefault(False)  # Enter ends a typed answer, and must not also import
        self._sheet_controls = label(tr("Sheet")), self.sheet, self.only_sheet
        for hidden in (self.options, self.forget, *self._sheet_controls):
            hidden.hide()
        hint = ElidedLabel(tr("Click the role above a column, or beside a line, to change it."), "muted")
        controls = row(hint, STRETCH, *self._sheet_controls, self.more)
        self._found = panel(row(self.findings, self.sites, grow={self.findings: 4, self.sites: 1}, margins=False))
        buttons = row(self.remembered, self.forget, STRETCH, self.for_all, cancel, self.import_button)
        parts = self.status, self.questions, controls, self.options, self.grid, self._found
        self.arrange(column(*parts, grow={self.grid: 1, self._found: 1}), buttons)
        for answered in (self.questions.answered, self.options.answered, self.grid.role_chosen, self.tags.answered):
            answered.connect(self._answer)
        self.more.toggled.connect(self.options.setVisible)
        self.sites.list.ticks_changed.connect(self._show_findings)
        self.sheet.activated.connect(self._choose_sheet)
        self.only_sheet.clicked.connect(self._choose_sheet)

    def _answer(self, key: str, answer: str) -> None:
        if answer != self._in_force().get(key, "") or (answer and key not in self._answers and key in self._open_keys):
            self._answers[key] = answer
            self._read()

    def _forget(self) -> None:
        assert self._preview is not None
        workspace, key = self._session.workspace, self._preview.layout_key
        self.forget.hide()
        self._session.load(self, lambda: forget_layout(workspace, key), lambda _: self._read())

    def _choose_sheet(self) -> None:
        self._show_cells()
        if self.only_sheet.isChecked() or self._in_force().get("sheet"):
            self._answer("sheet", self.sheet.currentText() if self.only_sheet.isChecked() else "")

    def _in_force(self) -> dict[str, str]:
        """Return the answers given in this dialog, over those that are remembered for the layout."""
        return (self._preview.remembered if self._preview else {}) | self._answers

    def _read(self) -> None:
        workspace, path, answers = self._session.workspace, self._path, dict(self._answers)
        self._show_status(tr("Reading {file}…", file=path.name), "muted")
        self.import_button.setEnabled(False)
        self._session.run("", lambda progress: preview_import(workspace, path, answers, progress), self._show, key=self)

    def _show(self, preview: FilePreview) -> None:
        if not preview.sheets and self._preview:  # an answer was refused, so the cells stay for another try
            earlier = self._preview
            preview = replace(
                preview, sheets=earlier.sheets, layout_key=earlier.layout_key, remembered=earlier.remembered
            )
        self._preview = preview
        if preview.question:
            self.questions.ask(preview.question)
        elif self._open_keys:  # a change of roles may have made the question needless, and importing will tell
            self._open_keys = {key for key in self._open_keys if key.partition(":")[0] in ASKED_ON_STORING}
        self.questions.show_answers(self._answers, self._open_keys | {preview.question.key if preview.question else ""})
        self._show_controls(preview)
        self._show_cells()
        if preview.tags:
            self.sites.show_sites(preview.sites, self._in_force().get("sites", ""))
        self.findings.show_skips_and_notes([(self._path.name, skip) for skip in preview.skips], preview.notes)
        self._found.setVisible(bool(preview.tags))
        self._show_findings()

    def _show_controls(self, preview: FilePreview) -> None:
        names, chosen = [sheet.name for sheet in preview.sheets], self._in_force().get("sheet", "")
        with_table = [sheet.name for sheet in preview.sheets if sheet.header_rows]
        shown = self.sheet.currentText() or chosen or "".join((with_table or names)[:1])
        self.sheet.clear()
        self.sheet.addItems(names)
        self.sheet.setCurrentText(shown)
        self.only_sheet.setChecked(bool(chosen))
        for control in self._sheet_controls:
            control.setVisible(len(names) > 1)
        self.options.show_answers(self._in_force())
        if preview.problem:
            self.more.setChecked(True)
        answers = "; ".join(f"{about}: {answer}" for about, answer in describe_answers(preview.remembered))
        self.remembered.setText(answers and tr("Remembered for this layout: {answers}", answers=answers))
        self.forget.setVisible(bool(answers))

    def _show_cells(self) -> None:
        if self._preview and self._preview.sheets:
            asked = self._preview.question.key if self._preview.question else ""
            self.grid.show_sheet(self._preview.sheets[self.sheet.currentIndex()], self._preview.skips, asked)

    def _show_findings(self) -> None:
        if self._preview is None:
            return
        kept = {"", *self.sites.list.ticked}
        tags = [one for one in self._preview.tags if one.tag.site in kept]
        self.tags.show_tags(tags)
        self.findings.show_tag_count(len(tags))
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
                count=sum(one.coverage.count for one in tags),
                earliest=format_time(min(one.coverage.earliest for one in tags)),
                latest=format_time(max(one.coverage.latest for one in tags)),
            )
            self._show_status(found, "heading")

    def _show_status(self, text: str, variant: str) -> None:
        self.status.setText(text)
        set_variant(self.status, variant)

    def _accept(self) -> None:
        sites = {"sites": self.sites.answer or ALL_SITES} if self.sites.isVisibleTo(self) else {}
        self.answered.emit(self._answers | sites, self.for_all.isChecked())
        self.accept()
