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

MISS = 0.10
MEMORY = 500

_PATHS = 500
_USUAL_MISS = 0.44
"""The mean error, as a share of the half-width that holds nine in ten."""
_LARGEST_MISS = 5
"""In usual misses. A spike must not widen the band for days."""
_TOO_MANY_MISSES = 0.25
"""A run with more than this share outside the band is no chance, and is answered at once."""
_ORIGINS_FOR_A_TAIL, _ORIGINS_FOR_A_STEP = 600, 100
"""With this many origins, what was measured counts as much as what was assumed."""
_DAYS = 14
_TINY = 1e-12


@dataclass(frozen=True)
class Calibration:
    usual_doubt: Array
    """(2, steps): the usual size of each of `_doubts`."""
    reach: Array
    """(steps,): the interval's half-width at a usual moment, in the target's unit."""
    paths: Array
    """(paths, steps): ways in which a forecast goes wrong, with the interval's ends at -1 and 1."""


def calibrate(track: ForecastHistory, median: Array) -> Calibration:
    """Few errors say little about their tail, but they do say how the forecast compares with the prior network's."""
    usual_doubt = np.array([[series.usual_size(column) for column in doubt.T] for doubt in _doubts(track)])
    widths = _shaped(track, usual_doubt, usual_doubt[0])
    misses = _in_widths(track.outcomes - median, *widths)
    prior_misses = _in_widths(track.outcomes - track.latest[:, None] - track.prior.change, *widths)
    origins, usual = np.count_nonzero(~np.isnan(misses)) / track.steps, series.usual_size(misses)
    by_step = np.array([series.usual_size(column) if np.nan_to_num(column).any() else usual for column in misses.T])
    by_step = _weighed(by_step / usual, 1, origins / _ORIGINS_FOR_A_STEP)
    misses /= by_step
    size = _weighed(conformal_bound(misses), usual / series.usual_size(prior_misses), origins / _ORIGINS_FOR_A_TAIL)
    paths = sample_paths(misses / _following(track, misses / size))
    return Calibration(usual_doubt, usual_doubt[0] * by_step * size, paths)


def half_widths(
    track: ForecastHistory, median: Array, calibration: Calibration, widening: Array
) -> tuple[Array, Array]:
    """(origins, steps): from the median down to the interval's lower end, and up to its upper end."""
    below, above = _shaped(track, calibration.usual_doubt, calibration.reach * widening)
    factor = _following(track, _in_widths(track.outcomes - median, below, above))
    return below * factor, above * factor


def conformal_bound(errors: Array) -> float:
    """The size that a further error stays within nine times in ten. With under nine errors, well past the largest."""
    sizes = np.sort(np.abs(errors[~np.isnan(errors)]))
    rank = int(np.ceil((len(sizes) + 1) * (1 - MISS)))
    return max(float(sizes[rank - 1] if rank <= len(sizes) else 1.5 * sizes.max(initial=0)), _TINY)


def sample_paths(misses: Array) -> Array:
    """Whole runs of past errors, since a forecast that is wrong at one step tends to stay wrong at the next."""
    random = np.random.default_rng(SEED)
    runs = pd.DataFrame(misses).dropna(how="all").ffill(axis=1).bfill(axis=1).to_numpy()
    drawn = runs[np.resize(random.permutation(len(runs)), _PATHS // 2)] * random.lognormal(0, 0.25, (_PATHS // 2, 1))
    paths = np.vstack([drawn, -drawn])
    return paths / conformal_bound(paths)


def _doubts(track: ForecastHistory) -> Array:
    prior = track.prior
    opinions = np.concatenate([track.forecasts, [track.latest[:, None] + prior.change]])
    return np.array([np.sqrt(prior.below * prior.above), np.nan_to_num(opinions.std(axis=0))])


def _shaped(track: ForecastHistory, usual_doubt: Array, reach: Array) -> tuple[Array, Array]:
    """The half-widths below and above, before recent errors are heard."""
    (width, disagreement), (usual_width, usual_disagreement) = _doubts(track), usual_doubt
    unsettled = (width / usual_width) ** 0.8 * (1.5 + disagreement / width) / (1.5 + usual_disagreement / usual_width)
    lean = (track.prior.above / track.prior.below) ** 0.45
    return reach * unsettled / lean, reach * unsettled * lean


def _following(track: ForecastHistory, misses: Array) -> Array:
    """(origins, steps): the factor by which the errors known at each origin stretch its interval."""
    sizes = np.minimum(np.abs(misses) / _USUAL_MISS, _LARGEST_MISS)
    size = track.arrived(sizes)
    outside = track.arrived(np.where(np.isnan(misses), np.nan, np.abs(misses) > 1))
    newest = track.arrived(sizes, 1 / np.arange(1, track.steps + 1))
    factor = (
        series.ewma(size, MEMORY, 1, 0.1) ** 0.35
        * np.exp(series.ewma(outside, MEMORY, MISS, 0.07) - MISS)
        * np.exp(3 * np.maximum(series.ewma(outside, max(60, 8 * track.steps), MISS, 0.1) - _TOO_MANY_MISSES, 0))
        * series.ewma(newest, 24, 1, 0.2) ** 0.25
    )
    return factor[:, None] * _time_of_day(track, size) ** 0.6


def _time_of_day(track: ForecastHistory, size: Array) -> Array:
    """(origins, steps): how errors at the time of day of each step have compared with the whole day's."""
    day, rows = track.rhythm.cycle, np.arange(len(size))[:, None]
    days = min(_DAYS, MEMORY // day - 1)
    if not track.rhythm.daily or days < 1:
        return np.ones((len(size), track.steps))
    earlier = series.at(size, rows - day * np.arange(days))
    usual = series.mean_of_known(np.hstack([earlier, np.ones((len(size), 3))]))
    same_time = series.at(usual, rows - (-np.arange(1, track.steps + 1) % day))
    return np.nan_to_num(same_time / pd.Series(usual).rolling(day).mean().to_numpy()[:, None], nan=1)


def _in_widths(errors: Array, below: Array, above: Array) -> Array:
    return errors / np.where(errors > 0, above, below)


def _weighed(measured: Array | float, assumed: float, odds: float) -> Array:
    """Between the two, on a log scale. `odds` is how many times more the measurement counts."""
    return assumed * (np.asarray(measured) / assumed) ** (odds / (odds + 1))
