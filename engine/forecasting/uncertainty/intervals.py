"""How wrong a forecast may be.

The shape comes from the moment: the prior network's own doubt, and how far the members disagree. The size comes from
errors on data that the models had not seen, and keeps following the latest ones (adaptive conformal calibration).
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.forecasting.features import series
from engine.forecasting.uncertainty.history import ForecastHistory
from engine.models.protocol import SEED, Array

MISS_RATE = 0.10
MEMORY = 500

_PATHS = 500
_USUAL_ERROR = 0.44
"""The mean error, as a share of the half-width that holds nine in ten."""
_LARGEST_ERROR = 5
"""In usual misses. A spike must not widen the band for days."""
_TOO_MANY_MISSES = 0.25
"""A run with more than this share outside the band is no chance, and is answered at once."""
_ORIGINS_FOR_A_TAIL, _ORIGINS_FOR_A_STEP = 600, 100
"""With this many origins, what was measured counts as much as what was assumed."""
_DAYS = 14
_TINY = 1e-12


@dataclass(frozen=True)
class Calibration:
    usual_spreads: Array
    """(2, steps): the usual size of each of `_spreads`."""
    half_width: Array
    """(steps,): the interval's half-width at a usual moment, in the target's unit."""
    paths: Array
    """(paths, steps): ways in which a forecast goes wrong, with the interval's ends at -1 and 1."""


def calibrate(history: ForecastHistory, median: Array) -> Calibration:
    """Few errors say little about their tail, but they do say how the forecast compares with the prior network's."""
    usual_spreads = np.array([[series.usual_size(column) for column in spread.T] for spread in _spreads(history)])
    widths = _shaped_widths(history, usual_spreads, usual_spreads[0])
    errors = _in_widths(history.outcomes - median, *widths)
    pretrained_errors = _in_widths(history.outcomes - history.latest[:, None] - history.pretrained.change, *widths)
    origins, usual = np.count_nonzero(~np.isnan(errors)) / history.steps, series.usual_size(errors)
    by_step = np.array([series.usual_size(column) if np.nan_to_num(column).any() else usual for column in errors.T])
    by_step = _shrink(by_step / usual, 1, origins / _ORIGINS_FOR_A_STEP)
    errors /= by_step
    size = _shrink(conformal_bound(errors), usual / series.usual_size(pretrained_errors), origins / _ORIGINS_FOR_A_TAIL)
    paths = sample_paths(errors / _adaptation(history, errors / size))
    return Calibration(usual_spreads, usual_spreads[0] * by_step * size, paths)


def half_widths(
    history: ForecastHistory, median: Array, calibration: Calibration, widening: Array
) -> tuple[Array, Array]:
    """(origins, steps): from the median down to the interval's lower end, and up to its upper end."""
    below, above = _shaped_widths(history, calibration.usual_spreads, calibration.half_width * widening)
    factor = _adaptation(history, _in_widths(history.outcomes - median, below, above))
    return below * factor, above * factor


def conformal_bound(errors: Array) -> float:
    """The size that a further error stays within nine times in ten. With under nine errors, well past the largest."""
    sizes = np.sort(np.abs(errors[~np.isnan(errors)]))
    rank = int(np.ceil((len(sizes) + 1) * (1 - MISS_RATE)))
    return max(float(sizes[rank - 1] if rank <= len(sizes) else 1.5 * sizes.max(initial=0)), _TINY)


def sample_paths(errors: Array) -> Array:
    """Whole runs of past errors, since a forecast that is wrong at one step tends to stay wrong at the next."""
    random = np.random.default_rng(SEED)
    runs = pd.DataFrame(errors).dropna(how="all").ffill(axis=1).bfill(axis=1).to_numpy()
    drawn = runs[np.resize(random.permutation(len(runs)), _PATHS // 2)] * random.lognormal(0, 0.25, (_PATHS // 2, 1))
    paths = np.vstack([drawn, -drawn])
    return paths / conformal_bound(paths)


def _spreads(history: ForecastHistory) -> Array:
    pretrained = history.pretrained
    opinions = np.concatenate([history.forecasts, [history.latest[:, None] + pretrained.change]])
    return np.array([np.sqrt(pretrained.below * pretrained.above), np.nan_to_num(opinions.std(axis=0))])


def _shaped_widths(history: ForecastHistory, usual_spreads: Array, half_width: Array) -> tuple[Array, Array]:
    """The half-widths below and above, before recent errors are heard."""
    (width, disagreement), (usual_width, usual_disagreement) = _spreads(history), usual_spreads
    volatility = (width / usual_width) ** 0.8 * (1.5 + disagreement / width) / (1.5 + usual_disagreement / usual_width)
    skew = (history.pretrained.above / history.pretrained.below) ** 0.45
    return half_width * volatility / skew, half_width * volatility * skew


def _adaptation(history: ForecastHistory, errors: Array) -> Array:
    """(origins, steps): the factor by which the errors known at each origin stretch its interval."""
    sizes = np.minimum(np.abs(errors) / _USUAL_ERROR, _LARGEST_ERROR)
    size = history.arrived(sizes)
    outside = history.arrived(np.where(np.isnan(errors), np.nan, np.abs(errors) > 1))
    newest = history.arrived(sizes, 1 / np.arange(1, history.steps + 1))
    factor = (
        series.ewma(size, MEMORY, 1, 0.1) ** 0.35
        * np.exp(series.ewma(outside, MEMORY, MISS_RATE, 0.07) - MISS_RATE)
        * np.exp(3 * np.maximum(series.ewma(outside, max(60, 8 * history.steps), MISS_RATE, 0.1) - _TOO_MANY_MISSES, 0))
        * series.ewma(newest, 24, 1, 0.2) ** 0.25
    )
    return factor[:, None] * _time_of_day(history, size) ** 0.6


def _time_of_day(history: ForecastHistory, size: Array) -> Array:
    """(origins, steps): how errors at the time of day of each step have compared with the whole day's."""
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
    """Between the two, on a log scale. `odds` is how many times more the measurement counts."""
    return assumed * (np.asarray(measured) / assumed) ** (odds / (odds + 1))
