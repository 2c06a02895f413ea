"""Estimating a tag's present value from other tags, with the evidence for trusting it."""

from dataclasses import dataclass, replace

import pandas as pd

from engine.domain.forecasts import Forecast, ModelChoice
from engine.domain.progress import Progress
from engine.domain.tags import Tag
from engine.domain.watches import Watch
from engine.forecasting import serving
from engine.forecasting.evaluation.scores import Score
from engine.forecasting.soft_sensor.estimates import EstimateReplay, describe_estimates, replay_estimates
from engine.forecasting.training.forecaster import MOST_ROWS
from engine.plant.forecasts import issued_points
from engine.plant.records import Records
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.workspace import Workspace


@dataclass(frozen=True)
class _Curve:
    times: tuple[pd.Timestamp, ...] = ()
    values: tuple[float, ...] = ()


_SCORES = Records("estimate score", Score)
_SINCE_LAST_RESULT = Records("estimate curve", _Curve)


def for_estimates(watch: Watch) -> Watch:
    """A forecast's step and model say nothing about how best to estimate."""
    return replace(watch, step=None, horizon=None, model=ModelChoice())


class Estimator(Forecaster):
    estimates = True

    def train(self, progress: Progress) -> bytes:
        """The model in service is scored first, so that it is never shown without its verdict."""
        if not self._in_service:
            return super().train(progress)
        _SCORES.put(self._workspace.plant, self._watch.tag_id, self.replay(None, progress.part(0, 0.8)).score)
        return super().train(progress.part(0.8, 1))

    def replay(self, test_from: pd.Timestamp | None, progress: Progress) -> EstimateReplay:
        grid = self._grid(None, MOST_ROWS, progress.part(0, 0.05))
        runner = self._workspace.training
        return runner.run(replay_estimates, grid, self._task, test_from, progress=progress.part(0.05, 1))

    def score(self, test_from: pd.Timestamp | None, progress: Progress) -> Score:
        """Call it after `forecast`, whose training has scored the model in service already."""
        known = self._in_service and test_from is None and _SCORES.get(self._workspace.plant, self._watch.tag_id)
        return known or self.replay(test_from, progress).score

    @staticmethod
    def _as_used(saved: Watch) -> Watch:
        return for_estimates(saved)

    def _keep(self, forecast: Forecast, needs: serving.Needs, progress: Progress) -> None:
        grid = self._grid(needs.tags, needs.rows + serving.MOST_ESTIMATES, progress)
        table = self._workspace.live.run(serving.estimates_since_last_result, self.model, grid, progress=progress)
        curve = _Curve(tuple(table["time"]), tuple(table["forecast"]))
        with self._workspace.plant.transaction():
            super()._keep(forecast, needs, progress)
            _SINCE_LAST_RESULT.put(self._workspace.plant, self._watch.tag_id, curve)


def estimate_verdict(workspace: Workspace, tag: Tag) -> str:
    score = _SCORES.get(workspace.plant, tag.id)
    return describe_estimates(score, tag.unit) if score else ""


def past_estimates(workspace: Workspace, tag_id: int, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
    """`time, forecast` of the estimates that were issued, then of each step since the last result."""
    issued = issued_points(workspace.plant, tag_id, start, end, estimate=True)[["time", "forecast"]]
    curve = _SINCE_LAST_RESULT.get(workspace.plant, tag_id) or _Curve()
    if not curve.times:
        return issued
    return pd.concat([issued, pd.DataFrame({"time": list(curve.times), "forecast": curve.values})], ignore_index=True)
