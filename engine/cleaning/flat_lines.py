"""Telling a stuck sensor from a signal that is merely coarse, steady, switched off or at its detection limit."""

import numpy as np

from engine.cleaning.nature import Nature
from engine.cleaning.times import DAY, HOUR, LONGEST_EPISODE, LONGEST_PAUSE, MEMORY
from engine.domain.flags import Flag

_FEWEST_READINGS = 8
_SHORTEST = HOUR
_FEWEST_EARLIER_RUNS = 8
_TIMES_USUAL = 4
_FEWEST_IN_AN_EPISODE = 100


def flat_lines(times: np.ndarray, values: np.ndarray, jitter: np.ndarray, nature: Nature) -> np.ndarray:
    """Flag a value once it has lasted four times as long as any but one did in the fortnight before it."""
    flags = np.zeros(len(times), np.uint16)
    changed = (np.abs(np.diff(values)) > jitter[1:]) | (np.diff(times) > LONGEST_PAUSE)
    bounds = np.flatnonzero(np.r_[True, changed, True])

    for run in _long_runs(times, values, bounds, nature):
        first, span = bounds[run], slice(bounds[run], bounds[run + 1])
        level, age = float(values[first]), times[span] - times[first]
        earlier = np.arange(np.searchsorted(bounds, np.searchsorted(times, times[first] - MEMORY)), run)
        earlier = earlier[(jitter[bounds[earlier]] > 0) == (jitter[first] > 0)]  # runs counted the same way
        starts, stops = bounds[earlier], bounds[earlier + 1]
        familiar = len(earlier) >= _FEWEST_EARLIER_RUNS and times[first] - times[starts[0]] >= DAY
        if familiar and not _rests_here(level, values[starts], nature):
            overlong = _outlasts(age, stops - starts, times[stops - 1] - times[starts])
            still = np.abs(values[span] - level) <= 2 * jitter[span]
            flags[span][overlong & still] = Flag.PINNED if level >= values[starts].max() else Flag.STUCK
        if nature.restless:
            recent = np.arange(len(age)) - np.searchsorted(age, age - LONGEST_EPISODE)
            flags[span][(age > LONGEST_EPISODE) & (recent >= _FEWEST_IN_AN_EPISODE)] = Flag.STUCK
    return flags


def _long_runs(times: np.ndarray, values: np.ndarray, bounds: np.ndarray, nature: Nature) -> np.ndarray:
    """The few runs of one value that could be flagged at all."""
    counts = np.diff(bounds)
    runs = np.flatnonzero(counts >= _FEWEST_READINGS)
    lasted = times[bounds[runs + 1] - 1] - times[bounds[runs]]
    unusual = counts[runs] > _TIMES_USUAL * np.minimum(
        counts.take(runs - 1, mode="clip"), counts.take(runs - 2, mode="clip")
    )
    off_zero = np.abs(values[bounds[runs]]) > nature.near_zero
    return runs[(lasted >= _SHORTEST) & off_zero & (unusual | (lasted > LONGEST_EPISODE))]


def _outlasts(age: np.ndarray, earlier_counts: np.ndarray, earlier_lengths: np.ndarray) -> np.ndarray:
    # A signal too coarse to change at each reading has long runs whenever the water is calm.
    coarse = np.mean(earlier_counts > 1) > 0.1 and earlier_counts.min() == 1
    patience = _TIMES_USUAL * (2 if coarse else 1)
    return (
        (np.arange(len(age)) >= max(_FEWEST_READINGS - 1, patience * _runner_up(earlier_counts)))
        & (age >= max(_SHORTEST, patience * _runner_up(earlier_lengths)))
        & (age <= LONGEST_EPISODE)
    )


def _rests_here(level: float, earlier: np.ndarray, nature: Nature) -> bool:
    """Whether this is the tag's floor, such as a detection limit, or a machine's full speed."""
    if nature.restless:
        return False
    return bool(level <= np.quantile(earlier, 0.1) or (not nature.analysed and level >= earlier.max()))


def _runner_up(values: np.ndarray) -> int:
    """Not the largest, so that one earlier fault does not excuse the next."""
    return int(np.partition(values, -2)[-2])
