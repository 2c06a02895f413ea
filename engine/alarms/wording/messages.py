"""Words the messages that are sent to people away from the screen."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from engine.alarms.status import LimitStatus
from engine.alarms.wording.alarms import describe_particulars, describe_with_note
from engine.alarms.wording.names import describe_state, name_of
from engine.domain.clock import format_time
from engine.domain.durations import describe_duration
from engine.domain.language import tr, translatable
from engine.domain.watching.alarms import Alarm, AlarmKind, Status
from engine.domain.watching.limits import Priority
from engine.domain.watching.messages import Message, Outbox, Recipient

_USUAL_ADVICE = {
    AlarmKind.MEASURED: translatable("Check the process and the instrument, then acknowledge the alarm in Clearwell."),
    AlarmKind.FORECAST: translatable("See in Clearwell what drives the forecast, and act before the limit is passed."),
    AlarmKind.FAULT: translatable("Mend the cause, then acknowledge the alarm in Clearwell."),
}


def alarm_message(
    plant: str, recipient: Recipient, outbox: Outbox, statuses: Sequence[LimitStatus], now: pd.Timestamp
) -> Message:
    """Word all that waits as one message, which is a digest if there are several alarms."""
    first, count = outbox.waiting[0], len(outbox.waiting) + outbox.left_out
    about = f"{first.condition.subject} · {name_of(first.kind)} · {name_of(first.priority)}"
    title = tr("{count} alarms, first {about}", count=count, about=about) if count > 1 else about
    opening = tr("{plant}, {time}", plant=plant, time=format_time(now))
    if recipient.after:
        opening += "\n" + tr("Nobody acknowledged this within {time}.", time=describe_duration(recipient.after))
    parts = [opening, *(_describe(alarm, statuses, now) for alarm in outbox.waiting)]
    if outbox.left_out:
        parts.append(tr("Less pressing alarms that are not listed here: {count}.", count=outbox.left_out))
    return _message(plant, title, "\n\n".join(parts))


def daily_message(plant: str, alarms: Sequence[Alarm], statuses: Sequence[LimitStatus], now: pd.Timestamp) -> Message:
    lines = [
        tr("Clearwell is still watching {plant} at {time}.", plant=plant, time=format_time(now)),
        describe_counts(alarms, statuses),
        *(f"{each.tag.name} · {name_of(each.status)}: {each.reason}" for each in statuses if each.status != Status.OK),
    ]
    return _message(plant, tr("Still watching"), "\n".join(lines))


def trial_message(plant: str, recipient: Recipient) -> Message:
    body = tr("This is a test from Clearwell at {plant}. Nothing needs doing.", plant=plant)
    return _message(plant, tr("Test message"), f"{body}\n{describe_recipient(recipient)}")


def describe_counts(alarms: Sequence[Alarm], statuses: Sequence[LimitStatus]) -> str:
    """Count the limits of each status, and the alarms that wait."""
    counts = Counter(each.status for each in statuses)
    return tr(
        "Limits in breach: {breach}. Unknown: {unknown}. Complying: {ok}. Alarms to acknowledge: {waiting}.",
        waiting=sum(alarm.needs_acknowledging for alarm in alarms),
        **{status.value: counts[status] for status in Status},
    )


def describe_recipient(recipient: Recipient) -> str:
    """Say what a recipient is sent."""
    sentences = [
        tr("Every alarm is sent.")
        if recipient.lowest_priority is Priority.LOW
        else tr("Alarms of priority {priority} or above are sent.", priority=name_of(recipient.lowest_priority))
    ]
    if recipient.after:
        sentences.append(tr("They go only after {time} unacknowledged.", time=describe_duration(recipient.after)))
    if recipient.daily_at is not None:
        time = f"{pd.Timestamp(0) + recipient.daily_at:%H:%M}"
        sentences.append(tr("A daily message at {time} says that Clearwell is still watching.", time=time))
    return " ".join(sentences)


def _describe(alarm: Alarm, statuses: Sequence[LimitStatus], now: pd.Timestamp) -> str:
    condition = alarm.condition
    lines = [describe_with_note(condition, now)]
    if not (condition.limit and condition.limit.note):
        advice = tr(_USUAL_ADVICE[alarm.kind]) if alarm.active else tr("It is over. Review it in Clearwell.")
        lines.append(tr("What to do: {note}", note=advice))
    if alarm.kind is AlarmKind.FORECAST:  # a warning alone does not say where the tag stands
        lines[1:1] = [each.reason for each in statuses if each.limit.id == condition.limit_id]
    if alarm.id:
        lines.append(f"{name_of(alarm.priority)} · {describe_state(alarm)} · {describe_particulars(alarm)}")
    return "\n".join(lines)


def _message(plant: str, title: str, body: str) -> Message:
    return Message(" ".join(f"{plant}: {title}".split()), body)  # a subject is one line
