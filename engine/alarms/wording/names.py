"""What kinds, states and events are called, and how an amount is written."""

from engine.domain.language import tr, translatable
from engine.domain.watching.alarms import Alarm, AlarmKind, Event, State, Status
from engine.domain.watching.limits import Priority
from engine.permits.figures import Verdict

_KINDS = {
    AlarmKind.MEASURED: translatable("Measured"),
    AlarmKind.FORECAST: translatable("Forecast"),
    AlarmKind.FAULT: translatable("Data fault"),
}
_PRIORITIES = {
    Priority.LOW: translatable("Low"),
    Priority.MEDIUM: translatable("Medium"),
    Priority.HIGH: translatable("High"),
    Priority.URGENT: translatable("Urgent"),
}
_STATES = {
    State.NORMAL: translatable("Normal"),
    State.UNACKNOWLEDGED: translatable("Unacknowledged"),
    State.ACKNOWLEDGED: translatable("Acknowledged"),
    State.RETURNED: translatable("Returned, unacknowledged"),
    State.SHELVED: translatable("Shelved"),
    State.OUT_OF_SERVICE: translatable("Out of service"),
}
_EVENTS = {
    Event.HISTORY: translatable("Entered as history"),
    Event.RAISED: translatable("Raised"),
    Event.ESCALATED: translatable("Escalated"),
    Event.REVISED: translatable("Revised by late or corrected readings"),
    Event.RETURNED: translatable("Returned to normal"),
    Event.ACKNOWLEDGED: translatable("Acknowledged"),
    Event.COMMENTED: translatable("Comment"),
    Event.WITHDRAWN: translatable("Withdrawn, as its readings were undone or corrected"),
    Event.CORRECTED: translatable("No longer shown, as later readings correct it"),
    Event.RETIRED: translatable("Closed, as its limit was changed or removed"),
    Event.SHELVED: translatable("Shelved"),
    Event.UNSHELVED: translatable("No longer shelved"),
    Event.OUT_OF_SERVICE: translatable("Taken out of service"),
    Event.IN_SERVICE: translatable("Returned to service"),
    Event.LIMIT_SET: translatable("Limit set"),
    Event.LIMIT_CHANGED: translatable("Limit changed"),
    Event.LIMIT_REMOVED: translatable("Limit removed"),
    Event.RESULTS_ENTERED: translatable("Lab sheet entered"),
    Event.RESULT_CHANGED: translatable("Result changed"),
    Event.IMPORT_UNDONE: translatable("Import undone"),
    Event.PERIOD_EXCLUDED: translatable("Period excluded"),
    Event.EXCLUSION_REMOVED: translatable("Exclusion taken back"),
    Event.TAG_CHANGED: translatable("Tag changed"),
    Event.MODEL_CHANGED: translatable("Model in service changed"),
    Event.PLAN_CHANGED: translatable("Plan changed"),
    Event.HANDED_OVER: translatable("Shift handed over"),
    Event.TAKEN_OVER: translatable("Handover signed for"),
    Event.SOURCE_CHANGED: translatable("Source changed"),
    Event.MONITORING_STOPPED: translatable("Monitoring stopped"),
    Event.UNWATCHED: translatable("Not watched"),
    Event.RECIPIENT_SET: translatable("Recipient of messages set"),
    Event.RECIPIENT_REMOVED: translatable("Recipient of messages removed"),
}
_VERDICTS = {
    Verdict.COMPLIANT: translatable("Compliant"),
    Verdict.BREACH: translatable("In breach"),
    Verdict.INCOMPLETE: translatable("Incomplete"),
}
_STATUSES = {
    Status.BREACH: translatable("In breach"),
    Status.UNKNOWN: translatable("Unknown"),
    Status.OK: translatable("Complies"),
}
_NAMES = {
    Status: _STATUSES,
    AlarmKind: _KINDS,
    Priority: _PRIORITIES,
    State: _STATES,
    Event: _EVENTS,
    Verdict: _VERDICTS,
}


def name_of(member: AlarmKind | Priority | State | Status | Event | Verdict) -> str:
    return tr(_NAMES[type(member)][member])  # type: ignore[index]


def amount(value: float, unit: str, digits: int = 4) -> str:
    """Write significant digits, but never fewer than the whole part has."""
    digits = max(digits, len(f"{abs(value):.0f}"))
    return f"{float(f'{value:.{digits}g}'):.12g} {unit}".strip()


def digits_apart(value: float, bound: float) -> int:
    """Count the digits with which `amount` writes a value and its bound differently."""
    return next((count for count in range(4, 9) if amount(value, "", count) != amount(bound, "", count)), 4)


def describe_state(alarm: Alarm) -> str:
    if alarm.withdrawn:
        return tr("{state} (corrected)", state=name_of(alarm.state)) if alarm.is_open else tr("Withdrawn")
    return tr("History") if alarm.historic else name_of(alarm.state)
