"""Holds the base class of every plot."""

import html

import pyqtgraph as pg
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import QMenu

from engine.domain.language import tr
from engine.reports.writers.sheets import Sheet
from gui.plots.plotted_numbers import Reader, plotted_rows
from gui.plots.time_axis import from_axis
from gui.theme import colours
from gui.widgets.exporting import Exporter, SheetMaker


def with_unit(text: str, unit: str) -> str:
    return f"{text} ({unit})" if unit else text


class Plot(pg.PlotWidget):
    """A pyqtgraph plot in the theme's colours, whose labels are plain text. A right click copies or saves it."""

    def __init__(self, y_label: str = "", x_axis: pg.AxisItem | None = None) -> None:
        super().__init__(background=colours().panel, enableMenu=False, axisItems={"bottom": x_axis} if x_axis else None)
        self.hideButtons()
        self.exporter = Exporter(self, self.numbers, self.grab)
        self.readers: dict[str, Reader] = {"bottom": from_axis if isinstance(x_axis, pg.DateAxisItem) else float}
        """What the positions on an axis stand for, where they are not plain numbers."""
        self.sheet: Sheet | None = None
        """The table to save, for a plot such as a radar, whose positions are not its numbers."""
        self._names: dict[pg.GraphicsObject, str] = {}
        self._titles: dict[str, str] = {}
        for side in ("left", "bottom"):
            self.style_axis(side)
        self.getViewBox().sigResized.connect(self._fit_labels, Qt.ConnectionType.QueuedConnection)
        self.set_labels(y_label=y_label)

    def sizeHint(self) -> QSize:
        """Ask for little room, so that plots in a scrolling column share the height before any scrolls away."""
        return QSize(400, self.minimumHeight() or 200)

    def style_axis(self, side: str) -> None:
        axis = self.getAxis(side)
        axis.setPen(colours().border)
        axis.setTextPen(colours().muted)
        axis.enableAutoSIPrefix(False)

    def set_labels(self, x_label: str = "", y_label: str = "") -> None:
        self.title_axes(bottom=x_label, left=y_label)

    def title_axes(self, **by_side: str) -> None:
        self._titles |= by_side
        self._fit_labels()

    def add_to_legend(self, item: pg.GraphicsObject, name: str) -> None:
        legend = self.addLegend(labelTextColor=colours().text, brush=colours().panel, offset=(8, 8))
        legend.addItem(item, html.escape(name))
        self.name_series(item, name)

    def name_series(self, item: pg.GraphicsObject, name: str) -> None:
        """Give a line the name that it takes when the plot is saved as a table."""
        self._names = {kept: known for kept, known in self._names.items() if kept.scene()} | {item: name}

    def write(self, text: str, x: float, y: float, anchor: tuple[float, float] = (0.5, 0.5), colour: str = "") -> None:
        item = pg.TextItem(text, color=colour or colours().text, anchor=anchor)
        item.setPos(x, y)
        self.addItem(item, ignoreBounds=True)

    def numbers(self) -> SheetMaker:
        """Return what is drawn, as a table."""
        sides = {"bottom": "x", "left": "y"}
        headings = [self._titles.get(side) or letter for side, letter in sides.items()]
        readers = (self.readers.get(side, float) for side in sides)
        rows = plotted_rows(self.getPlotItem().items, self._names, *readers)
        sheet = self.sheet or Sheet([tr("Series"), *headings], list(rows))
        return lambda: sheet

    def fill_menu(self, menu: QMenu, position: QPoint) -> None:
        """Add what a right click at this position offers."""
        self.exporter.add_to(menu)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fill_menu(menu, event.pos())
        menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.exporter.copy_picture()
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom only with Ctrl held, and leave the plain wheel to scroll the page."""
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
        else:
            event.ignore()

    def _fit_labels(self) -> None:
        """Shorten each axis's title from the middle, which keeps its unit, where the plot's edges would cut it."""
        if self.closed:
            return
        middle = self.getViewBox().geometry().center()
        for side, title in self._titles.items():
            at, length = (middle.x(), self.width()) if side == "bottom" else (middle.y(), self.height())
            room = int(2 * min(at, length - at))
            fitted = (
                self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, room) if self.isVisible() else title
            )
            if (text := html.escape(fitted)) != self.getAxis(side).labelText:
                self.getAxis(side).setLabel(text or None, color=colours().muted)
