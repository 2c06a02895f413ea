"""How wrong a forecast may be.

The shape comes from the moment: the prior network's own doubt, and how far the members disagree. The size comes from
errors on data that the models had not seen, and keeps following the latest ones (adaptive conformal calibration).
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.forecasting import series
from engine.forecasting.track import Track
from engine.models.protocol import SEED, Array

MISS = 0.10
MEMORY = 500

_PATHS = 500
_LARGEST_ERROR = 5
"""In usual errors. A spike must not widen the band for days."""
_DAYS = 14
_TINY = 1e-12


@dataclass(frozen=True)
class Calibration:
    usual_doubt: Array
    """(2, steps): the usual size of each of `_doubts`."""
    usual_error: Array
    """(steps,), in the target's unit."""
    reach: Array
    """The interval's half-width in usual errors: before, and after, it follows recent errors."""
    paths: Array
    """(paths, steps): ways in which a forecast goes wrong, with the interval's ends at -1 and 1."""


def calibrate(track: Track, median: Array) -> Calibration:
    errors, doubts = track.outcomes - median, _doubts(track)
    usual_doubt = np.array([[series.usual_size(column) for column in doubt.T] for doubt in doubts])
    usual_error = _usual_by_step(errors / _unsettledness(doubts, usual_doubt))
    misses = _in_widths(errors, *_shaped(track, usual_doubt, usual_error))
    first_reach = _reach(misses)
    misses /= _following(track, misses, first_reach)
    reach = _reach(misses)
    return Calibration(usual_doubt, usual_error, np.array([first_reach, reach]), sample_paths(misses))


def half_widths(track: Track, median: Array, calibration: Calibration) -> tuple[Array, Array]:
    """(origins, steps): from the median down to the interval's lower end, and up to its upper end."""
    below, above = _shaped(track, calibration.usual_doubt, calibration.usual_error)
    first_reach, reach = calibration.reach
    factor = reach * _following(track, _in_widths(track.outcomes - median, below, above), first_reach)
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


def _doubts(track: Track) -> Array:
    prior = track.prior
    opinions = np.concatenate([track.forecasts, [track.latest[:, None] + prior.change]])
    return np.array([(prior.below + prior.above) / 2, np.nan_to_num(opinions.std(axis=0))])


def _unsettledness(doubts: Array, usual: Array) -> Array:
    width, disagreement = doubts / np.maximum(usual[:, None], 0.05 * usual[0])
    return width**0.75 + 0.15 * disagreement


def _shaped(track: Track, usual_doubt: Array, usual_error: Array) -> tuple[Array, Array]:
    """The error to expect below and above, before recent errors are heard."""
    expected = usual_error * _unsettledness(_doubts(track), usual_doubt)
    lean = (track.prior.above / track.prior.below) ** 0.35
    return expected / lean, expected * lean


def _following(track: Track, misses: Array, reach: float) -> Array:
    """(origins, steps): the factor by which the errors known at each origin stretch its interval."""
    sizes = np.minimum(np.abs(misses), _LARGEST_ERROR)
    size = track.arrived(sizes)
    outside = track.arrived(np.where(np.isnan(misses), np.nan, np.abs(misses) > reach))
    newest = track.arrived(sizes, 1 / np.arange(1, track.steps + 1))
    factor = (
        series.fading_mean(size, MEMORY, 1, 0.1) ** 0.35
        * np.exp(2 * (series.fading_mean(outside, MEMORY, MISS, 0.07) - MISS))
        * series.fading_mean(newest, 24, 1, 0.2) ** 0.25
    )
    return factor[:, None] * _time_of_day(track, size) ** 0.7


def _time_of_day(track: Track, size: Array) -> Array:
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


def _usual_by_step(errors: Array) -> Array:
    """A step with few errors to go by leans on all steps together."""
    counts, weight = (~np.isnan(errors)).sum(axis=0), 5
    own = np.array([series.usual_size(column) for column in errors.T])
    return (counts * own + weight * series.usual_size(errors)) / (counts + weight)


def _reach(misses: Array) -> float:
    """Few errors say little about their tail, so they lean on the usual ratio of tail to mean."""
    known = np.abs(misses[~np.isnan(misses)])
    typical = 2.25 * np.minimum(known, _LARGEST_ERROR).mean()
    trust = len(known) / (len(known) + 50 * misses.shape[1])
    return max(float(trust * conformal_bound(known) + (1 - trust) * typical), _TINY)
