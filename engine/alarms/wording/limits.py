"""Limits, and how they fare, in plain sentences."""

from dataclasses import replace

import pandas as pd

from engine.alarms.previews import LimitPreview
from engine.alarms.profiles import StandardLimit
from engine.alarms.replay import Replay
from engine.alarms.validation import is_same_rule, resumes_on, succeeds
from engine.alarms.wording.names import amount, name_of
from engine.alarms.wording.periods import BOUNDS, WEEKDAYS, describe_non_detects, describe_season, describe_span
from engine.domain.clock import format_time
from engine.domain.durations import describe_duration, format_duration
from engine.domain.language import tr, translatable
from engine.domain.measurements.readings import Qualifier
from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import Basis, Calendar, Limit, Statistic

_FIGURES = {
    Statistic.MEAN: translatable("{bound} as a mean over {period}"),
    Statistic.GEOMEAN: translatable("{bound} as a geometric mean over {period}"),
    Statistic.TOTAL: translatable("{bound} in total over {period}"),
    Statistic.FAILURES: translatable("{bound} but for the failures allowed in {period}"),
}


def describe_limit(limit: Limit) -> str:
    """Say what a limit requires, such as "Class III: at most 1 mg/L"."""
    if limit.basis is Basis.UNUSUAL:
        distance = amount(abs(limit.value), limit.unit)
        return tr("{limit}: more than {value} from the recent level", limit=limit.title(), value=distance)
    return tr("{limit}: {bound}", limit=limit.title(), bound=describe_requirement(limit))


def describe_requirement(limit: Limit) -> str:
    """Say what must be met and when, such as "at most 1 mg/L as a mean over a month, April to October"."""
    bound = tr(BOUNDS[limit.side], value=amount(limit.value, limit.figure_unit, 6))
    values = {"bound": bound, "period": describe_span(limit.averaging)}
    if limit.influent_tag_id:
        parts = [tr("{bound} removed over {period}", **values)]
    elif limit.flow_tag_id:
        parts = [tr("{bound} as a flow-weighted mean over {period}", **values)]
    else:
        parts = [tr(_FIGURES[limit.statistic], **values) if limit.averaging else bound]
    if limit.ceiling is not None:
        parts.append(tr("and never past {value}", value=amount(limit.ceiling, limit.unit, 6)))
    if limit.averaging is Calendar.WEEK:
        parts.append(tr("counted from {start}", start=tr(WEEKDAYS[limit.week_starts])))
    if limit.averaging and limit.day_starts:
        parts.append(tr("with days from {start}", start=format_day_start(limit.day_starts)))
    if limit.season:
        parts.append(describe_season(limit.season))
    if limit.applies_from:
        parts.append(tr("from {date}", date=str(limit.applies_from)))
    if limit.applies_until:
        parts.append(tr("until {date}", date=str(limit.applies_until)))
    return tr(", ").join(parts)


def describe_settings(limit: Limit) -> str:
    """Say what the plant has chosen for a limit, beyond what `describe_limit` tells."""
    parts = [
        tr("priority {priority}", priority=name_of(limit.priority)),
        tr("warns at {percent} %", percent=round(100 * limit.warn_probability))
        if limit.thresholds or limit.averaging
        else "",
    ]
    if limit.non_detects:
        parts.append(describe_non_detects(limit.non_detects))
    if len(limit.levels) > 1:
        values = ", ".join(amount(level.value, limit.figure_unit) for level in limit.levels[1:])
        parts.append(tr("escalates past {values}", values=values))
    parts.append(_in_cold_water(limit))
    if limit.deadband is not None:
        parts.append(tr("deadband {value}", value=amount(limit.deadband, limit.unit)))
    if limit.on_delay:
        parts.append(tr("on delay {delay}", delay=format_duration(limit.on_delay)))
    if limit.off_delay is not None:
        parts.append(tr("off delay {delay}", delay=format_duration(limit.off_delay)))
    if limit.note:
        parts.append(tr("note: {note}", note=limit.note))
    return "; ".join(filter(None, parts))


def describe_standard(standard: StandardLimit) -> str:
    profile = f"{standard.profile}, {standard.water}" if standard.water else standard.profile
    return " · ".join(filter(None, (profile, "; ".join(map(describe_limit, standard.limits)), standard.use)))


def describe_change(previous: Limit, limit: Limit) -> str:
    """Say what becomes of past verdicts when one limit takes another's place, if anything does."""
    if is_same_rule(previous, replace(limit, id=previous.id)):
        return ""
    if succeeds(limit, previous) and (resumes := resumes_on(previous, limit)):
        dates = {"date": str(limit.applies_from), "resumes": str(resumes)}
        return tr("The present limit stays for the days before {date}, and comes back on {resumes}.", **dates)
    if succeeds(limit, previous):
        return tr("The present limit stays for the days before {date}.", date=str(limit.applies_from))
    return tr("Past periods are judged again. To keep their verdicts, give the date from which this is in force.")


def describe_proposed(limit: Limit, influent: Tag | None) -> str:
    """Say what a standard would ask of a tag, with all that whoever reviews it should know."""
    parts = [describe_requirement(limit)]
    if influent:
        parts.append(tr("from {tag}", tag=influent.name))
    parts.append(_in_cold_water(limit))
    if limit.id:
        parts.append(tr("in place of limit {number}", number=limit.id))
    return tr(", ").join(filter(None, parts))


def describe_latest(reading: pd.Series, limit: Limit) -> str:
    """Say what an assessed reading was, and when."""
    time = f"{reading['time']:%Y-%m-%d}" if reading["date_only"] else format_time(reading["time"])
    value = amount(reading["value"], limit.unit)
    if limit.basis is Basis.UNUSUAL:
        return tr("The last reading, of {time}, was {value} from the recent level.", time=time, value=value)
    return tr(
        "The last reading, of {time}, was {value}.",
        time=time,
        value=Qualifier(reading["qualifier"]).marking(reading["value"], value),
    )


def describe_preview(preview: LimitPreview) -> str:
    if preview.span is None:
        return tr("There are no readings to try this limit on yet.")
    if not preview.judged:
        return tr("Nothing in the readings so far gets a verdict under this limit.")
    values = {"percent": amount(100 * preview.share_beyond, "", 2 if preview.share_beyond < 0.99 else 4)}
    values |= {"count": f"{preview.judged:,}", "span": describe_duration(preview.span)}
    sentences = [
        tr("Alarms in {span} of history: {alarms}.", alarms=preview.alarms, **values),
        tr("Escalations: {count}.", count=preview.escalations) if preview.escalations else "",
        tr("It was broken in {percent} % of {count} periods.", **values)
        if preview.limit.averaging
        else tr("It was broken by {percent} % of {count} readings.", **values),
    ]
    return " ".join(filter(None, sentences))


def describe_replay(replay: Replay) -> str:
    origins = replay.probabilities.index
    forecasts = tr(
        "{count} forecasts from {start} to {end}, each made from earlier readings only and looking {horizon} ahead. "
        "A lower probability misses fewer breaches and gives more false warnings.",
        count=f"{len(origins):,}",
        start=format_time(origins[0]),
        end=format_time(origins[-1]),
        horizon=describe_duration(replay.horizon),
    )
    counting = (
        tr("Each period in breach counts, and its lead time runs to its last reading.")
        if replay.limit.averaging
        else tr("A run of results in breach counts once, as no warning is given while a breach stands.")
    )
    pre_alarm = tr("A pre-alarm is a plain threshold on the reading, set to give about as many warnings.")
    return f"{forecasts} {pre_alarm} {counting}"


def format_day_start(day_starts: pd.Timedelta) -> str:
    return (pd.Timestamp(0) + day_starts).strftime("%H:%M")


def _in_cold_water(limit: Limit) -> str:
    if not (cold := limit.cold_water) or not cold.temperature_tag_id:
        return ""
    eased, celsius = amount(cold.value, limit.unit), amount(cold.up_to_celsius, "°C")
    return tr("{value} in water at {celsius} or colder", value=eased, celsius=celsius)
