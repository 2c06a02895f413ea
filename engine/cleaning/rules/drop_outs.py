"""Falls to exactly zero, which is what many systems log when they lose a signal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.cleaning.physical_ranges import physical_range
from engine.cleaning.times import LONGEST_EPISODE, MEMORY, MINUTE, microseconds, preceding
from engine.domain.flags import Flag
from engine.domain.tags import Tag

_COMPARED = 6
_TOGETHER = 2 * MINUTE
_HABIT = 4
_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class ZeroRuns:
    """A tag's runs of zeros that began abruptly: the times of the first and last zero of each."""

    first: np.ndarray
    last: np.ndarray
    precedents: np.ndarray
    """How many times the tag had been at zero in the fortnight before."""

    def __len__(self) -> int:
        return len(self.first)

    def since(self, time: int) -> "ZeroRuns":
        reaching = self.last >= time
        return ZeroRuns(self.first[reaching], self.last[reaching], self.precedents[reaching])


NO_ZERO_RUNS = ZeroRuns(*np.zeros((3, 0), np.int64))


def find_zero_runs(readings: pd.DataFrame, tag: Tag) -> ZeroRuns:
    times, values, nature = microseconds(readings["time"]), readings["value"].to_numpy(), physical_range(tag)
    zero = values == 0
    if not zero.any():
        return NO_ZERO_RUNS
    starts, stops = np.flatnonzero(np.diff(zero, prepend=False, append=False)).reshape(-1, 2).T
    first, last = times[starts], times[stops - 1]
    precedents = np.arange(len(first)) - np.searchsorted(last, first - MEMORY)
    abrupt = np.zeros(len(starts), bool)
    live = np.flatnonzero(~zero)
    known = np.searchsorted(live, starts)
    judged = known >= _COMPARED
    before = preceding(live, known[judged], _COMPARED)
    level, change = np.abs(values[before]).min(axis=1), np.median(np.abs(np.diff(values[before])), axis=1)
    recent = first[judged] - times[before[:, 0]] <= MEMORY
    abrupt[judged] = recent & ((level > np.maximum(3 * change, nature.near_zero)) | nature.never_zero)
    return ZeroRuns(first[abrupt], np.minimum(last, first + LONGEST_EPISODE)[abrupt], precedents[abrupt])


def drop_outs(times: np.ndarray, falls: ZeroRuns, tag: Tag) -> np.ndarray:
    """A fall is worth a warning unless it is a machine's habit."""
    odd = (falls.precedents == 0) | physical_range(tag).analysed
    return _mark(times, falls.first[odd], falls.last[odd], Flag.DROP_OUT)


def communications_faults(
    times: np.ndarray, tag: Tag, falls: ZeroRuns, neighbours: Sequence[Tag], falls_of: Callable[[Tag], ZeroRuns]
) -> np.ndarray:
    """Flag a fall from the moment that others have joined it which no real event would explain.

    A pump trip stops flow, speed and pressure together, so company alone is not enough. It takes a parameter that is
    never zero, or two different properties of the water, or most of the site's tags doing what they seldom do.
    """
    proven = np.full(len(falls), _NEVER)
    for witness in (other for other in neighbours if _is_witness(tag, other)):
        if (proven > falls.first).any():
            proven = np.minimum(proven, _joined(falls, falls_of(witness)))
    unexplained = (proven > falls.first) & (falls.precedents < _HABIT)
    others_needed = max(2, (len(neighbours) + 1) // 2)
    if unexplained.any() and len(neighbours) >= others_needed:
        company = np.sort([_joined(falls, falls_of(other), _HABIT) for other in neighbours], axis=0)
        proven = np.minimum(proven, np.where(unexplained, company[others_needed - 1], _NEVER))
    shown = proven <= falls.last
    return _mark(times, np.maximum(proven, falls.first)[shown], falls.last[shown], Flag.COMMUNICATIONS)


def _is_witness(tag: Tag, other: Tag) -> bool:
    ours, theirs = physical_range(tag), physical_range(other)
    same_property = tag.parameter == other.parameter or {tag.parameter, other.parameter} == {"DO", "DOsat"}
    return ours.never_zero or theirs.never_zero or (ours.analysed and theirs.analysed and not same_property)


def _joined(falls: ZeroRuns, theirs: ZeroRuns, habit: int = _NEVER) -> np.ndarray:
    """When the other tag fell, for each of these falls that it shared."""
    began = np.append(theirs.first[theirs.precedents < habit], _NEVER)
    nearest = began[np.searchsorted(began, falls.first - _TOGETHER)]
    return np.where(nearest <= falls.first + _TOGETHER, nearest, _NEVER)


def _mark(times: np.ndarray, first: np.ndarray, last: np.ndarray, flag: Flag) -> np.ndarray:
    flags = np.zeros(len(times), np.uint16)
    for start, stop in zip(np.searchsorted(times, first), np.searchsorted(times, last, "right"), strict=True):
        flags[start:stop] = flag
    return flags
