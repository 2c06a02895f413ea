"""Data faults: a source that has gone quiet, and a tag that is silent, stuck, bad or ahead of the clock."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.alarms.reconciling import CLOCK_TOLERANCE
from engine.domain.alarms import Cause, Condition
from engine.domain.readings import Quality
from engine.domain.tags import Tag

_DAY = pd.Timedelta(days=1)
_RECENT_GAPS = 20
_FEWEST_GAPS = 2
_OVERDUE_AFTER_GAPS = 2
_SILENT_AFTER_UPDATES = 4
_SHORTEST_SILENCE = pd.Timedelta(minutes=15)
# Files that arrive within this time of each other are one delivery.
_ONE_SITTING = pd.Timedelta(hours=6)
_ONE_BURST = pd.Timedelta(seconds=30)


@dataclass(frozen=True)
class Source:
    """One kind of export, from a watched folder or imported by hand."""

    label: str
    folder: str
    deliveries: Sequence[pd.Timestamp]
    """When it brought new readings, in the order that it did."""

    @property
    def by_hand(self) -> bool:
        return not self.folder

    @property
    def name(self) -> str:
        return f"{self.label} ({self.folder})" if self.folder else self.label


def usual_gap(source: Source) -> pd.Timedelta | None:
    """The upper quartile of the recent gaps between deliveries; None until they show a rhythm."""
    gaps = pd.Series(source.deliveries).diff().dropna() if len(source.deliveries) > 1 else pd.Series()
    gaps = gaps[gaps > (_ONE_SITTING if source.by_hand else _ONE_BURST)].tail(_RECENT_GAPS) if len(gaps) else gaps
    if len(gaps) < _FEWEST_GAPS:
        return None
    usual = gaps.quantile(0.75, interpolation="higher")
    return max(usual, _DAY) if source.by_hand else usual


def source_fault(source: Source, now: pd.Timestamp) -> Condition | None:
    last = source.deliveries[-1]
    if last > now + CLOCK_TOLERANCE:  # the clock was set back, so its silence cannot be timed
        return Condition(Cause.FUTURE, source.name, now, value_at=last)
    usual = usual_gap(source)
    if usual is None or _silence(source, usual, now) <= max(_OVERDUE_AFTER_GAPS * usual, _SHORTEST_SILENCE):
        return None
    return Condition(Cause.STALE, source.name, last, usual_gap=usual)


def tag_faults(
    tag: Tag, latest: pd.DataFrame, interval: pd.Timedelta, source_reaches: pd.Timestamp, now: pd.Timestamp
) -> list[Condition]:
    """What is wrong at the end of a tag's readings, which carry a column `flat`.

    `source_reaches` is the newest reading that the tag's source has given for any tag.
    """
    faults = []
    newest = latest["time"].iloc[-1]
    if newest > now + CLOCK_TOLERANCE and not tag.known_ahead:
        faults.append(Condition(Cause.FUTURE, tag.name, now, tag_id=tag.id, value_at=newest))
    present = latest[latest["time"] <= now + CLOCK_TOLERANCE]
    if present.empty:
        return faults
    last = present.iloc[-1]
    # A historian that logs only changes leaves long pauses as a matter of course; a pause or two are outages.
    usual_pauses = present["time"].diff().dropna().nlargest(3).iloc[2:]
    allowed = max(_SILENT_AFTER_UPDATES * interval, _SHORTEST_SILENCE, *(2 * usual_pauses)) + tag.delay
    if interval and min(source_reaches, now) - last["time"] > allowed:
        faults.append(Condition(Cause.STALE, tag.name, last["time"], tag_id=tag.id, usual_gap=interval))
    for cause, holds in ((Cause.FLAT, present["flat"]), (Cause.BAD_QUALITY, present["quality"] == Quality.BAD)):
        if holds.iloc[-1]:
            since = present["time"][holds[::-1].cummin()[::-1]].iloc[0]
            faults.append(Condition(cause, tag.name, since, tag_id=tag.id, value=float(last["value"])))
    return faults


def _silence(source: Source, usual: pd.Timedelta, now: pd.Timestamp) -> pd.Timedelta:
    """Time since the last delivery, less the weekends of a daily source that has never delivered on one."""
    last = source.deliveries[-1]
    if usual < _DAY * 0.9 or usual > _DAY * 4 or any(time.day_of_week >= 5 for time in source.deliveries):
        return now - last
    weekend_days = np.busday_count(last.date(), (now + _DAY).date(), weekmask="Sat Sun")
    return now - last - int(weekend_days) * _DAY
