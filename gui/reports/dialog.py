"""Asks what a report should cover, and saves it as PDF or Excel."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.domain.clock import format_time
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.tags import Tag
from engine.reports.periods import Shifts
from engine.workflows.data.watches import list_tags
from engine.workflows.reports import saving
from engine.workflows.reports.gathering import usual_tags
from engine.workflows.workspace import Workspace
from gui.reports.period_picker import PeriodPicker
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, Dialog, button, column, label, row
from gui.widgets.check_list import CheckList
from gui.widgets.files import ask_where_to_save
from gui.widgets.messages import show_message


@dataclass(frozen=True)
class _ReportChoices:
    tags: list[Tag]
    usual: list[Tag]
    shifts: Shifts
    newest_reading: pd.Timestamp | None

    @classmethod
    def load(cls, workspace: Workspace) -> "_ReportChoices":
        usual = usual_tags(workspace)
        tags = list(dict.fromkeys([*usual, *list_tags(workspace)]))
        return cls(tags, usual, saving.plant_shifts(workspace), saving.newest_reading(workspace))


class ReportDialog(Dialog):
    def __init__(self, session: PlantSession, parent: QWidget) -> None:
        super().__init__(parent, tr("Report"))
        self._session, self._owner = session, parent
        self.resize(480, 480)
        self.tags = CheckList[Tag](lambda tag: tag.label)
        self.note = label("", "muted", wrap=True)
        self.excel = button(tr("Save as Excel…"), lambda: self._save("xlsx"))
        self.pdf = button(tr("Save as PDF…"), lambda: self._save("pdf"), primary=True)
        self.pdf.setDefault(True)
        heading = label(tr("Tags to show. Alarms and data gaps are listed for the whole plant."), wrap=True)
        buttons = row(STRETCH, button(tr("Cancel"), self.reject), self.excel, self.pdf)
        self._layout = column(heading, self.tags, self.note, buttons)
        self.setLayout(self._layout)
        self._allow_saving(False)
        self.finished.connect(lambda: session.abandon(self))
        session.load(self, lambda: _ReportChoices.load(session.workspace), self._offer)

    def _offer(self, choices: _ReportChoices) -> None:
        self._choices = choices
        self.picker = PeriodPicker(self._session.workspace.clock, choices.shifts, choices.newest_reading)
        self._layout.insertWidget(0, self.picker)
        self.tags.set_values(choices.tags, choices.usual)
        self.picker.changed.connect(self._validate)
        self.tags.ticks_changed.connect(self._validate)
        self.picker.span.setFocus()
        self._validate()

    def _validate(self) -> None:
        obstacle, newest = self._obstacle(), self._choices.newest_reading
        self._allow_saving(not obstacle)
        self.note.setText(
            obstacle or (tr("The newest reading is from {time}.", time=format_time(newest)) if newest else "")
        )

    def _obstacle(self) -> str:
        """Return why no report can be saved yet, or an empty text if one can."""
        if not self._choices.tags:
            return tr("There is nothing to report yet. Import some readings first.")
        try:
            self.picker.period()
        except ClearwellError as error:
            return str(error)
        return "" if self.tags.ticked else tr("Tick at least one tag.")

    def _allow_saving(self, allowed: bool) -> None:
        self.pdf.setEnabled(allowed)
        self.excel.setEnabled(allowed)

    def _save(self, extension: str) -> None:
        workspace, owner = self._session.workspace, self._owner
        period, shifts, tags = self.picker.period(), self.picker.shifts(), self.tags.ticked
        out = ask_where_to_save(self, f"{workspace.plant.path.stem} {period.start:%Y-%m-%d %H%M}", extension)
        if out is None:
            return

        def write(progress: Progress) -> None:
            saving.save_shifts(workspace, shifts)
            saving.save_report(workspace, period, [out], progress, tags)

        self._session.run(tr("Report"), write, lambda _: _offer_to_open(owner, out))
        self.accept()


def _offer_to_open(parent: QWidget, report: Path) -> None:
    box = show_message(parent, tr("The report is saved as {file}.", file=report))
    opening = box.addButton(tr("Open it"), QMessageBox.ButtonRole.ActionRole)
    opening.clicked.connect(lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(report)))
