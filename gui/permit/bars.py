"""Shows how running periods stand against their limits, each as a bar with a few words."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from engine.domain.display.style import GAP, RADIUS, SYMBOLS, VARIANTS
from engine.workflows.permits.standings import Standing
from gui.theme import colours, translucent
from gui.widgets.basics import STRETCH, column, set_optional_text, set_variant
from gui.widgets.elided_label import ElidedLabel, plain_tip

_TRACK, _FIGURE, _TICK = 12, 6, 16  # heights in pixels
_HEADROOM = 1.25
"""The scale runs this far past the limit, so that the limits of neighbouring bars line up."""


class PermitBar(QWidget):
    """A dark bar for the figure so far, a pale one for where it is heading, and a tick at the limit."""

    def __init__(self) -> None:
        super().__init__()
        self._so_far: float | None = None
        self._expected: float | None = None
        self._limit = 1.0
        self.setFixedHeight(_TICK)

    def show_figures(self, so_far: float | None, expected: float | None, limit: float) -> None:
        self._so_far, self._expected, self._limit = so_far, expected, limit
        self.update()

    def position(self, value: float) -> float:
        """Return how many pixels from the left a value is drawn."""
        shown = [each for each in (self._so_far, self._expected, self._limit * _HEADROOM) if each is not None]
        low, high = min(0, *shown), max(0, *shown)
        return self.width() * (value - low) / ((high - low) or 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            self._bar(painter, 0, self.width(), _TRACK, QColor(theme.grid))
            for value, height, colour in (
                (self._expected, _TRACK, translucent(theme.accent, 0.3)),
                (self._so_far, _FIGURE, QColor(theme.reading)),
            ):
                if value is not None:
                    left, right = sorted((self.position(0), self.position(value)))
                    self._bar(painter, left, right, height, colour)
            tick = min(max(self.position(self._limit) - 1, 0), self.width() - 2)
            painter.fillRect(QRectF(tick, 0, 2, _TICK), QColor(theme.alarm))

    def _bar(self, painter: QPainter, left: float, right: float, height: int, colour: QColor) -> None:
        painter.setBrush(colour)
        painter.drawRoundedRect(QRectF(left, (_TICK - height) / 2, max(right - left, 2), height), 3, 3)


class PermitRow(QAbstractButton):
    """One limit's tag, title, bar and remark. It can be clicked, or reached with the keyboard."""

    def __init__(self, *, selectable: bool) -> None:
        super().__init__()
        self.limit_id = 0
        # The tag has a line of its own, since a title that is cut in the middle could show 25 as "…5".
        self.tag, self.title = ElidedLabel(variant="strong", middle=True), ElidedLabel(lines=2)
        self.bar, self.remark = PermitBar(), ElidedLabel(lines=2)
        self.setCheckable(selectable)
        self.setAutoExclusive(selectable)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        layout = column(self.tag, self.title, self.bar, self.remark)
        layout.setSpacing(2)
        layout.setContentsMargins(*((GAP, GAP - 2) if selectable else (0, 1)) * 2)
        self.setLayout(layout)

    def show_standing(self, standing: Standing, *, with_tag: bool) -> None:
        self.limit_id, kind = standing.limit.id, standing.kind
        set_optional_text(self.tag, standing.tag.name if with_tag else "")
        self.title.setText(standing.title)
        self.remark.setText(f"{SYMBOLS[kind]} {standing.remark}" if kind else standing.remark)
        set_variant(self.title, "muted" if not standing.applies else "" if with_tag else "strong")
        set_variant(self.remark, VARIANTS[kind] if kind else "muted")
        self.bar.show_figures(standing.so_far, standing.expected, standing.period.threshold)
        name = f"{standing.tag.name} · {standing.title}"
        self.setAccessibleName(f"{name}. {standing.remark}")
        self.setToolTip(plain_tip(f"{name}\n{standing.remark}"))

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.isChecked() or self.hasFocus():
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QColor(colours().accent))
                painter.setBrush(translucent(colours().band, 0.25 * self.isChecked()))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)


class PermitBars(QWidget):
    """A row for each limit. Those of a whole plant name their tags, and one of them is selected."""

    chosen = Signal(int)
    """The id of the limit that was clicked."""

    def __init__(self, *, whole_plant: bool = False) -> None:
        super().__init__()
        self._whole_plant = whole_plant
        self.rows: list[PermitRow] = []
        self._layout = column(STRETCH, margins=False)
        self._layout.setSpacing(2)
        self.setLayout(self._layout)

    def show_standings(self, standings: Sequence[Standing], selected: int = 0) -> None:
        while len(self.rows) > len(standings):
            spare = self.rows.pop()
            spare.hide()
            spare.deleteLater()
        while len(self.rows) < len(standings):
            self._add_row()
        for row, standing in zip(self.rows, standings, strict=True):
            row.show_standing(standing, with_tag=self._whole_plant)
            row.setChecked(standing.limit.id == selected)

    def _add_row(self) -> None:
        row = PermitRow(selectable=self._whole_plant)
        row.clicked.connect(self._choose)
        self._layout.insertWidget(len(self.rows), row)
        self.rows.append(row)

    def _choose(self) -> None:
        if isinstance(row := self.sender(), PermitRow):
            self.chosen.emit(row.limit_id)
