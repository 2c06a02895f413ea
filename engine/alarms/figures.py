"""How the alarm system itself is doing: the figures of ISA-18.2."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from engine.alarms.states import CALLS_FOR_ATTENTION
from engine.domain.watching.alarms import Alarm, AlarmKind, Event, JournalEntry

STANDING_AFTER = pd.Timedelta(hours=24)  # ISA-18.2 calls such an alarm stale
_MOST_FREQUENT = 10
_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class AlarmFigures:
    count: int
    per_day: float
    by_day: pd.DataFrame
    """A row for each day that had an alarm, and a column of counts for each `Kind`."""
    most_frequent: tuple[tuple[Alarm, int], ...]
    """The latest alarm of each point, with how many that point had."""
    median_to_acknowledge: pd.Timedelta | None
    longest_to_acknowledge: pd.Timedelta | None
    standing: tuple[Alarm, ...]


def measure(
    alarms: Sequence[Alarm], entries: Sequence[JournalEntry], start: pd.Timestamp | None, end: pd.Timestamp
) -> AlarmFigures:
    """Count alarms from `start`, or the first of them, until `end`. History that never sounded is left out."""
    sounded = [each for each in alarms if not each.historic and (start or each.raised_at) <= each.raised_at <= end]
    sounded.sort(key=lambda alarm: alarm.raised_at)
    first = start or (sounded[0].raised_at if sounded else end)
    latest = {alarm.condition.point: alarm for alarm in sounded}
    frequent = Counter(alarm.condition.point for alarm in sounded).most_common(_MOST_FREQUENT)
    days = pd.DataFrame([(alarm.raised_at.date(), alarm.kind) for alarm in sounded], columns=["day", "kind"])
    waits = pd.Series(_waits(entries, {alarm.id for alarm in sounded}), dtype="timedelta64[us]")
    return AlarmFigures(
        count=len(sounded),
        per_day=len(sounded) / max((end - first) / _DAY, 1),
        by_day=pd.crosstab(days["day"], days["kind"]).reindex(columns=list(AlarmKind), fill_value=0),
        most_frequent=tuple((latest[point], count) for point, count in frequent),
        median_to_acknowledge=waits.median() if len(waits) else None,
        longest_to_acknowledge=waits.max() if len(waits) else None,
        standing=tuple(alarm for alarm in alarms if alarm.active and end - alarm.raised_at > STANDING_AFTER),
    )


def _waits(entries: Sequence[JournalEntry], alarm_ids: set[int]) -> list[pd.Timedelta]:
    """List the times from each call for attention to the acknowledgement that answered it."""
    waits, called = [], dict[int, pd.Timestamp]()
    for entry in entries:
        if entry.event in CALLS_FOR_ATTENTION and entry.alarm_id in alarm_ids:
            called.setdefault(entry.alarm_id, entry.time)
        elif entry.event is Event.ACKNOWLEDGED and entry.alarm_id in called:
            waits.append(max(entry.time - called.pop(entry.alarm_id), pd.Timedelta(0)))
    return waits
