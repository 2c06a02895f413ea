"""The periods over which a limit averages. All follow the plant's wall clock, through clock changes too."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pandas as pd

from engine.domain.forecasts import Threshold
from engine.domain.limits import Limit

DAY = pd.Timedelta(days=1)
_WEEKDAYS = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")


class Calendar(StrEnum):
    WEEK = "week"
    MONTH = "month"
    YEAR = "year"


@dataclass(frozen=True)
class AveragingPeriod:
    length: pd.Timedelta | Calendar
    """A duration divides a day."""
    day_starts: pd.Timedelta = field(default_factory=lambda: pd.Timedelta(0))
    week_starts: int = 0
    """Monday is 0."""

    def bounds(self, first: pd.Timestamp, last: pd.Timestamp) -> pd.DatetimeIndex:
        """List the starts of the periods from `first`'s to `last`'s, and the end of that one."""
        earliest, latest = (time.tz_localize(None) - self.day_starts for time in (first, last))
        wall = self._starts(earliest, latest).as_unit("us") + self.day_starts
        bounds = wall.tz_localize(first.tz, ambiguous=np.ones(len(wall), bool), nonexistent="shift_forward").unique()
        return bounds[max(bounds.searchsorted(first, "right") - 1, 0) : bounds.searchsorted(last, "right") + 1]

    def place(self, readings: pd.DataFrame) -> pd.Series:
        """Give each reading's time. A result with only a date belongs to the permit day that starts on that date."""
        time = readings["time"]
        if not self.day_starts or not readings["date_only"].any():
            return time
        return time.mask(readings["date_only"], time + self.day_starts + DAY / 2)

    def _starts(self, earliest: pd.Timestamp, latest: pd.Timestamp) -> pd.DatetimeIndex:
        """List the starts on the wall clock, with periods to spare at both ends for the hour that comes twice."""
        if isinstance(self.length, pd.Timedelta):
            spare = self.length * -(-pd.Timedelta(hours=2) // self.length)
            return pd.date_range(earliest.floor(self.length) - spare, latest + 2 * spare, freq=self.length)
        last_weekday = _WEEKDAYS[self.week_starts - 1]
        unit = {Calendar.WEEK: f"W-{last_weekday}", Calendar.MONTH: "M", Calendar.YEAR: "Y"}[self.length]
        return pd.period_range(earliest.to_period(unit) - 1, latest.to_period(unit) + 2).start_time


def period_of(averaged: Limit | Threshold) -> AveragingPeriod:
    assert averaged.averaging
    return AveragingPeriod(averaged.averaging, averaged.day_starts)
