"""Finds how often a tag really gets a new value, which for an analyser is far less often than it is logged."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from engine.cleaning.times import DAY, LONGEST_EPISODE, LONGEST_PAUSE, microseconds

# These are judgements. A cadence is found from three days of readings, or from 64 where that is more.
SAMPLE_SPAN = 3 * DAY
SAMPLE_COUNT = 64  # so that daily and weekly samples have enough intervals
_OLDEST_SAMPLE = 10 * DAY  # a sample reaches no further back, which keeps the rules within LOOKBACK
_REVIEW_EVERY = 7 * DAY  # analysers are seldom reprogrammed, and each review costs time on a long history
_FEWEST_UPDATES = 6  # fewer steps could be regular by chance


@dataclass(frozen=True)
class Cadence:
    """The usual time between a tag's readings, and between its new results, in microseconds."""

    logged: int
    updated: int
    jitter: float = 0.0
    """The most that a held value wobbles from one reading to the next."""

    @property
    def is_held(self) -> bool:
        return self.updated > self.logged


def update_interval(readings: pd.DataFrame) -> pd.Timedelta:
    """Return the time between new results, as of the last of these readings. It is a day until there are two."""
    return pd.Timedelta(microseconds=latest_cadence(readings).updated)


def latest_cadence(readings: pd.DataFrame) -> Cadence:
    times, values = microseconds(readings["time"]), readings["value"].to_numpy()
    sample = slice(_sample_start(times, len(times)), None)
    latest = cadence_of(times[sample], values[sample])
    if latest.is_held or len(times) < 2:
        return latest
    for stretch, earlier in _held_stretches(times, values):
        # An analyser that has stopped shows no updates, but is still an analyser.
        if stretch.stop == len(times) and _has_stopped(times[sample], values[sample], earlier):
            return earlier
    if np.isclose(np.diff(times[sample]), latest.logged, rtol=0.1).mean() >= 0.5:
        return latest
    # Uneven times need a longer look, or the answer would change daily.
    usual = int(_quick_quantile(np.diff(times), 0.5))
    return Cadence(usual, usual)


def cadence_of(times: np.ndarray, values: np.ndarray) -> Cadence:
    """Find a sample's cadence. It is held if it steps by varied amounts at regular times, and only wobbles between."""
    if len(times) < 2:
        return Cadence(DAY, DAY)
    logged = int(_quick_quantile(np.diff(times), 0.5))
    changes = np.abs(np.diff(values))
    if np.count_nonzero(changes) >= _FEWEST_UPDATES:
        digit, noise = changes[changes > 0].min(), _quick_quantile(changes, 0.75)
        for jitter in sorted({0.0, 1.5 * digit, 2.5 * digit, 4.5 * digit, 4.5 * noise}):
            if period := _update_period(times, values, np.flatnonzero(changes > jitter) + 1, logged, jitter):
                return Cadence(logged, period, float(jitter))
    return Cadence(logged, logged)


def held_values(times: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return which readings only repeat an analyser's last result, and the jitter allowed at each reading."""
    held, jitter = np.zeros(len(times), bool), np.zeros(len(times))
    for stretch, cadence in _held_stretches(times, values):
        span = slice(stretch.start - 1, stretch.stop)
        held[stretch] = (np.abs(np.diff(values[span])) <= cadence.jitter) & (np.diff(times[span]) < cadence.updated)
        jitter[stretch] = cadence.jitter
    return held, jitter


def _held_stretches(times: np.ndarray, values: np.ndarray) -> Iterator[tuple[slice, Cadence]]:
    """Yield the stretches in which the tag counts as held, each judged on the readings before it."""
    known, seen_at = None, 0
    for start, stop in pairwise([*_review_points(times), len(times)]):
        first = max(_sample_start(times, start), int(np.searchsorted(times, times[start] - _OLDEST_SAMPLE)))
        sample = times[first:start], values[first:start]
        if start - first < 2 * _FEWEST_UPDATES:
            known = None
        elif (cadence := cadence_of(*sample)).is_held:
            known, seen_at = cadence, times[start]
        elif known and not (times[start] - seen_at <= LONGEST_EPISODE and _has_stopped(*sample, known)):
            known = None
        if known:
            yield slice(start, stop), known


def _review_points(times: np.ndarray) -> list[int]:
    """List where the cadence is judged afresh: weekly, and at doubling intervals after logging starts or resumes."""
    if len(times) <= SAMPLE_COUNT:
        return []
    weekly = np.searchsorted(
        times, np.arange(times[0] // _REVIEW_EVERY + 1, times[-1] // _REVIEW_EVERY + 1) * _REVIEW_EVERY
    )
    resumed = np.flatnonzero(np.diff(times, prepend=times[0] - 2 * LONGEST_PAUSE) > LONGEST_PAUSE)
    ends = np.minimum(np.searchsorted(times, times[resumed] + _REVIEW_EVERY), [*resumed[1:], len(times)])
    early = resumed[:, None] + SAMPLE_COUNT * 2 ** np.arange(14)
    return np.union1d(weekly, early[early < ends[:, None]]).tolist()


def _sample_start(times: np.ndarray, stop: int) -> int:
    if stop <= SAMPLE_COUNT:
        return 0
    return min(stop - SAMPLE_COUNT, int(np.searchsorted(times, times[stop - 1] - SAMPLE_SPAN)))


def _update_period(
    times: np.ndarray, values: np.ndarray, updates: np.ndarray, logged: int, jitter: float
) -> int | None:
    """Return the period of these updates if they look like an analyser's. The tolerances are judgements."""
    if not _FEWEST_UPDATES <= len(updates) <= 0.55 * len(times):
        return None
    waits = np.diff(times[updates])
    shortest = _quick_quantile(waits, 0.25)
    if shortest < (3.9 if jitter else 1.9) * logged:
        return None
    period = int(_quick_quantile(waits[waits < 1.5 * shortest], 0.5))
    cycles = np.maximum(np.round(waits / period), 1)  # two equal results in a row hide an update
    on_time = np.abs(waits - cycles * period) <= max(0.1 * period, logged if period >= 8 * logged else 0)
    if on_time.mean() < 0.85 or (on_time & (cycles == 1)).mean() < 0.5:
        return None
    if (np.diff(updates) > 1).mean() < 0.5:  # nothing was held between them: it was logged more slowly then
        return None
    sizes = np.abs(values[updates] - values[updates - 1])
    # The steps of a ramp climbing digit by digit, or of a pump on a timer, are all alike.
    varied = _quick_quantile(sizes, 0.75) > 1.5 * sizes.min()
    level = _quick_quantile(np.abs(values[updates[1:] - 1] - values[updates[:-1]]), 0.75) <= jitter
    return period if varied and level else None


def _has_stopped(times: np.ndarray, values: np.ndarray, cadence: Cadence) -> bool:
    return bool(np.ptp(values[times >= times[-1] - 2 * cadence.updated]) <= 2 * cadence.jitter)


def _quick_quantile(values: np.ndarray, share: float) -> float:
    """Pick the value at a quantile. This is far quicker than `np.quantile` on thousands of small samples."""
    rank = int(share * (len(values) - 1))
    return np.partition(values, rank)[rank]
