"""Each averaging period's figure, and its verdict."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from engine.cleaning.times import length_of, microseconds
from engine.domain.forecasts import Side
from engine.domain.grid import Counted
from engine.domain.limits import Limit, outward
from engine.permits.assessment import assess, excess, is_beyond
from engine.permits.evidence import Evidence
from engine.permits.periods import DAY, AveragingPeriod, Calendar, period_of
from engine.permits.weighting import by_kind, weighted_sums

ENOUGH_COVERAGE = 0.75  # the usual share for a valid mean from an online analyser; a judgement, not a permit's
_DECIMALS = 9
"""Means are rounded, so that a day spent exactly at the limit complies."""
_FURTHEST = 1e9
"""No reading counts for more than this many times the limit, or a wild one would swamp the sums of later periods."""
_RECENT_PERIODS = 7  # a week of days shows how many samples a day usually has


class Verdict(StrEnum):
    COMPLIANT = "compliant"
    BREACH = "breach"
    INCOMPLETE = "incomplete"


@dataclass(frozen=True)
class PeriodFigure:
    limit: Limit
    start: pd.Timestamp
    end: pd.Timestamp
    mean: float
    """NaN if no reading counts."""
    coverage: float
    rest_must_average: float | None
    """The bound on the mean of what is still to come, if anything is."""
    verdict: Verdict


def period_figures(
    evidence: Evidence, limit: Limit, now: pd.Timestamp, period: AveragingPeriod | None = None
) -> pd.DataFrame:
    """Give a row for each period from the first reading's to the last's. `period` replaces the limit's own.

    time, end    its bounds
    value        the mean of the readings that count; over a week or more, the mean of the days' figures
    coverage     the share of its time, or of its samples, that is sound
    left         the share that is still to come
    is_sample    it rests on samples. Where there is an online signal too, the worse of the two figures stands.
    beyond       the figure so far is on the wrong side
    doubtful     the sound readings alone would not show a breach, or are too few
    is_over      no more readings are expected for it
    verdict      a `Verdict`

    `allowance` and `open_ended` are as for an assessed reading.
    """
    period = period or period_of(limit)
    readings = assess(evidence, limit)
    if isinstance(period.length, Calendar):
        figures = _from_days(_figures(readings, limit, AveragingPeriod(DAY, period.day_starts)), period)
    else:
        figures = _figures(readings, limit, period)
    return _with_verdicts(figures, limit, now, evidence.more_is_due)


def figure_at(figures: pd.DataFrame, limit: Limit, time: pd.Timestamp, now: pd.Timestamp) -> PeriodFigure:
    """Tell how the period that holds a time stands. One with no readings is incomplete."""
    at = int(figures["time"].searchsorted(time, "right")) - 1
    if at < 0 or figures["end"].iloc[at] <= time:
        start, end = period_of(limit).bounds(time, time)
        return PeriodFigure(limit, start, end, np.nan, 0.0, None, Verdict.INCOMPLETE)
    row = figures.iloc[at]
    rest = float(row["rest_must_average"]) if row["end"] > now and np.isfinite(row["rest_must_average"]) else None
    return PeriodFigure(limit, row["time"], row["end"], row["value"], row["coverage"], rest, Verdict(row["verdict"]))


def counted_by_row(evidence: Evidence, limit: Limit, rows: pd.DatetimeIndex, step: pd.Timedelta) -> Counted:
    """Sum what counts in each row of a forecaster's grid, which holds the readings up to and at the row's time."""
    readings = assess(evidence, limit)
    if readings.empty:
        return Counted(pd.DataFrame(0.0, rows, ["total", "weight", "allowance"]), step / 2)
    readings = by_kind(readings)[0]  # the online signal, if there is one
    is_sample, weight = readings["is_sample"].iloc[-1], readings["weight"].to_numpy()
    # The reading at a row's time stands until the next one, so the row's share of the period ends that much later.
    logged = min(pd.Timedelta(microseconds=readings["step"].iloc[-1]), step)
    edges = rows.insert(0, rows[0] - step) + (pd.Timedelta(milliseconds=1) if is_sample else logged)
    terms = {"total": weight * (_offsets(readings, limit) + limit.value), "weight": weight}
    sums = weighted_sums(readings, terms, edges) / (1 if is_sample else length_of(step))
    last = np.maximum(readings["time"].searchsorted(rows, "right") - 1, 0)
    sums = sums.assign(allowance=readings["allowance"].to_numpy()[last]).set_axis(rows)
    return Counted(sums, pd.Timedelta(0) if is_sample else logged - step / 2)


def _figures(readings: pd.DataFrame, limit: Limit, period: AveragingPeriod) -> pd.DataFrame:
    readings = readings.assign(time=period.place(readings))
    first, last = readings["time"].min(), readings["time"].max()
    bounds = period.bounds(first, last) if len(readings) else pd.DatetimeIndex(readings["time"])
    tables = [_figures_of_one_kind(kind, limit, bounds) for kind in by_kind(readings)]
    if len(tables) < 2:
        return tables[0] if tables else _NO_FIGURES.assign(time=bounds, end=bounds)
    online, samples = tables
    online_says_less = (online["coverage"] < ENOUGH_COVERAGE) & ~is_beyond(online, limit)
    use_samples = samples["value"].notna() & (online_says_less | (excess(samples, limit) > excess(online, limit)))
    return pd.concat([online[~use_samples], samples[use_samples]]).sort_index()


def _figures_of_one_kind(readings: pd.DataFrame, limit: Limit, bounds: pd.DatetimeIndex) -> pd.DataFrame:
    counts, is_sample = readings["counts"].to_numpy(), bool(readings["is_sample"].iloc[0])
    sound = counts & (readings["doubt"].to_numpy() == 0)
    offset, weight = _offsets(readings, limit), readings["weight"].to_numpy()
    past = outward(limit.side) * offset - readings["allowance"].to_numpy()
    terms = {
        "all": np.ones(len(readings)),
        "counted": counts,
        "weight": weight,
        "sound": sound,
        "offset": np.where(counts, weight * offset, 0),
        "sound_excess": np.where(sound, weight * past, 0),
        "allowance": weight * readings["allowance"].to_numpy(),
        "open_ended": counts & readings["open_ended"].to_numpy(),
    }
    sums = weighted_sums(readings, terms, bounds)
    if is_sample:
        usual = sums["all"].where(sums["all"] > 0).shift().rolling(_RECENT_PERIODS, min_periods=1).median()
        whole = np.fmax(np.floor(usual), sums["all"])
        coverage, left = (sums["sound"] / sums["all"]).fillna(0), (1 - sums["all"] / whole).fillna(1)
    else:
        edges = microseconds(bounds)
        whole, reached = np.diff(edges), readings["stands_from"].iloc[-1] + readings["stands_for"].iloc[-1]
        coverage, left = sums["sound"] / whole, np.clip(edges[1:] - reached, 0, whole) / whole
    return pd.DataFrame(
        {
            "time": bounds[:-1],
            "end": bounds[1:],
            "value": (limit.value + sums["offset"] / sums["weight"]).round(_DECIMALS),
            "allowance": (sums["allowance"] / sums["weight"]).round(_DECIMALS),
            "open_ended": sums["open_ended"] > 0,
            "coverage": coverage,
            "counted": sums["counted"] / whole,
            "left": left,
            "is_sample": is_sample,
            "doubtful": (sums["counted"] > sums["sound"]) & (sums["sound_excess"] <= 0),
        }
    )


def _offsets(readings: pd.DataFrame, limit: Limit) -> np.ndarray:
    """Measure values from the limit, so that a day spent exactly at it sums to nothing."""
    furthest = _FURTHEST * (abs(limit.value) or 1)
    return np.clip(readings["value"].to_numpy() - limit.value, -furthest, furthest)


def _from_days(days: pd.DataFrame, period: AveragingPeriod) -> pd.DataFrame:
    """Average the days' figures over longer periods. A day with no sample is not filled in, and costs no coverage."""
    if days.empty:
        return days
    bounds = period.bounds(days["time"].iloc[0], days["time"].iloc[-1])
    length = np.round((bounds[1:] - bounds[:-1]) / DAY)
    measured = days[days["value"].notna()]
    figures = (
        measured.groupby(bounds.searchsorted(measured["time"], "right") - 1)
        .agg(dict.fromkeys(("value", "allowance", "open_ended", "coverage", "is_sample", "doubtful"), "mean"))
        .reindex(range(len(length)))
    )
    count = np.bincount(bounds.searchsorted(measured["time"], "right") - 1, minlength=len(length))
    left = np.clip(np.round((bounds[1:] - days["end"].iloc[-1]) / DAY), 0, length) / length
    is_sample = figures["is_sample"] > 0.5
    return figures.assign(
        time=bounds[:-1],
        end=bounds[1:],
        value=figures["value"].round(_DECIMALS),
        open_ended=figures["open_ended"] > 0,
        coverage=(figures["coverage"] * np.where(is_sample, 1, count / length)).fillna(0),
        counted=1 - left,
        left=left,
        is_sample=is_sample,
        doubtful=figures["doubtful"] > 0.5,
    )


def _with_verdicts(figures: pd.DataFrame, limit: Limit, now: pd.Timestamp, more_is_due: bool) -> pd.DataFrame:
    """Judge each period. One that is still running is in breach once even a rest at zero could not save it."""
    beyond, covered = is_beyond(figures, limit), figures["coverage"] >= ENOUGH_COVERAGE
    is_over = (figures["left"] == 0) | ((figures["end"] <= now) & (not more_is_due or figures["is_sample"]))
    bound = limit.value + outward(limit.side) * figures["allowance"]
    rest = bound + (bound - figures["value"]) * figures["counted"] / figures["left"].where(figures["left"] > 0)
    is_lost = (rest < 0) & (limit.side is Side.ABOVE and limit.value > 0)
    verdict = np.select(
        [beyond & (is_over | is_lost), is_over & covered & ~figures["open_ended"]],
        [Verdict.BREACH, Verdict.COMPLIANT],
        Verdict.INCOMPLETE,
    )
    doubtful = figures["doubtful"] | ~(covered | is_lost)
    return figures.assign(beyond=beyond, is_over=is_over, rest_must_average=rest, doubtful=doubtful, verdict=verdict)


_NO_FIGURES = pd.DataFrame(
    {name: np.zeros(0) for name in ("value", "allowance", "coverage", "counted", "left")}
    | {name: np.zeros(0, bool) for name in ("open_ended", "is_sample", "doubtful")}
)
