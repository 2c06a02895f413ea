"""Estimating a tag's present value from other tags, with the evidence for trusting it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.cleaning.timing import Timing
from engine.domain.forecasts import Forecast, ModelChoice
from engine.domain.measurements.grid import Grid
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.forecasting.evaluation.scores import Score
from engine.forecasting.evaluation.track_record import describe_estimates
from engine.forecasting.serving import ESTIMATOR, GridExtent
from engine.forecasting.soft_sensor.estimator import estimate_table
from engine.forecasting.soft_sensor.replay import EstimateReplay, replay_estimates
from engine.forecasting.training.trained import MOST_ROWS
from engine.plant.forecasts import ESTIMATES
from engine.plant.records import Records
from engine.workflows.forecasts.grids import estimate_timing, load_estimate_grid
from engine.workflows.forecasts.predictor import Predictor
from engine.workflows.workspace import Workspace

_MOST_CURVE_ROWS = 400  # in the curve since the last result; a judgement, over two weeks of hourly steps


@dataclass(frozen=True)
class _Curve:
    times: tuple[pd.Timestamp, ...] = ()
    values: tuple[float, ...] = ()


_SCORES = Records("estimate score", Score)
_SINCE_LAST_RESULT = Records("estimate curve", _Curve)


class Estimator(Predictor):
    """Estimates a watched tag's present value, and keeps a score of how well that has gone."""

    kind, log = ESTIMATOR, ESTIMATES
    model_key, record_key = "Estimator", "estimate"

    @staticmethod
    def settings_of(saved: Watch) -> Watch:
        """Leave out the forecast's step, horizon and model, which say nothing about how best to estimate."""
        return replace(saved, step=None, horizon=None, model=ModelChoice())

    def train(self, progress: Progress) -> bytes:
        """Score the model in service before training it, so that it is never shown without its verdict."""
        if not self._in_service:
            return super().train(progress)
        _SCORES.put(self._workspace.plant, self._watch.tag_id, self.replay(None, progress.part(0, 0.8)).score)
        return super().train(progress.part(0.8, 1))

    def score(self, test_from: pd.Timestamp | None, progress: Progress) -> Score:
        """Score the estimates of past results. Call it after `forecast`, whose training may have done so already."""
        known = self._in_service and test_from is None and _SCORES.get(self._workspace.plant, self._watch.tag_id)
        return known or self.replay(test_from, progress).score

    def replay(self, test_from: pd.Timestamp | None, progress: Progress) -> EstimateReplay:
        """Estimate each result from `test_from` on, by default the later half, as it would have been at the time."""
        grid, training = self._grid(None, MOST_ROWS, progress.part(0, 0.05)), self._workspace.training
        return training.run(replay_estimates, grid, self._task, test_from, progress=progress.part(0.05, 1))

    def _timing(self) -> Timing:
        return estimate_timing(self._workspace, self._watch)

    def _grid(self, inputs: tuple[str, ...] | None, rows: int, progress: Progress) -> Grid:
        return load_estimate_grid(self._workspace, self._watch, last_rows=rows, inputs=inputs, progress=progress)

    def _keep(self, forecast: Forecast, extent: GridExtent, progress: Progress) -> None:
        grid = self._grid(extent.tags, extent.rows + _MOST_CURVE_ROWS, progress)
        curve = self._workspace.live.run(_curve_since_last_result, self.model, grid, progress=progress)
        with self._workspace.plant.transaction(routine=True):
            super()._keep(forecast, extent, progress)
            _SINCE_LAST_RESULT.put(self._workspace.plant, self._watch.tag_id, curve)


def estimate_verdict(workspace: Workspace, tag: Tag) -> str:
    """Say how well the estimator in service did on past results, or nothing if it has not been scored."""
    score = _SCORES.get(workspace.plant, tag.id)
    return describe_estimates(score, tag.unit) if score else ""


def past_estimates(workspace: Workspace, tag_id: int, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
    """Return `time, forecast` of the estimates that were issued, and then of each step since the last result."""
    issued = ESTIMATES.points(workspace.plant, tag_id, start, end)[["time", "forecast"]]
    curve = _SINCE_LAST_RESULT.get(workspace.plant, tag_id) or _Curve()
    if not curve.times:
        return issued
    return pd.concat([issued, pd.DataFrame({"time": list(curve.times), "forecast": curve.values})], ignore_index=True)


def _curve_since_last_result(model: bytes, grid: Grid, progress: Progress) -> _Curve:
    """Estimate each row after the last result. Earlier rows are left out, since the model has seen their answers."""
    table = estimate_table(ESTIMATOR.restore(model), grid, np.arange(len(grid.values))[-_MOST_CURVE_ROWS:])
    if (last_result := grid.observed["mean"].last_valid_index()) is not None:
        table = table[table["time"] > last_result]
    return _Curve(tuple(table["time"]), tuple(table["forecast"]))
