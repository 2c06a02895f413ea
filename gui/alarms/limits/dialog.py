"""One tag's limits, from its card on the Overview."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from engine.domain.language import tr
from gui.alarms.limits.tab import LimitsTab
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, row


class LimitsDialog(QDialog):
    def __init__(self, session: PlantSession, parent: QWidget, tag_id: int) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Limits"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.limits = LimitsTab(session, tag_id)
        layout = QVBoxLayout(self)
        layout.addWidget(self.limits)
        layout.addLayout(row(STRETCH, button(tr("Close"), self.accept)))
        self.resize(900, 340)

    def done(self, result: int) -> None:
        self.limits.session.abandon(self.limits.key)
        super().done(result)
