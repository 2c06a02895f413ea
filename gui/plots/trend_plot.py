"""Draws one or several tags over time, with their limits, forecasts, alarms and notes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QMenu, QToolTip

from engine.domain.clock import format_time
from engine.domain.display.trends import Trend
from engine.domain.language import tr
from engine.domain.logbook.notes import Note
from engine.reports.trend_sheet import trend_sheet
from gui.plots.forecast_band import ForecastBand
from gui.plots.line import DownsampledLine
from gui.plots.plot import Plot
from gui.plots.static_plot import shorten
from gui.plots.time_axis import TimeAxis, from_axis
from gui.plots.trend.backdrop import Backdrop
from gui.plots.trend.layer import TrendLayer
from gui.plots.trend.margin import Margin
from gui.plots.trend.note_lane import NoteLane
from gui.theme import colours
from gui.widgets.elided_label import plain_tip
from gui.widgets.exporting import SheetMaker

_AXIS_WIDTH = 62
_PADDING = 0.1
_MOST_NOTES_LISTED = 25
# Keeps panning and zooming to the years 1906 to 2191, which pandas can hold, and to at least a minute.
_TIME_LIMITS = {"xMin": -2e9, "xMax": 7e9, "minXRange": 60}


@dataclass(frozen=True)
class PlacedTrend:
    trend: Trend
    colour: str = ""
    """Empty for a tag that has the plot to itself."""
    on_right: bool = False


class TrendPlot(Plot):
    """A plot that the user pans and zooms in time, while the value axes follow what is in view."""

    forecast_clicked = Signal(object, int)
    """The forecast, and the index of its point."""
    cursor_moved = Signal(float)
    cursor_left = Signal()
    note_wanted = Signal(object, object)
    """The wall-clock time at which the user wants a note, and the end of its span or None."""
    note_clicked = Signal(object)

    def __init__(self, *, takes_notes: bool = False) -> None:
        super().__init__(x_axis=TimeAxis())
        self.layers: list[TrendLayer] = []
        self.view = self.getViewBox()
        self.view.disableAutoRange()
        self.view.setMouseEnabled(x=True, y=False)
        self.view.setLimits(**_TIME_LIMITS)
        self._right_view: pg.ViewBox | None = None
        self._style_value_axis("left")
        self._backdrop, self.margin, self.lane = (
            Backdrop(self.view, self.getAxis("left")),
            Margin(),
            NoteLane(self.view),
        )
        self.lane.takes_notes = takes_notes
        item = self.getPlotItem()
        item.layout.removeItem(item.titleLabel)
        item.layout.addItem(self.lane, 0, 1)
        item.layout.addItem(self.margin, 2, 3)
        self._cursor = pg.InfiniteLine(pen=pg.mkPen(colours().muted, style=Qt.PenStyle.DotLine))
        self._cursor.hide()
        self.addItem(self._cursor, ignoreBounds=True)
        self.view.sigXRangeChanged.connect(self._redraw)
        self.view.sigYRangeChanged.connect(self._repaint_surround)

    @property
    def trend(self) -> Trend | None:
        """The first tag's, as are `readings` and `band`."""
        return self.layers[0].trend if self.layers else None

    @property
    def readings(self) -> DownsampledLine:
        return self.layers[0].lines["readings"]

    @property
    def band(self) -> ForecastBand | None:
        return self.layers[0].band

    @property
    def wanted_right_width(self) -> int:
        """The room that the second axis and the labels in the margin need."""
        return self.margin.wanted_width + _AXIS_WIDTH * self.getAxis("right").isVisible()

    def show_trend(self, trend: Trend) -> None:
        """Draw one tag, and keep the time range that is in view."""
        self.show_trends([PlacedTrend(trend)])

    def show_trends(self, placed: Sequence[PlacedTrend]) -> None:
        """Draw the tags over one another, and label each axis with its tags' units."""
        wanted = [(self._second_view() if each.on_right else self.view, each.colour) for each in placed]
        while [(layer.view, layer.colour) for layer in self.layers] != wanted[: len(self.layers)]:
            self.layers.pop().remove()
        self.layers += [TrendLayer(*each, self.forecast_clicked.emit) for each in wanted[len(self.layers) :]]
        for layer, each in zip(self.layers, placed, strict=True):
            layer.show(each.trend)
        self.showAxis("right", any(each.on_right for each in placed))
        for side in ("left", "right"):
            on_side = [each for each in placed if each.on_right == (side == "right")]
            units = ", ".join(filter(None, dict.fromkeys(each.trend.tag.unit for each in on_side)))
            self.title_axes(**{side: units})
        self.getAxis("bottom").show_now(placed[0].trend.now if placed else None)
        for part in (self._backdrop, self.margin, self.lane):
            part.show_layers(self.layers)
        self.set_right_width(self.wanted_right_width)
        self._redraw()

    def set_right_width(self, pixels: int) -> None:
        """Widen the margin, so that plots above one another end at the same place."""
        self.margin.setFixedWidth(pixels - _AXIS_WIDTH * self.getAxis("right").isVisible())

    def show_range(self, start: float, end: float) -> None:
        """Show the time between two positions, as `time_to_axis` gives them."""
        self.view.setXRange(start, end, padding=0)

    def show_cursor(self, x: float | None) -> None:
        self._cursor.setVisible(x is not None)
        if x is not None:
            self._cursor.setPos(x)

    def numbers(self) -> SheetMaker:
        return partial(trend_sheet, [layer.trend for layer in self.layers], *self.view.viewRange()[0])

    def fill_menu(self, menu: QMenu, position: QPoint) -> None:
        if self.lane.takes_notes:
            time, span = from_axis(self._x_at(QPointF(position))), map(from_axis, self.view.viewRange()[0])
            menu.addAction(
                tr("Add a note at {time}…", time=format_time(time)), partial(self.note_wanted.emit, time, None)
            )
            menu.addAction(tr("Add a note on all the time in view…"), partial(self.note_wanted.emit, *span))
            menu.addSeparator()
        super().fill_menu(menu, position)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        position, in_lane = event.position(), self._is_in_lane(event.position())
        if not in_lane and not self.view.sceneBoundingRect().contains(position):
            self._leave()
            return
        across = position.x() - self.lane.scenePos().x()
        self.lane.offer_at(across)
        if pill := self.lane.pill_at(across) if in_lane else None:
            QToolTip.showText(
                event.globalPosition().toPoint(),
                plain_tip(pill.in_full),
                self,
                pill.box.translated(self.lane.scenePos()).toRect(),
            )
        self.cursor_moved.emit(self._x_at(position))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if not (self._is_in_lane(position) and event.button() is Qt.MouseButton.LeftButton):
            super().mousePressEvent(event)
        elif pill := self.lane.pill_at(position.x() - self.lane.scenePos().x()):
            self._open_one_of(pill.notes, event.globalPosition().toPoint())
        elif self.lane.takes_notes:
            self.note_wanted.emit(from_axis(self._x_at(position)), None)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._leave()

    def _open_one_of(self, notes: Sequence[Note], position: QPoint) -> None:
        if len(notes) == 1:
            self.note_clicked.emit(notes[0])
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for note in notes[-_MOST_NOTES_LISTED:]:
            text = f"{note.when}  {shorten(' '.join(note.text.split()), 60)}".replace("&", "&&")
            menu.addAction(text, partial(self.note_clicked.emit, note))
        menu.popup(position)

    def _leave(self) -> None:
        self.lane.offer_at(None)
        self.cursor_left.emit()

    def _is_in_lane(self, position: QPointF) -> bool:
        return self.lane.sceneBoundingRect().contains(position)

    def _x_at(self, position: QPointF) -> float:
        return float(np.clip(self.view.mapSceneToView(position).x(), *self.view.viewRange()[0]))

    def _style_value_axis(self, side: str) -> None:
        axis = self.getAxis(side)
        axis.setWidth(_AXIS_WIDTH)
        axis.setStyle(maxTickLevel=0, tickLength=0, tickAlpha=0)
        axis.setPen(pg.mkPen(None))

    def _second_view(self) -> pg.ViewBox:
        if self._right_view is None:
            view = self._right_view = pg.ViewBox(enableMouse=False, enableMenu=False)
            view.setParentItem(self.getPlotItem())  # only now, or it would not learn of its scene and never redraw
            view.setZValue(self.view.zValue() - 1)  # behind the first, which takes the mouse
            view.disableAutoRange()
            view.setGeometry(self.view.geometry())
            self.view.geometryChanged.connect(lambda: view.setGeometry(self.view.geometry()))
            self.style_axis("right")
            self._style_value_axis("right")
            self.getAxis("right").linkToView(view)
        return self._right_view

    def _redraw(self) -> None:
        start, end = self.view.viewRange()[0]
        for view in filter(None, (self.view, self._right_view)):
            layers = [layer for layer in self.layers if layer.view is view]
            in_view = np.concatenate([np.empty(0), *(layer.draw(start, end) for layer in layers)])
            if view is not self.view:
                view.setXRange(start, end, padding=0)
            if len(in_view):
                alone = layers[0].trend if len(layers) == 1 and not layers[0].colour else None
                view.setYRange(*value_range(in_view, alone), padding=_PADDING)
        self._repaint_surround()

    def _repaint_surround(self) -> None:
        for part in (self._backdrop, self.margin, self.lane):
            part.update()


def value_range(values: np.ndarray, trend: Trend | None) -> tuple[float, float]:
    """Return a range that holds the values, the nearest limit and their classes, in which steady values look steady."""
    low, high = float(values.min()), float(values.max())
    if trend and trend.limits:
        limits = np.array([limit.value for limit in trend.limits])
        nearest = float(limits[np.abs(limits - np.clip(limits, low, high)).argmin()])
        low, high = min(low, nearest), max(high, nearest)
    if trend and trend.bands:
        middle = float(np.median(values))
        band = next(band for band in trend.bands if band.low <= middle <= band.high)
        edges = [edge for edge in (band.low, band.high) if np.isfinite(edge)]
        low, high = min([low, *edges]), max([high, *edges])
    slack = max(0.01 * abs(high) - (high - low), 0.0) / 2 or (0.5 if high == low else 0.0)
    return low - slack, high + slack
