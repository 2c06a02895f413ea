"""The chance of passing a threshold within the horizon, counted over many ways in which the forecast may go wrong."""

import numpy as np
import pandas as pd

from engine.domain.forecasts import Side, Threshold
from engine.domain.grid import Grid
from engine.forecasting import series
from engine.forecasting.intervals import Calibration
from engine.forecasting.outlook import Outlook, times_ahead
from engine.models.protocol import Array

_BATCH_VALUES = 2_000_000
_STEADYING = 1 / 3
"""A band that is n times its usual width keeps n to minus this power of each step's own error."""
_SWING_ROWS = 200
"""Swings within a step are drawn from this many recent stretches."""


def breach_chances(grid: Grid, outlook: Outlook, calibration: Calibration, threshold: Threshold) -> Array:
    """(origins, steps): the probability that the first breach comes at each step. A row's sum is that of any breach."""
    steps, size = len(calibration.reach), 1 + _BATCH_VALUES // calibration.paths.size
    widths = outlook.above if threshold.side == Side.ABOVE else outlook.below
    batches = [slice(start, start + size) for start in range(0, len(outlook.origins), size)]
    chances = []
    for batch in batches:
        paths = _error_paths(calibration, widths[batch])
        means = outlook.median[batch, None] + paths * np.where(
            paths > 0, outlook.above[batch, None], outlook.below[batch, None]
        )
        judged = _judged(grid, outlook.origins[batch], np.clip(means, *grid.possible), threshold)
        chances.append(np.logical_or.accumulate(breaches(judged, threshold), axis=2).mean(axis=1))
    return np.diff(np.concatenate(chances).reshape(-1, steps), prepend=0)


def breaches(values: Array, threshold: Threshold) -> Array:
    return values > threshold.value if threshold.side == Side.ABOVE else values < threshold.value


def likely_step(chances: Array) -> int | None:
    """The step by which half of all breaches have begun."""
    return int(np.searchsorted(np.cumsum(chances), chances.sum() / 2)) if chances.any() else None


def _error_paths(calibration: Calibration, widths: Array) -> Array:
    """(origins, paths, steps). What widens a band is doubt about a whole event, so the added part holds for all steps.

    Everyday noise that was merely stretched would give each step a fresh chance of a breach.
    """
    paths, widening = calibration.paths, np.median(widths / calibration.reach, axis=1)
    own = np.maximum(widening, 1)[:, None, None] ** -_STEADYING
    lasting = np.roll(paths[:, paths.shape[1] // 2], 1)[:, None]
    return own * paths + np.sqrt(1 - own**2) * lasting


def _judged(grid: Grid, origins: Array, means: Array, threshold: Threshold) -> Array:
    """(origins, paths, steps): the quantity that the threshold is set on; NaN at a step where none is judged."""
    if threshold.averaging is None:
        return np.clip(means + _swings(grid, origins, means.shape[1:], threshold.side), *grid.possible)
    rows = round(threshold.averaging / grid.step)
    if rows <= 1:
        return means
    ends = _period_ends(grid, origins, means.shape[2], threshold)
    return np.where(ends[:, None], _period_means(grid, origins, means, rows), np.nan)


def _swings(grid: Grid, origins: Array, shape: tuple[int, ...], side: Side) -> Array:
    """How far single readings went beyond their step's mean, in recent stretches as long as the horizon."""
    paths, steps = shape
    extreme = grid.observed["highest" if side == Side.ABOVE else "lowest"]
    swings = (extreme - grid.observed["mean"]).to_numpy(float)
    if not np.nan_to_num(swings).any():
        return np.zeros(1)
    back = steps + np.arange(paths) % np.clip(origins - steps + 1, 1, _SWING_ROWS)[:, None]
    rows = (origins[:, None] - back)[..., None] + np.arange(1, steps + 1)
    return np.nan_to_num(series.at(series.held(swings, _SWING_ROWS), rows))


def _period_means(grid: Grid, origins: Array, means: Array, rows: int) -> Array:
    """The mean of the `rows` rows up to each step: measured as far as the origin, then forecast."""
    ahead = np.arange(1, means.shape[2] + 1)
    measured = grid.observed["mean"].to_numpy(float)
    totals, counts = (np.append(0, np.cumsum(part)) for part in (np.nan_to_num(measured), ~np.isnan(measured)))
    end = origins[:, None] + 1
    start = np.clip(end + ahead - rows, 0, end)
    forecast = np.cumsum(means, axis=2)
    forecast[..., rows:] -= forecast[..., :-rows].copy()
    count = counts[end] - counts[start] + np.minimum(ahead, rows)
    return ((totals[end] - totals[start])[:, None] + forecast) / count[:, None]


def _period_ends(grid: Grid, origins: Array, steps: int, threshold: Threshold) -> Array:
    """(origins, steps): the last step of each period. Where none ends in time, the period up to the horizon's end."""
    times = times_ahead(grid, origins, steps + 1).tz_localize(None) - threshold.day_starts - pd.Timedelta(seconds=1)
    periods = times.floor(threshold.averaging).to_numpy().reshape(len(origins), steps + 1)
    ends = periods[:, 1:] != periods[:, :-1]
    ends[:, -1] |= ~ends.any(axis=1)
    return ends
