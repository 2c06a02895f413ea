"""The periods over which a limit averages, and when it is in force. All follow the plant's wall clock."""

from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import pandas as pd

from engine.domain.forecasts import Threshold
from engine.domain.watching.limits import Calendar, Limit, Season, Statistic, outward

DAY = pd.Timedelta(days=1)
INSTANT = pd.Timedelta(microseconds=1)
ROLLING_MONTHS = 12
YEARS = range(1900, 2200)
"""Those in which periods are worked out."""
_WEEKDAYS = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")
_WHOLE_YEAR = Season(1, 12)


@dataclass(frozen=True)
class AveragingPeriod:
    length: pd.Timedelta | Calendar
    """A duration divides a day. A rolling year's periods are its months."""
    day_starts: pd.Timedelta = field(default_factory=lambda: pd.Timedelta(0))
    week_starts: int = 0
    season: Season = _WHOLE_YEAR
    """A year runs from its first month to its last, and the rest is a period of its own."""
    cuts: tuple[date, ...] = ()
    """Further days on which a period starts, since the limit comes into force or lapses."""

    def bounds(self, first: pd.Timestamp, last: pd.Timestamp) -> pd.DatetimeIndex:
        """List the starts of the periods from `first`'s to `last`'s, and the end of that one."""
        earliest, latest = (time.tz_localize(None) - self.day_starts for time in (first, last))
        starts = self._starts(earliest, latest).as_unit("us")
        if self.cuts:
            starts = starts.union(pd.DatetimeIndex(self.cuts).as_unit("us"))
        bounds = self._local(starts, first).unique()
        return bounds[max(bounds.searchsorted(first, "right") - 1, 0) : bounds.searchsorted(last, "right") + 1]

    def reach_back(self, starts: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """Give the start of all that these periods are judged on, which for a rolling year is eleven months before."""
        if self.length is not Calendar.ROLLING_YEAR or starts.empty:
            return starts
        return self._local((starts.tz_localize(None).to_period("M") - (ROLLING_MONTHS - 1)).start_time, starts[0])

    def place(self, readings: pd.DataFrame) -> pd.Series:
        """Give each reading's time. A result with only a date belongs to the permit day that starts on that date."""
        time = readings["time"]
        if not self.day_starts or not readings["date_only"].any():
            return time
        return time.mask(readings["date_only"], time + self.day_starts + DAY / 2)

    def dates(self, times: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """Give the date of the permit day that holds each time, as a midnight with no zone."""
        return (times.tz_localize(None) - self.day_starts).normalize()

    def _local(self, starts: pd.DatetimeIndex, like: pd.Timestamp) -> pd.DatetimeIndex:
        wall = (starts + self.day_starts).as_unit("us")
        return wall.tz_localize(like.tz, ambiguous=np.ones(len(wall), bool), nonexistent="shift_forward")

    def _starts(self, earliest: pd.Timestamp, latest: pd.Timestamp) -> pd.DatetimeIndex:
        """List the starts on the wall clock, with periods to spare at both ends for the hour that comes twice."""
        if isinstance(self.length, pd.Timedelta):
            spare = self.length * -(-pd.Timedelta(hours=2) // self.length)
            return pd.date_range(earliest.floor(self.length) - spare, latest + 2 * spare, freq=self.length)
        unit = f"W-{_WEEKDAYS[self.week_starts - 1]}" if self.length is Calendar.WEEK else "M"
        extra = 12 if self.length is Calendar.YEAR else 1
        starts = pd.period_range(earliest.to_period(unit) - extra, latest.to_period(unit) + extra + 1).start_time
        if self.length is Calendar.YEAR:
            return starts[starts.month.isin([self.season.first, self.season.last % 12 + 1])]
        return starts


def period_of(limit: Limit | Threshold) -> AveragingPeriod:
    """Give a limit's periods. One on single readings is reported day by day."""
    if not isinstance(limit, Limit) or not isinstance(limit.averaging, Calendar):
        return AveragingPeriod(limit.averaging or DAY, limit.day_starts)
    lapses = limit.applies_until and limit.applies_until + DAY
    cuts = () if limit.averaging is Calendar.ROLLING_YEAR else tuple(filter(None, (limit.applies_from, lapses)))
    return AveragingPeriod(limit.averaging, limit.day_starts, limit.week_starts, limit.season or _WHOLE_YEAR, cuts)


def prorating(limit: Limit, starts: pd.DatetimeIndex, ends: pd.DatetimeIndex) -> np.ndarray:
    """Give each period's allowance, which is negative where a limit's dates cut short the period of its total.

    Such a period has only its days' share of the limit. Otherwise a new permit in July would double a year's load.
    """
    period = period_of(limit)
    if limit.statistic is not Statistic.TOTAL or not period.cuts or starts.empty:
        return np.zeros(len(starts))
    whole = replace(period, cuts=()).bounds(starts[0], starts[-1])
    lengths = np.diff(whole.tz_localize(None))[whole.searchsorted(starts, "right") - 1]
    shares = (ends.tz_localize(None) - starts.tz_localize(None)).to_numpy() / lengths
    return outward(limit.side) * limit.value * (shares - 1)


def days_of(limit: Limit) -> AveragingPeriod:
    return AveragingPeriod(DAY, limit.day_starts)


def in_force(limit: Limit, times: pd.DatetimeIndex) -> np.ndarray:
    """Tell whether a limit applies at each time. A period goes by its last instant, so a week by its last day."""
    applies = np.ones(len(times), bool)
    if limit.season or limit.applies_from or limit.applies_until:
        dates = days_of(limit).dates(times)
        applies &= dates.month.isin((limit.season or _WHOLE_YEAR).months)
        applies &= dates >= pd.Timestamp(limit.applies_from or pd.Timestamp.min)
        applies &= dates <= pd.Timestamp(limit.applies_until or pd.Timestamp.max)
    return applies


def applies_at(limit: Limit, time: pd.Timestamp) -> bool:
    """Tell whether the limit judges the period that holds this time."""
    if isinstance(limit.averaging, Calendar):
        time = period_of(limit).bounds(time, time)[-1] - INSTANT
    return bool(in_force(limit, pd.DatetimeIndex([time]))[0])


def has_lapsed(limit: Limit, now: pd.Timestamp) -> bool:
    return limit.applies_until is not None and (now - limit.day_starts).date() > limit.applies_until
