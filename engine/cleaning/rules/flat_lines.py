"""Telling a stuck sensor from a signal that is merely coarse, steady, switched off or at its detection limit."""

from dataclasses import dataclass
from math import inf

import numpy as np
import pandas as pd

from engine.cleaning.physical_ranges import PhysicalRange
from engine.cleaning.times import DAY, HOUR, LONGEST_EPISODE, LONGEST_PAUSE, MEMORY
from engine.domain.measurements.flags import Flag

# All are judgements. docs/data.md lists what they flag in the public data sets.
_FEWEST_READINGS = 8  # a flat line has this many readings and lasts `_SHORTEST`
_SHORTEST = HOUR
_FEWEST_EARLIER_RUNS = 8  # to know what is usual for the tag
_TIMES_USUAL = 4  # how much longer than usual a run must last
_FEWEST_IN_AN_EPISODE = 100  # to stay flagged after that, which daily results do not
_HABIT = 5
"""A signal that changes at nearly every reading must have stood still this often before for that to be usual."""
_FIRST_REST = DAY
_USUAL_REST = 3 * DAY
"""How long a signal may rest at its floor or its peak, if it has not lately rested there and if it has."""
_FLICKER_READINGS = 24
_FLICKER_TIME = 12 * HOUR
_FLICKER_RANGE = 0.02
"""A dead instrument's last digit may flicker: a few values within this share of their level, for that long."""


@dataclass(frozen=True)
class _Runs:
    """The runs of one value in the fortnight before a long one."""

    levels: np.ndarray
    counts: np.ndarray
    lengths: np.ndarray
    usual_wait: float
    """The usual time from one change to the next."""

    @property
    def is_coarse(self) -> bool:
        """Whether it is too coarse to change at each reading, and so has long runs whenever the water is calm."""
        return bool(np.mean(self.counts > 1) > 0.1 and self.counts.min() == 1)


def flat_lines(times: np.ndarray, values: np.ndarray, jitter: np.ndarray, physical: PhysicalRange) -> np.ndarray:
    """Flag a value once it has lasted four times as long as any but one did in the fortnight before it.

    Where it may instead be resting, or there is too little to compare it with, it is only marked as unusually still.
    """
    flags = np.zeros(len(times), np.uint16)
    changed = (np.abs(np.diff(values)) > jitter[1:]) | (np.diff(times) > LONGEST_PAUSE)
    bounds = np.flatnonzero(np.r_[True, changed, True])

    for run in _long_runs(times, bounds):
        first, span = bounds[run], slice(bounds[run], bounds[run + 1])
        level, age = float(values[first]), times[span] - times[first]
        earlier = np.arange(np.searchsorted(bounds, np.searchsorted(times, times[first] - MEMORY)), run)
        earlier = earlier[(jitter[bounds[earlier]] > 0) == (jitter[first] > 0)]  # runs counted the same way
        starts, stops = bounds[earlier], bounds[earlier + 1]
        wait = float(np.median(times[stops] - times[starts])) if len(earlier) else 0.0
        runs = _Runs(values[starts], stops - starts, times[stops - 1] - times[starts], wait)
        familiar = len(earlier) >= _FEWEST_EARLIER_RUNS and times[first] - times[starts[0]] >= DAY
        still = (np.abs(values[span] - level) <= 2 * jitter[span]) & (age <= LONGEST_EPISODE)
        off_zero = abs(level) > physical.near_zero
        if not familiar:
            is_noisy = len(earlier) >= _FEWEST_EARLIER_RUNS
            if (off_zero and (is_noisy or physical.always_varies)) or (
                physical.of_water and not physical.near_zero and not physical.often_absent
            ):
                least = _FIRST_REST if physical.always_varies or is_noisy else _USUAL_REST
                patience = max(least, _TIMES_USUAL * runs.lengths.max(initial=0))
                flags[span][still & (age >= patience) & (np.arange(len(age)) >= _FEWEST_READINGS)] = Flag.STILL
        else:
            overlong = still & _outlasts(age, runs, 2 if runs.is_coarse else _HABIT)
            flags[span][overlong & (age >= _longest_rest(level, runs, physical))] = Flag.STILL
            if off_zero and not _may_rest(level, runs.levels, physical):
                flags[span][still & _outlasts(age, runs, 2)] = Flag.PINNED if level >= runs.levels.max() else Flag.STUCK
        if physical.always_varies and off_zero:
            recent = np.arange(len(age)) - np.searchsorted(age, age - LONGEST_EPISODE)
            flags[span][(age > LONGEST_EPISODE) & (recent >= _FEWEST_IN_AN_EPISODE)] = Flag.STUCK
    flags[(flags == 0) & _flickers(times, values)] = Flag.STILL
    return flags


def _flickers(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Mark where a signal that seldom repeated a value has long shown only two or three that lie close together."""
    flickers, seen = np.zeros((2, len(values)), bool)
    for back in range(1, _FEWEST_READINGS + 1):
        seen[back:] |= values[back:] == values[:-back]
    edges = np.flatnonzero(np.diff(seen, prepend=False, append=False)).reshape(-1, 2)
    is_long = (np.diff(edges)[:, 0] >= _FLICKER_READINGS) & (
        times[edges[:, 1] - 1] - times[edges[:, 0]] >= _FLICKER_TIME
    )
    for start, stop in edges[is_long]:
        age, run = times[start:stop] - times[start], values[start:stop]
        before = seen[np.searchsorted(times, times[start] - MEMORY) : start]
        if len(before) >= _FLICKER_READINGS and before.mean() < 0.3:
            width = np.maximum.accumulate(run) - np.minimum.accumulate(run)
            is_narrow = (
                (width > 0) & (width <= _FLICKER_RANGE * abs(run[0])) & (np.cumsum(~pd.Index(run).duplicated()) <= 3)
            )
            has_lasted = (age >= _FLICKER_TIME) & (age <= LONGEST_EPISODE) & (np.arange(len(run)) >= _FLICKER_READINGS)
            flickers[start:stop] = is_narrow & has_lasted
    return flickers


def _long_runs(times: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Pick the few runs of one value that could be flagged at all."""
    counts = np.diff(bounds)
    runs = np.flatnonzero(counts >= _FEWEST_READINGS)
    lasted = times[bounds[runs + 1] - 1] - times[bounds[runs]]
    unusual = counts[runs] > _TIMES_USUAL * np.minimum(
        counts.take(runs - 1, mode="clip"), counts.take(runs - 2, mode="clip")
    )
    return runs[(lasted >= _SHORTEST) & (unusual | (lasted >= _FIRST_REST))]


def _outlasts(age: np.ndarray, earlier: _Runs, rank: int) -> np.ndarray:
    """Compare with the `rank`th longest run, not the longest, so that an earlier fault does not excuse the next."""
    patience = _TIMES_USUAL * (2 if earlier.is_coarse else 1)
    count, length = (np.partition(each, -rank)[-rank] for each in (earlier.counts, earlier.lengths))
    enough = np.arange(len(age)) >= max(_FEWEST_READINGS - 1, patience * count)
    return enough & (age >= max(_SHORTEST, patience * length, _TIMES_USUAL * earlier.usual_wait))


def _may_rest(level: float, earlier: np.ndarray, physical: PhysicalRange) -> bool:
    """Tell whether this could be the tag's floor, such as a detection limit, or a machine's full speed."""
    if physical.always_varies:
        return False
    return bool(level <= np.quantile(earlier, 0.1) or (not physical.of_water and level >= earlier.max()))


def _longest_rest(level: float, earlier: _Runs, physical: PhysicalRange) -> float:
    """Give how long the signal may stay at this level, however briskly it moves elsewhere."""
    if physical.possible[0] < 0 < abs(level) <= physical.near_zero:  # water under ice
        return inf
    if np.any((earlier.levels == level) & (earlier.counts > 2)):
        return _USUAL_REST if physical.of_water else inf  # a machine may stand for as long as it likes
    is_extreme = level <= earlier.levels.min() or level >= earlier.levels.max()
    leapt = abs(level - earlier.levels[-1]) > 2 * np.quantile(np.abs(np.diff(earlier.levels)), 0.9)
    is_natural = not (leapt and physical.of_water)  # water comes to its floor by degrees
    return _FIRST_REST if (is_extreme and is_natural) or abs(level) <= physical.near_zero else 0
