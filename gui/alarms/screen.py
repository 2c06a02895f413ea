"""The Alarms screen answers: what needs me now, and what happened last night?"""

from engine.domain.language import tr
from gui.alarms.history.figures_tab import FiguresTab
from gui.alarms.history.journal_tab import JournalTab
from gui.alarms.history.replay_tab import ReplayTab
from gui.alarms.history.tab import HistoryTab
from gui.alarms.limits.tab import LimitsTab
from gui.alarms.now_tab import NowTab
from gui.screen import Screen
from gui.session import PlantSession
from gui.widgets.basics import column, tab_widget


class AlarmsScreen(Screen):
    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.now, self.history, self.limits = NowTab(session), HistoryTab(session), LimitsTab(session)
        self.journal, self.figures, self.replay = JournalTab(session), FiguresTab(session), ReplayTab(session)
        self.tabs = tab_widget(
            {
                self.now: tr("Now"),
                self.history: tr("History"),
                self.limits: tr("Limits"),
                self.journal: tr("Journal"),
                self.figures: tr("Figures"),
                self.replay: tr("Replay"),
            }
        )
        self.setLayout(column(self.tabs))

    def show_tag(self, tag_id: int) -> None:
        self.tabs.setCurrentWidget(self.now)
        self.now.show_tag(tag_id)
