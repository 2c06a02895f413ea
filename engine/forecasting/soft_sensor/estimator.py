"""A trained soft sensor: a tag's value now, from other tags, while its analyser is down or its lab result is due."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.domain.forecasts import BreachRisk, Forecast, Threshold
from engine.domain.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.attribution import explain
from engine.forecasting.features import series
from engine.forecasting.features.hindsight import hindsight_segments, with_hindsight
from engine.forecasting.soft_sensor.features import RESULT_EMBARGO, SoftSensorFeatureBuilder
from engine.forecasting.training.trained import TrainedModel
from engine.forecasting.uncertainty.risks import breaches, easing
from engine.models.protocol import Array

_STALENESS_POWER, _MOST_STALENESS = 0.3, 3
"""The interval grows as this power of how overdue the last result is, to 1.4 times at most. This is a judgement."""


@dataclass(frozen=True)
class TrainedEstimator(TrainedModel):
    default_builder = SoftSensorFeatureBuilder

    half_width: float
    """The interval's usual half-width, in the target's unit."""
    error_sample: Array
    """A sample of past errors, with the interval's ends at -1 and 1."""
    rows_between_results: int


def issue_estimate(
    trained: TrainedEstimator, grid: Grid, thresholds: Sequence[Threshold], progress: Progress
) -> Forecast:
    """Estimate the target at the grid's last row. The last `trained.rows_needed` rows are enough."""
    grid = with_hindsight(grid.with_latest_revisions(), trained.tags)
    now, row = grid.values.index[-1], np.array([len(grid.values) - 1])
    (median,), (width,) = _estimate(trained, grid, row)
    lower, upper = np.clip([median - width, median + width], *grid.possible).tolist()
    possible = np.clip(median + width * trained.error_sample, *grid.possible)
    chances = [float(breaches(possible - easing(grid, row, each), each).mean()) for each in thresholds]
    results = grid.observed["mean"].dropna()
    return Forecast(
        tag=grid.target,
        unit=grid.tags[grid.target].unit,
        model=trained.metadata.task.model.label,
        origin=now,
        last_value=float(results.iloc[-1] if len(results) else median),
        times=(now,),
        median=(float(median),),
        lower=(lower,),
        upper=(upper,),
        explanation=explain(trained, grid, np.full(len(trained.members), 1 / len(trained.members)), progress),
        risks=tuple(BreachRisk(each, p, now if p else None) for each, p in zip(thresholds, chances, strict=True)),
        missing_inputs=trained.missing_now(grid),
        is_estimate=True,
    )


def estimate_table(trained: TrainedEstimator, grid: Grid, rows: Array) -> pd.DataFrame:
    """Return `time, forecast, lower, upper` at these rows, each from what was known then."""
    parts = []
    for start, seen in hindsight_segments(grid.rows(0, rows[-1] + 1), trained.tags, rows[0]):
        if len(within := rows[(rows >= start) & (rows < len(seen.values))]):
            median, width = _estimate(trained, seen, within)
            parts.append(np.clip([median, median - width, median + width], *seen.possible))
    median, lower, upper = np.hstack(parts)
    return pd.DataFrame({"time": grid.values.index[rows], "forecast": median, "lower": lower, "upper": upper})


def _estimate(trained: TrainedEstimator, grid: Grid, rows: Array) -> tuple[Array, Array]:
    """Return the median and the half-width, which grows when inputs are missing or the last result is old."""
    median = trained.members.forecast(trained.features_at(grid, rows)).mean(axis=0)[:, 0]
    embargo_rows = -(-RESULT_EMBARGO // grid.step)
    last = series.at(series.last_known_row(grid.values[grid.target].to_numpy(float)), rows - embargo_rows)
    age = np.where(last >= 0, rows - last, np.inf)
    staleness = np.clip(age / (embargo_rows + 2 * trained.rows_between_results), 1, _MOST_STALENESS)
    width = trained.half_width * staleness**_STALENESS_POWER * trained.widening_for_inputs(grid, rows)[:, 0]
    return np.clip(median, *grid.possible), width
