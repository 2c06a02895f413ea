"""Shows one trend above another, with a shared time range and cursor."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QScrollArea

from engine.domain.forecasts import Forecast
from engine.domain.trends import Trend
from gui.plots.auto_scroll import AutoScroller
from gui.plots.time_axis import time_to_axis
from gui.plots.trend_plot import TrendPlot
from gui.widgets.basics import STRETCH, Card, column, label, panel, row

_LEAST_HEIGHT = 120
_DAY = 86_400
# The days of history to load, in stages, before all of it. Each live update reloads it, so it stays short until the
# operator looks further back. The stages are judgements that cover the Month and Year presets with room to pan.
_HISTORY_DAYS = (45, 400)


class TrendRow(Card):
    def __init__(self) -> None:
        super().__init__()
        self.name, self.read_out = label(), label(variant="muted")
        self.plot = TrendPlot()
        self.plot.setMinimumHeight(_LEAST_HEIGHT)
        layout = column(row(self.name, STRETCH, self.read_out), self.plot, grow=self.plot)
        layout.setContentsMargins(6, 3, 6, 3)
        layout.setSpacing(0)
        self.setLayout(layout)


class PlotStack(QScrollArea):
    history_needed = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.rows: list[TrendRow] = []
        self.history: pd.Timedelta | None = pd.Timedelta(days=_HISTORY_DAYS[0])
        """How much history has to be loaded; None for all."""
        self._span: pd.Timedelta | None = pd.Timedelta(days=7)
        self._trends: Sequence[Trend] = ()
        self._column = column(margins=False)
        self.sheet = panel(self._column)
        self.setWidget(self.sheet)
        self._add_row()
        self._scroller = AutoScroller(self.rows[0].plot)

    @property
    def range_in_view(self) -> tuple[float, float]:
        return tuple(self.rows[0].plot.view.viewRange()[0])

    def show_trends(self, trends: Sequence[Trend], *, flags: bool, past_forecasts: bool) -> None:
        self._trends = trends
        while len(self.rows) < len(trends):
            self._add_row()
        for position, each in enumerate(self.rows):
            each.setVisible(position < len(trends))
        for each, trend in zip(self.rows, trends, strict=False):
            shown = replace(
                trend,
                flagged=trend.flagged if flags else None,
                past_forecasts=trend.past_forecasts if past_forecasts else None,
            )
            each.name.setText(trend.tag.label)
            each.plot.show_trend(shown)
            each.plot.set_labels(y_label=trend.tag.unit)
        self._follow()

    def show_latest(self, span: pd.Timedelta | None) -> None:
        """Show the last `span` of time, or all of it if None, and follow new readings again."""
        self._span = span
        self._scroller.reset()
        self._follow()
        self._require_history(span.total_seconds() if span else float("inf"))

    def _follow(self) -> None:
        readings = [trend.readings.seconds for trend in self._trends if trend.readings]
        if not readings:
            return
        newest = max(seconds[-1] for seconds in readings)
        start = newest - self._span.total_seconds() if self._span else min(seconds[0] for seconds in readings)
        ends = [time_to_axis(trend.forecast.times[-1]) for trend in self._trends if trend.forecast]
        end = min(max([newest, *ends]), 2 * newest - start)
        self._scroller.follow(start, end + 0.06 * (end - start))
        self._share_range(self.rows[0].plot)

    def _add_row(self) -> None:
        added = TrendRow()
        added.plot.view.sigRangeChangedManually.connect(lambda: self._moved_by_hand(added.plot))
        added.plot.cursor_moved.connect(self._show_cursor)
        added.plot.forecast_clicked.connect(self._explain)
        self.rows.append(added)
        self._column.addWidget(added, 1)

    def _moved_by_hand(self, plot: TrendPlot) -> None:
        self._scroller.note_moved_by_hand()
        self._share_range(plot)
        newest = [trend.readings.seconds[-1] for trend in self._trends if trend.readings]
        self._require_history(max(newest, default=0) - self.range_in_view[0])

    def _share_range(self, source: TrendPlot) -> None:
        for each in self.rows[: len(self._trends)]:
            if each.plot is not source:
                each.plot.show_range(*source.view.viewRange()[0])

    def _require_history(self, seconds: float) -> None:
        """Ask for a longer history if the one that is loaded does not reach this far back."""
        if self.history is not None and seconds > self.history.total_seconds():
            self.history = next((pd.Timedelta(days=days) for days in _HISTORY_DAYS if days * _DAY >= seconds), None)
            self.history_needed.emit()

    def _show_cursor(self, x: float) -> None:
        for each in self.rows:
            each.plot.show_cursor(x)
            each.read_out.setText(each.plot.read_out(x))

    def _explain(self, forecast: Forecast, step: int) -> None:
        from gui.drivers.explanation.waterfall_dialog import WaterfallDialog

        WaterfallDialog(self, forecast, step).open()
