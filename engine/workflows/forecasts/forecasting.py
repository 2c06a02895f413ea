"""Forecasting a watched tag, and replaying that over its history."""

from dataclasses import dataclass, replace

import pandas as pd

from engine.cleaning.timing import Timing
from engine.domain.forecasts import Forecast, ForecastTask, ModelChoice
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.forecasting.evaluation import backtests
from engine.forecasting.evaluation.scores import Scorecard, score
from engine.forecasting.serving import FORECASTER
from engine.plant.forecasts import FORECASTS
from engine.workflows.analysis.study_records import measured_scores
from engine.workflows.forecasts.grids import load_grid, pinned_names, resolve_timing
from engine.workflows.forecasts.known_ahead import respaced_amounts
from engine.workflows.forecasts.predictor import Predictor
from engine.workflows.workspace import Workspace


class Forecaster(Predictor):
    """Forecasts a watched tag over its horizon."""

    kind, log = FORECASTER, FORECASTS
    model_key, record_key = "Forecaster", "forecast"

    def _timing(self) -> Timing:
        return resolve_timing(self._workspace, self._watch)

    def _grid(self, inputs: tuple[str, ...] | None, rows: int, progress: Progress) -> Grid:
        return load_grid(self._workspace, self._watch, last_rows=rows, inputs=inputs, progress=progress)

    def _predict(self, grid: Grid, progress: Progress) -> Forecast:
        """Also note rain that is spaced unlike its history, and how a model other than the default has fared."""
        forecast, watch = super()._predict(grid, progress), self._watch
        inputs = (grid.tags[each.tag] for each in forecast.explanation.contributions if each.tag in grid.ahead)
        respaced = respaced_amounts(self._workspace, inputs, forecast.origin, forecast.times[-1])
        forecast = replace(forecast, respaced=tuple(respaced))
        if watch.model == ModelChoice():
            return forecast
        [measured] = measured_scores(self._workspace, watch.tag_id, grid.step, self._task.steps, [watch.model])
        return replace(forecast, measured_gain=measured.gain if measured else None)


@dataclass(frozen=True)
class Backtest:
    table: pd.DataFrame
    test_from: pd.Timestamp
    scores: Scorecard


def forecast_task(workspace: Workspace, watch: Watch) -> ForecastTask:
    return ForecastTask(resolve_timing(workspace, watch).steps, watch.model, pinned_names(workspace, watch))


def backtest(workspace: Workspace, watch: Watch, test_from: pd.Timestamp | None, progress: Progress) -> Backtest:
    """Replay the watch's forecasts from `test_from`, by default over the last quarter, and score them."""
    grid = load_grid(workspace, watch, progress=progress.part(0, 0.05))
    test_from = backtests.default_test_from(grid) if test_from is None else test_from
    task = forecast_task(workspace, watch)
    table = workspace.heavy.run(backtests.backtest, grid, task, test_from, progress=progress.part(0.05, 1))
    return Backtest(table, test_from, score(table, grid))
