"""A trained forecaster, and its forecasts at consecutive origins.

A live forecast is a batch of one and a backtest a longer one, so they agree.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.domain.measurements.grid import Grid
from engine.forecasting.features import hindsight, series
from engine.forecasting.features.builder import Features
from engine.forecasting.features.covariates import known_ahead
from engine.forecasting.features.default import DefaultFeatureBuilder
from engine.forecasting.features.seasonality import Seasonality
from engine.forecasting.pretrained import context
from engine.forecasting.training.trained import TrainedModel
from engine.forecasting.uncertainty import intervals
from engine.forecasting.uncertainty.history import BLEND_MEMORY, forecast_history
from engine.forecasting.uncertainty.intervals import Calibration
from engine.models.protocol import Array

_LONGEST_AGE = 24  # a judgement: after this many rows without a value, a tag has strayed about as far as it will


@dataclass(frozen=True)
class TrainedForecaster(TrainedModel):
    """The members, with what blends them and sizes their interval."""

    default_builder = DefaultFeatureBuilder

    seasonality: Seasonality
    calibration: Calibration
    holdout_forecasts: Array
    """(members, origins, steps): forecasts from the last rows of training, by members that had not seen those rows."""
    fell_back: bool = False
    """Whether `auto` failed to beat the last reading, and so repeats it."""

    @property
    def rows_needed(self) -> int:
        read = max(self.feature_builder.rows_needed, context.rows_needed(self.seasonality.cycle))
        return read + history_rows(self.metadata.task.steps) + hindsight.ROWS_NEEDED

    def missing_inputs(self, grid: Grid, origins: Array) -> dict[str, Array]:
        """Keep a tag whose past is missing if it is given for any step ahead. A paper's method reads only the past."""
        missing = super().missing_inputs(grid, origins)
        if not self.metadata.task.model.recipe:
            for name, coming in self._coming(grid, origins).items():
                missing[name] &= np.isnan(coming).all(axis=1)
        return missing

    def widening_for_inputs(self, grid: Grid, origins: Array) -> Array:
        """Also widen the steps for which a tag that is known in advance has not been given."""
        widening = super().widening_for_inputs(grid, origins)
        for name, is_ungiven in self._ungiven(grid, origins).items():
            widening *= np.where(is_ungiven, self.metadata.inputs[name].widening, 1)
        return widening

    def given_until(self, grid: Grid) -> tuple[tuple[str, pd.Timestamp], ...]:
        """List the tags that are known in advance for only part of the last row's horizon, with their last times."""
        ungiven = self._ungiven(grid, np.array([len(grid.values) - 1]))
        short = (name for name, [steps] in ungiven.items() if steps[-1])
        return tuple((name, grid.last_given(name).dropna().index[-1]) for name in short)

    def given_gaps(self, grid: Grid) -> tuple[tuple[str, pd.Timestamp, pd.Timestamp], ...]:
        """List each gap in a known-ahead tag that ends within the last row's horizon, with the times on either side."""
        gaps, missing = [], self.missing_now(grid)
        for name, tag in self.metadata.inputs.items():
            if tag.known_ahead and name in grid.ahead and name not in missing:
                given = grid.last_given(name).loc[grid.values.index[0] :]
                rows = np.union1d(0, np.flatnonzero(given.notna()))
                is_gap = (np.diff(rows) > tag.max_gap_rows + 1) & (rows[1:] >= len(grid.values))
                gaps += [(name, given.index[rows[at]], given.index[rows[at + 1]]) for at in np.flatnonzero(is_gap)]
        return tuple(gaps)

    def _ungiven(self, grid: Grid, origins: Array) -> dict[str, Array]:
        """Mark the (origins, steps) that each known-ahead tag lacks, unless it is missing altogether."""
        missing = self.missing_inputs(grid, origins)
        return {
            name: np.isnan(coming) & ~missing[name][:, None] for name, coming in self._coming(grid, origins).items()
        }

    def _coming(self, grid: Grid, origins: Array) -> dict[str, Array]:
        """Return the (origins, steps) values that were given for each known-ahead tag."""
        return {
            name: known_ahead(grid, name, origins, self.metadata.task.steps, tag.max_gap_rows)
            for name, tag in self.metadata.inputs.items()
            if tag.known_ahead and name in grid.ahead
        }


@dataclass(frozen=True)
class ForecastBatch:
    """Forecasts from consecutive origins. Arrays are (origins, steps) in the target's unit, unless they say not."""

    origins: Array
    """(origins,): row numbers in the grid."""
    median: Array
    lower: Array
    upper: Array
    below: Array
    above: Array
    """`below` and `above` are the interval's half-widths, before it is held within what is possible."""
    weights: Array
    """(members, origins): each member's share in the blend."""


def forecast_batch(trained: TrainedForecaster, grid: Grid, first: int) -> ForecastBatch:
    """Forecast from each row from `first` to the last, each time knowing nothing later."""
    start = max(0, first - history_rows(trained.metadata.task.steps))
    unseen = min(max(start, _last_trained_row(trained, grid)), first)
    origins, wanted = np.arange(start, len(grid.values)), slice(first - start, None)
    features = trained.features_at(grid, origins)
    forecasts = _member_forecasts(trained, grid, start, features.take(slice(unseen - start, None)))
    history = forecast_history(grid, features, forecasts, trained.seasonality)
    weights, median = history.blend()
    widening = _widening_for_age(trained, grid, origins) * trained.widening_for_inputs(grid, origins)
    below, above = (width[wanted] for width in intervals.half_widths(history, median, trained.calibration, widening))
    median = np.clip(median[wanted], *grid.possible)
    lower, upper = np.clip([median - below, median + above], *grid.possible)
    return ForecastBatch(origins[wanted], median, lower, upper, below, above, weights[:, wanted])


def history_rows(steps: int) -> int:
    """Count the earlier origins whose errors a forecast's blend and interval look back on."""
    return BLEND_MEMORY + intervals.MEMORY + 2 * steps


def times_ahead(grid: Grid, origins: Array, steps: int) -> pd.DatetimeIndex:
    """Return the time of each step after each origin in turn. It follows the axis, since a day may have 23 hours."""
    times = grid.values.index
    axis = times.append(grid.ahead.index[grid.ahead.index > times[-1]][:steps])
    axis = axis.append(pd.date_range(axis[-1], periods=steps + 1, freq=pd.Timedelta(grid.step), unit=times.unit)[1:])
    return axis[(origins[:, None] + np.arange(1, steps + 1)).ravel()]


def _member_forecasts(trained: TrainedForecaster, grid: Grid, start: int, features: Features) -> Array:
    """Return the members' forecasts from row `start` on.

    The members were trained on the rows before those of `features`, so the holdout forecasts stand in for those rows.
    """
    rows = len(grid.values) - start
    seen = rows - len(features.inputs)
    forecasts = np.full((len(trained.members), rows, trained.metadata.task.steps), np.nan)
    forecasts[:, seen:] = trained.members.forecast(features)
    held_out = min(seen, trained.holdout_forecasts.shape[1])
    if held_out and start + seen == _last_trained_row(trained, grid):
        forecasts[:, seen - held_out : seen] = trained.holdout_forecasts[:, -held_out:]
    return forecasts


def _last_trained_row(trained: TrainedForecaster, grid: Grid) -> int:
    return int(grid.values.index.searchsorted(trained.metadata.trained_until))


def _widening_for_age(trained: TrainedForecaster, grid: Grid, origins: Array) -> Array:
    """Return (origins, steps): how a random walk would widen the interval, since the target's last sound value."""
    age = origins - series.last_known_row(grid.values[grid.target].to_numpy(float))[origins]
    return np.sqrt(1 + np.minimum(age, _LONGEST_AGE)[:, None] / np.arange(1, trained.metadata.task.steps + 1))
