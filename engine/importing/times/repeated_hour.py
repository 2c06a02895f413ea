"""Tells apart the two passes of the hour that comes twice each autumn, where one file's order of rows cannot.

A plant with a zone keeps the passes an hour apart. One with no zone keeps times as written, so its second pass is a
further sample at each time. It does not know when its clocks go back, so any zone's repeated hour may be its own.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import pairwise
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

from engine.domain.measurements.readings import in_microseconds
from engine.importing.cells.time_text import SECOND
from engine.importing.tags.comparing import Comparison, compare

# A zone's offset is probed this often, on the assumption that its clocks do not change twice in a fortnight.
_FORTNIGHT_SECONDS = 14 * 86_400


@dataclass(frozen=True, order=True)
class RepeatedHour:
    """Spans the first pass, in microseconds since 1970. In a few zones it is not a whole hour."""

    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def rows_of(self, time: np.ndarray) -> slice:
        return slice(*time.searchsorted([self.start, self.end]).tolist())


def repeated_hours(time: np.ndarray, zone: str | None) -> list[RepeatedHour]:
    """List the repeated hours in whose first pass any of these sorted times lies."""
    if not len(time):
        return []
    first, last = (pd.Timestamp(time[end], unit="us").year for end in (0, -1))
    hours = sorted({hour for year in range(first, last + 1) for hour in _hours_in(year, zone)})
    return [hour for hour in hours if len(time[hour.rows_of(time)])]


def may_come_twice(time: np.ndarray, zone: str | None) -> np.ndarray:
    """Tell which of these sorted times lie in the first pass of a repeated hour."""
    inside = np.zeros(len(time), bool)
    for hour in repeated_hours(time, zone):
        inside[hour.rows_of(time)] = True
    return inside


def move_second_pass(readings: pd.DataFrame, versions: pd.DataFrame, zone: str, now: pd.Timestamp) -> pd.DataFrame:
    """Move readings that were taken for the first pass to the second, where the stored ones show that they belong."""
    time, stored_time = in_microseconds(readings["time"]), in_microseconds(versions["time"])
    hours = [
        hour
        for hour in repeated_hours(time, zone)
        if time.searchsorted(hour.end) == time.searchsorted(hour.end + hour.length)  # else the file shows both
    ]
    if not hours:
        return readings
    comparison, moved = compare(readings, versions), time.copy()
    for hour in hours:
        rows = hour.rows_of(time)
        second = compare(readings.iloc[rows].assign(time=_shifted(readings["time"].iloc[rows], hour.length)), versions)
        belongs = _differs_as_second_pass(comparison, time, rows, zone) | (
            second.is_repeat & ~comparison.is_repeat[rows]
        )
        if rows.start == 0:
            # A file that began in the first pass would step back before it left the hour.
            leaves_the_hour = rows.stop < len(time)
            reached = stored_time[stored_time < hour.end + hour.length].max(initial=hour.start)
            belongs |= comparison.is_new[rows] & second.is_new & (leaves_the_hour | (time[rows] < reached))
            belongs |= (
                leaves_the_hour and comparison.is_changed[rows].any() and comparison.is_repeat[rows].mean() <= 0.5
            )
        has_come = time[rows] + hour.length // 2 <= now.value // 1000  # allowing for a logger whose clock is fast
        moved[rows] += hour.length * (belongs & has_come & ~readings["date_only"].to_numpy()[rows])
    return readings.assign(time=_shifted(readings["time"], moved - time)).sort_values("time", ignore_index=True)


def keep_second_pass(readings: pd.DataFrame, comparison: Comparison) -> Comparison:
    """Take the second pass for further samples and not for corrections, in a plant with no zone."""
    is_conflict = comparison.is_changed & comparison.is_alone & ~readings["date_only"].to_numpy()
    time = in_microseconds(readings["time"])
    is_second = np.zeros(len(time), bool)
    for hour in repeated_hours(time[is_conflict], None):
        rows = hour.rows_of(time)
        is_second[rows] |= _differs_as_second_pass(comparison, time, rows, None)
    return comparison.as_further_samples(is_second & is_conflict)


def _differs_as_second_pass(comparison: Comparison, time: np.ndarray, rows: slice, zone: str | None) -> np.ndarray:
    """Tell which of an hour's readings differ from the stored first pass because they are of the second.

    A file that runs into the hour and holds it once may be from a logger that wrote the second pass over the first.
    But it is a corrected one if it repeats the hour's beginning, or changes readings at ordinary times too.
    """
    if rows.start == 0:
        return comparison.is_changed[rows]
    repeats_first_pass = np.maximum.accumulate(comparison.is_repeat[rows] & comparison.is_alone[rows])
    return comparison.is_changed[rows] & ~repeats_first_pass & may_come_twice(time[comparison.is_changed], zone).all()


def _shifted(time: pd.Series, microseconds: np.ndarray | int) -> pd.Series:
    return time + np.asarray(microseconds).astype("timedelta64[us]")


@cache
def _hours_in(year: int, zone: str | None) -> frozenset[RepeatedHour]:
    hours = set()
    for tz in [ZoneInfo(zone)] if zone else _all_zones():
        for change, before, after in _changes_back(tz, year):
            end = change if zone else change + before
            hours.add(RepeatedHour((end - before + after) * SECOND, end * SECOND))
    return frozenset(hours)


@cache
def _all_zones() -> list[ZoneInfo]:
    return [ZoneInfo(name) for name in available_timezones()]


def _changes_back(tz: ZoneInfo, year: int) -> Iterator[tuple[int, int, int]]:
    """Yield each moment at which the clocks go back, with the offsets before and after it, all in seconds."""

    def offset(moment: int) -> int:
        local = (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=moment)).astimezone(tz)
        return int((local.utcoffset() or timedelta()).total_seconds())

    new_year = int(datetime(year, 1, 1, tzinfo=UTC).timestamp())
    probes = [(moment := new_year + step * _FORTNIGHT_SECONDS, offset(moment)) for step in range(28)]
    for (start, before), (end, after) in pairwise(probes):
        if after < before:
            yield start + bisect_left(range(start, end), -after, key=lambda moment: -offset(moment)), before, after
