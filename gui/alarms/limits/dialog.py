"""Shows one tag's limits, for its card on the Overview."""

from PySide6.QtWidgets import QWidget

from engine.domain.language import tr
from gui.alarms.limits.tab import LimitsTab
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, Dialog, button, column, row


class LimitsDialog(Dialog):
    def __init__(self, session: PlantSession, parent: QWidget, tag_id: int) -> None:
        super().__init__(parent, tr("Limits"))
        self.limits = LimitsTab(session, tag_id)
        self.setLayout(column(self.limits, row(STRETCH, button(tr("Close"), self.accept))))
        self.resize(900, 340)
        self.finished.connect(lambda: session.abandon(self.limits))
