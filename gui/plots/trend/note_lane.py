"""Shows the logbook's notes in a lane above a trend, where one click adds another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from engine.domain.language import tr
from engine.domain.logbook.notes import Note
from gui.plots.time_axis import to_axis
from gui.plots.trend.backdrop import notes_of, pixel_at
from gui.plots.trend.layer import TrendLayer
from gui.theme import colours, font

# In pixels: the room beside a pill's text, the least between two pills' notes, and the widest that a pill may grow.
_PADDING, _NEAREST, _WIDEST = 7, 28, 300
_MOST_IN_TIP, _LONGEST_IN_TIP = 8, 400


@dataclass(frozen=True)
class Pill:
    box: QRectF
    notes: Sequence[Note]
    """More than one where they are too close to tell apart."""

    @property
    def text(self) -> str:
        return (
            " ".join(self.notes[0].text.split()) if len(self.notes) == 1 else tr("{count} notes", count=len(self.notes))
        )

    @property
    def in_full(self) -> str:
        return "\n".join(
            f"{note.when}  {note.signers}: {note.text[:_LONGEST_IN_TIP]}" for note in self.notes[:_MOST_IN_TIP]
        )


class NoteLane(pg.GraphicsWidget):
    def __init__(self, view: pg.ViewBox) -> None:
        super().__init__()
        self.takes_notes = False
        self._view, self._font = view, font("small")
        self._metrics = QFontMetricsF(self._font)
        self._notes: Sequence[Note] = ()
        self._starts, self._ends = np.empty(0), np.empty(0)
        self._offered_at: float | None = None
        self.setFixedHeight(_PADDING)

    def show_layers(self, layers: Sequence[TrendLayer]) -> None:
        self._notes = notes_of(layers)
        self._starts = to_axis(note.start for note in self._notes)
        self._ends = to_axis(note.end or note.start for note in self._notes)
        self.setFixedHeight(self._metrics.height() + _PADDING if self._notes or self.takes_notes else _PADDING)
        self.update()

    def offer_at(self, pixel: float | None) -> None:
        """Show where a click would add a note, or nothing for None."""
        self._offered_at = pixel if self.takes_notes else None
        self.update()

    def pills(self) -> list[Pill]:
        """Give each note in view the room up to the next. The last may also reach back, to stay within the lane."""
        starts, ends = (np.asarray(pixel_at(self._view, each)) for each in (self._starts, self._ends))
        groups: list[tuple[float, list[Note]]] = []
        for at in np.flatnonzero((ends >= 0) & (starts <= self.width())).tolist():
            x = float(np.clip(starts[at] - _PADDING, 0, self.width() - _NEAREST))
            if not groups or x - groups[-1][0] >= _NEAREST:
                groups.append((x, []))
            groups[-1][1].append(self._notes[at])
        pills: list[Pill] = []
        for (x, notes), limit in zip(groups, [*(x - 2 for x, _ in groups[1:]), self.width()], strict=False):
            wanted = min(self._width_of(Pill(QRectF(), notes).text), _WIDEST)
            right = min(x + wanted, limit)
            left = min(x, max(right - wanted, pills[-1].box.right() + 2 if pills else 0))
            pills.append(Pill(self._box(left, right - left), notes))
        return pills

    def pill_at(self, pixel: float) -> Pill | None:
        return next((pill for pill in self.pills() if pill.box.left() <= pixel <= pill.box.right()), None)

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._font)
        pills = self.pills()
        for pill in pills:
            self._paint_pill(painter, pill.box, pill.text, colours().text, colours().window)
        if self._offered_at is None:
            return
        for text in (f"+ {tr('Add a note')}", "+"):
            width = self._width_of(text)
            box = self._box(float(np.clip(self._offered_at - width / 2, 0, self.width() - width)), width)
            if not any(box.intersects(pill.box) for pill in pills):
                self._paint_pill(painter, box, text, colours().accent, colours().panel)
                return

    def _width_of(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text) + 2 * _PADDING + 1

    def _box(self, left: float, width: float) -> QRectF:
        return QRectF(left + 0.5, 1.5, width - 1, self._metrics.height() + 3)

    def _paint_pill(self, painter: QPainter, box: QRectF, text: str, ink: str, ground: str) -> None:
        painter.setPen(QColor(colours().border))
        painter.setBrush(QColor(ground))
        painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
        painter.setPen(QColor(ink))
        shown = self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width() - 2 * _PADDING + 2)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, shown)
