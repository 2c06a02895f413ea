"""Draws the line and scatter charts of backtests and searches."""

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from gui.plots.line import line_pen
from gui.plots.plot import Plot
from gui.theme import colours

_SYMBOLS = ("o", "s", "t1", "d", "t", "p", "h", "+", "t2", "t3")
_MOST_COLUMNS, _KEY_WIDTH = 4, 46  # the width is that of a legend's sample line, with the gaps beside it
_TRANSPARENT = (0, 0, 0, 0)


class Chart(Plot):
    """A plot that is drawn afresh for each result. Its legend stands above or beside the data, and hides nothing."""

    _legend_is_above = False

    def __init__(self, x_axis: pg.AxisItem | None = None, *, long_legend: bool = False) -> None:
        super().__init__(x_axis=x_axis)
        self.setMouseEnabled(x=False, y=False)
        self.setMinimumHeight(150)
        item = self.getPlotItem()
        item.legend = pg.LegendItem(
            labelTextColor=colours().text, colCount=2 if long_legend else _MOST_COLUMNS, horSpacing=10
        )
        item.legend.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        if long_legend:
            item.layout.addItem(item.legend, 2, 3)
        else:
            item.layout.removeItem(item.titleLabel)
            item.layout.addItem(item.legend, 0, 0, 1, 3)
        self._legend_is_above = not long_legend

    def add_to_legend(self, item: pg.GraphicsObject, name: str) -> None:
        super().add_to_legend(item, name)
        self._fit_legend()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_legend()

    def restart(self, x_label: str, y_label: str) -> None:
        """Clear the chart, and label its axes for the next result."""
        self.clear()
        self.getPlotItem().legend.clear()
        self.set_labels(x_label, y_label)
        self.enableAutoRange()
        self.getPlotItem().show()

    def blank(self) -> None:
        """Clear the chart and hide its axes, which would mislead with nothing to show."""
        self.restart("", "")
        self.getPlotItem().hide()

    def draw(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str,
        name: str = "",
        *,
        dashed: bool = False,
        symbol: str | None = None,
    ) -> pg.PlotDataItem:
        """Add a line, and list it in the legend if it has a name."""
        pen = line_pen(colour, 1, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        marks = {"symbol": symbol, "symbolSize": 7, "symbolPen": None, "symbolBrush": colour}
        item = self.plot(np.asarray(x, float), np.asarray(y, float), pen=pen, connect="finite", antialias=True, **marks)
        if name:
            self.add_to_legend(item, name)
        return item

    def dots(
        self, x: ArrayLike, y: ArrayLike, colour: object, name: str, *, symbol: str = "o", size: int = 4
    ) -> pg.ScatterPlotItem:
        """Add a scatter of points, and list it in the legend."""
        item = pg.ScatterPlotItem(pen=None, brush=colour, symbol=symbol, size=size)
        item.setData(np.asarray(x, float), np.asarray(y, float))
        self.addItem(item)
        self.add_to_legend(item, name)
        return item

    def shade(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, brush: object) -> None:
        """Fill the band between two lines."""
        # The unseen edges set the range, since they can fit it to the stretch in view and the filling cannot.
        edges = [
            self.plot(np.asarray(x, float), np.asarray(y, float), pen=_TRANSPARENT, connect="finite")
            for y in (low, high)
        ]
        curves = (pg.PlotCurveItem(*edge.getData(), connect="finite") for edge in edges)
        self.addItem(pg.FillBetweenItem(*curves, brush=brush), ignoreBounds=True)

    def _fit_legend(self) -> None:
        """Give the legend as many columns as fit, since a wider one would push the chart's right edge out of view."""
        if not self._legend_is_above or self.getPlotItem() is None:  # as it is once closed
            return
        legend, room = self.getPlotItem().legend, self.width()
        widths = [name.itemRect().width() + _KEY_WIDTH for _, name in legend.items]
        counts = range(_MOST_COLUMNS, 1, -1)
        fitting = (n for n in counts if sum(max(widths[at::n], default=0) for at in range(n)) <= room)
        if (count := next(fitting, 1)) != legend.columnCount:
            legend.setColumnCount(count)


def series_style(index: int) -> tuple[str, str]:
    """Return a colour and a symbol for a series, so that series are never told apart by colour alone."""
    palette = colours().series
    return palette[index % len(palette)], _SYMBOLS[index % len(_SYMBOLS)]
