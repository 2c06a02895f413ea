"""Alarms and journal entries in plain sentences."""

import pandas as pd

from engine.alarms.wording.limits import describe_limit, describe_settings
from engine.alarms.wording.names import amount, digits_apart, name_of
from engine.alarms.wording.outlooks import period_warning_sentences
from engine.alarms.wording.periods import figure_name, period_name
from engine.alarms.wording.tags import describe_edit
from engine.domain.clock import format_time
from engine.domain.durations import describe_duration
from engine.domain.forecasts import Side
from engine.domain.language import tr, translatable
from engine.domain.measurements.readings import Qualifier
from engine.domain.watching.alarms import UNSOUND, Alarm, AlarmKind, Cause, Condition, JournalEntry
from engine.domain.watching.limits import Basis, Limit, class_name, outward, worse_than
from engine.permits.periods import period_of, prorating

_BREACHES = {
    Side.ABOVE: translatable("{tag} reached {value}, above {bound} ({limit})."),
    Side.BELOW: translatable("{tag} fell to {value}, below {bound} ({limit})."),
}
_MEAN_BREACHES = {
    Side.ABOVE: translatable("{figure} of {tag} for {period}: {value}, above {bound} ({limit})."),
    Side.BELOW: translatable("{figure} of {tag} for {period}: {value}, below {bound} ({limit})."),
}
_UNUSUAL = {
    Side.ABOVE: translatable("{tag} rose {value} above its recent level; more than {bound} is unusual."),
    Side.BELOW: translatable("{tag} fell {value} below its recent level; more than {bound} is unusual."),
}
_FORECASTS = {
    Side.ABOVE: translatable("{tag} is forecast ({percent} %) to rise above {bound} ({limit}) by {end}."),
    Side.BELOW: translatable("{tag} is forecast ({percent} %) to fall below {bound} ({limit}) by {end}."),
}
_PAST_FORECASTS = {
    Side.ABOVE: translatable("{tag} was forecast ({percent} %) to rise above {bound} ({limit}) by {end}."),
    Side.BELOW: translatable("{tag} was forecast ({percent} %) to fall below {bound} ({limit}) by {end}."),
}
_ESTIMATES = {
    Side.ABOVE: translatable("{tag} is estimated ({percent} %) to be above {bound} ({limit}). Check it with a sample."),
    Side.BELOW: translatable("{tag} is estimated ({percent} %) to be below {bound} ({limit}). Check it with a sample."),
}
_FAULTS = {
    Cause.STALE: translatable("Nothing new from {subject} since {since}; the usual gap is {gap}."),
    Cause.FLAT: translatable("{subject} has not moved since {since}. Check the instrument."),
    Cause.BAD_QUALITY: translatable("{subject} is marked as bad or uncertain since {since}. Check the instrument."),
    Cause.ZERO: translatable("{subject} has read zero since {since}. Check the instrument and its link."),
    Cause.IMPOSSIBLE: translatable("{subject} has shown impossible values since {since}. Check the instrument."),
    Cause.EXCLUDED: translatable("The readings of {subject} are excluded since {since}."),
    Cause.INCONCLUSIVE: translatable(
        "The readings of {subject} since {since} do not show on which side of the limit it is. Check with a sample."
    ),
    Cause.INCOMPLETE: translatable("{subject} has too few sound readings to judge the period from {since}."),
    Cause.NO_FLOW: translatable("{subject} has a sample from {since} with no flow. Type in the flow of that day."),
    Cause.NO_PART: translatable("{subject} has a sample from {since} with a part missing. Type in that result."),
    Cause.NO_READINGS: translatable("{subject} has no readings. Import some, or remove its limits."),
    Cause.FUTURE: translatable(
        "{subject} has data dated {dated}, ahead of this PC's clock. Check the clock, the time zone and the dates."
    ),
    Cause.LOST_FOLDER: translatable(
        "The source {subject} cannot be read since {since}. Monitoring > Sources says why."
    ),
    Cause.WRONG_UNIT: translatable("A limit on {subject} is not being checked, as the units differ. Set it again."),
    Cause.HELD_FILE: translatable(
        "Readings in {subject} have not been imported since {since}. Answer, or set them aside."
    ),
    Cause.CHECK_FAILED: translatable("The limits of {subject} could not be checked. The log says why."),
    Cause.FORECAST_FAILED: translatable("{subject} could not be forecast, so no warning can come. The log says why."),
    Cause.CHECKS_STOPPED: translatable("No limit has been checked since {since}. Restart Clearwell, and read its log."),
    Cause.SEND_FAILED: translatable(
        "Messages to {subject} could not be sent since {since}. Check the network, and test the address."
    ),
    Cause.MESSAGES_OFF: translatable("No message goes to {subject} from this PC. Enter its address, or remove it."),
    Cause.PUBLISH_FAILED: translatable(
        "The status page or a report could not be written to {subject} since {since}. Check the drive or network."
    ),
    Cause.LOW_DISK: translatable(
        "The disk that holds {subject} has no room for a backup. Free some space before it fills and the checks stop."
    ),
    Cause.BACKUP_FAILED: translatable("{subject} could not be backed up since {since}. File > Back up now says why."),
}
_FAULT_NAMES = {
    Cause.STALE: translatable("Overdue data"),
    Cause.FLAT: translatable("Flat line"),
    Cause.BAD_QUALITY: translatable("Bad quality"),
    Cause.ZERO: translatable("Drop to zero"),
    Cause.IMPOSSIBLE: translatable("Impossible value"),
    Cause.EXCLUDED: translatable("Excluded"),
    Cause.INCONCLUSIVE: translatable("Inconclusive readings"),
    Cause.INCOMPLETE: translatable("Too few readings"),
    Cause.NO_FLOW: translatable("Sample with no flow"),
    Cause.NO_PART: translatable("Sample with a part missing"),
    Cause.NO_READINGS: translatable("No readings"),
    Cause.FUTURE: translatable("Dated in the future"),
    Cause.LOST_FOLDER: translatable("Lost source"),
    Cause.HELD_FILE: translatable("Readings not imported"),
    Cause.WRONG_UNIT: translatable("Limit in another unit"),
    Cause.CHECK_FAILED: translatable("Failed check"),
    Cause.FORECAST_FAILED: translatable("Failed forecast"),
    Cause.CHECKS_STOPPED: translatable("Checks stopped"),
    Cause.SEND_FAILED: translatable("Messages not sent"),
    Cause.MESSAGES_OFF: translatable("Messages off"),
    Cause.PUBLISH_FAILED: translatable("Status page not written"),
    Cause.LOW_DISK: translatable("Disk nearly full"),
    Cause.BACKUP_FAILED: translatable("Backup failed"),
}


def describe_condition(condition: Condition, now: pd.Timestamp | None = None) -> str:
    """Say what is wrong. Given `now`, a standing warning also says how much time is left."""
    if condition.limit is None and condition.ended and condition.cause in (*UNSOUND, Cause.STALE, Cause.CHECKS_STOPPED):
        return _ended_fault(condition, condition.ended)
    if condition.limit is None:
        return tr(
            _FAULTS[condition.cause],
            subject=condition.subject,
            since=format_time(condition.started),
            gap=describe_duration(condition.usual_gap) if condition.usual_gap else "",
            dated=format_time(condition.value_at) if condition.value_at else "",
        )
    if condition.cause is Cause.BREACH:
        return " ".join(_breach_sentences(condition, condition.limit))
    if condition.outlook:
        return " ".join(
            (*period_warning_sentences(condition, condition.limit, now), *_further(condition, condition.limit))
        )
    return " ".join(_warning_sentences(condition, condition.limit, now))


def describe_with_note(condition: Condition, now: pd.Timestamp | None = None) -> str:
    note = condition.limit.note if condition.limit else ""
    return describe_condition(condition, now) + ("\n" + tr("What to do: {note}", note=note) if note else "")


def describe_particulars(alarm: Alarm) -> str:
    """Say when an alarm began, was at its worst, ended and was learned of."""
    condition = alarm.condition
    parts = [tr("Alarm {number}", number=alarm.id), tr("began {time}", time=format_time(condition.started))]
    if alarm.kind is AlarmKind.MEASURED and condition.value_at:
        parts.append(tr("worst {time}", time=format_time(condition.value_at)))
    if condition.escalations:
        parts.append(tr("last escalated {time}", time=format_time(max(each.started for each in condition.escalations))))
    if condition.ended and not alarm.active:
        parts.append(tr("ended {time}", time=format_time(condition.ended)))
    if not alarm.historic:
        parts.append(tr("raised {time}", time=format_time(alarm.raised_at)))
    return " · ".join(parts)


def fault_name(cause: Cause) -> str:
    return tr(_FAULT_NAMES[cause])


def describe_point(condition: Condition) -> str:
    """Name what recurring alarms have in common."""
    what = describe_limit(condition.limit) if condition.limit else tr(_FAULT_NAMES[condition.cause])
    return f"{condition.subject} · {name_of(condition.cause.kind)} · {what}"


def describe_entry(entry: JournalEntry) -> str:
    """Give the particulars of a journal entry, beyond its event's name."""
    if entry.limit and entry.previous_limit:
        return tr("{now}. Before: {before}", now=_in_full(entry.limit), before=_in_full(entry.previous_limit))
    if entry.limit:
        return _in_full(entry.limit)
    if entry.tag_edit:
        return describe_edit(*entry.tag_edit)
    if entry.until:
        return tr("Until {time}", time=format_time(entry.until))
    return describe_condition(entry.condition) if entry.condition else entry.detail


def _ended_fault(fault: Condition, ended: pd.Timestamp) -> str:
    values = {"subject": fault.subject, "start": format_time(fault.started), "end": format_time(ended)}
    if fault.cause is Cause.CHECKS_STOPPED:
        return tr("No limit was checked from {start} to {end}. Those readings have been checked since.", **values)
    values |= {"fault": tr(_FAULT_NAMES[fault.cause]), "count": str(fault.occasions)}
    if fault.occasions > 1:
        return tr(
            "{fault}: {subject}, {count} times between {start} and {end}. A breach may have been missed.", **values
        )
    if fault.cause is Cause.STALE:
        return tr("Nothing came from {subject} between {start} and {end}.", **values)
    return tr("{fault}: {subject}, from {start} to {end}. A breach may have been missed.", **values)


def _in_full(limit: Limit) -> str:
    return f"{describe_limit(limit)}; {describe_settings(limit)}"


def _breach_sentences(breach: Condition, limit: Limit) -> list[str]:
    assert breach.value is not None
    templates = _UNUSUAL if limit.basis is Basis.UNUSUAL else _MEAN_BREACHES if limit.averaging else _BREACHES
    value, bound = (
        abs(each) if limit.basis is Basis.UNUSUAL else each for each in (breach.value, _level(breach, limit))
    )
    digits = digits_apart(value, bound)
    start = period_of(limit).reach_back(pd.DatetimeIndex([breach.started]))[0]
    sentences = [
        tr(
            templates[limit.side],
            tag=breach.subject,
            value=Qualifier(outward(limit.side) * breach.open_ended).mark + amount(value, limit.figure_unit, digits),
            bound=amount(bound, limit.figure_unit, digits),
            limit=limit.title(),
            figure=figure_name(limit),
            period=period_name(limit, start, breach.period_ends) if breach.period_ends else format_time(start),
        )
    ]
    if limit.basis is Basis.CLASS and limit.levels[0].grade:
        beyond = limit.levels[breach.level + 1 :]
        reached = class_name(beyond[0].grade) if beyond else worse_than(limit.levels[-1].grade)
        sentences.append(tr("{tag} class at its worst: {name}.", tag=breach.subject, name=reached))
    elif breach.level:
        sentences.append(
            tr("It also passed {value}.", value=amount(_level(breach, limit, breach.level), limit.figure_unit))
        )
    if breach.doubtful:
        sentences.append(tr("Doubtful: the readings behind it are flagged or too few."))
    return sentences


def _level(breach: Condition, limit: Limit, level: int = 0) -> float:
    """Give the value that a breach passed, which is less than the limit's for a total that was cut short."""
    starts, ends = (pd.DatetimeIndex([time or breach.started]) for time in (breach.started, breach.period_ends))
    return limit.levels[level].value + outward(limit.side) * float(prorating(limit, starts, ends)[0])


def _warning_sentences(warning: Condition, limit: Limit, now: pd.Timestamp | None) -> list[str]:
    templates = _ESTIMATES if warning.cause is Cause.ESTIMATE else _PAST_FORECASTS if warning.ended else _FORECASTS
    sentences = [
        tr(
            templates[limit.side],
            tag=warning.subject,
            percent=min(round(100 * (warning.probability or 0)), 99),
            bound=amount(limit.levels[warning.next_level].value, limit.unit, 6),
            limit=limit.title(warning.next_level),
            end=format_time(warning.horizon_ends) if warning.horizon_ends else tr("the end of the forecast"),
        )
    ]
    likely = warning.likely_time if warning.cause is Cause.FORECAST else None
    if likely and now and not warning.ended and likely > now:
        left = describe_duration(likely - now)
        sentences.append(tr("The likeliest time is about {time}, in {left}.", left=left, time=format_time(likely)))
    elif likely:
        sentences.append(tr("The likeliest time is about {time}.", time=format_time(likely)))
    return [*sentences, *_further(warning, limit)]


def _further(warning: Condition, limit: Limit) -> list[str]:
    if not warning.levels_on_the_way:
        return []
    furthest = amount(limit.levels[warning.level].value, limit.unit, 6)
    return [tr("It may also pass {bound} ({limit}).", bound=furthest, limit=limit.title(warning.level))]
