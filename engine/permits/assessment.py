"""What each reading shows against a limit. Nothing else in the program compares a measurement with one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.cleaning.flags import has_flag
from engine.domain.flags import DOUBTFUL, Flag
from engine.domain.limits import Basis, Limit, outward
from engine.permits.evidence import Evidence

TEMPERATURE_HOLDS = pd.Timedelta(days=2)
_SHORTEST_BASELINE = pd.Timedelta(days=7)
_BASELINE_UPDATES = 14
_FEWEST_FOR_BASELINE = 3


def assess(evidence: Evidence, limit: Limit) -> pd.DataFrame:
    """Add to the readings what each shows. One that is neither `beyond` nor `complies` shows nothing.

    value       for an unusual rise or fall, the departure from the recent level
    allowance   how much easier the limit is at that time
    open_ended  the true value lies further out than this one, as ">10" does against a high limit
    beyond      on the wrong side, whether sound or not
    complies    sound, and surely on the right side
    doubtful    it has a flag, so an alarm that rests on it is marked
    counts      it goes into a mean. One in doubt does so only from the wrong side, where it cannot help.
    """
    readings, sign = evidence.readings, outward(limit.side)
    qualifier, sound = readings["qualifier"].to_numpy(), readings["doubt"].to_numpy() == 0
    assessed = readings.assign(
        value=departures(evidence) if limit.basis is Basis.UNUSUAL else readings["value"],
        allowance=_allowance(evidence, limit),
        open_ended=qualifier == sign,
    )
    outside = is_beyond(assessed, limit)
    # "<2" against at most 1 may lie on either side.
    unclear = (outside & (qualifier == -sign)) | assessed["value"].isna().to_numpy()
    beyond = outside & ~unclear
    return assessed.assign(
        beyond=beyond,
        complies=sound & ~outside & ~unclear & (qualifier != sign),
        doubtful=~sound | has_flag(readings["flags"], DOUBTFUL),
        counts=(sound & ~unclear) | (beyond & ~has_flag(readings["doubt"], Flag.EXCLUDED)),
    )


def counted(evidence: Evidence, limits: Sequence[Limit]) -> np.ndarray:
    """Mark the readings that go into a tag's own mean: those that count for any limit, or else the sound ones."""
    counts = [assess(evidence, limit)["counts"].to_numpy() for limit in limits if limit.basis is not Basis.UNUSUAL]
    return np.any(counts, axis=0) if counts else evidence.readings["doubt"].to_numpy() == 0


def excess(figures: pd.DataFrame, limit: Limit, level: int = 0) -> np.ndarray:
    """Measure how far each assessed reading or period's figure lies past a level. Inside it, this is negative."""
    distance = outward(limit.side) * (figures["value"].to_numpy() - limit.levels[level].value)
    return np.round(distance - figures["allowance"].to_numpy(), 12)


def is_beyond(figures: pd.DataFrame, limit: Limit, level: int = 0) -> np.ndarray:
    """Tell which figures break a level. The level itself complies, but ">15" breaks a high limit of 15."""
    past = excess(figures, limit, level)
    return (past > 0) | ((past == 0) & figures["open_ended"].to_numpy())


def departures(evidence: Evidence) -> np.ndarray:
    """Take from each reading the median of the sound ones in the week before it, or in 14 updates if that is longer."""
    readings = evidence.readings
    values = pd.Series(readings["value"].to_numpy(), index=pd.DatetimeIndex(readings["time"]))
    sound = values.where(readings["doubt"].to_numpy() == 0)
    window = sound.rolling(baseline_span(evidence.interval), min_periods=_FEWEST_FOR_BASELINE, closed="left")
    return (values - window.median()).to_numpy()


def baseline_span(interval: pd.Timedelta) -> pd.Timedelta:
    return max(_SHORTEST_BASELINE, _BASELINE_UPDATES * interval)


def lead_in(limit: Limit, interval: pd.Timedelta) -> pd.Timedelta:
    """Tell how far back the readings go that one assessment or one period's figure rests on."""
    if limit.basis is Basis.UNUSUAL:
        return baseline_span(interval)
    return max(2 * interval, TEMPERATURE_HOLDS) if limit.averaging or limit.cold_water else pd.Timedelta(0)


def _allowance(evidence: Evidence, limit: Limit) -> np.ndarray | float:
    """With no recent, sound temperature, the stricter value applies."""
    cold, temperatures = limit.cold_water, evidence.temperatures
    if cold is None or temperatures is None:
        return 0.0
    times, known = evidence.readings[["time"]], temperatures[["time", "value"]]
    celsius = pd.merge_asof(times, known, on="time", tolerance=TEMPERATURE_HOLDS)["value"]
    return np.where(celsius <= cold.up_to_celsius, abs(cold.value - limit.value), 0.0)
