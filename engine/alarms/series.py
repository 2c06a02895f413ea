"""From a tag's raw readings to the series that a limit judges."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.alarms.averages import judged_means, period_means
from engine.domain.limits import Basis, Limit, outward
from engine.domain.readings import Qualifier, Quality

_SHORTEST_BASELINE = pd.Timedelta(days=7)
_BASELINE_UPDATES = 14
_FEWEST_FOR_BASELINE = 3
_TEMPERATURE_HOLDS = pd.Timedelta(days=2)
_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class Evidence:
    """What is known of one tag over some stretch of time."""

    readings: pd.DataFrame
    """Raw, with a further column `suspect` for what cleaning flagged."""
    interval: pd.Timedelta
    """The time between true updates."""
    temperatures: pd.DataFrame | None = None
    """Readings in °C, for a limit that eases in cold water."""


def judged_series(evidence: Evidence, limit: Limit, now: pd.Timestamp) -> pd.DataFrame:
    """The readings, their period means or their departures, as `episodes` takes them."""
    series = reading_series(evidence, limit)
    if limit.averaging and len(series):
        return judged_means(period_means(series, limit, evidence.interval), limit, now)
    return series


def reading_series(evidence: Evidence, limit: Limit) -> pd.DataFrame:
    """A reading that the file calls bad can raise an alarm, marked doubtful, but never ends or dilutes one."""
    readings, sign = evidence.readings, outward(limit.side)
    qualifier, quality = readings["qualifier"].to_numpy(), readings["quality"].to_numpy()
    values = departures(evidence) if limit.basis is Basis.UNUSUAL else readings["value"].to_numpy()
    if not limit.averaging:  # "> 2.0" breaks a high limit of 2.0
        values = np.where(qualifier == sign, np.nextafter(values, sign * np.inf), values)
    time = readings["time"]
    if limit.averaging and limit.day_starts:  # a dated result belongs to the permit day that starts on its date
        time = time.mask(readings["date_only"], time + limit.day_starts + _DAY / 2)
    may_comply = (qualifier != Qualifier.EXACT) & (qualifier != sign)
    series = pd.DataFrame(
        {
            "time": time,
            "value": values,
            "doubtful": readings["suspect"].to_numpy() | (quality != Quality.GOOD) | may_comply,
            "allowance": _allowance(evidence, limit),
        }
    )
    counts = ~np.isnan(values) & ((quality != Quality.BAD) | (sign * values > sign * limit.value))
    return series[counts].sort_values("time")


def departures(evidence: Evidence) -> np.ndarray:
    """Each reading less the median of those in the week before it, or in 14 updates if that is longer."""
    readings = evidence.readings
    values = pd.Series(readings["value"].to_numpy(), index=pd.DatetimeIndex(readings["time"]))
    sound = values.where(readings["quality"].to_numpy() != Quality.BAD)
    window = sound.rolling(baseline_span(evidence.interval), min_periods=_FEWEST_FOR_BASELINE, closed="left")
    return (values - window.median()).to_numpy()


def baseline_span(interval: pd.Timedelta) -> pd.Timedelta:
    return max(_SHORTEST_BASELINE, _BASELINE_UPDATES * interval)


def lead_in(limit: Limit, interval: pd.Timedelta) -> pd.Timedelta:
    """How far back the readings go that one point of the judged series rests on."""
    if limit.basis is Basis.UNUSUAL:
        return baseline_span(interval)
    return max(2 * interval, _TEMPERATURE_HOLDS) if limit.averaging or limit.cold_water else pd.Timedelta(0)


def _allowance(evidence: Evidence, limit: Limit) -> np.ndarray | float:
    cold, temperatures = limit.cold_water, evidence.temperatures
    if cold is None or temperatures is None:
        return 0.0
    sound = temperatures.loc[temperatures["quality"] != Quality.BAD, ["time", "value"]]
    celsius = pd.merge_asof(evidence.readings[["time"]], sound, on="time", tolerance=_TEMPERATURE_HOLDS)["value"]
    return np.where(celsius <= cold.up_to_celsius, abs(cold.value - limit.value), 0.0)
