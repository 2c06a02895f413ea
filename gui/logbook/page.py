"""Shows headings and entries as text that can be selected and copied, and that is never taken for markup."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtGui import QColor, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QTextEdit

from engine.domain.display.style import GAP, SYMBOLS
from engine.domain.watching.alarms import AlarmKind
from gui import theme


class Page(QTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._cursor = QTextCursor(self.document())

    @contextmanager
    def rewritten(self) -> Iterator[None]:
        """Replace all the text with what is added inside the block, and keep the reader's place."""
        scrolled = self.verticalScrollBar().value()
        self._cursor.beginEditBlock()
        self._cursor.select(QTextCursor.SelectionType.Document)
        self._cursor.removeSelectedText()
        yield
        self._cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.verticalScrollBar().setValue(scrolled)

    def add_heading(self, text: str) -> None:
        self._begin_paragraph(2 * GAP)
        self._write(text, theme.colours().text, bold=True)

    def add_item(self, text: str, detail: str = "", kind: AlarmKind | None = None, *, is_struck: bool = False) -> None:
        """Add an entry, with its `detail` in grey beneath. An abnormal one has the symbol of its `kind`."""
        colours = theme.colours()
        self._begin_paragraph(GAP)
        if kind:
            self._write(f"{SYMBOLS[kind]} ", colours.of_kind(kind))
        self._write(text, colours.text, is_struck=is_struck)
        self._write(f"\n{detail}" if text and detail else detail, colours.muted)

    def _begin_paragraph(self, space_above: int) -> None:
        if not self._cursor.atStart():
            block = QTextBlockFormat()
            block.setTopMargin(space_above)
            self._cursor.insertBlock(block)

    def _write(self, text: str, colour: str, *, bold: bool = False, is_struck: bool = False) -> None:
        letters = QTextCharFormat()
        letters.setFont(theme.font(bold=bold))
        letters.setForeground(QColor(colour))
        letters.setFontStrikeOut(is_struck)
        self._cursor.insertText(text.replace("\n", "\N{LINE SEPARATOR}"), letters)
