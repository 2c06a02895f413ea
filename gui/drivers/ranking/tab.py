"""Ranks the candidate input tags, and lets the engineer pin or bar them."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.domain.clock import format_time
from engine.domain.durations import format_duration
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.watches import Watch
from engine.selection.measures.registry import MEASURES
from engine.selection.ranking import Ranking, RankingGoal
from engine.service.events import Change
from engine.workflows.analysis.ranking import InputOverride, input_override, last_ranking, rank_tags, set_input_override
from engine.workflows.data.watches import list_tags, list_watches
from gui.drivers.ranking.agreement_plots import RadarPlot, RankCountPlot
from gui.drivers.ranking.score_table import ScoreTable
from gui.session import PlantSession
from gui.tabs import CalculatedTab
from gui.widgets.basics import STRETCH, button, column, drop_down, label, panel, row, tab_widget
from gui.widgets.elided_label import ElidedLabel


class RankingTab(CalculatedTab):
    depends_on = Change.TAGS | Change.WATCHES

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._others: dict[str, Tag] = {}
        self._watch: Watch | None = None
        self._ranking: Ranking | None = None
        self.questions = drop_down(on_pick=self._change_question)
        self.questions.addItem(tr("Which tags go with its level?"), RankingGoal.LEVEL.value)
        self.questions.addItem(tr("Which tags help forecast its change?"), RankingGoal.CHANGE.value)
        self.rank_again = button(tr("Rank again"), self._rank)
        self.basis = label(variant="muted")
        self.outer_layout.insertLayout(0, row(self.questions, self.rank_again, self.basis, STRETCH))

        self.table, self.radar, self.counts = ScoreTable(), RadarPlot(), RankCountPlot()
        agreement = panel(row(self.radar, self.counts, grow={self.radar: 1, self.counts: 1}))
        self.views = tab_widget({self._build_scores(): tr("Scores"), agreement: tr("Agreement")})
        self.views.setDocumentMode(True)
        self.views.currentChanged.connect(lambda: self._draw_agreement())
        self.conclusion = ElidedLabel(variant="strong", lines=2)
        self.content.setLayout(column(self.conclusion, self.views, grow=self.views, margins=False))

    def refresh(self) -> None:
        workspace, tag_id, question = self.session.workspace, self.tag_id, self._question

        def load() -> tuple[dict[str, Tag], Watch | None, Ranking | None]:
            others = {tag.name: tag for tag in list_tags(workspace) if tag.id != tag_id}
            watch = next((watch for tag, watch in list_watches(workspace) if tag.id == tag_id), None)
            return others, watch, last_ranking(workspace, tag_id, question)

        self.session.load((self, "stored"), load, lambda loaded: self._show_loaded(*loaded))

    @property
    def _question(self) -> RankingGoal:
        return RankingGoal(self.questions.currentData())

    def _change_question(self) -> None:
        self.abandon()
        self.refresh()

    def _build_scores(self) -> QWidget:
        titles = {
            InputOverride.PINNED: tr("Pin: always use"),
            InputOverride.BARRED: tr("Bar: never use"),
            InputOverride.AUTOMATIC: tr("Automatic"),
        }
        self.use_buttons = {use: button(title, partial(self._set_use, use)) for use, title in titles.items()}
        self.hint = label(variant="muted", wrap=True)
        self.table.selection_changed.connect(self._offer_uses)
        self.table.setMouseTracking(True)
        self.table.entered.connect(lambda index: self._show_hint(self.table.measure_at(index.column())))
        footer = row(*self.use_buttons.values(), self.hint, grow=self.hint)
        return panel(column(self.table, footer, grow=self.table))

    def _show_loaded(self, others: dict[str, Tag], watch: Watch | None, ranking: Ranking | None) -> None:
        self._others, self._watch = others, watch
        if self.pages.calculating:
            return
        if ranking:
            self._show(ranking)
        else:
            self._rank()

    def _rank(self) -> None:
        workspace, question = self.session.workspace, self._question
        self.basis.clear()
        self.calculate(
            tr("Ranking tags"),
            lambda watch, progress: rank_tags(workspace, watch, question, progress),
            self._show,
            on_partial=self._show,
        )

    def _show(self, ranking: Ranking) -> None:
        watch = self._watch or Watch(self.tag_id)
        self.table.show_ranking(ranking, {name: input_override(watch, tag.id) for name, tag in self._others.items()})
        self.conclusion.setText(ranking.conclusion)
        self._ranking = ranking
        self._draw_agreement()
        step, until = format_duration(ranking.step), format_time(ranking.until)
        self.basis.setText(tr("From {count} steps of {step}, up to {time}.", count=ranking.rows, step=step, time=until))
        self._offer_uses()
        self._show_hint("")
        self.pages.show_content()

    def _draw_agreement(self) -> None:
        """Draw the two plots only while they are in view, since with the table they would stall the window."""
        if self._ranking and self.views.currentIndex() == 1:
            self.radar.show_ranking(self._ranking)
            self.counts.show_ranking(self._ranking)

    def _offer_uses(self) -> None:
        tag = self._others.get(self.table.chosen or "")
        for use, widget in self.use_buttons.items():
            widget.setEnabled(bool(tag and self._watch and input_override(self._watch, tag.id) is not use))

    def _show_hint(self, measure: str) -> None:
        if measure:
            self.hint.setText(tr(MEASURES[measure].meaning))
        elif self._watch:
            self.hint.setText(tr("Choose a tag to pin or bar it as an input of the forecast."))
        else:
            self.hint.setText(tr("Watch this tag before you pin or bar its inputs."))

    def _set_use(self, use: InputOverride) -> None:
        tag = self._others[self.table.chosen or ""]
        self.session.save(partial(set_input_override, self.session.workspace, self.tag_id, tag.id, use), Change.WATCHES)
