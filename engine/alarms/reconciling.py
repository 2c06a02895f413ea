"""Bringing the journal's alarms into line with what is now known."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import pandas as pd

from engine.alarms.episodes import USUAL_DEADBAND, is_worse
from engine.alarms.states import AlarmChange
from engine.domain.watching.alarms import Alarm, Condition, Event

CLOCK_TOLERANCE = pd.Timedelta(minutes=15)
"""How far a logger's clock may run ahead of the PC's."""
MOST_FROM_BEFORE = 20
"""How many breaches one import that fills in a tag's history can sound. Earlier ones are filed as history."""
_NEVER = pd.Timestamp.max.tz_localize("UTC")


@dataclass(frozen=True)
class Past:
    """Which of a limit's breaches are no news."""

    history_ends: pd.Timestamp | None
    """Where the readings ended when it was first checked. None at that check, when every ended breach is history."""
    nothing_new_before: pd.Timestamp | None = None
    """No earlier reading was added, so a known breach that comes out split or joined differently there is no news."""
    rules_changed: bool = False
    """An earlier release checked those readings, so neither is an ended breach that it did not find."""


def reconcile_breaches(
    known: Sequence[Alarm], found: Sequence[Condition], now: pd.Timestamp, past: Past
) -> list[AlarmChange]:
    """List what must change so that each breach found has one alarm, and no alarm is left without a breach.

    Both are one limit's, over the same stretch and in time order.
    """
    changes: list[AlarmChange] = []
    unmatched = {alarm.id: alarm for alarm in known}
    starts = [alarm.condition.started for alarm in known]
    reaches = list(accumulate((alarm.condition.ended or _NEVER for alarm in known), max))
    news = []
    # An earlier release gave a run of samples one alarm. The last of them, which may still stand, takes it over.
    inherited = [breach for breach in found if past.rules_changed and _is_old(breach, past)]
    for breach in (*reversed(inherited), *found[len(inherited) :]):
        nearby = known[bisect_right(reaches, breach.started) : bisect_left(starts, breach.ended or _NEVER)]
        alike = [alarm for alarm in nearby if _is_same_breach(alarm.condition, breach)]
        same = [unmatched.pop(alarm.id) for alarm in alike if alarm.id in unmatched]
        is_old = _is_old(breach, past) and (bool(alike) or past.rules_changed)
        if same:
            changes.extend(_carried_on(same, breach, now, is_old))
        elif (is_old or past.history_ends is None) and not stands(breach, now):
            changes.append(AlarmChange(Alarm(breach, now)).then(Event.HISTORY))
        else:
            news.append(breach)
    backlog = [each for each in news if past.history_ends and (each.ended or _NEVER) < min(past.history_ends, now)]
    filed = {breach.started for breach in backlog[:-MOST_FROM_BEFORE]}
    for breach in news:
        change = AlarmChange(Alarm(breach, now))
        changes.append(
            change.then(Event.HISTORY) if breach.started in filed else _settled(change.then(Event.RAISED), now)
        )
    return [*changes, *(AlarmChange(alarm).then(Event.CORRECTED) for alarm in unmatched.values())]


def reconcile_present(active: Sequence[Alarm], present: Sequence[Condition], now: pd.Timestamp) -> list[AlarmChange]:
    """Do the same for warnings and data faults, which either hold now or do not."""
    changes = []
    unmatched = {alarm.condition.identity: alarm for alarm in active}
    for identity, condition in {each.identity: each for each in present}.items():
        alarm = unmatched.pop(identity, None)
        if alarm is None:
            changes.append(AlarmChange(Alarm(condition, now)).then(Event.RAISED))
            continue
        before = alarm.condition
        change = AlarmChange(replace(alarm, condition=replace(condition, started=before.started)))
        if condition.level > before.level:
            changes.append(change.then(Event.ESCALATED))
        elif change.alarm != alarm:
            changes.append(change)
    still_present = {each.identity for each in present}
    for alarm in (each for each in active if each.condition.identity not in still_present):
        changes.append(AlarmChange(replace(alarm, condition=replace(alarm.condition, ended=now))).then(Event.RETURNED))
    return changes


def raise_ended(condition: Condition, now: pd.Timestamp) -> AlarmChange:
    """Sound for something that was over by the time that it became known."""
    return AlarmChange(Alarm(condition, now)).then(Event.RAISED).then(Event.RETURNED)


def stands(breach: Condition, now: pd.Timestamp) -> bool:
    """Tell whether a breach still stands. A compliant reading that is dated in the future ends nothing yet."""
    return breach.ended is None or breach.ended > now + CLOCK_TOLERANCE


def _is_old(breach: Condition, past: Past) -> bool:
    decided = breach.started if past.rules_changed else breach.ended
    return bool(decided and past.nothing_new_before and decided < past.nothing_new_before)


def _carried_on(same: Sequence[Alarm], breach: Condition, now: pd.Timestamp, is_old: bool) -> Iterator[AlarmChange]:
    """Let one alarm carry the breach on. Others, which it has turned out to join up, hand over to it."""
    kept = max(same, key=lambda alarm: (not alarm.acknowledged, alarm.active))
    change = AlarmChange(replace(kept, condition=breach))
    if not is_old and (news := _news(same, breach, now)):
        change = change.then(news)
    elif stands(breach, now) and not kept.active:
        change = change.then(Event.REVISED)
    change = _settled(change, now)
    if change.events or change.alarm != kept:
        yield change
    yield from (AlarmChange(alarm).then(Event.WITHDRAWN) for alarm in same if alarm is not kept)


def _news(same: Sequence[Alarm], breach: Condition, now: pd.Timestamp) -> Event | None:
    known = {(spell.level, spell.started) for alarm in same for spell in alarm.condition.escalations}
    if any((spell.level, spell.started) not in known for spell in breach.escalations):
        return Event.ESCALATED
    before = same[0]
    is_confirmed = before.condition.doubtful and not breach.doubtful and before.acknowledged and not before.historic
    return Event.REVISED if len(same) > 1 or is_confirmed or _has_grown(before.condition, breach, now) else None


def _settled(change: AlarmChange, now: pd.Timestamp) -> AlarmChange:
    return change.then(Event.RETURNED) if change.alarm.active and not stands(change.alarm.condition, now) else change


def _has_grown(before: Condition, breach: Condition, now: pd.Timestamp) -> bool:
    """Tell whether the breach is more than the alarm told of. That a standing one goes on is no news."""
    if breach.started > (before.value_at or before.started):  # what the alarm told of is no longer part of it
        return True
    if breach.by_itself:  # nor is it that a running period's mean moves, or that a late reading nudges it
        assert breach.limit
        is_running = breach.period_ends is not None and breach.period_ends > now
        return not is_running and is_worse(breach, before, by=USUAL_DEADBAND * abs(breach.limit.value))
    if breach.started < before.started:
        return True
    if before.ended is None:
        return False
    return breach.ended is None or breach.ended > before.ended or is_worse(breach, before)


def _is_same_breach(one: Condition, other: Condition) -> bool:
    if one.by_itself and other.by_itself:
        return one.started == other.started
    return other.started < (one.ended or _NEVER) and one.started < (other.ended or _NEVER)
