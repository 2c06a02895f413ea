"""Says that Clearwell only advises, in a strip that covers nothing."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QToolBar

from engine.domain.language import tr
from gui.dialogs.help import disclaimer
from gui.widgets.basics import button, panel, row
from gui.widgets.elided_label import ElidedLabel


class AdvisoryStrip(QToolBar):
    """Stays along the foot of the window until someone has read it."""

    def __init__(self, on_read: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("variant", "strip")
        self.setMovable(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.text, self.read = ElidedLabel(disclaimer(), lines=2), button(tr("Understood"), on_read)
        self.read.clicked.connect(self.hide)
        layout = row(self.text, self.read, grow=self.text)
        layout.setContentsMargins(10, 0, 6, 0)
        content = panel(layout)
        content.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(content)
