"""Shows how well forecasts would have warned, so that the plant can choose its warning probability."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QSpinBox

from engine.alarms.replay import Replay
from engine.alarms.wording.limits import describe_limit, describe_replay
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import Limit
from engine.service.events import Change
from engine.workflows.alarms.limits import all_limits
from engine.workflows.alarms.review import USUAL_PROBABILITIES, describe_setting, replay_rows, replay_warnings
from gui.alarms.history.figures_tab import MetricTile, describe_wait
from gui.screen import Screen
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, column, drop_down, label, panel, row
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.table import TableView


class ReplayTab(Screen):
    depends_on = Change.LIMITS | Change.TAGS

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._limits: list[Limit] = []
        self._replay: Replay | None = None
        self.limit = drop_down(on_pick=self._start_afresh, letters=50)
        self.probability = QSpinBox(minimum=1, maximum=99, singleStep=5, suffix=" %")
        self.run_button = button(tr("Replay"), self._run, primary=True)
        self.warned, self.missed = MetricTile(tr("Breaches warned of")), MetricTile(tr("Breaches missed"))
        self.false_warnings, self.lead = MetricTile(tr("False warnings")), MetricTile(tr("Median lead time"))
        self.pre_alarm = label(wrap=True)
        self.about, self.table = label(variant="muted", wrap=True), TableView()
        self.probability.valueChanged.connect(self._score)

        tiles = row(self.warned, self.missed, self.false_warnings, self.lead)
        results = column(tiles, self.pre_alarm, self.about, self.table, grow=self.table, margins=False)
        self.pages = EmptyStateStack(panel(results))
        choices = row(self.limit, label(tr("Warn at")), self.probability, self.run_button, STRETCH)
        self.setLayout(column(choices, self.pages, grow=self.pages))

    def refresh(self) -> None:
        self.session.load("replay limits", partial(all_limits, self.session.workspace), self._list)

    def _list(self, limits: Sequence[tuple[Tag, Limit]]) -> None:
        usable = [(tag, limit) for tag, limit in limits if limit.thresholds]
        self._limits = [limit for _, limit in usable]
        self.limit.clear()
        self.limit.addItems([f"{tag.name} · {describe_limit(limit)}" for tag, limit in usable])
        for control in (self.limit, self.probability, self.run_button):
            control.setEnabled(bool(usable))
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.session.abandon("replay")
        self._replay = None
        if not self._limits:
            advice = tr(
                "A limit on single readings, or on a mean of up to a day, can be replayed. Add one under Limits."
            )
            self.pages.show_advice(advice)
            return
        self.probability.setValue(round(100 * self._limits[self.limit.currentIndex()].warn_probability))
        self.pages.show_advice(tr("Press Replay to see which past breaches the forecasts would have warned of."))

    def _run(self) -> None:
        work = partial(replay_warnings, self.session.workspace, self._limits[self.limit.currentIndex()], None)
        self.session.run(tr("Replaying history"), work, self._show, key="replay")

    def _show(self, replay: Replay) -> None:
        self._replay = replay
        self.about.setText(describe_replay(replay))
        self.table.show_rows(*replay_rows(replay, USUAL_PROBABILITIES))
        self._score()
        self.pages.show_content()

    def _score(self) -> None:
        if self._replay:
            score = self._replay.score(self.probability.value() / 100)
            self.warned.value.setText(tr("{count} of {total}", count=score.warned, total=score.breaches))
            self.missed.value.setText(str(score.missed))
            self.false_warnings.value.setText(
                tr("{count} of {total}", count=score.false_warnings, total=score.warnings)
            )
            self.lead.value.setText(describe_wait(score.median_lead))
            plain = self._replay.pre_alarm_like(score)
            self.pre_alarm.setText(
                tr(
                    "A plain pre-alarm at {threshold} would have warned of {warned} of {breaches} breaches, "
                    "with {false} of its {warnings} warnings false.",
                    threshold=describe_setting(self._replay, plain),
                    warned=plain.warned,
                    breaches=plain.breaches,
                    false=plain.false_warnings,
                    warnings=plain.warnings,
                )
            )
