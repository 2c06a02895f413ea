"""Holds the base class of every plot."""

import html

import pyqtgraph as pg
from PySide6.QtCore import QSize

from gui.theme import colours


def with_unit(text: str, unit: str) -> str:
    return f"{text} ({unit})" if unit else text


class Plot(pg.PlotWidget):
    """A pyqtgraph plot in the theme's colours, whose labels are plain text."""

    def __init__(self, y_label: str = "", x_axis: pg.AxisItem | None = None) -> None:
        super().__init__(background=colours().panel, enableMenu=False, axisItems={"bottom": x_axis} if x_axis else None)
        self.hideButtons()
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(colours().border)
            axis.setTextPen(colours().muted)
            axis.enableAutoSIPrefix(False)
        self.set_labels(y_label=y_label)

    def sizeHint(self) -> QSize:
        """Ask for little room, so that plots in a scrolling column share the height before any scrolls away."""
        return QSize(400, self.minimumHeight() or 200)

    def set_labels(self, x_label: str = "", y_label: str = "") -> None:
        for side, text in (("bottom", x_label), ("left", y_label)):
            self.getAxis(side).setLabel(html.escape(text) or None, color=colours().muted)

    def add_to_legend(self, item: pg.GraphicsObject, name: str) -> None:
        legend = self.addLegend(labelTextColor=colours().text, brush=colours().panel, offset=(8, 8))
        legend.addItem(item, html.escape(name))

    def write(self, text: str, x: float, y: float, anchor: tuple[float, float] = (0.5, 0.5), colour: str = "") -> None:
        item = pg.TextItem(text, color=colour or colours().text, anchor=anchor)
        item.setPos(x, y)
        self.addItem(item, ignoreBounds=True)
