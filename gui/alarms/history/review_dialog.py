"""Shows one alarm as things stood when it was raised, beside what came true."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.alarms.wording.alarms import describe_entry
from engine.alarms.wording.names import name_of
from engine.domain.clock import format_time
from engine.domain.forecasts import Forecast
from engine.domain.language import tr
from engine.service.events import Change
from engine.workflows.alarms.review import Review, ThenAndSince, review_alarm
from gui.alarms.details import AlarmDetails
from gui.alarms.history.journal_tab import entry_rows, show_entries
from gui.dialogs.base import Dialog
from gui.drivers.explanation.why_panel import WhyPanel
from gui.plots.time_axis import time_to_axis
from gui.plots.trend.actions import connect_notes
from gui.plots.trend.key import TrendKey
from gui.plots.trend_plot import PlacedTrend, TrendPlot
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, column, drop_down, label, row, tab_widget
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.table import WrappingTable


class ReviewDialog(Dialog):
    def __init__(self, session: PlantSession, parent: QWidget, alarm_id: int) -> None:
        super().__init__(parent, tr("Review of alarm {number}", number=alarm_id))
        self._session, self._alarm_id = session, alarm_id
        self.review: Review | None = None
        self.finished.connect(lambda: session.abandon(self))
        self.details, self.moments, self.entries = AlarmDetails(session), drop_down(), WrappingTable()
        self.moments.activated.connect(self._load)
        self.then, self.since, self.why = TrendPlot(takes_notes=True), TrendPlot(takes_notes=True), WhyPanel()
        self.key = TrendKey()
        self.since.setXLink(self.then)
        self.said, self.outcome = label(wrap=True), label(wrap=True)
        for plot in (self.then, self.since):
            plot.forecast_clicked.connect(self._explain)
            connect_notes(session, plot)
        session.changed.connect(self._follow)

        trends = QWidget()
        grid = QGridLayout(trends)
        columns = (tr("As it was known then"), self.said, self.then), (tr("What came true"), self.outcome, self.since)
        for side, (heading, sentence, plot) in enumerate(columns):
            grid.addWidget(label(heading, "heading"), 0, side)
            grid.addWidget(sentence, 1, side, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(plot, 2, side)
            grid.setColumnStretch(side, 1)
        grid.addWidget(self.key, 3, 0, 1, 2)
        grid.setRowStretch(2, 1)
        self._trends, self._explanation = EmptyStateStack(trends), EmptyStateStack(self.why)
        self._explanation.setContentsMargins(9, 9, 9, 9)
        self.tabs = tab_widget({self._trends: tr("Trend"), self._explanation: tr("Why"), self.entries: tr("Journal")})
        footer = row(self.moments, STRETCH, button(tr("Close"), self.accept))
        self.arrange(column(self.details, self.tabs, grow=self.tabs), footer)
        self.tabs.setFocus()
        self.resize(1180, 660)
        self._load(-1)

    def _load(self, moment: int) -> None:
        self._session.load(self, partial(review_alarm, self._session.workspace, self._alarm_id, moment), self._show)

    def _follow(self, change: Change) -> None:
        if Change.NOTES in change:
            self._load(self.moments.currentIndex())

    def _show(self, review: Review) -> None:
        self.review = review
        self.details.show_alarm(review.record.alarm, review.record.remarks)
        show_entries(self.entries, entry_rows(review.record.entries))
        self.moments.clear()
        self.moments.addItems([f"{name_of(entry.event)} · {format_time(entry.time)}" for entry in review.moments])
        self.moments.setCurrentIndex(review.moments.index(review.moment))
        self.said.setText(describe_entry(review.moment))
        self.outcome.setText(review.outcome)
        self._trends.show_content_if(review.trends, tr("This alarm has no trend to show. Its course is under Journal."))
        if review.trends:
            self._draw(review.trends)
        unexplained = tr("No forecast covered this time, so there is none to explain.")
        self._explanation.show_content_if(review.forecast, unexplained)
        if review.forecast:
            self.why.show_forecast(review.forecast, review.step)

    def _draw(self, trends: ThenAndSince) -> None:
        """Draw both sides to the same scales. A total or a removal takes the second axis."""
        for side, (plot, trend) in enumerate(((self.then, trends.then), (self.since, trends.since))):
            figures = [PlacedTrend(trends.figures[side], on_right=True)] if trends.figures else []
            plot.show_trends([PlacedTrend(trend), *figures])
        mean = (
            tr("The figure that the limit judges (right axis)")
            if trends.figures
            else tr("The mean that the limit judges")
        )
        self.key.show_trends([trends.since, *trends.figures], mean=mean)
        self.then.show_range(time_to_axis(trends.start), time_to_axis(trends.end))
        for layers in zip(self.then.layers, self.since.layers, strict=True):
            extent = [edge for layer in layers for edge in layer.view.viewRange()[1]]
            for layer in layers:
                layer.view.setYRange(min(extent), max(extent), padding=0)

    def _explain(self, forecast: Forecast, step: int) -> None:
        self.why.show_forecast(forecast, step)
        self.tabs.setCurrentWidget(self._explanation)
