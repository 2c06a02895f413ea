"""A trained soft sensor: a tag's value now, from other tags, while its analyser is down or its lab result is due."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.domain.forecasts import BreachRisk, Forecast, Threshold
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.attribution import explain
from engine.forecasting.evaluation.scores import FEWEST_IN_MEDIAN, SimpleRule
from engine.forecasting.features import series
from engine.forecasting.features.builder import Features
from engine.forecasting.features.hindsight import hindsight_segments
from engine.forecasting.soft_sensor.features import SoftSensorFeatureBuilder
from engine.forecasting.soft_sensor.results import AGE_BANDS, LatestResults, ResultTiming
from engine.forecasting.training.trained import TrainedModel
from engine.forecasting.uncertainty.risks import breaches, easing
from engine.models.protocol import Array

_STALENESS_POWER, _MOST_STALENESS = 0.3, 3
"""Past the oldest age that was measured, the interval grows as this power of the age, to 1.4 times: a judgement."""


@dataclass(frozen=True)
class AgeBand:
    """What the holdout showed while the newest result was of one age."""

    half_width: float
    """The interval's half-width, in units of the features' scale."""
    rule: SimpleRule | None
    """The simple rule that did better than the members and so stands in for them, if one did."""


@dataclass(frozen=True)
class TrainedEstimator(TrainedModel):
    default_builder = SoftSensorFeatureBuilder

    timing: ResultTiming
    bands: tuple[AgeBand, ...]
    error_sample: Array
    """A sample of past errors, with the interval's ends at -1 and 1."""

    @property
    def rows_needed(self) -> int:
        return super().rows_needed + self.timing.wait + _results_memory(self.timing)

    def features_at(self, grid: Grid, origins: Array) -> Features:
        """Where a simple rule stands in, its value is the anchor and the members have no say."""
        features, ruled = super().features_at(grid, origins), self.ruled_values(grid, origins)
        is_free = np.isnan(ruled)
        return replace(features, anchor=np.where(is_free, features.anchor, ruled), scale=features.scale * is_free)

    def ruled_values(self, grid: Grid, origins: Array) -> Array:
        """Return the estimate at each origin for which a simple rule gives it, and NaN at the rest."""
        rules, ages = simple_rules(grid, origins, self.timing)
        nearest, values = self.timing.band(ages).round(), np.full(len(origins), np.nan)
        for index, band in enumerate(self.bands):
            if band.rule:
                values = np.where(nearest == index, rules[band.rule], values)
        return values


def simple_rules(grid: Grid, origins: Array, timing: ResultTiming) -> tuple[dict[SimpleRule, Array], Array]:
    """Return what each simple rule makes of the results that were back at each origin, and the newest one's age."""
    results = grid.values[grid.target].to_numpy(float)
    latest = LatestResults.at(results, origins, timing.wait, _results_memory(timing))
    values = series.at(results, latest.rows[:, :FEWEST_IN_MEDIAN])
    rules = {SimpleRule.PERSISTENCE: values[:, 0], SimpleRule.RUNNING_MEDIAN: series.median_of_known(values)}
    return rules, latest.ages[:, 0]


def issue_estimate(
    trained: TrainedEstimator, grid: Grid, thresholds: Sequence[Threshold], progress: Progress
) -> Forecast:
    """Estimate the target at the grid's last row. The last `trained.rows_needed` rows are enough."""
    [(_, grid)] = _as_known(trained, grid.with_latest_revisions(), len(grid.values) - 1)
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
        fell_back=not np.isnan(trained.ruled_values(grid, row)[0]),
        is_estimate=True,
    )


def estimate_table(trained: TrainedEstimator, grid: Grid, rows: Array) -> pd.DataFrame:
    """Return `time, forecast, lower, upper` at these rows, each from what was known then."""
    parts = []
    for start, seen in _as_known(trained, grid.rows(0, rows[-1] + 1), rows[0]):
        if len(within := rows[(rows >= start) & (rows < len(seen.values))]):
            median, width = _estimate(trained, seen, within)
            parts.append(np.clip([median, median - width, median + width], *seen.possible))
    median, lower, upper = np.hstack(parts)
    return pd.DataFrame({"time": grid.values.index[rows], "forecast": median, "lower": lower, "upper": upper})


def _as_known(trained: TrainedEstimator, grid: Grid, first: int) -> Iterator[tuple[int, Grid]]:
    """Yield the grid's `hindsight_segments`, in which a result exposes an earlier glitch only once it is back."""

    def with_results_moved(table: pd.DataFrame, rows: int) -> pd.DataFrame:
        return table.assign(**{grid.target: table[grid.target].shift(rows)})

    wait = trained.timing.wait
    arrivals = replace(grid, values=with_results_moved(grid.values, wait), observed=grid.observed.shift(wait))
    for start, seen in hindsight_segments(arrivals, trained.tags, first):
        observed = grid.observed.iloc[: len(seen.values)]
        yield start, replace(seen, values=with_results_moved(seen.values, -wait), observed=observed)


def _estimate(trained: TrainedEstimator, grid: Grid, rows: Array) -> tuple[Array, Array]:
    """Return the median and the half-width, which grows as the newest result ages and when inputs are missing."""
    features, ruled = TrainedModel.features_at(trained, grid, rows), trained.ruled_values(grid, rows)
    median = np.where(np.isnan(ruled), trained.members.forecast(features).mean(axis=0)[:, 0], ruled)
    timing, (_, ages) = trained.timing, simple_rules(grid, rows, trained.timing)
    width = np.interp(timing.band(ages), np.arange(AGE_BANDS), [band.half_width for band in trained.bands])
    width *= features.scale * np.clip(ages / timing.old_age, 1, _MOST_STALENESS) ** _STALENESS_POWER
    width *= np.where(np.isnan(ruled), trained.widening_for_inputs(grid, rows)[:, 0], 1)
    return np.clip(median, *grid.possible), width


def _results_memory(timing: ResultTiming) -> int:
    """Count the rows in which the simple rules look for results, which is as far as their age widens the interval."""
    return _MOST_STALENESS * timing.old_age
