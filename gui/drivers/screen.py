"""The Drivers screen. It opens on the operator's question; the engineer's evidence is in the tabs behind."""

from PySide6.QtWidgets import QTabWidget, QVBoxLayout

from engine.domain.language import tr
from engine.domain.tags import Tag
from engine.workflows.data.watches import list_tags, list_watches
from gui.drivers.explanation.influences_tab import InfluencesTab
from gui.drivers.explanation.why_tab import WhyTab
from gui.drivers.ranking.pairs_tab import PairsTab
from gui.drivers.ranking.tab import RankingTab
from gui.screen import Screen
from gui.session import Change, PlantSession
from gui.widgets.basics import STRETCH, label, row
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.tag_picker import TagPicker


class DriversScreen(Screen):
    depends_on = Change.TAGS | Change.WATCHES

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.picker = TagPicker()
        self.picker.activated.connect(lambda: self._pass_on_tag())
        self.why, self.ranking = WhyTab(session), RankingTab(session)
        self.pairs, self.influences = PairsTab(session), InfluencesTab(session)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.why, tr("Why this forecast"))
        self.tabs.addTab(self.influences, tr("Over many forecasts"))
        self.tabs.addTab(self.ranking, tr("Ranking of tags"))
        self.tabs.addTab(self.pairs, tr("Heat maps"))
        self.pages = EmptyStateStack(self.tabs)
        layout = QVBoxLayout(self)
        layout.addLayout(row(label(tr("What moves"), "heading"), self.picker, STRETCH))
        layout.addWidget(self.pages)

    def refresh(self) -> None:
        workspace = self.session.workspace

        def watched_first() -> list[Tag]:
            watched = {tag.id for tag, _ in list_watches(workspace)}
            return sorted(list_tags(workspace), key=lambda tag: tag.id not in watched)

        self.session.load(self, watched_first, self._show_tags)

    def show_tag(self, tag_id: int) -> None:
        self.picker.choose(tag_id)
        self.tabs.setCurrentWidget(self.why)
        self._pass_on_tag()

    def _show_tags(self, tags: list[Tag]) -> None:
        self.picker.set_tags(tags)
        self._pass_on_tag()
        if tags:
            self.pages.show_content()
        else:
            self.pages.show_advice(tr("There are no readings yet. Drop an export on this window to begin."))

    def _pass_on_tag(self) -> None:
        if self.picker.tag:
            for tab in (self.why, self.influences, self.ranking, self.pairs):
                tab.show_tag(self.picker.tag.id)
