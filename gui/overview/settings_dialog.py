"""Asks for a watch's step and horizon, and whether its tag is also estimated."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from engine.domain.durations import format_duration, parse_duration
from engine.domain.language import tr
from engine.domain.watching.watches import Watch
from engine.service.events import Change
from engine.workflows.forecasts.models import save_forecast_settings
from gui.dialogs.saving import FormDialog
from gui.session import PlantSession


class ForecastSettingsDialog(FormDialog):
    changes = Change.WATCHES

    def __init__(self, session: PlantSession, parent: QWidget, watch: Watch) -> None:
        super().__init__(session, parent, tr("Forecast settings"), tr("Save"))
        self._watch = watch
        self.step, self.horizon = _duration_box(watch.step), _duration_box(watch.horizon)
        self.estimate = QCheckBox(tr("Also estimate its present value from other tags"))
        self.estimate.setChecked(watch.estimate)
        self.form.addRow(tr("Time between forecast points"), self.step)
        self.form.addRow(tr("How far ahead"), self.horizon)
        self.add_hint(tr("Write these like 15min, 4h or 1d, or leave them empty."))
        self.form.addRow(self.estimate)
        self.step.setFocus()

    def work(self) -> Callable[[], object]:
        workspace, watch = self.session.workspace, replace(self._watch, estimate=self.estimate.isChecked())
        typed = self.step.text().strip(), self.horizon.text().strip()

        def check_and_save() -> None:
            step, horizon = (parse_duration(text) if text else None for text in typed)
            save_forecast_settings(workspace, replace(watch, step=step, horizon=horizon))

        return check_and_save


def _duration_box(duration: pd.Timedelta | None) -> QLineEdit:
    return QLineEdit("" if duration is None else format_duration(duration), placeholderText=tr("Automatic"))
