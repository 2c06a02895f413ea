"""Sums up one tag's period: its range, the time that it spent in each class, and its gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.cleaning.flags import has_flag
from engine.domain.display.envelope import Envelope, gap_threshold
from engine.domain.measurements.flags import JUMPS
from engine.domain.watching.limits import ClassBand, ClassScale, Limit
from engine.permits.assessment import weights_for
from engine.permits.evidence import Evidence
from engine.permits.weighting import mean_between
from engine.reports.periods import ReportPeriod

_MOST_POINTS_DRAWN = 3_000  # finer than a printer resolves across the page
_MICROSECOND = pd.Timedelta(microseconds=1)
_MICROSECONDS_AN_HOUR = 3.6e9


@dataclass(frozen=True)
class PeriodSummary:
    """A tag's figures for a period. A value is None where the period has no reading to give it."""

    count: int
    doubtful: int
    lowest: float | None
    highest: float | None
    last: float | None
    mean: float | None
    covered: pd.Timedelta | None
    """None for samples, which stand for no stretch of time."""
    in_class: tuple[tuple[ClassBand, float], ...]
    """The hours in each class, or for samples their count."""


def summarise_period(
    evidence: Evidence, limits: Sequence[Limit], scale: ClassScale | None, period: ReportPeriod
) -> PeriodSummary:
    """Sum up a period from the readings that count against the tag's limits.

    The evidence begins early enough to hold the reading that still stands when the period starts. A spike is part of
    the range though it may not count, since a peak may be the event.
    """
    readings, shares = evidence.readings, weights_for(evidence, limits)
    counts = shares > 0
    logged = _within(readings, period)
    values, weights = readings["value"].to_numpy(), _time_standing(readings, period) * counts
    inside = _within(readings[counts | ~has_flag(readings["doubt"], ~JUMPS)], period)["value"]
    lowest, highest, last = map(float, (inside.min(), inside.max(), inside.iloc[-1])) if len(inside) else [None] * 3
    bands, ranks = (scale.bands, scale.ranks(values)) if scale else ((), None)
    mean = mean_between(readings, shares, pd.DatetimeIndex([period.start, period.end]))
    are_samples = bool(len(logged) and logged["is_sample"].all())
    amounts = readings.index.isin(logged.index) & counts if are_samples else weights / _MICROSECONDS_AN_HOUR
    return PeriodSummary(
        count=len(logged),
        doubtful=int((logged["doubt"] != 0).sum()),
        lowest=lowest,
        highest=highest,
        last=last,
        mean=mean if len(logged) else None,
        covered=None if are_samples or logged.empty else weights.sum() * _MICROSECOND,
        in_class=tuple((band, float(amounts[ranks == band.rank].sum())) for band in bands),
    )


def trend_of(readings: pd.DataFrame, interval: pd.Timedelta, period: ReportPeriod) -> pd.Series:
    """Return the raw readings, thinned where they are too many to draw but with every peak and dip kept."""
    readings = _within(readings, period)
    if readings.empty:
        return pd.Series([], pd.DatetimeIndex([]), float)
    envelope = Envelope(readings["time"], readings["value"].to_numpy(), gap_threshold(readings["time"], interval))
    drawn = envelope.between(envelope.seconds[0], envelope.seconds[-1], _MOST_POINTS_DRAWN)
    breaks = np.flatnonzero(~drawn.joined[:-1])
    seconds = np.insert(drawn.seconds, breaks + 1, drawn.seconds[breaks])
    return pd.Series(np.insert(drawn.values, breaks + 1, np.nan), pd.to_datetime(seconds, unit="s").round("ms"))


def gaps_in(times: pd.Series, interval: pd.Timedelta, period: ReportPeriod) -> list[pd.Interval]:
    """Find the gaps up to the period's end. `times` begin with the last reading before the period, if any."""
    opening = [] if len(times) and times.iloc[0] <= period.start else [period.start]
    first, last = (pd.DatetimeIndex(edge, tz=period.end.tz) for edge in (opening, [period.end]))
    waits = pd.IntervalIndex.from_breaks(first.append([pd.DatetimeIndex(times), last]))
    return list(waits[(waits.length > gap_threshold(times, interval)) & (waits.right > period.start)])


def _within(readings: pd.DataFrame, period: ReportPeriod) -> pd.DataFrame:
    return readings[readings["time"].between(period.start, period.end, inclusive="left")]


def _time_standing(readings: pd.DataFrame, period: ReportPeriod) -> np.ndarray:
    """Give the microseconds of the period for which each reading was in force. An earlier sample covers none."""
    starts, start, end = readings["stands_from"].to_numpy(), period.start.value // 1000, period.end.value // 1000
    stops = np.minimum(starts + readings["stands_for"].to_numpy(), np.append(starts[1:], end)[: len(starts)])
    standing = np.clip(stops, start, end) - np.clip(starts, start, end)
    return standing * ~(readings["is_sample"].to_numpy() & (starts < start))
