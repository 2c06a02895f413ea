"""Flags spikes and fast changes. Both only warn: when a leap arrives, nobody can yet tell a glitch from an event."""

import numpy as np

from engine.cleaning.times import LONGEST_EPISODE, MEMORY, preceding
from engine.domain.measurements.flags import Flag

_CHANGES_COMPARED = 32  # the usual change is the third largest of these; a judgement that forgives two earlier glitches
_TIMES_USUAL = 8  # a judgement, set high so that a storm's ordinary rise is not flagged
_BATCH = 50_000  # candidates judged at once, which bounds the memory


def jumps(times: np.ndarray, values: np.ndarray, held: np.ndarray) -> np.ndarray:
    """Flag a change eight times the usual; it is a spike if it lands three widths outside the recent range."""
    flags = np.zeros(len(times), np.uint16)
    moved = np.flatnonzero(np.r_[False, np.diff(values) != 0] & ~held & (values != 0))
    levels, waited = values[moved], times[moved] - times[moved - 1]
    change = np.abs(levels - values[moved - 1])
    sudden = (change > 3 * np.roll(change, 1)) & (change > 3 * np.roll(change, 2)) & (values[moved - 1] != 0)
    sudden[:_CHANGES_COMPARED] = False
    candidates = np.flatnonzero(sudden)
    reach = times[moved[candidates]] - times[moved[candidates - _CHANGES_COMPARED]]
    candidates = candidates[reach <= MEMORY + LONGEST_EPISODE]

    for batch in np.array_split(candidates, len(candidates) // _BATCH + 1):
        usual = np.sort(preceding(change, batch, _CHANGES_COMPARED))[:, -3]
        after_gap = waited[batch] > 3 * np.sort(preceding(waited, batch, _CHANGES_COMPARED))[:, _CHANGES_COMPARED // 2]
        fast = batch[(change[batch] > _TIMES_USUAL * usual) & ~after_gap]
        low, high = np.sort(preceding(levels, fast, _CHANGES_COMPARED))[:, [1, -2]].T
        outside = np.maximum(levels[fast] - high, low - levels[fast]) > 3 * (high - low)
        flags[moved[fast]] = np.where(outside, Flag.SPIKE, Flag.RATE)
    return flags
