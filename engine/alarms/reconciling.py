"""Bringing the journal's alarms into line with what is now known."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from engine.alarms.episodes import is_worse
from engine.alarms.states import Change
from engine.domain.alarms import Alarm, Condition, Event

CLOCK_TOLERANCE = pd.Timedelta(minutes=15)
"""How far a logger's clock may run ahead of the PC's."""


def reconcile_breaches(
    known: Sequence[Alarm],
    found: Sequence[Condition],
    now: pd.Timestamp,
    first_check: bool,
    nothing_new_before: pd.Timestamp | None = None,
) -> list[Change]:
    """What must change so that each breach found has one alarm, and no alarm is left without a breach.

    Both are one limit's, over the same stretch and in time order. Before `nothing_new_before` no reading was added,
    so a known breach that comes out split or joined differently there is no news.
    """
    changes: list[Change] = []
    unmatched = {alarm.id: alarm for alarm in known}
    starts = [alarm.condition.started for alarm in known]
    for breach in found:
        first = max(bisect_right(starts, breach.started) - 1, 0)
        last = len(known) if breach.ended is None else bisect_right(starts, breach.ended)
        overlapping = [alarm for alarm in known[first:last] if _overlap(alarm.condition, breach)]
        same = [unmatched.pop(alarm.id) for alarm in overlapping if alarm.id in unmatched]
        is_old = bool(overlapping and breach.ended and nothing_new_before and breach.ended < nothing_new_before)
        if same:
            changes.extend(_carried_on(same, breach, now, is_old))
        elif (first_check or is_old) and not stands(breach, now):
            changes.append(Change(Alarm(breach, now)).then(Event.HISTORY))
        else:
            changes.append(_settled(Change(Alarm(breach, now)).then(Event.RAISED), now))
    changes.extend(Change(alarm).then(Event.WITHDRAWN) for alarm in unmatched.values())
    return changes


def reconcile_present(active: Sequence[Alarm], present: Sequence[Condition], now: pd.Timestamp) -> list[Change]:
    """The same for warnings and data faults, which either hold now or do not."""
    changes = []
    unmatched = {alarm.condition.point: alarm for alarm in active}
    for condition in {each.point: each for each in present}.values():
        alarm = unmatched.pop(condition.point, None)
        if alarm is None:
            changes.append(Change(Alarm(condition, now)).then(Event.RAISED))
            continue
        before = alarm.condition
        change = Change(replace(alarm, condition=replace(condition, started=before.started)))
        if condition.level > before.level:
            changes.append(change.then(Event.ESCALATED))
        elif change.alarm != alarm:
            changes.append(change)
    for alarm in unmatched.values():
        changes.append(Change(replace(alarm, condition=replace(alarm.condition, ended=now))).then(Event.RETURNED))
    return changes


def stands(breach: Condition, now: pd.Timestamp) -> bool:
    """A compliant reading that is dated in the future ends nothing yet."""
    return breach.ended is None or breach.ended > now + CLOCK_TOLERANCE


def _carried_on(same: Sequence[Alarm], breach: Condition, now: pd.Timestamp, is_old: bool) -> Iterator[Change]:
    """One alarm carries the breach on. Others, which it has turned out to join up, hand over to it."""
    kept = max(same, key=lambda alarm: (not alarm.acknowledged, alarm.active))
    change = Change(replace(kept, condition=breach))
    if not is_old and (news := _news(same, breach)):
        change = change.then(news)
    change = _settled(change, now)
    if change.events or change.alarm != kept:
        yield change
    yield from (Change(alarm).then(Event.WITHDRAWN) for alarm in same if alarm is not kept)


def _news(same: Sequence[Alarm], breach: Condition) -> Event | None:
    known = {(spell.level, spell.started) for alarm in same for spell in alarm.condition.escalations}
    if any((spell.level, spell.started) not in known for spell in breach.escalations):
        return Event.ESCALATED
    return Event.REVISED if len(same) > 1 or _has_grown(same[0].condition, breach) else None


def _settled(change: Change, now: pd.Timestamp) -> Change:
    return change.then(Event.RETURNED) if change.alarm.active and not stands(change.alarm.condition, now) else change


def _has_grown(before: Condition, breach: Condition) -> bool:
    """Whether the breach is more than the alarm told of. That a standing one goes on is no news."""
    if breach.started < before.started:
        return True
    if before.ended is None:
        return False
    return breach.ended is None or breach.ended > before.ended or is_worse(breach, before)


def _overlap(one: Condition, other: Condition) -> bool:
    return (one.ended is None or other.started < one.ended) and (other.ended is None or one.started < other.ended)
