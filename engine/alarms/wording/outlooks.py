"""Words a running period's outlook, and a warning about it."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import pandas as pd

from engine.alarms.wording.names import amount
from engine.alarms.wording.periods import BOUNDS, figure_name, period_name
from engine.domain.clock import format_time
from engine.domain.display.numbers import format_chance, format_number, format_together, format_value
from engine.domain.durations import describe_duration
from engine.domain.forecasts import Side
from engine.domain.language import tr, translatable
from engine.domain.watching.alarms import Condition
from engine.domain.watching.limits import Limit, Statistic
from engine.domain.watching.outlooks import PeriodOutlook

_DIGITS = 3  # as `format_number` shows
_WORTH_A_MENTION = 0.1  # from this chance on, by judgement, it matters more than what the rest must average
_WARNINGS = {
    Side.ABOVE: translatable("{figure} of {tag} for {period}: {chance} chance of ending above {bound} ({limit})."),
    Side.BELOW: translatable("{figure} of {tag} for {period}: {chance} chance of ending below {bound} ({limit})."),
}
_CHANCES = {Side.ABOVE: translatable("{chance} to end over"), Side.BELOW: translatable("{chance} to end under")}
_RESTS = {
    Side.ABOVE: translatable("the rest must stay under {value}"),
    Side.BELOW: translatable("the rest must stay over {value}"),
}


def describe_outlook(outlook: PeriodOutlook, limit: Limit) -> str:
    """Say how a running period stands, where it is heading, its chance of a breach and what the rest must do."""
    if outlook.is_lost:
        chance = tr("It is in breach already.")
    elif outlook.chance is None:
        chance = tr("There are too few recent results to tell where it is heading.")
    else:
        chance = tr("The chance of ending in breach is {chance}.", chance=format_chance(outlook.chance))
    return " ".join((*_course(outlook, limit), chance, *_rest(outlook, limit)))


def describe_course(outlook: PeriodOutlook, limit: Limit) -> str:
    """Say the same but for the chance, which the caller shows apart."""
    return " ".join((*_course(outlook, limit), *_rest(outlook, limit)))


def outlook_in_brief(outlook: PeriodOutlook, limit: Limit) -> str:
    """Say how a running period stands and the one thing most worth knowing about its end, to go under a bar."""
    is_total = limit.statistic is Statistic.TOTAL
    unit = outlook.unit if is_total or limit.influent_tag_id else ""
    if outlook.so_far is None:
        first = tr("No results yet")
    elif limit.statistic is Statistic.FAILURES:
        first = tr("{count} failed of {allowed} allowed", count=outlook.failures, allowed=outlook.allowed_failures)
    else:
        first = tr("{value} so far", value=format_value(outlook.so_far, unit))
    if outlook.is_lost:
        second = tr("in breach")
    elif outlook.chance is not None and (outlook.is_warning or outlook.chance >= _WORTH_A_MENTION):
        second = tr(_CHANCES[limit.side], chance=format_chance(outlook.chance))
    elif (rest := _bound_on_rest(outlook, limit)) and not unit:
        second = tr(_RESTS[rest[0]], value=format_number(rest[1]))
    elif outlook.expected is not None and limit.statistic is not Statistic.FAILURES:
        second = tr("heading for {value}", value=format_value(outlook.expected, unit))
    else:
        return first
    return tr("{first}; {second}", first=first, second=second)


def period_warning_sentences(warning: Condition, limit: Limit, now: pd.Timestamp | None) -> Iterator[str]:
    """Word a warning about a period's figure. The time that is left is to the period's end, which does not move."""
    outlook, level = warning.outlook, warning.next_level
    assert outlook
    yield tr(
        _WARNINGS[limit.side],
        figure=figure_name(limit),
        tag=warning.subject,
        period=period_name(limit, outlook.start, outlook.end),
        chance=format_chance(warning.probability or 0),
        bound=amount(limit.levels[level].value if level else outlook.threshold, outlook.unit, 9),
        limit=limit.title(level),
    )
    yield describe_course(outlook, limit)
    if now and not warning.ended and outlook.end > now:
        left = describe_duration(outlook.end - now)
        yield tr("The period ends at {time}, in {left}.", time=format_time(outlook.end), left=left)


def _course(outlook: PeriodOutlook, limit: Limit) -> Iterator[str]:
    if outlook.so_far is None:
        yield tr("It has no results yet.")
    elif limit.statistic is Statistic.FAILURES:
        yield tr(
            "Failed results: {count}, of {allowed} allowed.", count=outlook.failures, allowed=outlook.allowed_failures
        )
        return
    else:
        yield tr("So far it is {value}.", value=format_value(outlook.so_far, outlook.unit))
    if outlook.expected is not None and outlook.lower is not None and outlook.upper is not None:
        value, lower, upper = format_together(outlook.expected, outlook.lower, outlook.upper)
        heading = f"{value} {outlook.unit}".strip()
        yield tr("It is heading for {value} ({lower} to {upper}).", value=heading, lower=lower, upper=upper)


def _rest(outlook: PeriodOutlook, limit: Limit) -> Iterator[str]:
    if rest := _bound_on_rest(outlook, limit):
        bound = tr(BOUNDS[rest[0]], value=format_value(rest[1], outlook.rest_unit))
        yield tr("The rest must average {bound}.", bound=bound)


def _bound_on_rest(outlook: PeriodOutlook, limit: Limit) -> tuple[Side, float] | None:
    """Give what the rest must average, unless no values could or could fail to. A removal caps the effluent."""
    rest = outlook.rest_must_average
    if rest is None or outlook.is_lost or rest < 0 < limit.value:
        return None
    side = Side.ABOVE if limit.influent_tag_id else limit.side
    # It is rounded to the safe side, so that a plant which does just as it is told complies.
    safe = Context(_DIGITS, ROUND_FLOOR if side is Side.ABOVE else ROUND_CEILING)
    return side, float(safe.create_decimal(str(rest)))
