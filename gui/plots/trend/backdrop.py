"""Paints what stands behind a trend: class bands, limits, the spans of notes, alarm marks and the "now" line."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.domain.display.trends import Trend
from engine.domain.forecasts import Side
from engine.domain.logbook.notes import Note
from engine.domain.watching.alarms import AlarmKind
from engine.domain.watching.limits import ClassBand
from gui.alarms.symbols import draw_symbol
from gui.plots.time_axis import time_to_axis, to_axis
from gui.plots.trend.layer import TrendLayer
from gui.theme import colours, translucent

# Judgements of legibility: the opacities of every other class, of what is beyond a limit, and of each worse class.
_STRIPE_SHADE, _BREACH_SHADE, _SHADE_PER_CLASS = 0.045, 0.055, 0.04
_MARK_PIXELS = 11


def class_shade(band: ClassBand, trend: Trend) -> QColor:
    """Stripe the classes that meet the tag's limit in grey, and tint those that fail it deeper as they get worse."""
    edges = {(limit.side, limit.value) for limit in trend.limits}
    failing = (each.rank for each in trend.bands if {(Side.ABOVE, each.low), (Side.BELOW, each.high)} & edges)
    steps = band.rank - min(failing, default=len(trend.bands))
    if steps >= 0:
        return translucent(colours().alarm, _BREACH_SHADE + _SHADE_PER_CLASS * steps)
    return translucent(colours().text, _STRIPE_SHADE * (steps % 2 == 0))


def pixel_at(view: pg.ViewBox, x: float | np.ndarray) -> float | np.ndarray:
    """Return how far from the plot's left edge a position on the time axis lies."""
    start, end = view.viewRange()[0]
    return (x - start) / (end - start) * view.width()


def notes_of(layers: Sequence[TrendLayer]) -> list[Note]:
    """List the tags' notes in order of time, each once."""
    return sorted({note for layer in layers for note in layer.trend.notes}, key=lambda note: (note.start, note.id))


class Backdrop(pg.GraphicsWidget):
    def __init__(self, view: pg.ViewBox, values: pg.AxisItem) -> None:
        super().__init__(view.parentItem())
        self._view, self._values = view, values
        self._layers: Sequence[TrendLayer] = ()
        self._alarms: dict[AlarmKind, np.ndarray] = {}
        self._notes = np.empty((0, 2))
        self.setZValue(view.zValue() - 2)  # behind the lines of both axes
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        view.geometryChanged.connect(lambda: self.setGeometry(view.geometry()))
        self.setGeometry(view.geometry())

    def show_layers(self, layers: Sequence[TrendLayer]) -> None:
        self._layers = layers
        marks = [mark for layer in layers for mark in layer.trend.alarms]
        for kind, measured in ((AlarmKind.FORECAST, False), (AlarmKind.MEASURED, True)):
            self._alarms[kind] = to_axis(mark.time for mark in marks if mark.measured is measured)
        spans = [(time_to_axis(note.start), time_to_axis(note.end or note.start)) for note in notes_of(layers)]
        self._notes = np.array(spans).reshape(-1, 2)
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        if not self._layers:
            return
        painter.setClipRect(self.rect())
        first, alone = self._layers[0], len(self._layers) == 1
        if alone and first.trend.bands:
            self._paint_classes(painter, first)
        else:
            self._paint_grid(painter, first)
        self._paint_notes(painter)
        for layer in self._layers:
            self._paint_limits(painter, layer, shaded=alone and not first.trend.bands)
        if first.trend.now is not None:
            self._upright(painter, pixel_at(self._view, time_to_axis(first.trend.now)), QPen(QColor(colours().muted)))
        self._paint_alarms(painter)

    def _paint_grid(self, painter: QPainter, layer: TrendLayer) -> None:
        for _, ticks in self._values.tickValues(*self._view.viewRange()[1], self.height())[:1]:
            for value in ticks:
                self._level(painter, layer.pixel_of(value), QPen(QColor(colours().grid)))

    def _paint_classes(self, painter: QPainter, layer: TrendLayer) -> None:
        for band in layer.trend.bands:
            top, bottom = np.clip([layer.pixel_of(band.high), layer.pixel_of(band.low)], -1, self.height() + 1)
            painter.fillRect(QRectF(0, top, self.width(), bottom - top), class_shade(band, layer.trend))
            self._level(painter, top, QPen(translucent(colours().muted, 0.4)))

    def _paint_limits(self, painter: QPainter, layer: TrendLayer, *, shaded: bool) -> None:
        """Draw a limit on single readings solid, and one on a mean dashed, since a reading may pass that."""
        for limit in layer.trend.limits:
            y = float(np.clip(layer.pixel_of(limit.value), -2, self.height() + 2))
            if shaded and not limit.on_mean:
                top, bottom = (0, y) if limit.side is Side.ABOVE else (y, self.height())
                painter.fillRect(
                    QRectF(0, top, self.width(), bottom - top), translucent(colours().alarm, _BREACH_SHADE)
                )
            style = Qt.PenStyle.DashLine if limit.on_mean or layer.colour else Qt.PenStyle.SolidLine
            self._level(painter, y, QPen(QColor(layer.colour or colours().alarm), 1, style))

    def _paint_notes(self, painter: QPainter) -> None:
        spans = np.clip(pixel_at(self._view, self._notes), -2, self.width() + 2).round()
        for left, right in np.unique(spans, axis=0):
            painter.fillRect(QRectF(left, 0, right - left, self.height()), translucent(colours().muted, 0.08))
            self._upright(painter, left, QPen(translucent(colours().muted, 0.7), 1, Qt.PenStyle.DotLine))

    def _paint_alarms(self, painter: QPainter) -> None:
        for kind, times in self._alarms.items():
            xs = np.asarray(pixel_at(self._view, times))
            xs = xs[(xs >= 0) & (xs <= self.width())]
            for x in xs[np.unique((xs / (_MARK_PIXELS / 2)).round(), return_index=True)[1]]:
                box = QRectF(x - _MARK_PIXELS / 2, 0, _MARK_PIXELS, _MARK_PIXELS)
                draw_symbol(painter, box, kind, colours().of_kind(kind))

    def _level(self, painter: QPainter, y: float, pen: QPen) -> None:
        painter.setPen(pen)
        painter.drawLine(QLineF(0, y, self.width(), y))

    def _upright(self, painter: QPainter, x: float | np.ndarray, pen: QPen) -> None:
        if 0 <= x <= self.width():
            painter.setPen(pen)
            painter.drawLine(QLineF(float(x), 0, float(x), self.height()))
