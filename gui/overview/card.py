"""Shows one watched tag: its value, age and class, where it is heading and why, and its trend."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton

from engine.domain.alarms import AlarmKind
from engine.domain.forecasts import Forecast
from engine.domain.language import tr
from engine.forecasting.evaluation.track_record import TrackRecord
from engine.service.events import Change
from engine.workflows.alarms.limits import stop_watching
from engine.workflows.reports.overview import WatchStatus
from gui.dialogs.signing import SigningDialog
from gui.plots.auto_scroll import AutoScroller
from gui.plots.time_axis import time_to_axis
from gui.plots.trend_plot import TrendPlot
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, Card, button, column, label, panel, row, set_optional_text, set_variant
from gui.widgets.messages import confirm

_VARIANTS = {AlarmKind.MEASURED: "alarm", AlarmKind.FORECAST: "warning", AlarmKind.FAULT: "fault"}
_SUMMARY_WIDTH = 235
_LEAST_PLOT_HEIGHT = 140


class WatchCard(Card):
    status: WatchStatus

    def __init__(self, session: PlantSession) -> None:
        super().__init__()
        self._session = session
        self.name, self.value = label(variant="heading", wrap=True), label(variant="figure")
        self.age, self.grade, self.day_so_far = label(variant="muted", wrap=True), label(wrap=True), label(wrap=True)
        self.condition, self.headline = label(wrap=True), label(wrap=True)
        self.cautions, self.estimate = label(variant="fault", wrap=True), label(wrap=True)
        self.record, self._read_out = label(variant="muted", wrap=True), label(variant="muted")
        self.why = button(tr("Why?"), self._explain_headline)
        self.plot = TrendPlot()
        self.plot.setMinimumHeight(_LEAST_PLOT_HEIGHT)
        self.plot.cursor_moved.connect(self._show_cursor)
        self.plot.forecast_clicked.connect(self._explain)
        self._scroller = AutoScroller(self.plot)
        self._back_to_now = button(tr("Back to latest"), self._scroller.reset)
        self._back_to_now.hide()
        self._scroller.strayed.connect(self._back_to_now.setVisible)
        self._lay_out()

    def show_status(self, status: WatchStatus) -> None:
        self.status = status
        self.name.setText(status.tag.name)
        self.value.setText(status.value)
        set_optional_text(self.age, status.age)
        set_optional_text(self.grade, status.grade)
        self.grade.setToolTip(status.designated_use)
        set_optional_text(self.day_so_far, status.day_so_far)
        set_optional_text(self.condition, status.condition)
        set_variant(self.condition, _VARIANTS[status.concern] if status.concern else "muted")
        set_optional_text(self.headline, status.headline.text)
        set_variant(self.headline, "warning" if status.headline.is_warning else "")
        set_optional_text(self.cautions, " ".join(status.cautions))
        set_optional_text(self.estimate, status.estimate)
        self.why.setEnabled(status.trend.forecast is not None)
        self.plot.show_trend(replace(status.trend, past_forecasts=None))
        self.plot.set_labels(y_label=status.tag.unit)
        self._scroller.follow(*map(time_to_axis, status.span))

    def show_record(self, record: TrackRecord | None) -> None:
        worsened = record is not None and record.worsened
        warning = tr("Lately its forecasts have been worse than usual.") if worsened else ""
        self.record.setText(f"{warning} {record.sentence}".strip() if record else "")
        set_variant(self.record, "fault" if worsened else "muted")

    def _lay_out(self) -> None:
        figures = self.name, self.value, self.age, self.grade, self.condition, self.day_so_far
        left = column(*figures, STRETCH, row(self.why, self._more_button(), STRETCH), margins=False)
        left.setSpacing(3)
        summary = panel(left)
        summary.setFixedWidth(_SUMMARY_WIDTH)
        footer = row(self.record, self._read_out, self._back_to_now, grow=self.record)
        right = column(self.headline, self.cautions, self.estimate, self.plot, footer, grow=self.plot)
        right.setSpacing(2)
        self.setLayout(row(summary, right, grow=right))

    def _more_button(self) -> QPushButton:
        more, show = QPushButton(tr("More")), self._session.screen_wanted.emit
        self.menu = QMenu(more)
        self.menu.addAction(tr("Limits…"), self._edit_limits)
        self.menu.addAction(tr("Forecast settings…"), self._edit_settings)
        self.menu.addAction(tr("Show in Trends"), lambda: show("trends", self.status.tag.id))
        self.menu.addAction(tr("How far can I trust it?"), lambda: show("models", self.status.tag.id))
        self.menu.addAction(tr("Stop watching"), self._stop_watching)
        more.setMenu(self.menu)
        return more

    def _show_cursor(self, x: float) -> None:
        self.plot.show_cursor(x)
        self._read_out.setText(self.plot.read_out(x))

    def _explain_headline(self) -> None:
        if self.status.trend.forecast:
            self._explain(self.status.trend.forecast, self.status.headline.step)

    def _explain(self, forecast: Forecast, step: int) -> None:
        from gui.drivers.explanation.waterfall_dialog import WaterfallDialog

        WaterfallDialog(self, forecast, step).open()

    def _edit_limits(self) -> None:
        from gui.alarms.limits.tab import LimitsDialog

        LimitsDialog(self._session, self, self.status.tag.id).open()

    def _edit_settings(self) -> None:
        from gui.overview.settings_dialog import ForecastSettingsDialog

        ForecastSettingsDialog(self._session, self, self.status.watch).open()

    def _stop_watching(self) -> None:
        tag, session = self.status.tag, self._session
        stop = partial(stop_watching, session.workspace, tag.id)
        if self.status.status is None:
            question = tr("Stop forecasting {tag}, and checking it for data faults?", tag=tag.name)
            confirm(self, question, tr("Stop watching"), lambda: session.save(stop, Change.WATCHES))
            return
        about = tr("The limits of {tag} will be removed, so it will raise no alarm of any kind.", tag=tag.name)
        changes = Change.ALARMS | Change.WATCHES | Change.LIMITS
        SigningDialog(session, self.window(), tr("Stop watching"), about, stop, changes).open()
