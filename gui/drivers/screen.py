"""The Drivers screen. It opens on the operator's question; the engineer's evidence is in the tabs behind."""

from engine.domain.language import tr
from engine.domain.tags import Tag
from engine.workflows.data.watches import list_tags, list_watches
from gui.drivers.explanation.influences_tab import InfluencesTab
from gui.drivers.explanation.why_tab import WhyTab
from gui.drivers.ranking.pairs_tab import PairsTab
from gui.drivers.ranking.tab import RankingTab
from gui.session import PlantSession
from gui.tabs import TagScreen
from gui.widgets.basics import STRETCH, column, label, row


class DriversScreen(TagScreen):
    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.why, self.ranking = WhyTab(session), RankingTab(session)
        self.pairs, self.influences = PairsTab(session), InfluencesTab(session)
        self.add_tabs(
            {
                self.why: tr("Why this forecast"),
                self.influences: tr("Over many forecasts"),
                self.ranking: tr("Ranking of tags"),
                self.pairs: tr("Heat maps"),
            }
        )
        self.setLayout(column(row(label(tr("What moves"), "heading"), self.picker, STRETCH), self.pages))

    def refresh(self) -> None:
        workspace = self.session.workspace

        def watched_first() -> list[Tag]:
            watched = {tag.id for tag, _ in list_watches(workspace)}
            return sorted(list_tags(workspace), key=lambda tag: tag.id not in watched)

        advice = tr("There are no readings yet. Drop an export on this window to begin.")
        self.session.load(self, watched_first, lambda tags: self.offer_tags(tags, advice))
