"""Telling when a source or a tag is overdue, from how it has been measured and delivered so far."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.alarms.reconciling import CLOCK_TOLERANCE
from engine.domain.watching.alarms import Cause, Condition

FIRST_GAP = pd.Timedelta(days=1)
"""The time between deliveries that is assumed until they show a rhythm, and the least for those made by hand."""
_LONGEST_FIRST_GAP = pd.Timedelta(days=7)
"""A second import by hand is taken to show the rhythm, if that is weekly at most."""
_NO_TIME = pd.Timedelta(0)
# Judgements, so that one late delivery raises nothing and a rhythm that changes is learned within weeks.
_RECENT_GAPS = 20
_FEWEST_GAPS = 2
_OVERDUE_AFTER_GAPS = 2
_SHORTEST_SILENCE = pd.Timedelta(minutes=15)
_LONGEST_LAG = pd.Timedelta(days=45)
"""Readings that are older than this on arrival are an archive, however regularly they come."""
# Files that arrive within this time of each other are one delivery.
_ONE_SITTING = pd.Timedelta(hours=6)
_ONE_BURST = pd.Timedelta(seconds=30)
_STREAM = pd.Timedelta(minutes=5)
"""A burst that has gone on for this long is a source that delivers every few seconds."""


@dataclass(frozen=True)
class SourceHistory:
    """One kind of export, from a watched folder or imported by hand."""

    key: str
    label: str
    folder: str
    deliveries: pd.DatetimeIndex
    """When it brought new readings, in the order that it did."""
    newest: pd.DatetimeIndex
    """The newest reading in each."""

    @property
    def name(self) -> str:
        return f"{self.label} ({self.folder})" if self.folder else self.label


@dataclass(frozen=True)
class Arrivals:
    """The imports that brought one tag newer readings, whichever file or folder they came from."""

    deliveries: pd.DatetimeIndex
    newest: pd.DatetimeIndex
    """The tag's newest reading in each."""
    newest_of_any: pd.DatetimeIndex
    source_key: str
    folder: str
    """Both are those of the last."""
    others_reach: pd.Timestamp | None
    """The newest reading that the same export, or one that has taken its place, has since brought for any tag."""
    others_ever_reach: pd.Timestamp | None
    """The same over earlier imports too, since files may arrive out of order."""


@dataclass(frozen=True)
class LastReading:
    time: pd.Timestamp
    known: pd.Timestamp
    """When it could first be known: after the end of its day if it has only a date, and after any lab delay."""
    step: pd.Timedelta
    longest_pause: pd.Timedelta
    is_sample: bool = False


@dataclass(frozen=True)
class Schedule:
    """When a tag's next reading is overdue."""

    due: pd.Timestamp
    left_behind: bool = False
    """Its export has gone on without it, as after a column is renamed."""
    is_kept_up: bool = False
    """Its deliveries have a rhythm, or the last one reached up to its own time, so the next will carry it on."""
    rests_at_weekends_from: pd.Timestamp | None = None

    def is_overdue(self, now: pd.Timestamp) -> bool:
        return self.left_behind or now - _weekends(self.rests_at_weekends_from, now) > self.due


def usual_gap(deliveries: pd.DatetimeIndex, newest: pd.DatetimeIndex, by_hand: bool) -> pd.Timedelta | None:
    """Give the upper quartile of the recent gaps between deliveries, or None until they show a rhythm."""
    ends = _ends_of_sittings(deliveries, newest, by_hand)
    if not by_hand and deliveries[-1] - deliveries[ends[-1] + 1 if len(ends) else 0] >= _STREAM:
        return _ONE_BURST
    if len(ends) < _FEWEST_GAPS:
        return None
    usual = (deliveries[ends + 1] - deliveries[ends]).to_series().quantile(0.75, interpolation="higher")
    return max(usual, FIRST_GAP) if by_hand else usual


def source_fault(source: SourceHistory, now: pd.Timestamp) -> Condition | None:
    last = source.deliveries[-1]
    if last > now + CLOCK_TOLERANCE:  # the clock was set back, so its silence cannot be timed
        return Condition(Cause.FUTURE, source.name, now, value_at=last)
    usual = usual_gap(source.deliveries, source.newest, not source.folder)
    if usual is None:
        return None
    due = last + max(_OVERDUE_AFTER_GAPS * usual, _SHORTEST_SILENCE)
    schedule = Schedule(due, rests_at_weekends_from=_rests_at_weekends_from(source.deliveries, usual))
    return Condition(Cause.STALE, source.name, last, usual_gap=usual) if schedule.is_overdue(now) else None


def schedule_of(last: LastReading, arrivals: Arrivals | None) -> Schedule:
    """Allow a tag its longest usual pause or two deliveries, and the time that its readings usually take to arrive."""
    if arrivals is None:
        return Schedule(last.known + max(last.longest_pause, _OVERDUE_AFTER_GAPS * FIRST_GAP))
    deliveries, by_hand = arrivals.deliveries, not arrivals.folder
    usual = usual_gap(deliveries, arrivals.newest, by_hand)
    earlier = _ends_of_sittings(deliveries, arrivals.newest, by_hand) if usual else np.zeros(0, int)
    first_gap = deliveries[-1] - deliveries[0] if by_hand else FIRST_GAP
    gap = usual or min(max(first_gap, FIRST_GAP), _LONGEST_FIRST_GAP)
    usual_lag = min(_median(deliveries[earlier] - arrivals.newest[earlier]), _LONGEST_LAG)
    lag = min(max(deliveries[-1] - last.known, _NO_TIME), usual_lag + gap)
    usually_behind = _median(arrivals.newest_of_any[earlier] - arrivals.newest[earlier])
    # A slow analysis, such as BOD5, may be filled in by itself long after the rest of its row.
    reach = arrivals.others_reach if last.is_sample else arrivals.others_ever_reach
    behind = reach - last.known if reach else _NO_TIME
    return Schedule(
        due=last.known + lag + max(last.longest_pause, _OVERDUE_AFTER_GAPS * gap),
        left_behind=behind > last.longest_pause + usually_behind,
        is_kept_up=usual is not None or deliveries[-1] - last.known <= last.longest_pause,
        rests_at_weekends_from=_rests_at_weekends_from(deliveries, max(gap, last.step)),
    )


def _ends_of_sittings(deliveries: pd.DatetimeIndex, newest: pd.DatetimeIndex, by_hand: bool) -> np.ndarray:
    """Find the recent deliveries after which there was a wait for the next.

    However short, it is a wait if the readings moved on by about as much, as they do in a stream and not in a burst.
    """
    waits, moved_on = deliveries[1:] - deliveries[:-1], newest[1:] - newest[:-1]
    keeps_pace = (waits < 2 * moved_on) & (moved_on < 2 * waits)
    return np.flatnonzero(waits > _ONE_SITTING if by_hand else (waits > _ONE_BURST) | keeps_pace)[-_RECENT_GAPS:]


def _median(durations: Sequence[pd.Timedelta]) -> pd.Timedelta:
    return max(pd.Series(durations).median(), _NO_TIME) if len(durations) else _NO_TIME


def _rests_at_weekends_from(deliveries: pd.DatetimeIndex, gap: pd.Timedelta) -> pd.Timestamp | None:
    """Give the last delivery, if they are about daily and none has come at a weekend."""
    is_daily = 0.9 * FIRST_GAP <= gap <= 4 * FIRST_GAP
    return deliveries[-1] if is_daily and (deliveries.day_of_week < 5).all() else None


def _weekends(since: pd.Timestamp | None, now: pd.Timestamp) -> pd.Timedelta:
    days = np.busday_count(since.date(), now.date() + pd.Timedelta(days=1), weekmask="Sat Sun") if since else 0
    return pd.Timedelta(days=max(int(days), 0))
