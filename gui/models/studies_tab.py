"""The engineer's leaderboard and the papers' studies."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QListWidget, QListWidgetItem, QVBoxLayout

from engine.domain.durations import describe_duration
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import ModelChoice
from engine.domain.language import tr, translatable
from engine.domain.progress import Progress
from engine.forecasting.features.recipes import describe_choice, describe_departures
from engine.forecasting.studies.plans import STUDY_TITLES, StudyKind
from engine.models.protocol import EpochLoss
from engine.workflows.analysis.studies import Study, open_study, run_study, studied_models
from engine.workflows.data.watches import watch_of
from engine.workflows.forecasts.models import models_on_offer, usual_rivals
from gui.jobs import Job
from gui.models.service_dialog import ask_to_put_in_service
from gui.models.study_view import StudyView
from gui.session import PlantSession
from gui.tabs import TagTab
from gui.widgets.basics import button, label, row

_PURPOSES = {
    StudyKind.LEADERBOARD: translatable("Each ticked model is replayed over the last quarter of the history."),
    StudyKind.SCHEMES: translatable("Paper A's LSTM on the best 1, 2, 3… tags by distance correlation."),
    StudyKind.WINDOWS: translatable("The recipes of papers A and B, each looking further and further back."),
    StudyKind.ABLATION: translatable("Paper B's network, adding smoothing (SG), selection (MIC) and tuning in turn."),
    StudyKind.REDUCED: translatable("Paper C's estimate of the present value, from fewer and fewer other tags."),
}


class StudiesTab(TagTab):
    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._offered: list[ModelChoice] = []
        self._study: Study | None = None
        self._job: Job | None = None
        self.kind = QComboBox()
        self.kind.addItems([tr(title) for title in STUDY_TITLES.values()])
        self.kind.currentIndexChanged.connect(lambda: self._open())
        self.models = QListWidget()
        self.models.setFixedWidth(175)
        self.models.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.models.itemChanged.connect(lambda: self._open())
        self.start = button(tr("Run"), self._run_or_stop, primary=True)
        self.afresh = button(tr("Start again"), lambda: self._open(fresh=True))
        self.use = button(tr("Put in service"), self._put_in_service)
        self.status = label(wrap=True)
        self.view = StudyView()
        self.view.table.selectionModel().selectionChanged.connect(lambda: self._enable())

        top = row(self.kind, self.start, self.afresh, self.status, self.use)
        top.setStretchFactor(self.status, 1)
        body = QHBoxLayout()
        body.addWidget(self.models)
        body.addWidget(self.view, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addLayout(body, 1)
        self._enable()

    def abandon(self) -> None:
        super().abandon()
        self._job, self._study, self._offered = None, None, []
        self.view.show_study(None)
        with QSignalBlocker(self.models):
            self.models.clear()
        self._enable()

    def refresh(self) -> None:
        workspace, tag_id = self.session.workspace, self.tag_id
        self.session.load(
            (self, "offer"),
            lambda: (
                models_on_offer(workspace, tag_id),
                [*usual_rivals(workspace, tag_id), *studied_models(workspace, tag_id)],
            ),
            lambda lists: self._offer(*lists),
        )

    def _offer(self, offered: list[ModelChoice], usual: list[ModelChoice]) -> None:
        ticked = self._ticked() + [choice for choice in usual if choice not in self._offered]
        self._offered = offered
        with QSignalBlocker(self.models):
            self.models.clear()
            for choice in offered:
                item = QListWidgetItem(describe_choice(choice), self.models)
                item.setToolTip(describe_departures(choice))
                item.setCheckState(Qt.CheckState.Checked if choice in ticked else Qt.CheckState.Unchecked)
        if not self._job:
            self._open()

    def _ticked(self) -> list[ModelChoice]:
        states = (self.models.item(index).checkState() for index in range(self.models.count()))
        return [choice for choice, state in zip(self._offered, states, strict=True) if state is Qt.CheckState.Checked]

    def _open(self, *, fresh: bool = False) -> None:
        workspace, tag_id, kind = self.session.workspace, self.tag_id, list(STUDY_TITLES)[self.kind.currentIndex()]
        models = self._ticked() if kind is StudyKind.LEADERBOARD else []
        self.models.setVisible(kind is StudyKind.LEADERBOARD)
        self._study = None
        self._enable()

        def work(progress: Progress) -> Study:
            return open_study(workspace, watch_of(workspace, tag_id), kind, models, progress, fresh=fresh)

        self.session.run("", work, self._show, key=self, on_error=self._show_failure)

    def _run_or_stop(self) -> None:
        if self._job:
            self._job.cancel()
        elif study := self._study:
            self._job = self.session.run(
                tr(STUDY_TITLES[study.kind]),
                lambda progress: run_study(self.session.workspace, study, progress),
                key=self,
                on_partial=self._show_partial,
                on_error=self._show_failure,
                on_end=self._ended,
            )
            self._enable()

    def _ended(self) -> None:
        self._job = None
        self.view.show_plots()
        self._enable()

    def _show_partial(self, partial: object) -> None:
        if isinstance(partial, Study):
            self._show(partial)
        elif isinstance(partial, EpochLoss):
            self.view.show_loss(partial)

    def _show(self, study: Study) -> None:
        self._study = study
        self.view.show_study(study)
        self.status.setText("\n".join([tr(_PURPOSES[study.kind]), _describe_state(study)]))
        self._enable()

    def _show_failure(self, failure: Exception) -> None:
        if isinstance(failure, ClearwellError):
            self.status.setText(str(failure))
            self.view.show_study(self._study)
        else:
            self.session.failed.emit(failure)

    def _enable(self) -> None:
        study, running = self._study, self._job is not None
        begun = bool(study and study.results)
        self.start.setText(tr("Stop") if running else tr("Resume") if begun and study and study.waiting else tr("Run"))
        self.start.setEnabled(running or bool(study and study.waiting))
        self.afresh.setEnabled(begun and not running)
        # A reduced set's score is an estimate's, and says nothing of how it would forecast.
        self.use.setEnabled(bool(study and study.kind is not StudyKind.REDUCED and self.view.chosen))
        for choice in (self.kind, self.models):
            choice.setEnabled(not running)

    def _put_in_service(self) -> None:
        if result := self.view.chosen:
            ask_to_put_in_service(self.session, self, self.tag_id, result.choice)


def _describe_state(study: Study) -> str:
    if study.problems:
        names = ", ".join(study.label(entrant) for entrant, _ in study.problems)
        return tr("Could not run {names}. {reason}", names=names, reason=study.problems[0][1])
    if study.waiting:
        return tr(
            "{waiting} of {count} rows to run: about {duration}. Each is kept, so you can stop and resume.",
            waiting=len(study.waiting),
            count=len(study.entrants),
            duration=describe_duration(study.expected_duration),
        )
    if not study.results:
        return tr("Tick the models to compare.")
    if not study.results[0].overall.enough:
        return tr(
            "Tested against {count} readings, which is too few to judge by.", count=study.results[0].overall.count
        )
    return tr("Tested against {count} readings. Select a row to see its plots.", count=study.results[0].overall.count)
