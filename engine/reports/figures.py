"""One tag's period in numbers: its range, the time that it spent in each class, and its gaps."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.alarms.averages import each_until_the_next
from engine.cleaning.flags import has
from engine.cleaning.times import microseconds
from engine.domain.envelope import Envelope, longest_step
from engine.domain.flags import DOUBTFUL, NOT_MEASURED
from engine.domain.limits import ClassBand, ClassScale
from engine.reports.periods import Period

_MOST_POINTS_DRAWN = 3_000
_MICROSECOND = pd.Timedelta(microseconds=1)


@dataclass(frozen=True)
class Figures:
    """A value is None where the period has no reading to give it."""

    count: int
    doubtful: int
    lowest: float | None
    highest: float | None
    last: float | None
    mean: float | None
    """Weighted by time."""
    covered: pd.Timedelta
    in_class: tuple[tuple[ClassBand, pd.Timedelta], ...]


@dataclass(frozen=True)
class Gap:
    start: pd.Timestamp
    end: pd.Timestamp


def figures_of(readings: pd.DataFrame, interval: pd.Timedelta, scale: ClassScale | None, period: Period) -> Figures:
    """`readings` are flagged, and begin early enough to hold the one that still stands when the period starts.

    Doubtful readings count, since a peak may be the event. Only those that say nothing about the water are left out.
    """
    logged = _within(readings, period)
    sound = readings[~has(readings["flags"], NOT_MEASURED)]
    values, weights = sound["value"].to_numpy(), _time_standing(sound, interval, period)
    inside = _within(sound, period)["value"]
    lowest, highest, last = map(float, (inside.min(), inside.max(), inside.iloc[-1])) if len(inside) else [None] * 3
    ranks = scale.ranks(values) if scale else None
    return Figures(
        count=len(logged),
        doubtful=int(has(logged["flags"], DOUBTFUL).sum()),
        lowest=lowest,
        highest=highest,
        last=last,
        mean=float(np.average(values, weights=weights)) if weights.any() else None,
        covered=weights.sum() * _MICROSECOND,
        in_class=tuple((band, weights[ranks == band.rank].sum() * _MICROSECOND) for band in scale.bands)
        if scale
        else (),
    )


def trend_of(readings: pd.DataFrame, interval: pd.Timedelta, period: Period) -> pd.Series:
    """Raw readings, thinned where they are too many to draw but with every peak and dip kept."""
    readings = _within(readings, period)
    if readings.empty:
        return pd.Series([], pd.DatetimeIndex([]), float)
    envelope = Envelope(readings["time"], readings["value"].to_numpy(), longest_step(readings["time"], interval))
    drawn = envelope.between(envelope.seconds[0], envelope.seconds[-1], _MOST_POINTS_DRAWN)
    breaks = np.flatnonzero(~drawn.joined[:-1])
    seconds = np.insert(drawn.seconds, breaks + 1, drawn.seconds[breaks])
    return pd.Series(np.insert(drawn.values, breaks + 1, np.nan), pd.to_datetime(seconds, unit="s").round("ms"))


def gaps_in(times: pd.Series, interval: pd.Timedelta, period: Period) -> list[Gap]:
    """`times` begin with the last reading before the period, if there is one. The last gap is cut at its end."""
    opening = [] if len(times) and times.iloc[0] <= period.start else [period.start]
    edges = pd.DatetimeIndex(opening, tz=period.end.tz).append(
        [pd.DatetimeIndex(times), pd.DatetimeIndex([period.end])]
    )
    starts, ends = edges[:-1], edges[1:]
    is_gap = (ends - starts > longest_step(times, interval)) & (ends > period.start)
    return list(map(Gap, starts[is_gap], ends[is_gap]))


def _within(readings: pd.DataFrame, period: Period) -> pd.DataFrame:
    return readings[readings["time"].between(period.start, period.end, inclusive="left")]


def _time_standing(readings: pd.DataFrame, interval: pd.Timedelta, period: Period) -> np.ndarray:
    """The microseconds of the period for which each reading was the one in force."""
    spans = each_until_the_next(microseconds(readings["time"]), interval // _MICROSECOND)
    starts, stops = (np.clip(times, period.start.value // 1000, period.end.value // 1000) for times in spans)
    return stops - starts
