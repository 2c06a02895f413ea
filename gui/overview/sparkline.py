"""Draws a tag's recent readings and its forecast in the space of a few words."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.domain.display.trends import Trend
from gui.plots.time_axis import to_axis
from gui.plots.trend_plot import value_range
from gui.theme import colours, translucent


def draw_sparkline(painter: QPainter, box: QRectF, trend: Trend, start: float, end: float) -> None:
    """Draw the time from `start` to `end`, and the nearest limit unless it would flatten the line."""
    if not trend.readings:
        return
    line, forecast = trend.readings.between(start, end, round(2 * box.width())), trend.forecast
    values = np.concatenate([line.values, *((forecast.lower, forecast.upper) if forecast else ())])
    low, high = value_range(values, None)
    near = [limit.value for limit in trend.limits if 2 * low - high <= limit.value <= 2 * high - low]
    limits = sorted(near, key=lambda limit: abs(limit - line.values[-1]))[:1]
    low, high = min([low, *limits]), max([high, *limits])

    def place(seconds: np.ndarray, heights: object) -> tuple[np.ndarray, np.ndarray]:
        across = np.clip((seconds - start) / (end - start), 0, 1)
        return box.left() + across * box.width(), box.bottom() - (np.asarray(heights) - low) / (
            high - low
        ) * box.height()

    painter.setPen(QPen(QColor(colours().muted), 1, Qt.PenStyle.DotLine))
    for y in place(np.empty(0), limits)[1]:
        painter.drawLine(QLineF(box.left(), round(y) + 0.5, box.right(), round(y) + 0.5))
    if forecast and (first := trend.forecast_start()):
        seconds = np.array([first[0], *to_axis(forecast.times)])
        outline = place(np.append(seconds, seconds[:0:-1]), [first[1], *forecast.lower, *forecast.upper[::-1]])
        painter.fillPath(pg.arrayToQPath(*outline), translucent(colours().accent, 0.2))
        painter.strokePath(
            pg.arrayToQPath(*place(seconds, [first[1], *forecast.median])), QPen(QColor(colours().accent), 1.5)
        )
    xs, ys = place(line.seconds, line.values)
    painter.strokePath(pg.arrayToQPath(xs, ys, connect=line.joined), QPen(QColor(colours().reading), 1))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours().reading))
    dotted = ~line.joined & ~np.roll(line.joined, 1)
    dotted[-1] = True
    for x, y in zip(xs[dotted], ys[dotted], strict=True):
        painter.drawEllipse(QPointF(x, y), 1.6, 1.6)
