"""Training a watched tag's model when it needs it, issuing forecasts, and replaying both over history."""

import hashlib
from dataclasses import dataclass, replace

import pandas as pd

from engine.domain.forecasts import Forecast, ForecastTask, ModelChoice
from engine.domain.grid import Grid
from engine.domain.progress import Progress
from engine.domain.watches import Watch
from engine.forecasting import serving
from engine.forecasting.evaluation import backtests
from engine.forecasting.evaluation.scores import Scorecard, score
from engine.forecasting.training.forecaster import MOST_ROWS
from engine.forecasting.training.trained import UnreadableModelError
from engine.plant.deliveries import import_mark
from engine.plant.encoding import to_json
from engine.plant.forecasts import add_forecast, latest_forecast
from engine.plant.models import load_model, save_model
from engine.plant.tags import get_tag
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.alarms.limits import limits_of, thresholds_for
from engine.workflows.analysis.study_records import measured_scores
from engine.workflows.data.flagging import EXCLUSIONS
from engine.workflows.data.watches import watch_of
from engine.workflows.forecasts.grids import candidate_tags, load_grid, resolve_timing
from engine.workflows.forecasts.thresholds import with_counted
from engine.workflows.workspace import Workspace


@dataclass(frozen=True)
class Backtest:
    table: pd.DataFrame
    test_from: pd.Timestamp
    scores: Scorecard


def forecast_task(workspace: Workspace, watch: Watch, *, estimate: bool = False) -> ForecastTask:
    pinned = tuple(tag.name for tag in candidate_tags(workspace, watch) if tag.id in watch.pinned)
    steps = 1 if estimate else resolve_timing(workspace, watch).steps
    return ForecastTask(steps, watch.model, pinned)


def backtest(workspace: Workspace, watch: Watch, test_from: pd.Timestamp | None, progress: Progress) -> Backtest:
    grid = load_grid(workspace, watch, progress=progress.part(0, 0.05))
    test_from = backtests.default_test_from(grid) if test_from is None else test_from
    task = forecast_task(workspace, watch)
    table = workspace.heavy.run(backtests.backtest, grid, task, test_from, progress=progress.part(0.05, 1))
    return Backtest(table, test_from, score(table, grid))


class Forecaster:
    """One watch's stored model. A watch that differs from the saved one is a trial, and disturbs nothing."""

    estimates = False

    def __init__(self, workspace: Workspace, watch: Watch) -> None:
        self._workspace = workspace
        self._watch = watch
        self._in_service = watch == self._as_used(watch_of(workspace, watch.tag_id))
        self._key = f"{watch.tag_id}/{type(self).__name__}/{'service' if self._in_service else 'trial'}"
        self._task = forecast_task(workspace, watch, estimate=self.estimates)
        self._fingerprint = self._take_fingerprint()
        self.model = load_model(workspace.plant, self._key, self._fingerprint)

    def issue(self, progress: Progress) -> Forecast | None:
        """Forecast with the model as it is, and keep the result if it is new. None while there is no model."""
        workspace, tag_id = self._workspace, self._watch.tag_id
        needs = self._needs(progress.part(0, 0))
        if needs is None:
            return None
        grid = self._grid(needs.tags, needs.rows, progress.part(0, 0.3))
        evidence = TagEvidence(workspace, get_tag(workspace.plant, tag_id))
        grid = with_counted(grid, evidence, limits_of(workspace, tag_id), grid.values.index[-1])
        thresholds = thresholds_for(workspace, tag_id)
        forecast = workspace.live.run(serving.issue_from, self.model, grid, thresholds, progress=progress.part(0.3, 1))
        forecast = replace(forecast, measured_gain=self._measured_gain(grid.step))
        if self._in_service and forecast != latest_forecast(workspace.plant, tag_id, estimate=self.estimates):
            self._keep(forecast, needs, progress.part(1, 1))
        return forecast

    def is_due(self, progress: Progress) -> bool:
        needs = self._needs(progress)
        if needs is None:
            return True
        grid = self._grid(needs.tags, MOST_ROWS, progress)
        return self._workspace.live.run(serving.is_due, self.model, grid, progress=progress)

    def train(self, progress: Progress) -> bytes:
        grid, training = self._grid(None, MOST_ROWS, progress.part(0, 0.1)), self._workspace.training
        model = training.run(serving.train_to_bytes, grid, self._task, self.estimates, progress=progress.part(0.1, 1))
        save_model(self._workspace.plant, self._key, self._fingerprint, model)
        self.model = model
        return model

    def ready_model(self, progress: Progress) -> bytes:
        """The stored model, trained first if it is missing or due."""
        return self.train(progress) if self.model is None or self.is_due(progress.part(0, 0)) else self.model

    def forecast(self, progress: Progress) -> Forecast:
        self.ready_model(progress.part(0, 0.9))
        forecast = self.issue(progress.part(0.9, 1))
        assert forecast is not None
        return forecast

    @staticmethod
    def _as_used(saved: Watch) -> Watch:
        return saved

    def _keep(self, forecast: Forecast, needs: serving.Needs, progress: Progress) -> None:
        add_forecast(self._workspace.plant, self._watch.tag_id, forecast, self._workspace.clock.now())

    def _measured_gain(self, step: pd.Timedelta) -> float | None:
        if self.estimates or self._watch.model == ModelChoice():
            return None
        [found] = measured_scores(self._workspace, self._watch.tag_id, step, self._task.steps, [self._watch.model])
        return found.gain if found else None

    def _needs(self, progress: Progress) -> serving.Needs | None:
        try:
            return self._workspace.live.run(serving.needs_of, self.model, progress=progress) if self.model else None
        except UnreadableModelError:
            return None

    def _grid(self, inputs: tuple[str, ...] | None, rows: int, progress: Progress) -> Grid:
        return load_grid(
            self._workspace, self._watch, last_rows=rows, inputs=inputs, for_estimate=self.estimates, progress=progress
        )

    def _take_fingerprint(self) -> str:
        """Changes with anything, other than new readings, that would make training turn out differently."""
        workspace, watch, plant = self._workspace, self._watch, self._workspace.plant
        parts = [
            self._task,
            resolve_timing(workspace, watch, for_estimate=self.estimates),
            import_mark(plant).undone,
            get_tag(plant, watch.tag_id),
            *candidate_tags(workspace, watch),
            *EXCLUSIONS.all(plant),
        ]
        return hashlib.sha256("".join(map(to_json, parts)).encode()).hexdigest()
