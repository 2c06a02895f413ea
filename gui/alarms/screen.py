"""What needs me now, and what happened last night?"""

from PySide6.QtWidgets import QTabWidget, QVBoxLayout

from engine.domain.language import tr
from gui.alarms.figures_tab import FiguresTab
from gui.alarms.history_tab import HistoryTab
from gui.alarms.journal_tab import JournalTab
from gui.alarms.limits_tab import LimitsTab
from gui.alarms.now_tab import NowTab
from gui.alarms.replay_tab import ReplayTab
from gui.desk import Desk
from gui.screen import Screen


class AlarmsScreen(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.now, self.history, self.limits = NowTab(desk), HistoryTab(desk), LimitsTab(desk)
        self.journal, self.figures, self.replay = JournalTab(desk), FiguresTab(desk), ReplayTab(desk)
        self.tabs = QTabWidget()
        for tab, title in (
            (self.now, tr("Now")),
            (self.history, tr("History")),
            (self.limits, tr("Limits")),
            (self.journal, tr("Journal")),
            (self.figures, tr("Figures")),
            (self.replay, tr("Replay")),
        ):
            self.tabs.addTab(tab, title)
        QVBoxLayout(self).addWidget(self.tabs)

    def refresh(self) -> None:
        """Each tab loads its own."""

    def show_tag(self, tag_id: int) -> None:
        self.tabs.setCurrentWidget(self.now)
        self.now.show_tag(tag_id)
