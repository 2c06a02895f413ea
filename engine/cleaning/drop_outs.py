"""Falls to exactly zero, which is what many systems log when they lose a signal."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.cleaning.nature import nature_of
from engine.cleaning.times import LONGEST_EPISODE, MEMORY, MINUTE, microseconds, preceding
from engine.domain.flags import Flag
from engine.domain.tags import Tag

_COMPARED = 6
_TOGETHER = 2 * MINUTE
_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Falls:
    """A tag's runs of zeros that began abruptly: the times of the first and last zero of each."""

    first: np.ndarray
    last: np.ndarray
    habitual: np.ndarray
    """The tag was also at zero in the fortnight before, as a duty pump is."""

    def __len__(self) -> int:
        return len(self.first)


def find_falls(readings: pd.DataFrame, tag: Tag) -> Falls:
    times, values, nature = microseconds(readings["time"]), readings["value"].to_numpy(), nature_of(tag)
    zero = values == 0
    starts, stops = np.flatnonzero(np.diff(zero, prepend=False, append=False)).reshape(-1, 2).T
    first, last = times[starts], times[stops - 1]
    habitual = first - np.r_[first[:1] - 2 * MEMORY, last[:-1]] <= MEMORY
    abrupt = np.zeros(len(starts), bool)
    if len(starts):
        live = np.flatnonzero(~zero)
        known = np.searchsorted(live, starts)
        judged = known >= _COMPARED
        before = preceding(live, known[judged], _COMPARED)
        level, change = np.abs(values[before]).min(axis=1), np.median(np.abs(np.diff(values[before])), axis=1)
        recent = first[judged] - times[before[:, 0]] <= MEMORY
        abrupt[judged] = recent & ((level > np.maximum(3 * change, nature.near_zero)) | nature.never_zero)
    return Falls(first[abrupt], np.minimum(last, first + LONGEST_EPISODE)[abrupt], habitual[abrupt])


def drop_outs(times: np.ndarray, falls: Falls, tag: Tag) -> np.ndarray:
    """A fall is worth a warning unless it is a machine's habit."""
    odd = ~falls.habitual | nature_of(tag).analysed
    return _mark(times, falls.first[odd], falls.last[odd], Flag.DROP_OUT)


def communications_faults(
    times: np.ndarray, tag: Tag, falls: Falls, others: Mapping[Tag, Falls], tags_on_site: int
) -> np.ndarray:
    """Flag a fall from the moment that others have joined it which no real event would explain.

    A pump trip stops flow, speed and pressure together, so company alone is not enough. It takes a parameter that is
    never zero, two different properties of the water, or most of the site's tags.
    """
    nature = nature_of(tag)
    proven = np.full(len(falls), _NEVER)
    unusual = [np.where(falls.habitual, _NEVER, falls.first)]
    for other, theirs in others.items():
        if not len(theirs):
            continue
        nearest = np.searchsorted(theirs.first, falls.first - _TOGETHER).clip(max=len(theirs) - 1)
        joined = np.where(np.abs(theirs.first[nearest] - falls.first) <= _TOGETHER, theirs.first[nearest], _NEVER)
        kind = nature_of(other)
        if (
            nature.never_zero
            or kind.never_zero
            or (nature.analysed and kind.analysed and tag.parameter != other.parameter)
        ):
            proven = np.minimum(proven, joined)
        unusual.append(np.where(theirs.habitual[nearest], _NEVER, joined))
    most = max(3, tags_on_site // 2 + 1)
    if len(unusual) >= most:
        proven = np.minimum(proven, np.sort(unusual, axis=0)[most - 1])
    shown = proven <= falls.last
    return _mark(times, np.maximum(proven, falls.first)[shown], falls.last[shown], Flag.COMMUNICATIONS)


def _mark(times: np.ndarray, first: np.ndarray, last: np.ndarray, flag: Flag) -> np.ndarray:
    flags = np.zeros(len(times), np.uint16)
    for start, stop in zip(np.searchsorted(times, first), np.searchsorted(times, last, "right"), strict=True):
        flags[start:stop] = flag
    return flags
