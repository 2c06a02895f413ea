"""Replays the model in service over recent history beside the simple rules, for the operator."""

from PySide6.QtWidgets import QGridLayout

from engine.domain.clock import format_time
from engine.domain.display.numbers import format_percent, format_value
from engine.domain.durations import describe_duration
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.forecasting.evaluation.scores import CLEAR_GAIN
from engine.forecasting.evaluation.track_record import describe_scores
from engine.forecasting.studies.plans import StudyKind
from engine.forecasting.studies.results import RULE_TITLES, StudyResult
from engine.workflows.analysis.studies import Study, open_study, run_study
from gui.models.error_plots import HorizonPlot
from gui.models.model_styles import model_style
from gui.models.replay_plots import ReplayPlot
from gui.session import PlantSession
from gui.tabs import CalculatedTab
from gui.widgets.basics import button, label, set_variant
from gui.widgets.table import TableView

# A 90 % band that held less than this, and so missed twice as often as it should, gets a caution. It is a judgement.
_LEAST_COVERAGE = 0.8


class TrustTab(CalculatedTab):
    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.verdict, self.figures = label(variant="heading", wrap=True), label(wrap=True)
        self.band, self.period = label(wrap=True), label(variant="muted", wrap=True)
        self.replay, self.by_horizon, self.rules = ReplayPlot(), HorizonPlot(), TableView()
        self.again = button(tr("Test on the latest readings"), lambda: self._test(fresh=True))
        layout = QGridLayout(self.content)
        for line, words in enumerate((self.verdict, self.figures, self.band)):
            layout.addWidget(words, line, 0, 1, 3)
        layout.addWidget(self.replay, 3, 0, 1, 3)
        layout.addWidget(self.by_horizon, 4, 0)
        layout.addWidget(self.rules, 4, 1, 1, 2)
        layout.addWidget(self.period, 5, 0, 1, 2)
        layout.addWidget(self.again, 5, 2)
        layout.setRowStretch(3, 3)
        layout.setRowStretch(4, 2)
        layout.setColumnStretch(0, 3)
        layout.setColumnStretch(1, 1)

    def refresh(self) -> None:
        self._test(fresh=False)

    def _test(self, *, fresh: bool) -> None:
        workspace = self.session.workspace

        def replay(watch: Watch, progress: Progress) -> Study:
            study = open_study(workspace, watch, StudyKind.SERVICE, [watch.model], progress.part(0, 0.05), fresh=fresh)
            return run_study(workspace, study, progress.part(0.05, 1))

        self.calculate(tr("Testing the forecast on past readings"), replay, self._show)

    def _show(self, study: Study) -> None:
        [result], tag = study.results, study.tag
        overall = result.overall
        verdict, abnormal = _verdict(result)
        self.verdict.setText(verdict)
        set_variant(self.verdict, "warning" if abnormal else "heading")
        self.figures.setText(describe_scores(result.card, tag.unit))
        self.band.setText(_describe_band(overall.coverage) if overall.enough else "")
        self.period.setText(
            tr(
                "Replayed from {start} to {end}. Each forecast used only what was known at the time.",
                start=format_time(study.period.test_from),
                end=format_time(study.period.until),
            )
        )
        self.replay.show_points(result.points, tag, study.period.until.tz)
        self.by_horizon.show_results([(tr("This forecast"), model_style(result.choice), result)], tag.unit)
        errors = {tr("This forecast"): overall.errors} | {tr(RULE_TITLES[r]): e for r, e in overall.rules.items()}
        horizon = describe_duration(study.grid.step * study.task.steps)
        self.rules.show_rows(
            [tr("Way of forecasting"), tr("Mean miss, up to {horizon} ahead", horizon=horizon)],
            [(name, format_value(each.mae, tag.unit)) for name, each in errors.items()],
        )


def _verdict(result: StudyResult) -> tuple[str, bool]:
    """Return the sentence that sums up the result, and whether it is a warning."""
    if not result.overall.enough:
        return tr("It is too early to say. Import more history, or wait for more readings."), False
    if result.overall.gain >= CLEAR_GAIN:
        return tr("This forecast has been closer to what happened than any simple rule."), False
    if result.overall.gain > -CLEAR_GAIN:
        return tr("This forecast has been about as close as the best simple rule."), False
    return tr("This forecast has done worse than a simple rule. Treat it with care, and compare other models."), True


def _describe_band(coverage: float) -> str:
    share = format_percent(coverage)
    if coverage < _LEAST_COVERAGE:
        return tr("Its band is meant to hold 90 % of readings but held only {share}: allow more margin.", share=share)
    return tr("Its band is meant to hold 90 % of readings, and held {share}.", share=share)
