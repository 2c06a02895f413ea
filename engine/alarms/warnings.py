"""Warnings that a limit is likely to be passed."""

from collections.abc import Iterable

import pandas as pd

from engine.domain.alarms import Cause, Condition
from engine.domain.forecasts import Forecast
from engine.domain.limits import Limit

_HOLDS_DOWN_TO = 0.7
"""A warning stands until its probability falls below this share of the one that raises it."""


def is_warning(probability: float, warn_probability: float, already: bool) -> bool:
    return probability >= warn_probability * (_HOLDS_DOWN_TO if already else 1)


def is_current(forecast: Forecast, now: pd.Timestamp, interval: pd.Timedelta) -> bool:
    """A forecast speaks until its last step; an estimate, for one update of its tag."""
    return now <= forecast.times[-1] + (interval if forecast.is_estimate else pd.Timedelta(0))


def find_warning(forecast: Forecast, limit: Limit, levels_passed: int, warned_of: int | None) -> Condition | None:
    """The furthest level that is likely to be passed and is not passed already. `warned_of` is the one so far."""
    risks = {risk.threshold: risk for risk in forecast.risks}
    for level, threshold in reversed(list(enumerate(limit.thresholds))[levels_passed:]):
        risk = risks.get(threshold)
        already = warned_of is not None and level <= warned_of
        if risk and is_warning(risk.probability, limit.warn_probability, already):
            return Condition(
                Cause.ESTIMATE if forecast.is_estimate else Cause.FORECAST,
                forecast.tag,
                forecast.origin,
                tag_id=limit.tag_id,
                limit=limit,
                level=level,
                probability=risk.probability,
                likely_time=risk.likely_time,
            )
    return None


def levels_passed(breaches: Iterable[Condition], origin: pd.Timestamp) -> int:
    """How many levels the readings have been beyond since a forecast's origin: too late to warn of those."""
    spells = (spell for breach in breaches for spell in breach.spells)
    return 1 + max((spell.level for spell in spells if spell.ended is None or spell.ended > origin), default=-1)
