"""Draws a series of any length, downsampled to the stretch in view."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPen

from engine.domain.display.envelope import Envelope
from gui.theme import colours

# The most points that are drawn, dotted, drawn bold, antialiased and marked. All are judgements: a few points for each
# pixel of width, and costly drawing only while points are few. The plots benchmark measures the frame rate.
_MOST_POINTS = 3000
_DOTTED_UP_TO = 60
_BOLD_UP_TO = 300
_ANTIALIASED_UP_TO = 1000
_MOST_MARKS = 500
_BOLD = 1.5


def line_pen(colour: str | QColor, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    """Return a pen that grows with the display's scaling, as pyqtgraph's own do not."""
    return pg.mkPen(colour, width=width * QGuiApplication.primaryScreen().devicePixelRatio(), style=style)


def limit_pen(*, on_mean: bool) -> QPen:
    """Return the pen for a limit: dashed for one on a mean, since a single reading may pass that."""
    return line_pen(colours().alarm, 1, Qt.PenStyle.DashLine if on_mean else Qt.PenStyle.SolidLine)


class DownsampledLine:
    """A line that shows gaps as gaps, and a lone point as a dot. With a `mark`, it draws only that symbol."""

    def __init__(
        self,
        plot: pg.PlotWidget | pg.ViewBox,
        colour: str | QColor,
        *,
        style: Qt.PenStyle = Qt.PenStyle.SolidLine,
        mark: str = "",
    ) -> None:
        self.series: Envelope | None = None
        self._marks_only, self._is_solid = bool(mark), style is Qt.PenStyle.SolidLine
        self._pens = pg.mkPen(colour, style=style), line_pen(colour, _BOLD, style)
        self._is_blank = True
        self.curve = pg.PlotCurveItem()
        self.dots = pg.ScatterPlotItem(symbol=mark or "o", size=8 if mark else 4, pen=None, brush=colour)
        self.items = self.curve, self.dots
        for item in self.items:
            plot.addItem(item, ignoreBounds=True)

    def draw(self, start: float, end: float) -> np.ndarray:
        """Redraw the line between two positions on the time axis, and return the values in view."""
        if not self.series:
            if not self._is_blank:
                self.curve.clear()
                self.dots.clear()
            self._is_blank = True
            return np.empty(0)
        stretch = self.series.between(start, end, _MOST_MARKS if self._marks_only else _MOST_POINTS)
        x, y = stretch.seconds, stretch.values
        alone = ~stretch.joined & ~np.roll(stretch.joined, 1)
        dotted = alone | self._marks_only | (self._is_solid and len(x) <= _DOTTED_UP_TO)
        if not self._marks_only:
            pen = self._pens[len(x) <= _BOLD_UP_TO]
            self.curve.setData(x, y, connect=stretch.joined, pen=pen, antialias=len(x) <= _ANTIALIASED_UP_TO)
        self.dots.setData(x[dotted], y[dotted])
        self._is_blank = False
        return y[(x >= start) & (x <= end)]
