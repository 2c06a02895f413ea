"""Shows text of any length in the room that there is."""

import html
import re

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QHelpEvent, QPainter, QPaintEvent, QTextLayout
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolTip

_LEAST_LETTERS = 4
_AMOUNT = re.compile(r"(?<=\d) (\S{1,3}/|%|(s|min|h)\b)")
"""A number's unit, with the space before it."""


def plain_tip(text: str) -> str:
    """Return a tool tip that wraps, and that shows the text as it is even if it looks like markup."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def fit_lines(text: str, font: QFont, width: float, most: int, *, middle: bool = False) -> list[str]:
    """Break text into at most this many lines of this width, and cut the last short if it must be."""
    metrics, lines = QFontMetricsF(font), list[str]()
    while len(lines) < most - 1 and metrics.horizontalAdvance(text) > width:
        layout = QTextLayout(_AMOUNT.sub(_unbreakable, text), font)
        layout.beginLayout()
        first = layout.createLine()
        first.setLineWidth(width - 1)  # the stand-in for a slash is a little narrower
        units, taken = text.encode("utf-16-le", "replace"), 2 * first.textLength()  # Qt counts in these
        layout.endLayout()
        lines.append(units[:taken].decode("utf-16-le").rstrip())
        text = units[taken:].decode("utf-16-le")
    mode = Qt.TextElideMode.ElideMiddle if middle else Qt.TextElideMode.ElideRight
    return [metrics.elidedText(line, mode, width) for line in filter(None, (*lines, text))] or [""]


def _unbreakable(unit: re.Match[str]) -> str:
    """Give a stand-in of the same length, in which Qt parts neither "5" from "mg/L" nor "mg/" from "L"."""
    return unit[0].replace(" ", "\N{NO-BREAK SPACE}").replace("/", "l")


class ElidedLabel(QLabel):
    """A plain-text label that never widens its window. What is cut off is in its tool tip.

    A name is cut in the `middle`, since tags often differ only in their last word. A sentence may take several `lines`.
    """

    def __init__(self, text: str = "", variant: str = "", *, lines: int = 1, middle: bool = False) -> None:
        super().__init__()
        self._lines = lines
        self._middle = middle
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("variant", variant)
        self.setWordWrap(lines > 1)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(lines > 1)
        self.setSizePolicy(policy)

    @property
    def is_cut(self) -> bool:
        return "".join("".join(self._shown(self.width())).split()) != "".join(self.text().split())

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self._flat) + 2, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        least = _LEAST_LETTERS * self.fontMetrics().averageCharWidth()
        return QSize(min(least, self.sizeHint().width()), self.fontMetrics().height())

    def heightForWidth(self, width: int) -> int:
        return self.fontMetrics().height() * len(self._shown(width))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent) and self.is_cut:
            QToolTip.showText(event.globalPos(), plain_tip(self.text()), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        lines, height = self._shown(self.width()), self.fontMetrics().height()
        top = (self.height() - len(lines) * height) // 2
        across = self.alignment() & Qt.AlignmentFlag.AlignHorizontal_Mask
        with QPainter(self) as painter:
            for number, line in enumerate(lines):
                painter.drawText(
                    0, top + number * height, self.width(), height, across | Qt.AlignmentFlag.AlignVCenter, line
                )

    @property
    def _flat(self) -> str:
        return " ".join(self.text().splitlines())

    def _shown(self, width: int) -> list[str]:
        return fit_lines(self._flat, self.font(), width, self._lines, middle=self._middle)
