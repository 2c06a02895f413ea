"""Shows one watched tag at a glance: its value and age, a small trend, and how it stands."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QFontMetricsF, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QWidget

from engine.domain.display.style import RADIUS
from engine.domain.watching.alarms import AlarmKind
from engine.workflows.overview.statuses import WatchStatus
from gui.alarms.symbols import draw_symbol
from gui.overview.sparkline import draw_sparkline
from gui.plots.time_axis import time_to_axis
from gui.theme import colours, font, translucent
from gui.widgets.elided_label import plain_tip

_ACROSS, _DOWN = 10, 7  # the room inside its edges
_SYMBOL, _GAP, _LEAST_SPARKLINE = 11, 6, 36
_SMALLEST_TEXT = 0.85  # text shrinks to this share of its size before it is cut
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def tile_height() -> int:
    """Return the height that a tile's four lines need."""
    return sum(QFontMetrics(font(size)).height() for size in ("", "figure", "small", "")) + 2 * _DOWN + 2


class Tile(QAbstractButton):
    """A button that chooses its tag. Dragged onto another tile, it takes that one's place."""

    status: WatchStatus
    dropped_on = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, checkable=True, autoExclusive=True)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def show_status(self, status: WatchStatus) -> None:
        self.status, last = status, status.last
        lines = (
            status.tag.name,
            f"{last.text} · {last.when}" if last else "",
            status.state.sentence or status.state.words,
        )
        self.setAccessibleName(". ".join(filter(None, lines)))
        self.setToolTip(plain_tip("\n".join(filter(None, lines))))
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.setCursor(Qt.CursorShape.DragMoveCursor if self._other_under(event) else Qt.CursorShape.PointingHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        if event.button() is Qt.MouseButton.LeftButton and (other := self._other_under(event)):
            self.dropped_on.emit(other)

    def paintEvent(self, event: QPaintEvent) -> None:
        inside, line = QRectF(self.rect()).adjusted(_ACROSS, _DOWN, -_ACROSS, -_DOWN), self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_frame(painter)
            self._paint_name(painter, QRectF(inside.left(), inside.top(), inside.width(), line))
            self._paint_value(painter, inside.adjusted(0, line + 1, 0, -line - 1))
            self._paint_state(painter, QRectF(inside.left(), inside.bottom() - line, inside.width(), line))

    def _other_under(self, event: QMouseEvent) -> "Tile | None":
        under = self.parentWidget().childAt(self.mapToParent(event.position()))  # type: ignore[union-attr]
        return under if isinstance(under, Tile) and under is not self else None

    def _paint_frame(self, painter: QPainter) -> None:
        c, state = colours(), self.status.state
        calm = c.accent if self.isChecked() else c.muted if self.underMouse() else c.border
        width = 2.5 if self.isChecked() else 1.5 if state.kind and self.underMouse() else 1
        box = QRectF(self.rect()).adjusted(width / 2, width / 2, -width / 2, -width / 2)
        painter.setPen(QPen(QColor(c.of_kind(state.kind) if state.kind else calm), width))
        tinted = state.kind is AlarmKind.MEASURED and not state.is_over
        for ground in (QColor(c.panel), *([translucent(c.alarm, 0.07)] if tinted else [])):
            painter.setBrush(ground)
            painter.drawRoundedRect(box, RADIUS, RADIUS)

    def _paint_name(self, painter: QPainter, box: QRectF) -> None:
        age = QFontMetricsF(font("small")).horizontalAdvance(self.status.age) + 1
        _write(painter, box.adjusted(box.width() - age, 0, 0, 0), self.status.age, font("small"), colours().muted)
        name = box.adjusted(0, 0, -age - _GAP, 0)
        _write(painter, name, self.status.tag.name, font(bold=True), colours().text, Qt.TextElideMode.ElideMiddle)

    def _paint_value(self, painter: QPainter, box: QRectF) -> None:
        """Write the value, in grey if it cannot be relied on, and give the room that is left to the sparkline."""
        status, big, small = self.status, font("figure", bold=True), font("small")
        figure = status.last.figure if status.last else "–"
        is_doubted = (
            not status.last or status.last.doubt or (status.state.kind is AlarmKind.FAULT and not status.state.is_over)
        )
        figure_height, unit_height = QFontMetricsF(big).height(), QFontMetricsF(small).height()
        top = box.center().y() - (figure_height + unit_height) / 2
        wanted = (
            QFontMetricsF(big).horizontalAdvance(max(figure, "0.00", key=len)),
            QFontMetricsF(small).horizontalAdvance(status.tag.unit),
        )
        width = min(max(wanted[0], min(wanted[1], box.width() / 2)) + 1, box.width())
        _write(
            painter,
            QRectF(box.left(), top, width, figure_height),
            figure,
            big,
            colours().muted if is_doubted else colours().text,
        )
        _write(
            painter,
            QRectF(box.left(), top + figure_height - 2, width, unit_height),
            status.tag.unit,
            small,
            colours().muted,
        )
        room = box.adjusted(width + _GAP + 2, box.height() / 7, 0, -box.height() / 7)
        if room.width() >= _LEAST_SPARKLINE:
            draw_sparkline(painter, room, status.trend, *map(time_to_axis, status.span))

    def _paint_state(self, painter: QPainter, box: QRectF) -> None:
        state, ink = self.status.state, colours().of_kind(self.status.state.kind)
        if state.kind:
            symbol = QRectF(box.left(), box.center().y() - _SYMBOL / 2, _SYMBOL, _SYMBOL)
            draw_symbol(painter, symbol, state.kind, ink, filled=state.is_waiting)
            box = box.adjusted(_SYMBOL + 4, 0, 0, 0)
        _write(painter, box, state.words, font(bold=state.kind is not None), ink)


def _write(
    painter: QPainter,
    box: QRectF,
    text: str,
    face: QFont,
    ink: str,
    cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
) -> None:
    """Write one line, a little smaller if that makes it fit, and cut short only if that does not."""
    text, smallest = " ".join(text.split()), face.pointSizeF() * _SMALLEST_TEXT
    while QFontMetricsF(face).horizontalAdvance(text) > box.width() and face.pointSizeF() - 0.25 >= smallest:
        face.setPointSizeF(face.pointSizeF() - 0.25)
    painter.setFont(face)
    painter.setPen(QColor(ink))
    painter.drawText(
        box, _LEFT | Qt.TextFlag.TextDontClip, QFontMetricsF(face).elidedText(text, cut, box.width() + 0.5)
    )
