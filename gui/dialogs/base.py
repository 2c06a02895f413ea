"""Holds the base class of every dialog, which keeps it within the display."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QLayout, QWidget

from gui.widgets.basics import column, panel
from gui.widgets.scrolling_page import ScrollingPage

_WINDOW_FRAME = QSize(4, 34)  # about what Windows adds for the border and the title bar


def room_for(window: QWidget) -> QSize:
    """Return the largest size at which a window fits its display."""
    return window.screen().availableSize() - _WINDOW_FRAME


class Dialog(QDialog):
    """A titled dialog that is deleted when it closes.

    It grows with its content as far as the display allows. Past that its body scrolls, and its buttons stay in reach.
    """

    is_form = False
    """Whether its wrapped text must be given all its lines. Otherwise plots and tables make room for them."""

    def __init__(self, parent: QWidget | None, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._body: _Body | None = None

    def arrange(self, body: QLayout, *foot: QWidget | QLayout) -> None:
        """Put `body` above the `foot`, which never scrolls away."""
        body.setContentsMargins(0, 0, 0, 0)
        self._body = _Body(panel(body), wraps=self.is_form)
        self.setLayout(column(self._body, *foot, grow=self._body))

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._fit()
        super().showEvent(event)

    def event(self, event: QEvent) -> bool:
        is_handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible() and not self.isMaximized():
            height = self.height()
            self._fit()
            if self.height() > height:
                self._move_into_view()
        return is_handled

    def _fit(self) -> None:
        self.resize(self.size().expandedTo(self._least_size()).boundedTo(room_for(self)))

    def _least_size(self) -> QSize:
        """Return the size at which nothing has to scroll, and the wrapped text of the foot has all its lines."""
        layout, body = self.layout(), self._body
        if layout is None or body is None:
            return QSize()
        whole = layout.minimumSize().expandedTo(QSize(0, layout.minimumHeightForWidth(self.width())))
        around = whole - body.minimumSizeHint()
        margins = layout.contentsMargins().left() + layout.contentsMargins().right()
        inside = body.least_size(self.width() - margins)
        return QSize(inside.width() + margins, inside.height() + around.height())

    def _move_into_view(self) -> None:
        if (below := self.frameGeometry().bottom() - self.screen().availableGeometry().bottom()) > 0:
            self.move(self.x(), max(self.y() - below, self.screen().availableGeometry().top()))


class _Body(ScrollingPage):
    """Asks for the size of its page, but never insists on more than half the display."""

    def sizeHint(self) -> QSize:
        return self.page.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self.page.minimumSizeHint().boundedTo(self.screen().availableSize() / 2)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().viewportEvent(event)
