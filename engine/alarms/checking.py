"""Checking a limit against new readings, without reading the whole history again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.alarms.episodes import Delays, delays_for, find_breaches, is_worse
from engine.alarms.series import judged_periods, judged_series
from engine.cleaning.flags import has_flag
from engine.domain.measurements.flags import FROZEN
from engine.domain.watching.alarms import Condition, Spell
from engine.domain.watching.limits import Limit
from engine.permits.assessment import lead_in
from engine.permits.evidence import Evidence
from engine.permits.periods import DAY, period_of

EvidenceSince = Callable[[pd.Timestamp | None], Evidence]
"""Loads a tag's readings from a time on; all of them for None."""
BreachesAfter = Callable[[pd.Timestamp], Sequence[Condition]]
"""Loads, in time order, the known breaches that had not ended by a time."""

LOOK_BACKS = tuple(pd.Timedelta(days=days) for days in (6, 32, 256))  # tried in turn; the first usually does
_RECAST_READINGS = 9
"""New readings can change whether this many before them are samples, and for how long they stand."""


@dataclass(frozen=True)
class FoundBreaches:
    """All breaches that had not ended by `resumed`; all there ever were, if that is None."""

    breaches: list[Condition]
    resumed: pd.Timestamp | None = None


def check_all(evidence: Evidence, limit: Limit, subject: str, now: pd.Timestamp) -> FoundBreaches:
    series = judged_series(evidence, limit, now)
    return FoundBreaches(find_breaches(series, limit, subject, delays_for(limit, evidence.interval), {}))


def check_periods(figures: pd.DataFrame, limit: Limit, subject: str, now: pd.Timestamp) -> FoundBreaches:
    """Find the breaches among all the periods' figures that there are."""
    return FoundBreaches(find_breaches(judged_periods(figures, now), limit, subject, delays_for(limit, DAY), {}))


def check_since(
    changed: pd.Timestamp,
    evidence_since: EvidenceSince,
    known_after: BreachesAfter,
    limit: Limit,
    subject: str,
    now: pd.Timestamp,
) -> FoundBreaches:
    """Find what `check_all` would, given that no reading before `changed` is new.

    It resumes from the last point whose state no later reading can alter, taking that state from what is known.
    """
    for look_back in LOOK_BACKS:
        start = changed - look_back
        evidence = evidence_since(start)
        if (settled_before := first_affected(evidence, changed)) is None:
            continue
        if limit.averaging:  # new readings close the period of those before them
            settled_before = period_of(limit).bounds(settled_before - DAY, settled_before)[0]
        delays = delays_for(limit, evidence.interval)
        series = judged_series(evidence, limit, now)
        series = _from_last_settled(
            series[series["time"] >= start + lead_in(limit, evidence.interval)], settled_before, delays
        )
        if series is None:
            continue
        resumed = series["time"].iloc[0]
        before = next((each for each in known_after(resumed) if each.started < resumed), None)
        if before is None:
            return FoundBreaches(find_breaches(series, limit, subject, delays, {}), resumed)
        if before.by_itself or (before.value_at and before.value_at >= settled_before):  # its worst may be gone
            return check_since(before.started, evidence_since, known_after, limit, subject, now)
        first, *rest = find_breaches(series, limit, subject, delays, _standing_levels(before, resumed))
        return FoundBreaches([_with_its_past(first, before, resumed), *rest], resumed)
    return check_all(evidence_since(None), limit, subject, now)


def first_affected(evidence: Evidence, changed: pd.Timestamp) -> pd.Timestamp | None:
    """Find the first reading that new readings can alter, if the evidence goes back that far.

    They can show that the readings before them were the start of a flat line.
    """
    earlier = evidence.readings[evidence.readings["time"] < changed]
    values = earlier["value"].to_numpy()
    moving = np.flatnonzero((values != values[-1:]) & ~has_flag(earlier["doubt"], FROZEN))
    if not len(moving) or len(earlier) <= _RECAST_READINGS:
        return None
    return earlier["time"].iloc[min(moving[-1], len(earlier) - _RECAST_READINGS)]


def _from_last_settled(series: pd.DataFrame, before: pd.Timestamp, delays: Delays) -> pd.DataFrame | None:
    """Return the series from the last point whose delays had run out before that time, if it has one."""
    times = series["time"]
    unchanged = times[times < before]
    settled = int((unchanged <= unchanged.iloc[-1] - delays.longest).sum()) if len(unchanged) else 0
    return series.iloc[settled - 1 :] if settled else None


def _standing_levels(breach: Condition, time: pd.Timestamp) -> dict[int, pd.Timestamp]:
    return {each.level: each.started for each in breach.spells if each.started < time and not _is_over(each, time)}


def _with_its_past(breach: Condition, before: Condition, resumed: pd.Timestamp) -> Condition:
    earlier = [spell for spell in before.escalations if _is_over(spell, resumed)]
    escalations = tuple(sorted((*earlier, *breach.escalations), key=lambda spell: (spell.level, spell.started)))
    worst = breach if is_worse(breach, before) else before
    return replace(
        breach,
        escalations=escalations,
        level=max((spell.level for spell in escalations), default=0),
        value=worst.value,
        value_at=worst.value_at,
        open_ended=worst.open_ended,
        doubtful=breach.doubtful and before.doubtful,
    )


def _is_over(spell: Spell, time: pd.Timestamp) -> bool:
    return spell.ended is not None and spell.ended <= time
