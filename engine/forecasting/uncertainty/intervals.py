"""Sizing a forecast's 90 % interval.

The shape comes from the moment: the pretrained network's own interval, how far the members disagree, and how far they
have moved its forecast. The size comes from errors on data that the models had not seen, and keeps following the latest
ones (adaptive conformal calibration). The powers in the formulas are rounded from those that gave the best interval
score on the earlier data of 93 real series. They are below 1 because each sign of a wider error is noisy.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.forecasting.features import series
from engine.forecasting.uncertainty.history import ForecastHistory
from engine.models.protocol import SEED, Array

MISS_RATE = 0.10  # the share of readings that should fall outside the interval
MEMORY = 500  # the interval follows the errors of this many origins; a judgement, about fifty misses for a steady rate
_PATHS = 500  # a chance is counted over this many paths of errors, which gives it to about two points in a hundred
_USUAL_ERROR = 0.44  # the mean error as a share of the half-width; a normal distribution has 0.49, and Laplace's 0.43
_DAYS = 14  # the errors at each time of day come from at most this many days, as the inputs' daily cycle does
_TINY = 1e-12

# The rest are judgements.
_LARGEST_ERROR = 5  # an error counts as at most this many usual ones, so that a spike does not widen the band for days
_TOO_MANY_MISSES = 0.25  # a run with more than this share outside the band is no chance, and widens it at once
_ORIGINS_FOR_A_STEP = 100  # with this many, a step's own errors count as much as those of all steps
_ORIGINS_FOR_A_TAIL = 1000  # and the holdout's tail as much as the pretrained network's, since misses come in few runs


@dataclass(frozen=True)
class Calibration:
    """What the holdout showed about the size and shape of a forecaster's errors."""

    usual_doubt: float
    """The usual size of the `_doubt`."""
    usual_width: Array
    """(steps,): the usual half-width of the pretrained network's interval, in the target's unit."""
    half_width: Array
    """(steps,): the same for the forecaster's own interval."""
    paths: Array
    """(paths, steps): sampled runs of errors, with the interval's ends at -1 and 1."""


def calibrate(history: ForecastHistory, median: Array) -> Calibration:
    """Size the interval from the errors on the holdout.

    Few errors say little about their tail, so the size stays near the pretrained network's, scaled at each step by how
    the forecast's errors compare with that network's.
    """
    width = np.array([series.usual_size(column) for column in _pretrained_width(history).T])
    unsized = Calibration(series.usual_size(_doubt(history, median)), width, width, np.empty(0))
    widths = _shaped_widths(history, median, unsized, 1)
    errors = _in_widths(history.outcomes - median, *widths)
    pretrained_errors = _in_widths(history.outcomes - history.latest[:, None] - history.pretrained.change, *widths)
    origins, overall = np.count_nonzero(~np.isnan(errors)) / history.steps, _size_ratio(errors, pretrained_errors)
    by_step = [_size_ratio(*step, overall) for step in zip(errors.T, pretrained_errors.T, strict=True)]
    size = _shrink(np.array(by_step), overall, origins / _ORIGINS_FOR_A_STEP)
    size *= _shrink(conformal_bound(errors / size), 1, origins / _ORIGINS_FOR_A_TAIL)
    paths = sample_paths(errors / size / _adaptation(history, errors / size))
    return replace(unsized, half_width=width * size, paths=paths)


def half_widths(
    history: ForecastHistory, median: Array, calibration: Calibration, widening: Array
) -> tuple[Array, Array]:
    """Return the (origins, steps) distances from the median down to the interval's lower end and up to its upper."""
    below, above = _shaped_widths(history, median, calibration, widening)
    errors = _in_widths(history.outcomes - median, below, above)
    factor, lean = _adaptation(history, errors), _lean(history, errors)
    return below * factor / lean, above * factor * lean


def conformal_bound(errors: Array) -> float:
    """Return the size that a further error stays within nine times in ten.

    With under nine errors there is no such bound, so half as much again as the largest is taken.
    """
    sizes = np.sort(np.abs(errors[~np.isnan(errors)]))
    rank = int(np.ceil((len(sizes) + 1) * (1 - MISS_RATE)))
    return max(float(sizes[rank - 1] if rank <= len(sizes) else 1.5 * sizes.max(initial=0)), _TINY)


def sample_paths(errors: Array) -> Array:
    """Sample whole runs of past errors, since a forecast that is wrong at one step tends to stay wrong at the next."""
    random = np.random.default_rng(SEED)
    runs = pd.DataFrame(errors).dropna(how="all").ffill(axis=1).bfill(axis=1).to_numpy()
    drawn = runs[np.resize(random.permutation(len(runs)), _PATHS // 2)] * random.lognormal(0, 0.25, (_PATHS // 2, 1))
    paths = np.vstack([drawn, -drawn])
    return paths / conformal_bound(paths)


def _size_ratio(errors: Array, others: Array, default: float = 1.0) -> float:
    """Return the usual size of the errors over that of the others, or `default` if either has none."""
    both = np.nan_to_num(errors).any() and np.nan_to_num(others).any()
    return series.usual_size(errors) / series.usual_size(others) if both else default


def _pretrained_width(history: ForecastHistory) -> Array:
    return np.sqrt(history.pretrained.below * history.pretrained.above)


def _doubt(history: ForecastHistory, median: Array) -> Array:
    """Return (origins, steps): how far apart the forecasts lie, in half-widths of the pretrained network's interval.

    It counts the members' disagreement, and how far the blend has left its first member, which in `auto` is that
    network. Both are large when other tags foretell an event that the target does not show yet, such as rain.
    """
    width = _pretrained_width(history)
    forecasts = np.concatenate([history.forecasts, [history.latest[:, None] + history.pretrained.change]])
    correction = np.nan_to_num(np.abs(median - history.forecasts[0])) / width
    return np.nan_to_num(forecasts.std(axis=0)) / width + correction + correction.mean(axis=1, keepdims=True)


def _shaped_widths(
    history: ForecastHistory, median: Array, calibration: Calibration, widening: Array | float
) -> tuple[Array, Array]:
    """Return the half-widths below and above, before they adapt to recent errors."""
    width = calibration.half_width * widening * (_pretrained_width(history) / calibration.usual_width) ** 0.9
    # A large correction, as for a storm, is wrong in proportion to its size.
    width *= (2 + _doubt(history, median)) / (2 + calibration.usual_doubt)
    skew = (history.pretrained.above / history.pretrained.below) ** 0.42
    return width / skew, width * skew


def _lean(history: ForecastHistory, errors: Array) -> Array:
    """Return (origins, 1): the factor that moves room to the side on which more readings have fallen outside."""
    sides = history.arrived(np.sign(errors) * (np.abs(errors) > 1))
    return np.exp(series.ewma(sides, MEMORY, 0, 0.15))[:, None]


def _adaptation(history: ForecastHistory, errors: Array) -> Array:
    """Return (origins, steps): the factor by which the errors known at each origin stretch its interval."""
    sizes = np.minimum(np.abs(errors) / _USUAL_ERROR, _LARGEST_ERROR)
    size = history.arrived(sizes)
    outside = history.arrived(np.where(np.isnan(errors), np.nan, np.abs(errors) > 1))
    newest = history.arrived(sizes, 1 / np.arange(1, history.steps + 1))
    # The terms follow the long-run size of errors, the long-run share of misses, a run of misses and the latest errors.
    factor = (
        series.ewma(size, MEMORY, 1, 0.1) ** 0.1
        * np.exp(series.ewma(outside, MEMORY, MISS_RATE, 0.07) - MISS_RATE)
        * np.exp(3 * np.maximum(series.ewma(outside, max(60, 8 * history.steps), MISS_RATE, 0.1) - _TOO_MANY_MISSES, 0))
        * series.ewma(newest, 6, 1, 0.3) ** 0.12
    )
    return factor[:, None] * _time_of_day(history, size) ** 0.25


def _time_of_day(history: ForecastHistory, size: Array) -> Array:
    """Return (origins, steps): how errors at each step's time of day have compared with the whole day's."""
    day, rows = history.seasonality.cycle, np.arange(len(size))[:, None]
    days = min(_DAYS, MEMORY // day - 1)
    if not history.seasonality.daily or days < 1:
        return np.ones((len(size), history.steps))
    earlier = series.at(size, rows - day * np.arange(days))
    usual = series.mean_of_known(np.hstack([earlier, np.ones((len(size), 3))]))
    same_time = series.at(usual, rows - (-np.arange(1, history.steps + 1) % day))
    return np.nan_to_num(same_time / pd.Series(usual).rolling(day).mean().to_numpy()[:, None], nan=1)


def _in_widths(errors: Array, below: Array, above: Array) -> Array:
    return errors / np.where(errors > 0, above, below)


def _shrink(measured: Array | float, assumed: float, odds: float) -> Array:
    """Draw a measured value towards an assumed one, on a log scale. It counts `odds` times as much as that one."""
    return assumed * (np.asarray(measured) / assumed) ** (odds / (odds + 1))
