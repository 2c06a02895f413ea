"""Alarms, limits and journal entries in plain sentences."""

import pandas as pd

from engine.alarms.averages import PeriodSoFar, Verdict
from engine.alarms.previews import Preview
from engine.alarms.profiles import StandardLimit
from engine.alarms.replay import Replay
from engine.domain.alarms import Alarm, Cause, Condition, Event, JournalEntry, Kind, State
from engine.domain.clock import format_time
from engine.domain.durations import describe_duration, format_duration
from engine.domain.forecasts import Side
from engine.domain.language import tr, translatable
from engine.domain.limits import Basis, Limit, Priority, class_name, worse_than

_DAY = pd.Timedelta(days=1)
_KINDS = {
    Kind.MEASURED: translatable("Measured"),
    Kind.FORECAST: translatable("Forecast"),
    Kind.FAULT: translatable("Data fault"),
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
    Event.RETIRED: translatable("Closed, as its limit was changed or removed"),
    Event.SHELVED: translatable("Shelved"),
    Event.UNSHELVED: translatable("No longer shelved"),
    Event.OUT_OF_SERVICE: translatable("Taken out of service"),
    Event.IN_SERVICE: translatable("Returned to service"),
    Event.LIMIT_SET: translatable("Limit set"),
    Event.LIMIT_CHANGED: translatable("Limit changed"),
    Event.LIMIT_REMOVED: translatable("Limit removed"),
}
_VERDICTS = {
    Verdict.COMPLIANT: translatable("Compliant"),
    Verdict.BREACH: translatable("In breach"),
    Verdict.INCOMPLETE: translatable("Incomplete"),
}
_NAMES = {Kind: _KINDS, Priority: _PRIORITIES, State: _STATES, Event: _EVENTS, Verdict: _VERDICTS}

_BREACHES = {
    Side.ABOVE: translatable("{tag} reached {value}, above {bound} ({limit})."),
    Side.BELOW: translatable("{tag} fell to {value}, below {bound} ({limit})."),
}
_MEAN_BREACHES = {
    Side.ABOVE: translatable("{tag} averaged {value} over {period}, above {bound} ({limit})."),
    Side.BELOW: translatable("{tag} averaged {value} over {period}, below {bound} ({limit})."),
}
_UNUSUAL = {
    Side.ABOVE: translatable("{tag} rose {value} above its recent level; more than {bound} is unusual."),
    Side.BELOW: translatable("{tag} fell {value} below its recent level; more than {bound} is unusual."),
}
_FORECASTS = {
    Side.ABOVE: translatable("{tag} is forecast ({percent} %) to rise above {bound} ({limit})."),
    Side.BELOW: translatable("{tag} is forecast ({percent} %) to fall below {bound} ({limit})."),
}
_ESTIMATES = {
    Side.ABOVE: translatable("{tag} is estimated ({percent} %) to be above {bound} ({limit}). Check it with a sample."),
    Side.BELOW: translatable("{tag} is estimated ({percent} %) to be below {bound} ({limit}). Check it with a sample."),
}
_BOUNDS = {Side.ABOVE: translatable("at most {value}"), Side.BELOW: translatable("at least {value}")}
_FAULTS = {
    Cause.STALE: translatable("Nothing new from {subject} since {since}; the usual gap is {gap}."),
    Cause.FLAT: translatable("{subject} has not moved since {since}. Check the instrument."),
    Cause.BAD_QUALITY: translatable("The export marks {subject} as bad since {since}. Check the instrument."),
    Cause.FUTURE: translatable(
        "{subject} has data dated {dated}, ahead of this PC's clock. Check the clock, the time zone and the dates."
    ),
    Cause.LOST_FOLDER: translatable("The folder {subject} cannot be read since {since}. Check the drive or network."),
    Cause.WRONG_UNIT: translatable("A limit on {subject} is not being checked, as the units differ. Set it again."),
}
_FAULT_NAMES = {
    Cause.STALE: translatable("Overdue data"),
    Cause.FLAT: translatable("Flat line"),
    Cause.BAD_QUALITY: translatable("Bad quality"),
    Cause.FUTURE: translatable("Dated in the future"),
    Cause.LOST_FOLDER: translatable("Lost folder"),
    Cause.WRONG_UNIT: translatable("Limit in another unit"),
}


def name_of(member: Kind | Priority | State | Event | Verdict) -> str:
    return tr(_NAMES[type(member)][member])  # type: ignore[index]


def amount(value: float, unit: str, digits: int = 4) -> str:
    return f"{float(f'{value:.{digits}g}'):.12g} {unit}".strip()


def describe_condition(condition: Condition, now: pd.Timestamp | None = None) -> str:
    """What is wrong. Given `now`, a standing warning also says how much time is left."""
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
    return " ".join(_warning_sentences(condition, condition.limit, now))


def describe_with_note(condition: Condition, now: pd.Timestamp | None = None) -> str:
    note = condition.limit.note if condition.limit else ""
    return describe_condition(condition, now) + ("\n" + tr("What to do: {note}", note=note) if note else "")


def describe_state(alarm: Alarm) -> str:
    if alarm.withdrawn:
        return tr("Withdrawn")
    return tr("History") if alarm.historic else name_of(alarm.state)


def describe_particulars(alarm: Alarm) -> str:
    """When it began, was at its worst and was learned of, and whether it has eased."""
    condition = alarm.condition
    parts = [tr("Alarm {number}", number=alarm.id), tr("began {time}", time=format_time(condition.started))]
    if alarm.kind is Kind.MEASURED and condition.value_at:
        parts.append(tr("worst {time}", time=format_time(condition.value_at)))
    if condition.escalations:
        parts.append(tr("last escalated {time}", time=format_time(max(each.started for each in condition.escalations))))
    if condition.ended and not alarm.active:
        parts.append(tr("ended {time}", time=format_time(condition.ended)))
    if not alarm.historic:
        parts.append(tr("raised {time}", time=format_time(alarm.raised_at)))
    return " · ".join(parts)


def describe_point(condition: Condition) -> str:
    """What recurring alarms have in common."""
    what = describe_limit(condition.limit) if condition.limit else tr(_FAULT_NAMES[condition.cause])
    return f"{condition.subject} · {name_of(condition.cause.kind)} · {what}"


def describe_standard(standard: StandardLimit) -> str:
    profile = f"{standard.profile}, {standard.water}" if standard.water else standard.profile
    return " · ".join(filter(None, (profile, "; ".join(map(describe_limit, standard.limits)), standard.use)))


def describe_limit(limit: Limit) -> str:
    """Such as "Class III: at most 1 mg/L"."""
    if limit.basis is Basis.UNUSUAL:
        distance = amount(abs(limit.value), limit.unit)
        return tr("{limit}: more than {value} from the recent level", limit=limit.title(), value=distance)
    bound = tr(_BOUNDS[limit.side], value=amount(limit.value, limit.unit, 10))
    if limit.averaging:
        return tr(
            "{limit}: {bound} as a mean over {period}, counted from {start}",
            limit=limit.title(),
            bound=bound,
            period=describe_duration(limit.averaging),
            start=format_day_start(limit.day_starts),
        )
    return tr("{limit}: {bound}", limit=limit.title(), bound=bound)


def describe_settings(limit: Limit) -> str:
    """Everything about a limit that `describe_limit` leaves out and the plant has chosen."""
    parts = [
        tr("priority {priority}", priority=name_of(limit.priority)),
        tr("warns at {percent} %", percent=round(100 * limit.warn_probability)) if limit.thresholds else "",
    ]
    if len(limit.levels) > 1:
        values = ", ".join(amount(level.value, limit.unit) for level in limit.levels[1:])
        parts.append(tr("escalates past {values}", values=values))
    if (cold := limit.cold_water) and cold.temperature_tag_id:
        eased, celsius = amount(cold.value, limit.unit), amount(cold.up_to_celsius, "°C")
        parts.append(tr("{value} in water at {celsius} or colder", value=eased, celsius=celsius))
    if limit.deadband is not None:
        parts.append(tr("deadband {value}", value=amount(limit.deadband, limit.unit)))
    if limit.on_delay:
        parts.append(tr("on delay {delay}", delay=format_duration(limit.on_delay)))
    if limit.off_delay is not None:
        parts.append(tr("off delay {delay}", delay=format_duration(limit.off_delay)))
    if limit.note:
        parts.append(tr("note: {note}", note=limit.note))
    return "; ".join(filter(None, parts))


def describe_entry(entry: JournalEntry) -> str:
    """The particulars of a journal entry, beyond its event's name."""
    if entry.limit and entry.previous_limit:
        return tr("{now}. Before: {before}", now=_in_full(entry.limit), before=_in_full(entry.previous_limit))
    if entry.limit:
        return _in_full(entry.limit)
    if entry.until:
        return tr("Until {time}", time=format_time(entry.until))
    return describe_condition(entry.condition) if entry.condition else ""


def describe_period(period: PeriodSoFar) -> str:
    limit = period.limit
    sentences = [
        tr(
            "Mean from {start}: {mean}, with readings for {percent} % of the period. {verdict}.",
            start=format_time(period.start),
            mean=amount(period.mean, limit.unit),
            percent=int(100 * period.coverage),
            verdict=name_of(period.verdict),
        )
    ]
    if period.rest_must_average is not None and period.verdict is Verdict.INCOMPLETE:
        bound = tr(_BOUNDS[limit.side], value=amount(period.rest_must_average, limit.unit))
        sentences.append(tr("The rest, until {end}, must average {bound}.", end=format_time(period.end), bound=bound))
    return " ".join(sentences)


def describe_preview(preview: Preview) -> str:
    if not preview.judged or preview.span is None:
        return tr("There are no readings to try this limit on yet.")
    sentence = (
        tr("Alarms in the past {span}: {alarms}. It was broken in {percent} % of {count} periods.")
        if preview.limit.averaging
        else tr("Alarms in the past {span}: {alarms}. It was broken by {percent} % of {count} readings.")
    )
    return sentence.format(
        span=describe_duration(preview.span),
        alarms=preview.alarms,
        percent=amount(100 * preview.share_beyond, "", 2 if preview.share_beyond < 0.99 else 4),
        count=f"{preview.judged:,}",
    )


def describe_replay(replay: Replay) -> str:
    origins = replay.probabilities.index
    return tr(
        "{count} forecasts from {start} to {end}, each made from earlier readings only and looking {horizon} ahead. "
        "A lower probability misses fewer breaches and gives more false warnings.",
        count=f"{len(origins):,}",
        start=format_time(origins[0]),
        end=format_time(origins[-1]),
        horizon=describe_duration(replay.horizon),
    )


def format_day_start(day_starts: pd.Timedelta) -> str:
    return (pd.Timestamp(0) + day_starts).strftime("%H:%M")


def _in_full(limit: Limit) -> str:
    return f"{describe_limit(limit)}; {describe_settings(limit)}"


def _breach_sentences(breach: Condition, limit: Limit) -> list[str]:
    assert breach.value is not None
    templates = _UNUSUAL if limit.basis is Basis.UNUSUAL else _MEAN_BREACHES if limit.averaging else _BREACHES
    value, bound = (abs(each) if limit.basis is Basis.UNUSUAL else each for each in (breach.value, limit.value))
    digits = next((count for count in range(4, 9) if amount(value, "", count) != amount(bound, "", count)), 4)
    sentences = [
        tr(
            templates[limit.side],
            tag=breach.subject,
            value=amount(value, limit.unit, digits),
            bound=amount(bound, limit.unit, digits),
            limit=limit.title(),
            period=describe_duration(limit.averaging or _DAY),
        )
    ]
    if limit.basis is Basis.CLASS and limit.levels[0].grade:
        beyond = limit.levels[breach.level + 1 :]
        reached = class_name(beyond[0].grade) if beyond else worse_than(limit.levels[-1].grade)
        sentences.append(tr("{tag} class at its worst: {name}.", tag=breach.subject, name=reached))
    elif breach.level:
        sentences.append(tr("It also passed {value}.", value=amount(limit.levels[breach.level].value, limit.unit)))
    if breach.doubtful:
        sentences.append(tr("Doubtful: the readings behind it are flagged or too few."))
    return sentences


def _warning_sentences(warning: Condition, limit: Limit, now: pd.Timestamp | None) -> list[str]:
    sentences = [
        tr(
            (_ESTIMATES if warning.cause is Cause.ESTIMATE else _FORECASTS)[limit.side],
            tag=warning.subject,
            percent=min(round(100 * (warning.probability or 0)), 99),
            bound=amount(limit.levels[warning.level].value, limit.unit, 10),
            limit=limit.title(warning.level),
        )
    ]
    likely = warning.likely_time if warning.cause is Cause.FORECAST else None
    if likely and now and not warning.ended and likely > now:
        left = describe_duration(likely - now)
        sentences.append(tr("Time left: {left}, at about {time}.", left=left, time=format_time(likely)))
    elif likely:
        sentences.append(tr("Expected at about {time}.", time=format_time(likely)))
    return sentences
