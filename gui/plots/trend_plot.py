"""Draws one tag over time, with its limits, forecast and alarms."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal

from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.domain.numbers import format_value
from engine.domain.trends import Trend
from gui.plots.forecast_band import ForecastBand
from gui.plots.line import DownsampledLine
from gui.plots.overlays import Overlays
from gui.plots.plot import Plot
from gui.plots.time_axis import TimeAxis, from_axis
from gui.theme import colours

_AXIS_WIDTH = 58
_MARGIN = 0.1
# Keeps panning and zooming to the years 1906 to 2191, which pandas can hold, and to at least a minute.
_TIME_LIMITS = {"xMin": -2e9, "xMax": 7e9, "minXRange": 60}


class TrendPlot(Plot):
    """A plot that the user pans and zooms in time, while the value axis follows what is in view."""

    forecast_clicked = Signal(object, int)
    """The forecast, and the index of its point."""
    cursor_moved = Signal(float)

    def __init__(self) -> None:
        super().__init__(x_axis=TimeAxis())
        self.trend: Trend | None = None
        self.getAxis("left").setWidth(_AXIS_WIDTH)
        self.view = self.getViewBox()
        self.view.disableAutoRange()
        self.view.setMouseEnabled(x=True, y=False)
        self.view.setLimits(**_TIME_LIMITS)
        self.overlays = Overlays(self)
        self.band = ForecastBand(self, self.forecast_clicked.emit)
        self._past_forecasts = DownsampledLine(self, colours().accent, dashed=True)
        self._estimates = DownsampledLine(self, colours().series[1], dashed=True)
        self.readings = DownsampledLine(self, colours().reading)
        self._flagged = DownsampledLine(self, colours().fault, mark="x")
        self._cursor = pg.InfiniteLine(pen=pg.mkPen(colours().muted, style=Qt.PenStyle.DotLine))
        self._cursor.hide()
        self.addItem(self._cursor, ignoreBounds=True)
        self.view.sigXRangeChanged.connect(self._redraw)
        self.scene().sigMouseMoved.connect(self._follow_mouse)

    def show_trend(self, trend: Trend) -> None:
        """Draw the trend, and keep the time range that is in view."""
        self.trend = trend
        self.set_labels(y_label=trend.tag.label)
        self.readings.series = trend.readings
        self._flagged.series = trend.flagged
        self._past_forecasts.series = trend.past_forecasts
        self._estimates.series = trend.estimates
        self.band.show(trend.forecast, trend.estimate)
        self.overlays.show(trend)
        self._redraw()

    def show_range(self, start: float, end: float) -> None:
        """Show the time between two positions, as `time_to_axis` gives them."""
        self.view.setXRange(start, end, padding=0)

    def show_cursor(self, x: float) -> None:
        self._cursor.setPos(x)
        self._cursor.show()

    def read_out(self, x: float) -> str:
        """Describe the reading or the forecast point nearest to `x`."""
        if not self.trend or not self.trend.readings:
            return ""
        readings, forecast, unit = self.trend.readings, self.trend.forecast, self.trend.tag.unit
        at = readings.nearest(x)
        ahead = np.abs(self.band.seconds - x)
        if forecast and ahead.min() < abs(readings.seconds[at] - x):
            step = int(ahead.argmin())
            return tr(
                "{time}  forecast {value} ({lower} to {upper})",
                time=format_time(forecast.times[step]),
                value=format_value(forecast.median[step], unit),
                lower=format_value(forecast.lower[step], ""),
                upper=format_value(forecast.upper[step], ""),
            )
        return f"{format_time(from_axis(readings.seconds[at]))}  {format_value(readings.values[at], unit, 4)}"

    def _redraw(self) -> None:
        start, end = self.view.viewRange()[0]
        lines = self.readings, self._flagged, self._past_forecasts, self._estimates
        in_view = np.concatenate([*(line.draw(start, end) for line in lines), self.band.values_between(start, end)])
        if self.trend and len(in_view):
            limits = np.array([limit.value for limit in self.trend.limits])
            self.view.setYRange(*_value_range(in_view, limits), padding=_MARGIN)
        self.overlays.place_labels()

    def _follow_mouse(self, position: QPointF) -> None:
        if self.view.sceneBoundingRect().contains(position):
            self.cursor_moved.emit(self.view.mapSceneToView(position).x())


def _value_range(values: np.ndarray, limits: np.ndarray) -> tuple[float, float]:
    """Return a range that holds the values and the nearest limit, wide enough that a steady value looks steady."""
    low, high = float(values.min()), float(values.max())
    if len(limits):
        nearest = float(limits[np.abs(limits - np.clip(limits, low, high)).argmin()])
        low, high = min(low, nearest), max(high, nearest)
    slack = max(0.01 * abs(high) - (high - low), 0.0) / 2 or (0.5 if high == low else 0.0)
    return low - slack, high + slack
