"""Holds the chart that both dialogs draw on: lines and bands, with the limits named in the margin."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from engine.alarms.wording.names import amount
from engine.domain.forecasts import Forecast
from engine.domain.watching.limits import LimitLine
from gui.plots.chart import Chart
from gui.plots.line import limit_pen, line_pen
from gui.theme import colours, translucent

_LEFT_MARGIN, _RIGHT_MARGIN = 62, 84  # in pixels, and fixed, so that one chart above another lines up


class LimitChart(Chart):
    def __init__(self, x_axis: pg.AxisItem | None = None) -> None:
        super().__init__(x_axis)
        self.showAxis("right")
        self.getAxis("left").setWidth(_LEFT_MARGIN)
        margin = self.getAxis("right")
        margin.setWidth(_RIGHT_MARGIN)
        margin.setPen(None)
        margin.setTextPen(colours().alarm)
        margin.setTicks([[]])

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: str | QColor, name: str = "", *, width: int = 1, dashed: bool = False
    ) -> pg.PlotDataItem:
        """Join the values that are known, so that a tag which is read less often than the step still shows."""
        x, y = np.asarray(x, float), np.asarray(y, float)
        pen = line_pen(colour, width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        item = self.plot(x[np.isfinite(y)], y[np.isfinite(y)], pen=pen, antialias=True)
        if name:
            self.add_to_legend(item, name)
        return item

    def band(self, x: ArrayLike, forecast: Forecast, colour: str, name: str, *, dashed: bool = False) -> None:
        """Draw a forecast from its last reading. `x` is the position of its origin and then of each point."""
        lower, median, upper = (
            [forecast.last_value, *part] for part in (forecast.lower, forecast.median, forecast.upper)
        )
        self.shade(x, lower, upper, translucent(colour, 0.12 if dashed else 0.2))
        self.line(x, median, colour, name, width=2, dashed=dashed)

    def mark_origin(self, x: float) -> None:
        self.addItem(pg.InfiniteLine(x, pen=colours().muted), ignoreBounds=True)

    def mark_limits(self, limits: Sequence[LimitLine], unit: str, near: float) -> None:
        """Draw the limits. Only the one nearest to `near` stretches the view, or a far one would flatten the lines."""
        nearest = min(limits, key=lambda limit: abs(limit.value - near), default=None)
        for limit in limits:
            line = pg.InfiniteLine(limit.value, angle=0, pen=limit_pen(on_mean=limit.on_mean))
            self.addItem(line, ignoreBounds=limit is not nearest)
        self.getAxis("right").setTicks([[(limit.value, amount(limit.value, unit)) for limit in limits]])
