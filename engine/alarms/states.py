"""The life of one alarm (ISA-18.2), as pure functions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import pandas as pd

from engine.domain.watching.alarms import Alarm, Condition, Event, Suppression

CALLS_FOR_ATTENTION = frozenset({Event.RAISED, Event.ESCALATED, Event.REVISED})


@dataclass(frozen=True)
class AlarmChange:
    """An alarm as it now stands, and what the journal should say happened to it, if anything."""

    alarm: Alarm
    events: tuple[Event, ...] = ()

    def then(self, event: Event) -> "AlarmChange":
        return AlarmChange(advance(self.alarm, event), (*self.events, event))


def advance(alarm: Alarm, event: Event) -> Alarm:
    """Return the alarm after an event. Only a person, or the loss of what it rested on, settles an alarm."""
    match event:
        case Event.RAISED | Event.ESCALATED | Event.REVISED:
            return replace(alarm, active=True, acknowledged=False, historic=False, calls=alarm.calls + 1)
        case Event.RETURNED:
            return replace(alarm, active=False)
        case Event.ACKNOWLEDGED:
            return replace(alarm, acknowledged=True)
        case Event.HISTORY:
            return replace(alarm, active=False, acknowledged=True, historic=True)
        case Event.WITHDRAWN:
            return replace(alarm, active=False, acknowledged=True, withdrawn=True)
        case Event.CORRECTED:
            return replace(alarm, active=False, withdrawn=True)
        case Event.RETIRED:
            return replace(alarm, active=False, acknowledged=True)
        case Event.UNSHELVED | Event.IN_SERVICE if alarm.active:
            return replace(alarm, acknowledged=False, calls=alarm.calls + 1)
    return alarm


def has_run_out(suppression: Suppression, now: pd.Timestamp) -> bool:
    """Tell whether a shelf is over. It also is once the clock is set back before its start, which would stretch it."""
    return suppression.until is not None and not suppression.since <= now < suppression.until


def covers(suppression: Suppression, condition: Condition) -> bool:
    return suppression.target in (condition.point, condition.equipment)


def with_suppression(alarm: Alarm, suppressions: Iterable[Suppression], now: pd.Timestamp) -> Alarm:
    """Return the alarm under whichever suppression holds now. Being out of service outranks a shelf."""
    holding = [each for each in suppressions if covers(each, alarm.condition) and not has_run_out(each, now)]
    return replace(alarm, suppression=min(holding, key=lambda each: each.until is not None, default=None))
