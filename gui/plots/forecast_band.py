"""Draws a forecast's median and 90 % band, and an estimate's interval, with points that can be clicked."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from engine.domain.forecasts import Forecast
from engine.domain.language import tr
from gui.plots.time_axis import to_axis
from gui.theme import colours, translucent


class ForecastBand:
    def __init__(self, plot: pg.PlotWidget, on_click: Callable[[Forecast, int], object]) -> None:
        self._forecast: Forecast | None = None
        self._estimate: Forecast | None = None
        self._on_click = on_click
        self.seconds = np.empty(0)
        accent, estimated = colours().accent, colours().series[1]
        self.lower, self.upper = pg.PlotCurveItem(), pg.PlotCurveItem()
        self._fill = pg.FillBetweenItem(self.lower, self.upper, brush=translucent(accent, 0.22))
        self.median = pg.PlotCurveItem(pen=pg.mkPen(accent, width=2), antialias=True)
        self.points = pg.ScatterPlotItem(size=5, pen=None, brush=accent, hoverable=True, hoverSize=11, tip=None)
        self._estimate_bar = pg.PlotCurveItem(pen=pg.mkPen(estimated, width=2))
        self._estimate_point = pg.ScatterPlotItem(symbol="d", size=12, pen=None, brush=estimated)
        self._estimate_label = pg.TextItem(tr("estimate"), color=estimated, anchor=(1.1, 1))
        for item in (self._fill, self.median, self.points, self._estimate_bar, self._estimate_point):
            plot.addItem(item, ignoreBounds=True)
        plot.addItem(self._estimate_label, ignoreBounds=True)
        self._estimate_label.hide()
        self.points.setCursor(Qt.CursorShape.PointingHandCursor)
        self.points.sigClicked.connect(lambda _, points: self._clicked(self._forecast, points[0].index()))
        self._estimate_point.sigClicked.connect(lambda: self._clicked(self._estimate, 0))

    def show(self, forecast: Forecast | None, estimate: Forecast | None) -> None:
        self._forecast, self._estimate = forecast, estimate
        self.seconds = to_axis(forecast.times) if forecast else np.empty(0)
        for item in (self._fill, self.median, self.points):
            item.setVisible(forecast is not None)
        for item in (self._estimate_bar, self._estimate_point, self._estimate_label):
            item.setVisible(estimate is not None)
        if forecast:
            x = to_axis([forecast.origin, *forecast.times])
            for curve, values in zip(
                (self.lower, self.median, self.upper), (forecast.lower, forecast.median, forecast.upper), strict=True
            ):
                curve.setData(x, np.array([forecast.last_value, *values]))
            self.points.setData(self.seconds, forecast.median)
        if estimate:
            x = to_axis(estimate.times)
            self._estimate_bar.setData(np.repeat(x, 2), np.array([estimate.lower[0], estimate.upper[0]]))
            self._estimate_point.setData(x, estimate.median)
            self._estimate_label.setPos(x[0], estimate.median[0])

    def values_between(self, start: float, end: float) -> np.ndarray:
        """Return the band's lower and upper values between two positions on the time axis."""
        values = [np.empty(0)]
        for shown in filter(None, (self._forecast, self._estimate)):
            x = to_axis(shown.times)
            values.append(np.array([shown.lower, shown.upper])[:, (x >= start) & (x <= end)].ravel())
        return np.concatenate(values)

    def _clicked(self, forecast: Forecast | None, index: int) -> None:
        if forecast:
            self._on_click(forecast, index)
