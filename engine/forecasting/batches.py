"""Forecasts at consecutive origins. A live forecast is a run of one and a backtest a longer one, so they agree."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.domain.grid import Grid
from engine.forecasting.blending import blend
from engine.forecasting.features import series
from engine.forecasting.features.builder import Features
from engine.forecasting.features.other_tags import known_ahead
from engine.forecasting.training.trained import TrainedForecaster, track_rows
from engine.forecasting.uncertainty.history import forecasts_of, track_of
from engine.forecasting.uncertainty.intervals import half_widths
from engine.forecasting.uncertainty.tails import tail_factors
from engine.models.protocol import Array

_LONGEST_AGE = 100


@dataclass(frozen=True)
class ForecastBatch:
    """Arrays are (origins, steps), in the target's unit."""

    origins: Array
    """Row numbers in the grid."""
    median: Array
    lower: Array
    upper: Array
    below: Array
    above: Array
    """The interval's two half-widths, before it is held within what is possible."""
    weights: Array
    """(members, origins)."""


def look_ahead(trained: TrainedForecaster, grid: Grid, first: int) -> ForecastBatch:
    """Forecast from each row from `first` to the last, each time knowing nothing later."""
    start = max(0, first - track_rows(trained.facts.task.steps))
    fresh = min(max(start, _trained_row(trained, grid)), first)
    framed = frame_at(trained, grid, np.arange(fresh, len(grid.values)))
    track = track_of(grid, start, _member_forecasts(trained, grid, start, framed), trained.facts.rhythm)
    weights, median = blend(track)
    origins, wanted = np.arange(start, len(grid.values)), slice(first - start, None)
    widening = _widening_for_age(trained, grid, origins) * widening_for_inputs(trained, grid, origins)
    below, above = (width[wanted] for width in half_widths(track, median, trained.calibration, widening))
    if trained.tails:
        now, prior = framed.take(slice(first - fresh, None)), track.prior.take(wanted)
        below, above = np.multiply(
            [below, above], tail_factors(trained.tails, trained.members, now.inputs, now.scale, prior)
        )
    median = np.clip(median[wanted], *grid.possible)
    lower, upper = np.clip([median - below, median + above], *grid.possible)
    return ForecastBatch(origins[wanted], median, lower, upper, below, above, weights[:, wanted])


def frame_at(trained: TrainedForecaster, grid: Grid, origins: Array) -> Features:
    """The models' inputs, with usual values standing in for any tag that has gone missing."""
    return trained.framing.frame(grid, origins).without(missing_inputs(trained, grid, origins), trained.usual)


def missing_inputs(trained: TrainedForecaster, grid: Grid, origins: Array) -> dict[str, Array]:
    """For each input tag, whether at each origin it has long been silent or faulty, or its table has run out."""
    missing = {}
    for tag, facts in trained.facts.inputs.items():
        missing[tag] = np.isnan(series.forward_fill(grid.values[tag].to_numpy(float), facts.patience)[origins])
        if facts.known_ahead and not trained.facts.is_estimate:
            missing[tag] |= np.isnan(known_ahead(grid, tag, origins, trained.facts.task.steps, facts.patience)[:, -1])
    return missing


def widening_for_inputs(trained: TrainedForecaster, grid: Grid, origins: Array) -> Array:
    widening = np.ones((len(origins), trained.facts.task.steps))
    for tag, missing in missing_inputs(trained, grid, origins).items():
        widening[missing] *= trained.facts.inputs[tag].widening
    return widening


def times_ahead(grid: Grid, origins: Array, steps: int) -> pd.DatetimeIndex:
    """The time of each step after each origin, origin by origin. The axis is followed, as a day may have 23 hours."""
    times = grid.values.index
    axis = times.append(grid.ahead.index[grid.ahead.index > times[-1]][:steps])
    axis = axis.append(pd.date_range(axis[-1], periods=steps + 1, freq=pd.Timedelta(grid.step), unit=times.unit)[1:])
    return axis[(origins[:, None] + np.arange(1, steps + 1)).ravel()]


def _member_forecasts(trained: TrainedForecaster, grid: Grid, start: int, framed: Features) -> Array:
    """From `start` on. The models have seen the answers before the `framed` rows, so the rehearsal speaks for those."""
    rows = len(grid.values)
    fresh = rows - len(framed.inputs)
    forecasts = np.full((len(trained.members), rows - start, trained.facts.task.steps), np.nan)
    forecasts[:, fresh - start :] = forecasts_of(trained.members, framed)
    rehearsed = min(fresh - start, trained.rehearsal.shape[1])
    if rehearsed and fresh == _trained_row(trained, grid):
        forecasts[:, fresh - start - rehearsed : fresh - start] = trained.rehearsal[:, -rehearsed:]
    return forecasts


def _trained_row(trained: TrainedForecaster, grid: Grid) -> int:
    return int(grid.values.index.searchsorted(trained.facts.trained_until))


def _widening_for_age(trained: TrainedForecaster, grid: Grid, origins: Array) -> Array:
    """More doubt when the target's last sound value is older than the origin."""
    age = origins - series.last_known_row(grid.values[grid.target].to_numpy(float))[origins]
    return (1 + np.minimum(age, _LONGEST_AGE)[:, None] / np.arange(1, trained.facts.task.steps + 1)) ** 0.2
