"""Asks what a report should cover, and saves it as PDF or Excel."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.alarms.wording.limits import describe_limit
from engine.domain.clock import format_time
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.limits import Limit
from engine.reports.periods import ReportPeriod, Shifts
from engine.workflows.data.watches import list_tags
from engine.workflows.reports import saving
from engine.workflows.reports.compliance_data import NO_LIMITS, reported_limits, usual_limits
from engine.workflows.reports.shift_data import usual_tags
from engine.workflows.workspace import Workspace
from gui.dialogs.base import Dialog
from gui.failures import describe_failure
from gui.reports.calendar_picker import CalendarPicker
from gui.reports.period_picker import PeriodPicker
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, column, label, panel, row, set_variant, tab_widget
from gui.widgets.check_list import CheckList
from gui.widgets.files import ask_where_to_save
from gui.widgets.messages import show_message


@dataclass(frozen=True)
class _ReportChoices:
    tags: list[Tag]
    usual: list[Tag]
    limits: list[tuple[Tag, Limit]]
    usual_limits: list[tuple[Tag, Limit]]
    shifts: Shifts
    oldest_reading: pd.Timestamp | None
    newest_reading: pd.Timestamp | None

    @classmethod
    def load(cls, workspace: Workspace) -> "_ReportChoices":
        usual = usual_tags(workspace)
        return cls(
            list(dict.fromkeys([*usual, *list_tags(workspace)])),
            usual,
            reported_limits(workspace),
            usual_limits(workspace),
            saving.plant_shifts(workspace),
            saving.oldest_reading(workspace),
            saving.newest_reading(workspace),
        )


class ReportDialog(Dialog):
    """It stays open until the file is written, so that a refusal loses none of the choices."""

    def __init__(self, session: PlantSession, parent: QWidget, compliance: bool = False) -> None:
        super().__init__(parent, tr("Report"))
        self._session, self._owner, self._opens_on_compliance = session, parent, compliance
        self.resize(660, 500)
        self.kinds = tab_widget({})
        self.tags = CheckList[Tag](lambda tag: tag.label)
        self.limits = CheckList[tuple[Tag, Limit]](lambda each: f"{each[0].name} · {describe_limit(each[1])}")
        self.note = label("", "muted", wrap=True)
        self.excel = button(tr("Save as Excel…"), lambda: self._save("xlsx"))
        self.pdf = button(tr("Save as PDF…"), lambda: self._save("pdf"), primary=True)
        self.pdf.setDefault(True)
        buttons = row(STRETCH, button(tr("Cancel"), self.reject), self.excel, self.pdf)
        self.arrange(column(self.kinds), self.note, buttons)
        self._allow_saving(False)
        self.finished.connect(lambda: session.abandon(self))
        session.load(self, lambda: _ReportChoices.load(session.workspace), self._offer)

    def _offer(self, choices: _ReportChoices) -> None:
        self._choices, clock = choices, self._session.workspace.clock
        self.picker = PeriodPicker(clock, choices.shifts, choices.newest_reading)
        self.calendar = CalendarPicker(clock, choices.oldest_reading, choices.newest_reading)
        self.tags.set_values(choices.tags, choices.usual)
        heading = label(tr("Tags to show. Alarms are listed for the whole plant."), wrap=True)
        self.limits.set_values(choices.limits, choices.usual_limits)
        contents = tr("Limits to report on. Page one gives the verdict on each, and a line to sign.")
        self.kinds.addTab(panel(column(self.picker, heading, self.tags)), tr("Shift or period"))
        self.kinds.addTab(panel(column(self.calendar, label(contents, wrap=True), self.limits)), tr("Compliance"))
        self.kinds.setCurrentIndex(int(self._opens_on_compliance))
        for signal in (self.kinds.currentChanged, self.picker.changed, self.calendar.changed):
            signal.connect(self._validate)
        for ticks in (self.tags, self.limits):
            ticks.ticks_changed.connect(self._validate)
        (self.calendar.which if self._is_compliance else self.picker.span).setFocus()
        self._validate()

    @property
    def _is_compliance(self) -> bool:
        return self.kinds.currentIndex() == 1

    def _period(self) -> ReportPeriod:
        picker = self.calendar if self._is_compliance else self.picker
        return picker.period().up_to(self._session.workspace.clock.now())

    def _validate(self) -> None:
        obstacle, newest = self._obstacle(), self._choices.newest_reading
        self._allow_saving(not obstacle)
        latest = tr("The newest reading is from {time}.", time=format_time(newest)) if newest else ""
        self._say(obstacle or latest, is_refusal=bool(obstacle))

    def _obstacle(self) -> str:
        """Return why no report can be saved yet, or an empty text if one can."""
        if not self._choices.tags:
            return tr("There is nothing to report yet. Import some readings first.")
        try:
            self._period()
        except ClearwellError as error:
            return str(error)
        if self._is_compliance and not self._choices.limits:
            return tr(NO_LIMITS)
        if self._is_compliance:
            return "" if self.limits.ticked else tr("Tick at least one limit.")
        return "" if self.tags.ticked else tr("Tick at least one tag.")

    def _say(self, text: str, is_refusal: bool = False) -> None:
        self.note.setText(text)
        set_variant(self.note, "alarm" if is_refusal else "muted")

    def _allow_saving(self, allowed: bool) -> None:
        self.pdf.setEnabled(allowed)
        self.excel.setEnabled(allowed)

    def _save(self, extension: str) -> None:
        workspace, period, shifts = self._session.workspace, self._period(), self.picker.shifts()
        tags = [] if self._is_compliance else self.tags.ticked
        limit_ids = [limit.id for _, limit in self.limits.ticked]
        out = ask_where_to_save(self, f"{workspace.plant.path.stem} {period.label}", extension)
        if out is None:
            return

        def write(progress: Progress) -> None:
            saving.save_shifts(workspace, shifts)
            saving.save_report(workspace, period, [out], progress, tags, limit_ids)

        self._set_busy(True)
        self._say(tr("Writing the report…"))
        self._session.run(
            tr("Report"),
            write,
            lambda _: self._saved(out),
            key=self,
            on_error=lambda failure: self._say(describe_failure(failure), is_refusal=True),
            on_end=lambda: self._set_busy(False),
        )

    def _set_busy(self, busy: bool) -> None:
        self.kinds.setEnabled(not busy)
        self._allow_saving(not busy)

    def _saved(self, out: Path) -> None:
        self.accept()
        _offer_to_open(self._owner, out)


def _offer_to_open(parent: QWidget, report: Path) -> None:
    box = show_message(parent, tr("The report is saved as {file}.", file=report))
    opening = box.addButton(tr("Open it"), QMessageBox.ButtonRole.ActionRole)
    opening.clicked.connect(lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(report)))
