"""Draws a small plot of each tag, with its unit and dates, so that a misreading is seen at a glance."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QListView, QListWidget, QStyledItemDelegate, QStyleOptionViewItem

from engine.domain.clock import format_time
from engine.domain.display.envelope import Polyline
from engine.domain.display.numbers import format_number
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.importing.sketch import Sketch
from gui.theme import colours
from gui.widgets.elided_label import plain_tip
from gui.widgets.table import Index

# A tile's size is in lines of text, so that it grows with the font.
_TILE_LINES = QSize(18, 8)
_MARGIN = 8
_DOTTED_UP_TO = 40
_LEFT, _RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight


class SketchList(QListWidget):
    """Lays out one tile for each tag. Only those in view are painted, so hundreds cost no more than a few."""

    def __init__(self) -> None:
        super().__init__()
        self.sketches: Sequence[tuple[Tag, Sketch]] = ()
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setUniformItemSizes(True)
        self.setItemDelegate(_Tile(self))

    def show_sketches(self, sketches: Sequence[tuple[Tag, Sketch]]) -> None:
        self.clear()
        self.sketches = sketches
        for tag, _ in sketches:
            self.addItem(tag.label)
            self.item(self.count() - 1).setToolTip(plain_tip(tag.label))

    def least_size(self) -> QSize:
        return _TILE_LINES * self.fontMetrics().height()

    def tile_size(self) -> QSize:
        """Return the size at which the tiles fill each row, and a lone row the height as well."""
        least, room = self.least_size(), self.maximumViewportSize()
        width = room.width() - self.verticalScrollBar().sizeHint().width() * (self.count() > 1) - 2
        across = max(1, width // least.width())
        height = min(room.height(), 2 * least.height()) if self.count() <= across else least.height()
        return QSize(width // across, height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scheduleDelayedItemsLayout()


class _Tile(QStyledItemDelegate):
    def __init__(self, tiles: SketchList) -> None:
        super().__init__(tiles)
        self._tiles = tiles

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._tiles.tile_size()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tag, sketch = self._tiles.sketches[index.row()]
        room = QRectF(self._tiles.visualRect(index)).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        line_height, values = painter.fontMetrics().height() + 2, sketch.line.values
        extremes = [format_number(float(value)) for value in (values.max(), values.min())] if len(values) else []
        gutter = max(map(painter.fontMetrics().horizontalAdvance, extremes), default=0) + 4
        frame = room.adjusted(gutter, line_height, 0, -line_height)
        painter.save()
        _draw_title(painter, room, tag)
        painter.setPen(QColor(colours().muted))
        for text, side in zip(extremes, (Qt.AlignmentFlag.AlignTop, Qt.AlignmentFlag.AlignBottom), strict=False):
            painter.drawText(QRectF(room.left(), frame.top(), gutter - 4, frame.height()), _RIGHT | side, text)
        for time, side in ((sketch.earliest, _LEFT), (sketch.latest, _RIGHT)):
            text = format_time(time) if sketch.has_times else f"{time:%Y-%m-%d}"
            painter.drawText(room, side | Qt.AlignmentFlag.AlignBottom, text)
        if not extremes:
            painter.drawText(frame, Qt.AlignmentFlag.AlignCenter, tr("All are marked bad"))
        painter.setPen(QColor(colours().border))
        painter.drawRect(frame)
        if extremes:
            _draw_line(painter, frame.adjusted(4, 4, -4, -4), sketch.line)
        painter.restore()


def _draw_title(painter: QPainter, room: QRectF, tag: Tag) -> None:
    unit, plain = tag.unit[:20] or tr("no unit"), painter.font()
    painter.setPen(QColor(colours().text))
    painter.drawText(room, _RIGHT, unit)
    width = int(room.width()) - painter.fontMetrics().horizontalAdvance(unit) - _MARGIN
    bold = QFont(plain)
    bold.setBold(True)
    painter.setFont(bold)
    painter.drawText(room, _LEFT, painter.fontMetrics().elidedText(tag.name, Qt.TextElideMode.ElideMiddle, width))
    painter.setFont(plain)


def _draw_line(painter: QPainter, frame: QRectF, line: Polyline) -> None:
    x = frame.left() + frame.width() * _shares(line.seconds)
    y = frame.bottom() - frame.height() * _shares(line.values)
    follows = np.roll(line.joined, 1)
    path, dots = QPainterPath(), []
    for point, is_joined, leads in zip(map(QPointF, x.tolist(), y.tolist()), follows, line.joined, strict=True):
        (path.lineTo if is_joined else path.moveTo)(point)
        if len(x) <= _DOTTED_UP_TO or not (is_joined or leads):
            dots.append(point)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(colours().reading), 1))
    painter.drawPath(path)
    painter.setBrush(QColor(colours().reading))
    for dot in dots:
        painter.drawEllipse(dot, 1.5, 1.5)


def _shares(numbers: np.ndarray) -> np.ndarray:
    """Place numbers from 0 to 1, or in the middle if they are all alike."""
    span = np.ptp(numbers)
    return (numbers - numbers.min()) / span if 0 < span < np.inf else np.full(len(numbers), 0.5)
