"""Forecasts at consecutive origins. A live forecast is a run of one and a backtest a longer one, so they agree."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.domain.grid import Grid
from engine.forecasting import series
from engine.forecasting.blending import blend
from engine.forecasting.framing import Framed, without
from engine.forecasting.intervals import spread_of
from engine.forecasting.track import forecasts_of, track_of
from engine.forecasting.trained import TrainedForecaster, track_rows
from engine.models.protocol import Array


@dataclass(frozen=True)
class Outlook:
    """Arrays are (origins, steps), in the target's unit."""

    origins: Array
    """Row numbers in the grid."""
    median: Array
    lower: Array
    upper: Array
    spread: Array
    """What the calibration's paths are multiplied by."""
    weights: Array
    """(members, origins)."""


def look_ahead(trained: TrainedForecaster, grid: Grid, first: int) -> Outlook:
    """Forecast from each row from `first` to the last, each time knowing nothing later."""
    start = max(0, first - track_rows(trained.facts.task.steps))
    track = track_of(grid, start, _member_forecasts(trained, grid, start, first))
    weights, median = blend(track)
    spread = spread_of(track, median, trained.calibration.profile)

    origins, wanted = np.arange(first, len(grid.values)), slice(first - start, None)
    median = np.clip(median[wanted], *grid.possible)
    spread = spread[wanted] * _widening(trained, grid, origins)
    lower, upper = (np.clip(median + bound * spread, *grid.possible) for bound in trained.calibration.bounds)
    return Outlook(origins, median, lower, upper, spread, weights[:, wanted])


def frame_at(trained: TrainedForecaster, grid: Grid, origins: Array) -> Framed:
    """The models' inputs, with usual values standing in for any tag that has gone missing."""
    framed = trained.framing.frame(grid, origins)
    absent = missing_inputs(trained, grid, origins)
    return replace(framed, inputs=without(framed.inputs, framed.sources, trained.usual, absent))


def missing_inputs(trained: TrainedForecaster, grid: Grid, origins: Array) -> dict[str, Array]:
    """For each input tag, whether it has been silent or faulty for too long at each origin."""
    return {
        tag: np.isnan(series.held(grid.values[tag].to_numpy(float), facts.patience)[origins])
        for tag, facts in trained.facts.inputs.items()
    }


def times_ahead(grid: Grid, origins: Array, steps: int) -> pd.DatetimeIndex:
    """The time of each step after each origin, origin by origin."""
    return grid.values.index[origins].repeat(steps) + np.tile(np.arange(1, steps + 1), len(origins)) * grid.step


def _member_forecasts(trained: TrainedForecaster, grid: Grid, start: int, first: int) -> Array:
    """From `start` on. The models have seen the answers to earlier origins, so the rehearsal speaks for those."""
    rows = len(grid.values)
    trained_row = int(grid.values.index.searchsorted(trained.facts.trained_until))
    fresh = min(max(start, trained_row), first)
    forecasts = np.full((len(trained.members), rows - start, trained.facts.task.steps), np.nan)
    forecasts[:, fresh - start :] = forecasts_of(trained.members, frame_at(trained, grid, np.arange(fresh, rows)))
    rehearsed = min(fresh - start, trained.rehearsal.shape[1])
    if rehearsed and fresh == trained_row:
        forecasts[:, fresh - start - rehearsed : fresh - start] = trained.rehearsal[:, -rehearsed:]
    return forecasts


def _widening(trained: TrainedForecaster, grid: Grid, origins: Array) -> Array:
    """More doubt when inputs are missing, and when the target's last sound value is older than the origin."""
    ahead = np.arange(1, trained.facts.task.steps + 1)
    age = origins - series.last_known_row(grid.values[grid.target].to_numpy(float))[origins]
    widening = (1 + np.minimum(age, 100)[:, None] / ahead) ** 0.3
    for tag, missing in missing_inputs(trained, grid, origins).items():
        widening[missing] *= trained.facts.inputs[tag].widening
    return widening
