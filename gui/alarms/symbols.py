"""Gives each kind of alarm a shape as well as a colour. The shape is filled until it is acknowledged."""

from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap

from engine.domain.watching.alarms import Alarm, AlarmKind
from gui.theme import colours

_SIZE = 48
_SHAPES = {
    AlarmKind.MEASURED: ((24, 6), (44, 42), (4, 42)),
    AlarmKind.FORECAST: ((24, 4), (44, 24), (24, 44), (4, 24)),
    AlarmKind.FAULT: ((8, 8), (40, 8), (40, 40), (8, 40)),
}


def kind_colour(kind: AlarmKind) -> str:
    return colours().of_kind(kind)


def alarm_symbol(alarm: Alarm) -> QIcon:
    is_live = alarm.is_open and alarm.suppression is None
    colour = kind_colour(alarm.kind) if is_live else colours().muted
    picture = symbol(alarm.kind, colour, alarm.needs_acknowledging)
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)  # or Qt would tint it in a selected row
    return icon


@cache
def symbol(kind: AlarmKind, colour: str, filled: bool) -> QPixmap:
    picture = QPixmap(_SIZE, _SIZE)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        draw_symbol(painter, QRectF(picture.rect()), kind, colour, filled=filled)
    return picture


def draw_symbol(painter: QPainter, box: QRectF, kind: AlarmKind, colour: str, *, filled: bool = True) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(box.topLeft())
    painter.scale(box.width() / _SIZE, box.height() / _SIZE)
    painter.setPen(QPen(QColor(colour), 5))
    painter.setBrush(QColor(colour if filled else "transparent"))
    painter.drawPolygon([QPointF(*corner) for corner in _SHAPES[kind]])
    painter.restore()
