"""Warnings that a limit is likely to be passed."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from engine.domain.forecasts import Forecast
from engine.domain.watching.alarms import Cause, Condition
from engine.domain.watching.limits import Calendar, Limit
from engine.domain.watching.outlooks import PeriodOutlook
from engine.permits.periods import INSTANT, applies_at, period_of

_HOLDS_DOWN_TO = 0.7
"""A warning stands until its probability falls below this share of the one that raises it."""
_LONG_PERIOD_HOLDS_DOWN_TO = 0.33
"""The same for a week or longer, whose chance moves with each day's result. See the replay in the manual."""


def is_warning(probability: float, warn_probability: float, already: bool) -> bool:
    return probability >= warn_probability * (_HOLDS_DOWN_TO if already else 1)


def is_likely_to_fail(outlook: PeriodOutlook, limit: Limit, warned: Condition | None) -> bool:
    """Tell whether a running period's chance calls for a warning. `warned` is the limit's standing one."""
    if outlook.chance is None or outlook.is_lost:
        return False
    if isinstance(limit.averaging, Calendar):
        already = warned and warned.outlook and warned.outlook.end == outlook.end
        return outlook.chance >= limit.warn_probability * (_LONG_PERIOD_HOLDS_DOWN_TO if already else 1)
    return bool(outlook.results) and is_warning(outlook.chance, limit.warn_probability, bool(warned))


def warning_of_period(
    outlook: PeriodOutlook,
    limit: Limit,
    by_forecast: Condition | None,
    warned: Condition | None,
    subject: str,
    now: pd.Timestamp,
) -> Condition | None:
    """Warn of a running period's chance, or else of what only the forecast shows.

    That is a later period, one with no results yet, or a further level. `by_forecast` is as `with_its_period` gives it.
    """
    is_same = bool(by_forecast and by_forecast.outlook and by_forecast.outlook.end == outlook.end)
    if is_likely_to_fail(outlook, limit, warned):
        further = by_forecast.level if by_forecast and is_same else 0
        warning = Condition(Cause.FORECAST, subject, now, tag_id=limit.tag_id, limit=limit, outlook=outlook)
        return replace(warning, probability=outlook.chance, level=further, levels_on_the_way=further)
    if not by_forecast or not is_same:
        return by_forecast
    has_decided = outlook.results and outlook.chance is not None and not outlook.is_lost
    return None if has_decided else replace(by_forecast, outlook=outlook)


def with_its_period(warning: Condition, forecast: Forecast, interval: pd.Timedelta) -> Condition:
    """Name the period that a forecast's warning on a mean is about."""
    limit, time = warning.limit, warning.likely_time or forecast.times[-1]
    assert limit
    # A step of many readings lies before its time, and a step of one reading at it.
    if 2 * interval < forecast.times[0] - forecast.origin:
        time -= INSTANT
    start, end = period_of(limit).bounds(time, time)
    return replace(warning, outlook=PeriodOutlook(start, end, limit.figure_unit, limit.value))


def is_current(forecast: Forecast, now: pd.Timestamp, interval: pd.Timedelta) -> bool:
    """Tell whether a forecast has steps still to come, or an estimate is within one update of its tag."""
    return now <= forecast.times[-1] + (interval if forecast.is_estimate else pd.Timedelta(0))


def find_warning(forecast: Forecast, limit: Limit, levels_passed: int, warned_of: int | None) -> Condition | None:
    """Warn of the levels that are likely to be passed and are not yet. `warned_of` is the furthest so far."""
    risks = {risk.threshold: risk for risk in forecast.risks}
    likely = {
        level: risk
        for level, threshold in list(enumerate(limit.thresholds))[levels_passed:]
        if (risk := risks.get(threshold))
        and applies_at(limit, risk.likely_time or forecast.times[-1])
        and is_warning(risk.probability, limit.warn_probability, warned_of is not None and level <= warned_of)
    }
    if not likely:
        return None
    nearest, furthest = min(likely), max(likely)
    return Condition(
        Cause.ESTIMATE if forecast.is_estimate else Cause.FORECAST,
        forecast.tag,
        forecast.origin,
        tag_id=limit.tag_id,
        limit=limit,
        level=furthest,
        probability=likely[nearest].probability,
        likely_time=likely[nearest].likely_time,
        horizon_ends=forecast.times[-1],
        levels_on_the_way=furthest - nearest,
    )


def levels_passed(breaches: Iterable[Condition], origin: pd.Timestamp) -> int:
    """Count the levels that have been passed since a forecast's origin, which it is too late to warn of.

    A period that was over by then takes nothing from the warning for the next.
    """
    current = (breach for breach in breaches if breach.period_ends is None or breach.period_ends > origin)
    spells = (spell for breach in current for spell in breach.spells)
    return 1 + max((spell.level for spell in spells if spell.ended is None or spell.ended > origin), default=-1)
