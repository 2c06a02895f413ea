"""How a limit would have behaved over a tag's history, and what to offer when it would always be in alarm."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.alarms.episodes import delays_for, find_breaches
from engine.alarms.series import judged_series
from engine.domain.watching.limits import Basis, Level, Limit, outward
from engine.permits.assessment import departures, is_beyond
from engine.permits.evidence import Evidence

# Judgements: a limit broken most of the time gets offers that pick out the rarest readings, given enough of them.
_MOSTLY = 0.5
_ACTION_QUANTILE = 0.95
_UNUSUAL_QUANTILE = 0.99
_FEWEST_TO_SUGGEST = 30


@dataclass(frozen=True)
class LimitPreview:
    limit: Limit
    judged: int = 0
    """How many readings, or periods, there were to judge."""
    share_beyond: float = 0.0
    alarms: int = 0
    escalations: int = 0
    span: pd.Timedelta | None = None
    """None if there are no readings."""
    breaks_now: bool = False
    offers: tuple["LimitPreview", ...] = ()
    """Limits that would pick out real events, where this one is broken most of the time."""


def preview(evidence: Evidence, limit: Limit, now: pd.Timestamp) -> LimitPreview:
    own = _tried(evidence, limit, now)
    if own.share_beyond <= _MOSTLY or own.judged < _FEWEST_TO_SUGGEST or limit.influent_tag_id:
        return own
    offers = (_action_level(evidence, limit), _unusual_rise(evidence, limit))
    return replace(own, offers=tuple(_tried(evidence, offer, now) for offer in offers if offer))


def _tried(evidence: Evidence, limit: Limit, now: pd.Timestamp) -> LimitPreview:
    series = judged_series(evidence, limit, now)
    judged = series[np.isfinite(series["allowance"])]
    if judged.empty:
        return LimitPreview(limit, span=None if evidence.readings.empty else pd.Timedelta(0))
    breaches = find_breaches(series, limit, "", delays_for(limit, evidence.interval), {})
    beyond, breaks_now = is_beyond(judged, limit), bool(is_beyond(series, limit)[-1])
    span = judged["end" if limit.averaging else "time"].iloc[-1] - judged["time"].iloc[0]
    escalations = sum(len({spell.started for spell in each.spells}) - 1 for each in breaches)
    return LimitPreview(limit, len(judged), float(beyond.mean()), len(breaches), escalations, span, breaks_now)


def _action_level(evidence: Evidence, broken: Limit) -> Limit | None:
    value = _seldom_passed(evidence, evidence.readings["value"].to_numpy(), broken, _ACTION_QUANTILE)
    return None if value is None else _offer(broken, value, Basis.ACTION)


def _unusual_rise(evidence: Evidence, broken: Limit) -> Limit | None:
    value = _seldom_passed(evidence, departures(evidence), broken, _UNUSUAL_QUANTILE)
    return _offer(broken, value, Basis.UNUSUAL) if value else None


def _seldom_passed(evidence: Evidence, values: np.ndarray, limit: Limit, quantile: float) -> float | None:
    readings, sign = evidence.readings, outward(limit.side)
    sound = values[~np.isnan(values) & (readings["doubt"] == 0).to_numpy()]
    if len(sound) < _FEWEST_TO_SUGGEST:
        return None
    return float(f"{sign * np.quantile(sign * sound, quantile):.2g}")


def _offer(broken: Limit, value: float, basis: Basis) -> Limit:
    return Limit(broken.tag_id, broken.side, (Level(value),), broken.unit, basis)
