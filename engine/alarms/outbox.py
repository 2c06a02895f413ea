"""Decides which alarms a recipient is sent, and when."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from engine.domain.watching.alarms import Alarm
from engine.domain.watching.messages import Call, Outbox, Recipient, Sending

# ISA-18.2 calls ten alarms in ten minutes a flood at a console. A phone bears fewer; these are judgements.
FLOOD_MESSAGES = 5
FLOOD_WINDOW = pd.Timedelta(minutes=10)
MOST_IN_A_DIGEST = 30


def collect(outbox: Outbox, recipient: Recipient, alarms: Sequence[Alarm], now: pd.Timestamp) -> Outbox:
    """Queue those of the open alarms that have called for attention anew, and are this recipient's to hear of."""
    present = {alarm.id: alarm for alarm in alarms}
    waiting = {alarm.id: present.get(alarm.id, alarm) for alarm in outbox.waiting}
    calls = {}
    for alarm in (alarm for alarm in alarms if alarm.needs_acknowledging):
        call = outbox.calls.get(alarm.id) or Call(alarm.raised_at if alarm.calls <= 1 else now)
        has_waited = not recipient.after or abs(now - call.since) >= recipient.after  # the clock may have been set back
        if has_waited and alarm.priority >= recipient.lowest_priority and alarm.calls != call.queued:
            waiting[alarm.id], call = alarm, replace(call, queued=alarm.calls)
        calls[alarm.id] = call
    ranked = sorted(waiting.values(), key=lambda alarm: (-alarm.priority, not alarm.active, -alarm.id))
    left_out = outbox.left_out + len(ranked[MOST_IN_A_DIGEST:])
    return replace(outbox, calls=calls, waiting=tuple(ranked[:MOST_IN_A_DIGEST]), left_out=left_out)


def is_due(outbox: Outbox, now: pd.Timestamp) -> bool:
    """Tell whether to send what waits. In a flood it gathers, unless it is graver than anything sent lately."""
    if not outbox.waiting:
        return False
    recent = _recent(outbox, now)
    if len(recent) < FLOOD_MESSAGES or outbox.waiting[0].priority > max(each.priority for each in recent):
        return True
    return now - recent[-1].time >= FLOOD_WINDOW / FLOOD_MESSAGES


def after_sending(outbox: Outbox, now: pd.Timestamp) -> Outbox:
    recent = (*_recent(outbox, now), Sending(now, outbox.waiting[0].priority))
    return replace(outbox, waiting=(), left_out=0, recent=recent)


def daily_is_due(outbox: Outbox, recipient: Recipient, now: pd.Timestamp) -> bool:
    if recipient.daily_at is None:
        return False

    def day_of(time: pd.Timestamp) -> pd.Timestamp:
        return (time.tz_localize(None) - recipient.daily_at).normalize()

    return outbox.last_daily is None or day_of(outbox.last_daily) != day_of(now)


def _recent(outbox: Outbox, now: pd.Timestamp) -> list[Sending]:
    return [each for each in outbox.recent if now - FLOOD_WINDOW < each.time <= now]
