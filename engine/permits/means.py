"""The mean of each period of up to a day, in the tag's own unit. Longer periods are made from the days' means."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.cleaning.flags import has_flag
from engine.cleaning.spacing import ENOUGH_COVERAGE
from engine.cleaning.times import length_of, microseconds
from engine.domain.forecasts import Side
from engine.domain.measurements.flags import FLAT_LINE, Flag
from engine.domain.measurements.grid import Counted
from engine.domain.watching.limits import Limit, Statistic
from engine.permits.assessment import assess, excess, for_single_readings, is_beyond
from engine.permits.evidence import Evidence
from engine.permits.periods import AveragingPeriod, days_of
from engine.permits.weighting import by_kind, flows_at, means_between, weighted_sums

DECIMALS = 9
"""Means are rounded, so that a day spent exactly at the limit complies."""
_FURTHEST = 1e9
"""No reading counts for more than this many times the limit, or a wild one would swamp the sums of later periods."""
_RECENT_PERIODS = 7  # a week of days shows how many samples a day usually has
_NO_READINGS = (
    dict.fromkeys(("value", "sound", "allowance"), np.nan)
    | {"coverage": 0.0, "counted": 0.0, "left": 1.0, "with_flow": 1.0, "results": 0, "taken": 0}
    | {"open_ended": False, "is_sample": False}
)


def daily_means(evidence: Evidence, limit: Limit) -> pd.DataFrame:
    return short_means(evidence, limit, days_of(limit))


def short_means(evidence: Evidence, limit: Limit, period: AveragingPeriod) -> pd.DataFrame:
    """Give a row for each period from the first reading's to the last's.

    time, end   its bounds
    value       the mean of the readings that count, or NaN; a geometric mean, or weighted by flow, if the limit says so
    sound       the same of the sound readings alone
    results     how many readings count, of the `taken` that there are
    coverage    the share of its time, or of its samples, that is sound
    counted     the share that counts
    left        the share that is still to come
    with_flow   the share of the results whose flow is known; 1 unless the mean is weighted
    lacking     how many samples gave no value, for want of a flow or another part
    is_sample   it rests on samples. Where there is an online signal too, the worse of the two figures stands.
    flow        for a weighted mean, the mean flow
    influent    for a removal, the influent's mean, with its own `influent_coverage` and so on

    `allowance` and `open_ended` are as for an assessed reading.
    """
    own = for_single_readings(limit)
    readings = _placed(assess(evidence, own), period)
    influent = None if evidence.influent is None else _placed(assess_influent(evidence.influent, limit), period)
    lacking = readings[:0] if evidence.unpaired is None else _placed(evidence.unpaired, period)
    times = pd.concat([each["time"] for each in (readings, influent, lacking) if each is not None])
    bounds = period.bounds(times.min(), times.max()) if len(times) else pd.DatetimeIndex(times)
    flows = _flows(evidence, limit, period) if limit.flow_tag_id else None
    means = _means(readings, own, bounds, flows)
    means["lacking"] = np.diff(lacking["time"].searchsorted(bounds))
    if flows is not None:
        means["flow"] = _flow_of_periods(flows, bounds, is_beyond(means, own)) if len(bounds) else np.nan
    if limit.influent_tag_id:
        of_influent = _means(readings[:0] if influent is None else influent, _for_influent(limit), bounds, flows)
        means = means.join(of_influent[["coverage", "taken", "is_sample"]].add_prefix("influent_"))
        means["influent"] = of_influent["sound"]
        means["open_ended"] |= of_influent["open_ended"]
    return means


def assess_influent(influent: Evidence, limit: Limit) -> pd.DataFrame:
    """Assess what a removal is measured from. Only sound readings count, since a high one helps it to comply."""
    readings = assess(influent, _for_influent(limit))
    is_sound = readings["doubt"] == 0
    return readings.assign(counts=readings["counts"] & is_sound, weight=readings["weight"] * is_sound)


def counted_by_row(evidence: Evidence, limit: Limit, rows: pd.DatetimeIndex, step: pd.Timedelta) -> Counted:
    """Sum what counts in each row of a forecaster's grid, which holds the readings up to and at the row's time.

    A flow weights a reading by its share of the mean flow until then, at which the rows to come are taken to run.
    """
    readings = assess(evidence, replace(limit, season=None, applies_from=None, applies_until=None))
    if readings.empty:
        return Counted(pd.DataFrame(0.0, rows, ["total", "weight", "allowance"]), step / 2)
    readings = by_kind(readings)[0]  # the online signal, if there is one
    is_sample, weight = readings["is_sample"].iloc[-1], readings["weight"].to_numpy()
    if limit.flow_tag_id:
        flow = pd.Series(_flow_of_each(readings, _flows(evidence, limit, days_of(limit)), limit)[0])
        weight = weight * (flow / flow.expanding().mean()).fillna(1).to_numpy()
    # The reading at a row's time stands until the next one, so the row's share of the period ends that much later.
    logged = min(pd.Timedelta(microseconds=readings["step"].iloc[-1]), step)
    edges = rows.insert(0, rows[0] - step) + (pd.Timedelta(milliseconds=1) if is_sample else logged)
    terms = {"total": weight * (_offsets(readings, limit) + limit.value), "weight": weight}
    sums = weighted_sums(readings, terms, edges) / (1 if is_sample else length_of(step))
    last = np.maximum(readings["time"].searchsorted(rows, "right") - 1, 0)
    sums = sums.assign(allowance=readings["allowance"].to_numpy()[last]).set_axis(rows)
    return Counted(sums, pd.Timedelta(0) if is_sample else logged - step / 2)


def zero_in_geomean(limit: Limit) -> float:
    """Give what a zero counts as in a geometric mean, which it would otherwise wipe out.

    That is 1, as is usual for bacteria. Under a limit of 1 or less it is a hundredth of the limit, a judgement.
    """
    return 1.0 if limit.value > 1 else limit.value / 100


def _for_influent(limit: Limit) -> Limit:
    return replace(for_single_readings(limit), side=Side.BELOW)


def _placed(readings: pd.DataFrame, period: AveragingPeriod) -> pd.DataFrame:
    placed = readings.assign(time=period.place(readings))
    return placed if placed["time"].is_monotonic_increasing else placed.sort_values("time", kind="stable")


def _flows(evidence: Evidence, limit: Limit, period: AveragingPeriod) -> pd.DataFrame:
    """Give the sound flows and the flat lines, as when a storm holds the meter at the top of its range.

    A flat line only ever adds weight to what is beyond the limit. A removal has no such level, and takes none.
    """
    flows = evidence.readings[:0] if evidence.flows is None else evidence.flows
    flows = flows[(flows["doubt"] == 0) if limit.influent_tag_id else ~has_flag(flows["doubt"], ~FLAT_LINE)]
    return _placed(flows.assign(value=flows["value"].clip(lower=0)), period)


def _flow_of_periods(flows: pd.DataFrame, bounds: pd.DatetimeIndex, beyond: np.ndarray) -> np.ndarray:
    sound = means_between(flows, (flows["doubt"] == 0).to_numpy(float), bounds)
    return np.where(beyond, np.fmax(sound, means_between(flows, np.ones(len(flows)), bounds)), sound)


def _means(readings: pd.DataFrame, limit: Limit, bounds: pd.DatetimeIndex, flows: pd.DataFrame | None) -> pd.DataFrame:
    tables = [_means_of_one_kind(kind, limit, bounds, flows) for kind in by_kind(readings)]
    if not tables:
        return pd.DataFrame({"time": bounds[:-1], "end": bounds[1:]} | _NO_READINGS)
    if len(tables) == 1:
        return tables[0]
    online, samples = tables
    # Against a removal, whose level is zero here, every figure is on the wrong side.
    online_says_less = (online["coverage"] < ENOUGH_COVERAGE) & ~(is_beyond(online, limit) & bool(limit.value))
    use_samples = samples["value"].notna() & (online_says_less | (excess(samples, limit) > excess(online, limit)))
    return pd.concat([online[~use_samples], samples[use_samples]]).sort_index()


def _means_of_one_kind(
    readings: pd.DataFrame, limit: Limit, bounds: pd.DatetimeIndex, flows: pd.DataFrame | None
) -> pd.DataFrame:
    counts, is_sample = readings["counts"].to_numpy(), bool(readings["is_sample"].iloc[0])
    sound = counts & (readings["doubt"].to_numpy() == 0)
    offset, weight, has_flow = np.where(counts, _offsets(readings, limit), 0), readings["weight"].to_numpy(), counts
    if flows is not None:
        flow, has_flow = _flow_of_each(readings, flows, limit)
        weight = weight * flow
    # A sample that was too high to measure, such as "TNTC", has no number to count, yet could be any breach.
    is_open = counts | (is_sample & ~has_flag(readings["doubt"], Flag.EXCLUDED))
    terms = {
        "all": np.ones(len(readings)),
        "counted": counts,
        "weight": weight,
        "offset": weight * offset,
        "sound": sound & has_flow,
        "sound_weight": sound * weight,
        "sound_offset": sound * weight * offset,
        "allowance": weight * np.nan_to_num(readings["allowance"].to_numpy(), posinf=0),
        "open_ended": is_open & readings["open_ended"].to_numpy(),
    }
    sums, edges = weighted_sums(readings, terms, bounds), microseconds(bounds)
    if is_sample:
        usual = sums["all"].where(sums["all"] > 0).shift().rolling(_RECENT_PERIODS, min_periods=1).median()
        whole = np.fmax(np.floor(usual), sums["all"])
        coverage, left = (sums["sound"] / sums["all"]).fillna(0), (1 - sums["all"] / whole).fillna(1)
    else:
        whole, reached = np.diff(edges), readings["stands_from"].iloc[-1] + readings["stands_for"].iloc[-1]
        coverage, left = sums["sound"] / whole, np.clip(edges[1:] - reached, 0, whole) / whole
    firsts = np.searchsorted(microseconds(readings["time"]), edges)
    results, with_flow = (np.diff(np.append(0, np.cumsum(each))[firsts]) for each in (counts, counts & has_flow))
    return pd.DataFrame(
        {
            "time": bounds[:-1],
            "end": bounds[1:],
            "value": _from_offsets(sums["offset"] / sums["weight"], limit),
            "sound": _from_offsets(sums["sound_offset"] / sums["sound_weight"], limit),
            "allowance": (sums["allowance"] / sums["weight"]).round(DECIMALS),
            "open_ended": sums["open_ended"] > 0,
            "results": results,
            "taken": np.diff(firsts),
            "coverage": coverage,
            "counted": sums["counted"] / whole,
            "left": left,
            "with_flow": np.where(results > 0, with_flow / np.maximum(results, 1), 1),
            "is_sample": is_sample,
        }
    )


def _flow_of_each(readings: pd.DataFrame, flows: pd.DataFrame, limit: Limit) -> tuple[np.ndarray, np.ndarray]:
    """Give each reading's flow, and whether that is known. One without still counts, at its day's mean flow."""
    days = days_of(limit).bounds(readings["time"].min(), readings["time"].max())

    def among(flows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        by_day = means_between(flows, np.ones(len(flows)), days)[days.searchsorted(readings["time"], "right") - 1]
        own = flows_at(readings, flows, by_day)
        return np.where(np.isnan(own), np.nan_to_num(by_day, nan=1), own), ~np.isnan(own)

    flow, is_known = among(flows[flows["doubt"] == 0])
    if flows["doubt"].any():
        flow = np.where(readings["beyond"], np.maximum(flow, among(flows)[0]), flow)
    return flow, is_known


def _offsets(readings: pd.DataFrame, limit: Limit) -> np.ndarray:
    """Measure values from the limit, so that a day spent exactly at it sums to nothing."""
    values, furthest = readings["value"].to_numpy(), _FURTHEST * (abs(limit.value) or 1)
    if limit.statistic is Statistic.GEOMEAN:
        return np.log(np.where(values > 0, values, zero_in_geomean(limit)) / limit.value)
    return np.clip(values - limit.value, -furthest, furthest)


def _from_offsets(mean: pd.Series, limit: Limit) -> pd.Series:
    return (limit.value * np.exp(mean) if limit.statistic is Statistic.GEOMEAN else limit.value + mean).round(DECIMALS)
