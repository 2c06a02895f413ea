"""Causal arithmetic on one tag's rows. Every window is finite, so a result never depends on where the grid starts."""

import numpy as np
import pandas as pd

from engine.models.protocol import Array

# These judgements tell a tag that is logged only when it changes.
_UNEVEN_GAPS = 0.25  # more than this share of its gaps differ from the usual one, which weekends alone do not reach
_REPEATS = 0.1  # and no more than this share of its values repeat the one before
_LONGEST_HOLD = 500  # a longer gap counts as this many rows, which bounds the history that a live forecast reads


def at(values: Array, rows: Array) -> Array:
    """Return `values[rows]`, with NaN for rows before the first or after the last."""
    return np.append(values, np.nan)[np.where((rows < 0) | (rows >= len(values)), -1, rows)]


def ahead_of(values: Array, origins: Array, steps: int) -> Array:
    """Return (origins, steps): the values that followed each origin."""
    return at(values, origins[:, None] + np.arange(1, steps + 1))


def last_known_row(values: Array) -> Array:
    """Return, for each row, the latest row that has a value, or -1 before the first."""
    return np.maximum.accumulate(np.where(np.isnan(values), -1, np.arange(len(values))))


def forward_fill(values: Array, longest: int) -> Array:
    """Fill each gap with the value before it, for at most `longest` rows."""
    last = last_known_row(values)
    return np.where(np.arange(len(values)) - last <= longest, at(values, last), np.nan)


def fade_gaps(values: Array, longest: int, level: float, autocorrelation: float) -> Array:
    """Fill each gap as a first-order autoregression would return to `level`, and after `longest` rows with that."""
    last = last_known_row(values)
    age = np.arange(len(values)) - last
    faded = level + (at(values, last) - level) * autocorrelation**age
    return np.select([age == 0, (last >= 0) & (age <= longest)], [values, faded], level)


def change(values: Array, rows: int) -> Array:
    return values - at(values, np.arange(len(values)) - rows)


def ewma(values: Array, rows: int, default: float = np.nan, default_weight: float = 0.0) -> Array:
    """Return the exponentially weighted mean of the last `rows` rows, passing over gaps.

    The newest row weighs 20 times the oldest. `default` joins in with `default_weight` times a full window's weight,
    and so takes over where there is little data.
    """
    weights = np.exp(-3 * np.arange(rows) / rows)
    known = ~np.isnan(values)
    total = np.convolve(np.where(known, values, 0), weights)[: len(values)]
    weight = np.convolve(known, weights)[: len(values)]
    if default_weight:
        extra = default_weight * weights.sum()
        return (total + default * extra) / (weight + extra)
    return total / np.where(weight > 0, weight, np.nan)


def running_median(values: Array, rows: int) -> Array:
    return pd.Series(values).rolling(rows, min_periods=1).median().to_numpy()


def mean_of_known(values: Array, weights: Array | float = 1.0) -> Array:
    """Return the weighted mean along the last axis, passing over NaN. It is NaN where there is nothing else."""
    weight = np.where(np.isnan(values), 0, weights).sum(axis=-1)
    return np.nansum(values * weights, axis=-1) / np.where(weight > 0, weight, np.nan)


def median_of_known(values: Array) -> Array:
    """Return the median along the last axis, passing over NaN. On short axes it is far faster than `np.nanmedian`."""
    ordered = np.sort(values, axis=-1)
    count = (~np.isnan(values)).sum(axis=-1, keepdims=True)
    middle = np.take_along_axis(ordered, (count - 1) // 2, -1) + np.take_along_axis(ordered, count // 2, -1)
    return middle[..., 0] / 2


def quantiles_of_known(windows: Array, *shares: float) -> list[Array]:
    """Return the quantiles of each row, passing over NaN. Each is one of the values, rounded towards the median."""
    ordered, last = np.sort(windows, axis=1), np.maximum((~np.isnan(windows)).sum(axis=1) - 1, 0)
    ranks = ((np.ceil if share < 0.5 else np.floor)(share * last).astype(int) for share in shares)
    return [ordered[np.arange(len(ordered)), rank] for rank in ranks]


def usual_gap(values: Array) -> int:
    """Return the median number of rows from one value to the next."""
    rows = np.flatnonzero(~np.isnan(values))
    return int(np.median(np.diff(rows))) if len(rows) > 1 else 1


def usual_level(values: Array) -> float:
    """Return the median, or 0 if there are no values."""
    return float(np.nan_to_num(median_of_known(np.append(values, np.nan))))


def autocorrelation(values: Array) -> float:
    """Return the share of a departure from the usual level that lasts a row. A set point's is near 1."""
    departures = values - usual_level(values)
    before, after = departures[:-1], departures[1:]
    spread = np.nansum(before[~np.isnan(after)] ** 2)
    return float(np.clip(np.nansum(before * after) / spread, 0, 1)) if spread else 1.0


def usual_size(values: Array) -> float:
    """Return the mean absolute value, with the largest twentieth capped. It is never zero, so it can divide."""
    sizes = np.abs(values[~np.isnan(values)])
    if not sizes.any():
        return 1e-6
    return float(np.minimum(sizes, np.quantile(sizes[sizes > 0], 0.95)).mean())


def cycle_changes(values: Array, origins: Array, steps: int, period: float, count: int) -> Array:
    """Return (origins, steps, cycles): the change over each step ahead in each of the last cycles, newest first."""
    ahead = np.arange(1, steps + 1)[:, None]
    back = np.ceil(period * (np.ceil(ahead / period) + np.arange(count)) - 0.5).astype(int)
    then = origins[:, None, None] - back
    # Rows before the first land on the padding.
    padded = np.append(values, np.full(back.max(), np.nan)).astype(np.float32)
    return padded[then + ahead] - padded[then]


def running_size(changes: Array, rows: int, usual: float) -> Array:
    """Return the recent size of `changes`, with spikes capped, drawn towards `usual` so that it never nears zero."""
    return ewma(np.minimum(np.abs(changes), 8 * usual), rows, usual, 0.3)


def max_gap_rows(values: Array, known_ahead: bool = False) -> int:
    """Return the rows without a value after which a tag counts as missing. Two lost values are judged harmless.

    A plan that is logged only when it changes stands until its next value, so it goes by its longest gap.
    """
    rows = np.flatnonzero(~np.isnan(values))
    gaps, usual = np.diff(rows), usual_gap(values)
    if known_ahead and len(gaps):
        is_uneven, repeats = np.mean(gaps != usual) > _UNEVEN_GAPS, np.mean(np.diff(values[rows]) == 0) > _REPEATS
        if is_uneven and not repeats:
            return 3 * max(usual, min(int(gaps.max()), _LONGEST_HOLD))
    return 3 * usual
