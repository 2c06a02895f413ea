"""Telling a stuck sensor from a signal that is merely coarse, steady, switched off or at its detection limit."""

import numpy as np

from engine.cleaning.nature import Nature
from engine.cleaning.times import HOUR, LONGEST_EPISODE, LONGEST_PAUSE, MEMORY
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
    starts = np.flatnonzero(np.r_[True, changed])
    counts = np.diff(starts, append=len(times))
    began, levels = times[starts], values[starts]
    lasted = times[starts + counts - 1] - began
    long = (counts >= _FEWEST_READINGS) & (lasted >= _SHORTEST) & (np.abs(levels) > nature.near_zero)
    unusual = counts > _TIMES_USUAL * np.minimum(np.roll(counts, 1), np.roll(counts, 2))  # spares most runs the loop

    for run in np.flatnonzero(long & (unusual | (lasted > LONGEST_EPISODE))):
        span = slice(starts[run], starts[run] + counts[run])
        age = times[span] - began[run]
        earlier = slice(np.searchsorted(began, began[run] - MEMORY), run)
        if run - earlier.start >= _FEWEST_EARLIER_RUNS and not _rests_here(levels[run], levels[earlier], nature):
            # A signal too coarse to change at each reading has long runs whenever the water is calm.
            coarse = np.mean(counts[earlier] > 1) > 0.1 and np.min(counts[earlier]) == 1
            patience = _TIMES_USUAL * (2 if coarse else 1)
            overlong = (
                (np.arange(counts[run]) + 1 >= max(_FEWEST_READINGS, patience * _runner_up(counts[earlier]) + 1))
                & (age >= max(_SHORTEST, patience * _runner_up(lasted[earlier])))
                & (age <= LONGEST_EPISODE)
                & (np.abs(values[span] - levels[run]) <= 2 * jitter[span])
            )
            flags[span][overlong] = Flag.PINNED if levels[run] >= levels[earlier].max() else Flag.STUCK
        if nature.restless:
            recent = np.arange(counts[run]) - np.searchsorted(age, age - LONGEST_EPISODE)
            flags[span][(age > LONGEST_EPISODE) & (recent >= _FEWEST_IN_AN_EPISODE)] = Flag.STUCK
    return flags


def _rests_here(level: float, earlier: np.ndarray, nature: Nature) -> bool:
    """Whether this is the tag's floor, such as a detection limit, or a machine's full speed."""
    if nature.restless:
        return False
    return bool(level <= np.quantile(earlier, 0.1) or (not nature.analysed and level >= earlier.max()))


def _runner_up(values: np.ndarray) -> int:
    """Not the largest, so that one earlier fault does not excuse the next."""
    return int(np.partition(values, -2)[-2])
