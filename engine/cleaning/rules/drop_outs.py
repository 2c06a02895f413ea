"""Flags falls to exactly zero, which is what many systems log when they lose a signal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.cleaning.physical_ranges import physical_range
from engine.cleaning.times import LONGEST_EPISODE, MEMORY, MINUTE, microseconds, preceding
from engine.domain.measurements.flags import Flag
from engine.domain.measurements.readings import Qualifier
from engine.domain.measurements.tags import Tag

# These three are judgements.
_READINGS_COMPARED = 6  # a fall is abrupt if these readings before it were all far from zero
_SAME_MOMENT = 2 * MINUTE  # a logger polls its tags in turn, so one outage reaches them a little apart
_HABITUAL_RUNS = 4  # so many stops in a fortnight are a machine's routine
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
    """Find the runs of zeros that began with a fall of over three times the tag's usual change."""
    times, values, physical = microseconds(readings["time"]), readings["value"].to_numpy(), physical_range(tag)
    zero = np.abs(values) <= physical.near_zero * physical.never_zero  # a dead loop may read a trace above zero
    zero &= readings["qualifier"].to_numpy() != Qualifier.BELOW  # an instrument that is dead reports no non-detect
    if not zero.any():
        return NO_ZERO_RUNS
    starts, stops = np.flatnonzero(np.diff(zero, prepend=False, append=False)).reshape(-1, 2).T
    first, last = times[starts], times[stops - 1]
    precedents = np.arange(len(first)) - np.searchsorted(last, first - MEMORY)
    abrupt = np.zeros(len(starts), bool)
    live = np.flatnonzero(~zero)
    known = np.searchsorted(live, starts)
    judged = known >= _READINGS_COMPARED
    before = preceding(live, known[judged], _READINGS_COMPARED)
    level, change = np.abs(values[before]).min(axis=1), np.median(np.abs(np.diff(values[before])), axis=1)
    recent = first[judged] - times[before[:, 0]] <= MEMORY
    is_exact = values[starts[judged]] == 0
    is_far = level > np.maximum(3 * change, physical.near_zero * np.where(is_exact, 1, 10))
    abrupt[judged] = recent & (is_far | (is_exact & physical.never_zero))
    return ZeroRuns(first[abrupt], np.minimum(last, first + LONGEST_EPISODE)[abrupt], precedents[abrupt])


def drop_outs(times: np.ndarray, runs: ZeroRuns, tag: Tag) -> np.ndarray:
    """Flag each fall to zero, unless it is a machine that has lately stopped before, or a tank aerated by turns."""
    is_aerated_by_turns = (runs.precedents >= _HABITUAL_RUNS) & (tag.parameter in ("DO", "DOsat"))
    odd = (runs.precedents == 0) | (physical_range(tag).of_water & ~is_aerated_by_turns)
    return _mark(times, runs.first[odd], runs.last[odd], Flag.DROP_OUT)


def communications_faults(
    times: np.ndarray, tag: Tag, runs: ZeroRuns, neighbours: Sequence[Tag], runs_of: Callable[[Tag], ZeroRuns]
) -> np.ndarray:
    """Flag a fall from the moment that others have joined it which no real event would explain.

    A pump trip stops flow, speed and pressure together, so company alone is not enough. It takes a parameter that is
    never zero, or two different properties of the water, or most of the site's tags doing what they seldom do.
    """
    proven = np.full(len(runs), _NEVER)
    for witness in (other for other in neighbours if _is_witness(tag, other)):
        if (proven > runs.first).any():
            proven = np.minimum(proven, _joined_at(runs, runs_of(witness)))
    unexplained = (proven > runs.first) & (runs.precedents < _HABITUAL_RUNS)
    others_needed = max(2, (len(neighbours) + 1) // 2)
    if unexplained.any() and len(neighbours) >= others_needed:
        company = np.sort([_joined_at(runs, runs_of(other), _HABITUAL_RUNS) for other in neighbours], axis=0)
        proven = np.minimum(proven, np.where(unexplained, company[others_needed - 1], _NEVER))
    shown = proven <= runs.last
    return _mark(times, np.maximum(proven, runs.first)[shown], runs.last[shown], Flag.COMMUNICATIONS)


def _is_witness(tag: Tag, other: Tag) -> bool:
    """Tell whether the two tags falling to zero together can only be a lost signal."""
    ours, theirs = physical_range(tag), physical_range(other)
    same_property = tag.parameter == other.parameter or {tag.parameter, other.parameter} == {"DO", "DOsat"}
    return ours.never_zero or theirs.never_zero or (ours.of_water and theirs.of_water and not same_property)


def _joined_at(runs: ZeroRuns, theirs: ZeroRuns, habit: int = _NEVER) -> np.ndarray:
    """Return when the other tag fell, for each of these runs that it shared."""
    began = np.append(theirs.first[theirs.precedents < habit], _NEVER)
    nearest = began[np.searchsorted(began, runs.first - _SAME_MOMENT)]
    return np.where(nearest <= runs.first + _SAME_MOMENT, nearest, _NEVER)


def _mark(times: np.ndarray, first: np.ndarray, last: np.ndarray, flag: Flag) -> np.ndarray:
    flags = np.zeros(len(times), np.uint16)
    for start, stop in zip(np.searchsorted(times, first), np.searchsorted(times, last, "right"), strict=True):
        flags[start:stop] = flag
    return flags
