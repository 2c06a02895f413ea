"""How a tag was being measured at each reading: by sample or online, how often, and with what usual pauses."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.cleaning.flags import has_flag
from engine.cleaning.times import DAY, HOUR, MINUTE, microseconds
from engine.domain.measurements.flags import Flag
from engine.domain.measurements.readings import split_times

ENOUGH_COVERAGE = 0.75  # the usual share for a valid mean from an online analyser; a judgement, not a permit's

# All are judgements, tried on the simulated plants of tests/troubled_plant.py and on the public data sets.
_ONLINE_GAP = 6 * HOUR + 15 * MINUTE  # four readings a day, with a little room
_ONLINE_RUN = 8
"""A signal is online where this many gaps in a row are within `_ONLINE_GAP`. A shift's grab samples are not."""
_UNPUNCTUAL = 1.5
"""A gap of up to this many steps has no reading missing."""
_MISSED_STEPS = 3  # so one or two missed readings are no silence
_SHORTEST_SILENCE = 15 * MINUTE
_HABIT_DAYS = 28  # four weeks, so that a weekend stop is seen four times
_RECENT_SAMPLES = 20
_FEWEST_RESULTS = 6
_FIRST_SAMPLE_GAP = 7 * DAY
"""What is assumed of a tag that has had only one sample."""


@dataclass(frozen=True)
class Spacing:
    """For each reading. Durations are in microseconds."""

    is_sample: np.ndarray
    step: np.ndarray
    """The usual time between readings just then."""
    stands_from: np.ndarray
    stands_for: np.ndarray
    """Until the next reading, or for one step where readings are missing. Readings of one time share it in turn."""
    longest_hold: np.ndarray
    """The longest wait for the next reading that leaves none missing."""
    longest_pause: np.ndarray
    """How long the next reading may take before the tag counts as silent."""
    before_stop: np.ndarray
    """It is the last before a habitual pause in regular logging. The logger may then be off, or see no change."""
    longest_rest: np.ndarray
    """How long it stands with no successor where only changes are logged, and otherwise 0."""


def with_samples_marked(flagged: pd.DataFrame, typed_in: Collection[pd.Timestamp]) -> pd.DataFrame:
    """Add `is_sample` to flagged readings, and drop those that only repeat a sample. A typed result is a sample."""
    times = microseconds(flagged["time"])
    known_samples = flagged["date_only"].to_numpy() | flagged["time"].isin(typed_in).to_numpy()
    is_held = has_flag(flagged["flags"], Flag.HELD) | repeats_of_samples(times, flagged["value"].to_numpy())
    is_new = ~is_held | known_samples
    is_new[:1] = True
    is_sample = find_samples(times[is_new], known_samples[is_new])[np.cumsum(is_new) - 1]
    is_sample &= is_new | ~known_samples[is_new][np.cumsum(is_new) - 1]  # an analyser does not repeat a typed result
    marked, kept = flagged.assign(is_sample=is_sample), is_new | ~is_sample
    return marked if kept.all() else marked[kept].reset_index(drop=True)


def find_samples(times: np.ndarray, known_samples: np.ndarray) -> np.ndarray:
    """Mark the separate results, such as a laboratory's, as against the readings of an online signal."""
    is_sample = known_samples.copy()
    stated, which, _ = _distinct(times[~known_samples])
    is_sample[~known_samples] = ~_is_online(stated)[which]
    return is_sample


def repeats_of_samples(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Mark the readings that only repeat a laboratory result, where a control system holds each until the next.

    That is so if the value changes a few times a day at most, at regular times, and seldom comes back.
    """
    repeats = np.append(False, np.diff(values) == 0)[: len(values)]
    waits = np.diff(times[~repeats])
    if len(waits) < _FEWEST_RESULTS or repeats.mean() < 0.5 or np.median(waits) <= _ONLINE_GAP:
        return np.zeros(len(values), bool)
    is_regular = np.isclose(waits, np.median(waits), rtol=0.15).mean() >= 0.7
    return repeats & (is_regular and len(np.unique(values[~repeats])) >= _FEWEST_RESULTS)


def spacing_of(times: np.ndarray, is_sample: np.ndarray) -> Spacing:
    """Work out the spacing of the samples and of the online readings, each among their own kind."""
    step, stands_from, stands_for, longest_hold, longest_pause, habits = np.zeros((6, len(times)), np.int64)
    for chosen, rule in ((is_sample, _sample_spacing), (~is_sample, _online_spacing)):
        if chosen.any():
            stated, which, turn = _distinct(times[chosen])
            usual, hold, pause, habit = rule(stated)
            gaps = np.append(np.diff(stated), np.iinfo(np.int64).max)
            share = (np.where(gaps <= hold, gaps, usual).astype(np.int64) // np.bincount(which))[which]
            step[chosen], longest_hold[chosen], longest_pause[chosen] = usual[which], hold[which], pause[which]
            stands_from[chosen], stands_for[chosen], habits[chosen] = stated[which] + turn * share, share, habit[which]
    before_stop = _before_stops(stands_for, step, is_sample)
    longest_rest = habits * (not before_stop.any())
    return Spacing(is_sample, step, stands_from, stands_for, longest_hold, longest_pause, before_stop, longest_rest)


def _before_stops(stands_for: np.ndarray, step: np.ndarray, is_sample: np.ndarray) -> np.ndarray:
    """Tell a logger that keeps hours from one that logs changes, by whether it logs punctually up to its pauses."""
    pauses = np.flatnonzero(~is_sample & (stands_for > np.maximum(_MISSED_STEPS * step, HOUR)))
    punctual = [np.isclose(stands_for.take(pauses + at, mode="clip"), step[pauses], rtol=0.05) for at in (-2, -1, 1, 2)]
    stops = np.zeros(len(step), bool)
    stops[pauses] = len(pauses) and np.all(punctual, axis=0).mean() >= 0.8
    return stops


def _distinct(times: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the distinct stated times, which of them each reading has, and its turn among those that share it."""
    stated = split_times(times)[0]
    is_first = np.diff(stated, prepend=stated[:1] - 1) != 0
    which = np.cumsum(is_first) - 1
    return stated[is_first], which, np.arange(len(times)) - np.flatnonzero(is_first)[which]


def _is_online(times: np.ndarray) -> np.ndarray:
    run = min(_ONLINE_RUN, len(times) - 1)
    if run < 1:
        return np.zeros(len(times), bool)
    gaps = np.diff(times)
    long_gaps = np.append(0, np.cumsum(gaps > _ONLINE_GAP))
    dense = np.convolve(long_gaps[run:] == long_gaps[:-run], np.ones(run + 1, bool))
    if dense.all():
        return dense
    # A few readings after an outage are still online, unless they are themselves far apart.
    last_dense = np.maximum.accumulate(np.where(dense, np.arange(len(times)), -1))
    far_apart = ~dense[1:] & ~dense[:-1] & (gaps > _ONLINE_GAP)
    return dense | ((last_dense >= 0) & ~np.isin(last_dense, last_dense[1:][far_apart]))


def _sample_spacing(times: np.ndarray) -> tuple[np.ndarray, ...]:
    """Give what `_online_spacing` does, for samples. A hold and a pause are twice a long gap, such as a weekend."""
    gaps = pd.Series(np.diff(times, prepend=np.nan))
    recent = gaps.rolling(_RECENT_SAMPLES, min_periods=1)
    step, often, seldom = (
        recent.quantile(share, interpolation=rounding).fillna(_FIRST_SAMPLE_GAP).to_numpy()
        for share, rounding in ((0.5, "lower"), (0.9, "lower"), (0.9, "higher"))
    )
    # One weekend is enough to show a weekday rhythm, but one outage must not set it.
    longest = 2 * np.max([often, np.minimum(seldom, 3 * step), np.full(len(times), DAY)], axis=0)
    return step, longest, longest, np.zeros(len(times), np.int64)


def _online_spacing(times: np.ndarray) -> tuple[np.ndarray, ...]:
    """Give each reading's step, longest hold, longest pause and habit. A gap at either side's rate is no outage."""
    gaps = np.diff(times) if len(times) > 1 else np.array([HOUR])
    padded = np.pad(gaps, (3, 4), mode="symmetric")
    low, high = np.minimum(padded[:-2], padded[1:-1]), np.maximum(padded[:-2], padded[1:-1])
    medians = np.clip(padded[2:], low, high)  # of each three gaps in a row
    before, after = medians[: len(times)], medians[4 : len(times) + 4]
    step = np.maximum(before, after)
    step[-1] = before[-1]
    habit = 2 * _habitual_pauses(times, np.diff(times) > _UNPUNCTUAL * step[:-1])
    longest_pause = np.maximum(np.maximum(_MISSED_STEPS * step, habit), _SHORTEST_SILENCE)
    return before, np.maximum(_UNPUNCTUAL * step, habit), longest_pause, habit


def _habitual_pauses(times: np.ndarray, is_pause: np.ndarray) -> np.ndarray:
    """Find the longest pause that is the tag's habit, as where a historian logs only changes.

    It is a habit if, in the four weeks up to that day, pauses as long came every other day or filled a quarter of
    the time. The first four weeks are judged together.
    """
    began, lengths = times[:-1][is_pause], np.diff(times)[is_pause]
    if len(lengths) < 3:
        return np.zeros(len(times), np.int64)
    days = times // DAY - times[0] // DAY
    habits = np.zeros(days[-1] + 1, np.int64)
    span = min(_HABIT_DAYS * DAY, times[-1] - times[0])
    for day in range(len(habits)):
        end = (times[0] // DAY + max(day + 1, _HABIT_DAYS)) * DAY
        recent = lengths[slice(*np.searchsorted(began, (end - _HABIT_DAYS * DAY, end)))]
        if len(recent) >= 3:
            kept = min(len(recent), _HABIT_DAYS // 2)
            longest, count = np.sort(np.partition(recent, -kept)[-kept:])[::-1], np.arange(1, kept + 1)
            often, long = (count >= 5) & (2 * DAY * count >= span), (count >= 3) & (4 * count * longest >= span)
            habits[day] = longest[often | long].max(initial=0)
    return habits[days]
