"""Time-weighted means over a limit's averaging periods."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from engine.domain.forecasts import Side
from engine.domain.limits import Limit, outward

ENOUGH_COVERAGE = 0.75
_HOLD_UPDATES = 1.5
"""A reading stands until the next one, unless that is over this many updates away: then it stands for one."""
_DECIMALS = 9
"""Means are rounded, so that a day spent exactly at the limit complies."""


class Verdict(StrEnum):
    COMPLIANT = "compliant"
    BREACH = "breach"
    INCOMPLETE = "incomplete"


@dataclass(frozen=True)
class PeriodSoFar:
    limit: Limit
    start: pd.Timestamp
    end: pd.Timestamp
    mean: float
    coverage: float
    """The share of the whole period that readings stand for."""
    rest_must_average: float | None
    """The bound on the mean of the time that is left, if any is."""
    verdict: Verdict


def period_bounds(first: pd.Timestamp, last: pd.Timestamp, limit: Limit) -> pd.DatetimeIndex:
    """The starts of the periods from `first`'s to `last`'s, and the end of that. They follow the wall clock."""
    assert limit.averaging
    earliest, latest = (
        (time.tz_localize(None) - limit.day_starts).floor(limit.averaging) + limit.day_starts for time in (first, last)
    )
    wall = pd.date_range(earliest, latest + 2 * limit.averaging, freq=limit.averaging, unit="us")
    bounds = wall.tz_localize(first.tz, ambiguous=np.ones(len(wall), bool), nonexistent="shift_forward").unique()
    return bounds[: bounds.searchsorted(last, side="right") + 1]


def period_means(series: pd.DataFrame, limit: Limit, interval: pd.Timedelta) -> pd.DataFrame:
    """A row for each period with readings: time (its start), end, value, coverage, doubtful, allowance, left.

    `left` is the share of the period that lies after all the readings.
    """
    assert limit.averaging
    times = pd.DatetimeIndex(series["time"]).as_unit("us")
    bounds = period_bounds(times[0], times[-1], limit)
    if interval >= ENOUGH_COVERAGE * limit.averaging:
        starts, stops = _each_for_its_own_period(times.asi8, bounds.asi8)
    else:
        starts, stops = each_until_the_next(times.asi8, interval // pd.Timedelta(microseconds=1))

    def integral(values: np.ndarray) -> np.ndarray:
        whole = np.concatenate([[0], np.cumsum(values * (stops - starts), dtype=np.longdouble)])
        last = np.maximum(np.searchsorted(starts, bounds.asi8, side="right") - 1, 0)
        part = np.clip(bounds.asi8, starts[last], stops[last]) - starts[last]
        return np.diff(whole[last] + values[last] * part).astype(float)

    length, covered = np.diff(bounds.asi8), integral(np.ones(len(times)))
    with np.errstate(invalid="ignore"):
        means = pd.DataFrame(
            {
                "time": bounds[:-1],
                "end": bounds[1:],
                "value": (limit.value + integral(series["value"].to_numpy() - limit.value) / covered).round(_DECIMALS),
                "coverage": covered / length,
                "doubtful": integral(series["doubtful"].to_numpy(float)) > covered / 2,
                "allowance": (integral(series["allowance"].to_numpy()) / covered).round(_DECIMALS),
                "left": np.clip(bounds.asi8[1:] - stops[-1], 0, length) / length,
            }
        )
    return means[covered > 0]


def judged_means(means: pd.DataFrame, limit: Limit, now: pd.Timestamp) -> pd.DataFrame:
    """The periods that can raise or end an alarm, as a series.

    An incomplete period never ends one, and raises only a doubtful one. A running period counts once it is lost.
    """
    beyond, complete = _is_beyond(means, limit), means["coverage"] >= ENOUGH_COVERAGE
    over, lost = (means["left"] == 0) | (means["end"] <= now), _is_lost(means, limit)
    doubtful = means["doubtful"] | ~(complete | lost)
    return means.assign(doubtful=doubtful)[(over & (complete | beyond)) | lost]


def period_so_far(means: pd.DataFrame, limit: Limit, now: pd.Timestamp) -> PeriodSoFar:
    """How the latest period that has begun stands."""
    latest = means.iloc[[max(int((means["time"] <= now).sum()) - 1, 0)]]
    row = latest.iloc[0]
    verdict = Verdict.INCOMPLETE
    if len(judged_means(latest, limit, now)):
        verdict = Verdict.BREACH if _is_beyond(latest, limit).item() else Verdict.COMPLIANT
    rest = float(_rest_must_average(latest, limit).item()) if row["left"] and row["end"] > now else None
    return PeriodSoFar(limit, row["time"], row["end"], float(row["value"]), float(row["coverage"]), rest, verdict)


def _bound(means: pd.DataFrame, limit: Limit) -> pd.Series:
    return limit.value + outward(limit.side) * means["allowance"]


def _is_beyond(means: pd.DataFrame, limit: Limit) -> pd.Series:
    return outward(limit.side) * (means["value"] - _bound(means, limit)) > 0


def _rest_must_average(means: pd.DataFrame, limit: Limit) -> pd.Series:
    bound = _bound(means, limit)
    return bound + (bound - means["value"]) * means["coverage"] / means["left"].where(means["left"] > 0)


def _is_lost(means: pd.DataFrame, limit: Limit) -> pd.Series:
    """Whether even a rest of the period at zero would leave the mean of a concentration too high."""
    return (_rest_must_average(means, limit) < 0) & (limit.side is Side.ABOVE and limit.value > 0)


def each_until_the_next(times: np.ndarray, interval: int) -> tuple[np.ndarray, np.ndarray]:
    gaps = np.diff(times)
    return times, times + np.append(np.where(gaps <= _HOLD_UPDATES * interval, gaps, interval), interval)


def _each_for_its_own_period(times: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A daily result is that day's figure whatever its hour, and is never blended into the next day's."""
    period = np.searchsorted(bounds, times, side="right") - 1
    is_first, is_last = np.diff(period, prepend=-1) != 0, np.diff(period, append=len(bounds)) != 0
    return np.where(is_first, bounds[period], times), np.where(is_last, bounds[period + 1], np.roll(times, -1))
