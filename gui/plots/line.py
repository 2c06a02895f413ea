"""Draws a series of any length, downsampled to the stretch in view."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from engine.domain.envelope import Envelope

# The most points that are drawn, dotted, antialiased and marked. All are judgements: a few points for each pixel of
# width, and costly drawing only while points are few. The plots benchmark measures the frame rate that they give.
_MOST_POINTS = 3000
_DOTTED_UP_TO = 60
_ANTIALIASED_UP_TO = 1000
_MOST_MARKS = 500


class DownsampledLine:
    """A line that shows gaps as gaps, and a lone point as a dot. With a `mark`, it draws only that symbol."""

    def __init__(self, plot: pg.PlotWidget, colour: str, *, dashed: bool = False, mark: str = "") -> None:
        self.series: Envelope | None = None
        self._marks_only = bool(mark)
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        self.curve = pg.PlotCurveItem(pen=pg.mkPen(colour, style=style))
        self.dots = pg.ScatterPlotItem(symbol=mark or "o", size=8 if mark else 4, pen=None, brush=colour)
        for item in (self.curve, self.dots):
            plot.addItem(item, ignoreBounds=True)

    def draw(self, start: float, end: float) -> np.ndarray:
        """Redraw the line between two positions on the time axis, and return the values in view."""
        if not self.series:
            self.curve.clear()
            self.dots.clear()
            return np.empty(0)
        stretch = self.series.between(start, end, _MOST_MARKS if self._marks_only else _MOST_POINTS)
        x, y = stretch.seconds, stretch.values
        alone = ~stretch.joined & ~np.roll(stretch.joined, 1)
        dotted = alone | self._marks_only | (len(x) <= _DOTTED_UP_TO)
        if not self._marks_only:
            self.curve.setData(x, y, connect=stretch.joined, antialias=len(x) <= _ANTIALIASED_UP_TO)
        self.dots.setData(x[dotted], y[dotted])
        return y[(x >= start) & (x <= end)]
