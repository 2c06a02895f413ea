"""The chance of passing a threshold within the horizon, counted over many ways in which the forecast may go wrong."""

import numpy as np

from engine.domain.forecasts import Side, Threshold
from engine.domain.measurements.grid import Grid
from engine.domain.watching.limits import outward
from engine.forecasting.features import series
from engine.forecasting.forecaster import ForecastBatch, times_ahead
from engine.forecasting.uncertainty.intervals import Calibration
from engine.models.protocol import Array
from engine.permits.periods import period_of

_BATCH_VALUES = 2_000_000  # about this many values of paths are held at once, which bounds a long replay's memory

# These are judgements. Without the steadying, the chance of a breach was overstated when the band was unusually wide.
_STEADYING = 1 / 3  # a band that is n times its usual width keeps n to minus this power of each step's own error
_SWING_ROWS = 200  # swings within a step are drawn from this many recent rows, so that they follow the season


def breach_chances(grid: Grid, batch: ForecastBatch, calibration: Calibration, threshold: Threshold) -> Array:
    """Return (origins, steps): the chance that the first breach comes at each step. A row's sum is that of any."""
    steps, size = len(calibration.half_width), 1 + _BATCH_VALUES // calibration.paths.size
    widths = batch.above if threshold.side == Side.ABOVE else batch.below
    parts = [slice(start, start + size) for start in range(0, len(batch.origins), size)]
    chances = []
    for part in parts:
        paths = _error_paths(calibration, widths[part])
        means = batch.median[part, None] + paths * np.where(paths > 0, batch.above[part, None], batch.below[part, None])
        judged = _judged_values(grid, batch.origins[part], np.clip(means, *grid.possible), threshold)
        broken = breaches(judged - easing(grid, batch.origins[part], threshold)[:, None, None], threshold)
        chances.append(np.logical_or.accumulate(broken, axis=2).mean(axis=1))
    return np.diff(np.concatenate(chances).reshape(-1, steps), prepend=0)


def breaches(values: Array, threshold: Threshold) -> Array:
    return values > threshold.value if threshold.side == Side.ABOVE else values < threshold.value


def easing(grid: Grid, origins: Array, threshold: Threshold) -> Array:
    """Give how far cold water moves the threshold at each origin, which is taken to hold over the horizon."""
    if threshold not in grid.counted:
        return np.zeros(len(origins))
    allowance = grid.counted[threshold].rows["allowance"].reindex(grid.values.index[origins], fill_value=0)
    return outward(threshold.side) * allowance.to_numpy()


def likely_step(chances: Array) -> int | None:
    """Return the step by which half of all breaches have begun, or None if there are none."""
    return int(np.searchsorted(np.cumsum(chances), chances.sum() / 2)) if chances.any() else None


def _error_paths(calibration: Calibration, widths: Array) -> Array:
    """Return (origins, paths, steps) errors, of which the part that a wide band adds holds for all steps.

    What widens a band is doubt about a whole event. Everyday noise that was merely stretched would give each step a
    fresh chance of a breach.
    """
    paths, widening = calibration.paths, np.median(widths / calibration.half_width, axis=1)
    own = np.maximum(widening, 1)[:, None, None] ** -_STEADYING
    lasting = np.roll(paths[:, paths.shape[1] // 2], 1)[:, None]
    return own * paths + np.sqrt(1 - own**2) * lasting


def _judged_values(grid: Grid, origins: Array, means: Array, threshold: Threshold) -> Array:
    """Return (origins, paths, steps): the quantity that the threshold is set on, or NaN where none is judged."""
    if threshold.averaging is None:
        return np.clip(means + _swings(grid, origins, means.shape[1:], threshold.side), *grid.possible)
    rows = round(threshold.averaging / grid.step)
    return means if rows <= 1 else _period_means(grid, origins, means, threshold, rows)


def _swings(grid: Grid, origins: Array, shape: tuple[int, ...], side: Side) -> Array:
    """Return how far single readings went beyond their step's mean, in recent stretches as long as the horizon."""
    paths, steps = shape
    extreme = grid.observed["highest" if side == Side.ABOVE else "lowest"]
    swings = (extreme - grid.observed["mean"]).to_numpy(float)
    if not np.nan_to_num(swings).any():
        return np.zeros(1)
    back = steps + np.arange(paths) % np.clip(origins - steps + 1, 1, _SWING_ROWS)[:, None]
    rows = (origins[:, None] - back)[..., None] + np.arange(1, steps + 1)
    return np.nan_to_num(series.at(series.forward_fill(swings, _SWING_ROWS), rows))


def _period_means(grid: Grid, origins: Array, means: Array, threshold: Threshold, rows: int) -> Array:
    """Give each period's mean at its last step: measured as far as the origin, then forecast.

    Where no period ends in time, the last step has the milder of the mean so far and that of a period's length up to
    it. The first alone would take a daily peak for a breach, and the second would take yesterday for today.
    """
    counted, steps = grid.counted[threshold], means.shape[2]
    ahead = times_ahead(grid, origins, steps + 1) + counted.shift
    past = grid.values.index + counted.shift
    bounds = period_of(threshold).bounds(past[origins.min()], ahead.max())
    periods = (bounds.searchsorted(ahead, "right") - 1).reshape(len(origins), steps + 1)
    ends, periods = periods[:, 1:] != periods[:, :-1], periods[:, :-1]
    sums = counted.rows.reindex(grid.values.index, fill_value=0)
    totals, weights = (np.append(0, np.cumsum(sums[name].to_numpy())) for name in ("total", "weight"))
    forecast = np.concatenate([np.zeros_like(means[..., :1]), np.cumsum(means, axis=2)], axis=2)
    end = origins[:, None] + 1

    def mean_from(first_row: Array, first_step: Array) -> Array:
        first_row = np.clip(first_row, 0, end)
        total = forecast[..., 1:] - np.take_along_axis(forecast, first_step[:, None], axis=2)
        weight = weights[end] - weights[first_row] + np.arange(1, steps + 1) - first_step
        return ((totals[end] - totals[first_row])[:, None] + total) / weight[:, None]

    opens = np.diff(periods, prepend=-1) != 0
    so_far = mean_from(past.searchsorted(bounds)[periods], np.maximum.accumulate(opens * np.arange(steps), axis=1))
    back = np.broadcast_to(np.arange(1, steps + 1) - rows, periods.shape)
    milder = np.minimum if threshold.side == Side.ABOVE else np.maximum
    unfinished = milder(so_far, mean_from(end + back, np.maximum(back, 0)))
    is_last_chance = ~ends.any(axis=1, keepdims=True) & (np.arange(steps) == steps - 1)
    return np.where(ends[:, None], so_far, np.where(is_last_chance[:, None], unfinished, np.nan))
