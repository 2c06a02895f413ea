"""Lets a crowded screen or dialog scroll on a small display, where it would otherwise reach past the edges."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QFrame, QScrollArea, QWidget


class ScrollingPage(QScrollArea):
    """Gives its page the whole view, and scrolls only where that is too small to read it in.

    Qt's own resizable area would scroll as soon as a page with wrapped text had less than the height it prefers. This
    one does so only if it `wraps`.
    """

    def __init__(self, page: QWidget, least_height: int = 0, *, wraps: bool = False) -> None:
        super().__init__()
        self.page, self._least_height, self._wraps = page, least_height, wraps
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._wheel_guard = _WheelGuard(self)
        self.setWidget(page)

    def least_size(self, width: int) -> QSize:
        """Return the least size of the page in a view of this width."""
        least, layout = self.page.minimumSizeHint(), self.page.layout()
        wrapped = layout.minimumHeightForWidth(max(width, least.width())) if layout and self._wraps else 0
        return least.expandedTo(QSize(0, max(self._least_height, wrapped)))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest) and self.widget():
            # The whole area first, or a scroll bar that is no longer needed would keep itself there.
            whole, view = self.maximumViewportSize(), self.viewport().size()
            fits = self.least_size(whole.width()).expandedTo(whole) == whole
            self.page.resize(whole if fits else view.expandedTo(self.least_size(view.width())))
            for field in () if fits else (*self.findChildren(QComboBox), *self.findChildren(QAbstractSpinBox)):
                field.installEventFilter(self._wheel_guard)
        return super().viewportEvent(event)


class _WheelGuard(QObject):
    """Leaves the wheel to the page, or scrolling would change each field that passed under the pointer."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False
