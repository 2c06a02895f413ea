"""The Drivers screen. It opens on the operator's question; the engineer's evidence is in the tabs behind."""

from functools import partial

from engine.domain.language import tr, translatable
from engine.domain.measurements.tags import Tag
from engine.service.events import Change
from engine.workflows.analysis.ranking import main_drivers
from engine.workflows.data.watches import list_tags, list_watches
from gui.drivers.explanation.influences_tab import InfluencesTab
from gui.drivers.explanation.why_tab import WhyTab
from gui.drivers.ranking.pairs_tab import PairsTab
from gui.drivers.ranking.tab import RankingTab
from gui.session import PlantSession
from gui.tabs import TagScreen
from gui.widgets.basics import STRETCH, column, label, row, set_optional_text
from gui.widgets.elided_label import ElidedLabel
from gui.widgets.lazy_tabs import LazyTab
from gui.widgets.result_pane import refusal_handler


class DriversScreen(TagScreen):
    why = LazyTab(translatable("Why this forecast"), WhyTab)
    influences = LazyTab(translatable("Over many forecasts"), InfluencesTab)
    ranking = LazyTab(translatable("Ranking of tags"), RankingTab)
    pairs = LazyTab(translatable("Heat maps"), PairsTab)

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.conclusion = ElidedLabel(variant="heading", lines=2)
        self._concluded_for = 0
        top = row(label(tr("What moves"), "heading"), self.picker, STRETCH)
        self.setLayout(column(top, self.conclusion, self.pages, grow=self.pages))
        self.conclusion.hide()

    def follow_picker(self) -> None:
        super().follow_picker()
        workspace, tag = self.session.workspace, self.picker.tag
        if tag is None or tag.id != self._concluded_for:
            set_optional_text(self.conclusion, "")
        if tag:
            self._concluded_for = tag.id
            show = partial(set_optional_text, self.conclusion)
            self.session.run(
                "",
                partial(main_drivers, workspace, tag.id),
                show,
                key=self.conclusion,
                on_error=refusal_handler(self.session, lambda _: show("")),
            )

    def note_change(self, change: Change) -> None:
        """Also reload at each new forecast until there is a conclusion. One more reading would not change it."""
        is_awaited = bool(change & Change.FORECASTS) and not self.conclusion.text()
        super().note_change(self.depends_on if is_awaited else change)

    def refresh(self) -> None:
        workspace = self.session.workspace

        def watched_first() -> list[Tag]:
            watched = {tag.id for tag, _ in list_watches(workspace)}
            return sorted(list_tags(workspace), key=lambda tag: tag.id not in watched)

        advice = tr("There are no readings yet. Drop an export on this window to begin.")
        self.session.load(self, watched_first, lambda tags: self.offer_tags(tags, advice))
