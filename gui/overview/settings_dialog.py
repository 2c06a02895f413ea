"""A watch's step and horizon, and whether its tag is also estimated."""

from dataclasses import replace

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLineEdit, QWidget

from engine.domain.durations import format_duration, parse_duration
from engine.domain.language import tr
from engine.domain.watches import Watch
from engine.workflows.data.watches import save_watch
from engine.workflows.forecasts.grids import resolve_timing
from gui.failures import describe_failure
from gui.session import Change, PlantSession
from gui.widgets.basics import STRETCH, button, label, row


class ForecastSettingsDialog(QDialog):
    def __init__(self, session: PlantSession, parent: QWidget, watch: Watch) -> None:
        super().__init__(parent)
        self._session, self._watch = session, watch
        self.setWindowTitle(tr("Forecast settings"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.step, self.horizon = _duration_box(watch.step), _duration_box(watch.horizon)
        self.estimate = QCheckBox(tr("Also estimate its present value from other tags"))
        self.estimate.setChecked(watch.estimate)
        self.problem = label(variant="alarm", wrap=True)
        self.save = button(tr("Save"), self._save, primary=True)
        self.save.setDefault(True)
        form = QFormLayout(self)
        form.addRow(tr("Time between forecast points"), self.step)
        form.addRow(tr("How far ahead"), self.horizon)
        form.addRow(label(tr("Write these like 15min, 4h or 1d, or leave them empty."), "muted"))
        form.addRow(self.estimate)
        form.addRow(self.problem)
        form.addRow(row(STRETCH, button(tr("Cancel"), self.reject), self.save))
        self.finished.connect(lambda: session.abandon(self))

    def _save(self) -> None:
        workspace, watch = self._session.workspace, replace(self._watch, estimate=self.estimate.isChecked())
        typed = self.step.text().strip(), self.horizon.text().strip()

        def check_and_save(_: object) -> None:
            step, horizon = (parse_duration(text) if text else None for text in typed)
            changed = replace(watch, step=step, horizon=horizon)
            resolve_timing(workspace, changed)
            save_watch(workspace, changed)

        self._session.run(
            "",
            check_and_save,
            lambda _: self.accept(),
            changes=Change.WATCHES,
            key=self,
            on_error=lambda failure: self.problem.setText(describe_failure(failure)),
        )


def _duration_box(duration: pd.Timedelta | None) -> QLineEdit:
    return QLineEdit("" if duration is None else format_duration(duration), placeholderText=tr("Automatic"))
