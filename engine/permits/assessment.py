"""What each reading shows against a limit. Nothing else in the program compares a measurement with one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.cleaning.flags import has_flag, usable_values, value_bounds
from engine.domain.forecasts import Side
from engine.domain.measurements.flags import DOUBTFUL, Flag
from engine.domain.measurements.readings import Qualifier
from engine.domain.quantities.rates import amount_per_day
from engine.domain.watching.limits import Basis, Calendar, Level, Limit, NonDetects, Statistic, outward
from engine.permits.evidence import Evidence
from engine.permits.periods import DAY, days_of, in_force

TEMPERATURE_HOLDS = pd.Timedelta(days=2)
SAMPLED_TEMPERATURE_HOLDS = pd.Timedelta(days=8)
"""A temperature counts for two days, or until the next weekly sample."""
# An unusual rise is measured from a week, which holds every weekday once, or from enough results for a steady median.
_SHORTEST_BASELINE = pd.Timedelta(days=7)
_BASELINE_UPDATES = 14
_FEWEST_FOR_BASELINE = 3
_HOUR = pd.Timedelta(hours=1)
_DAILY = pd.Timedelta(hours=20)
_LONGEST_BASELINE = pd.Timedelta(days=100)
"""Fourteen weekly samples, which a tag that was sampled daily may have gone over to."""
_NEGLIGIBLE = 0.1
"""A share of the limit that cannot decide compliance. It is a judgement."""
_USUAL_DAYS = {Calendar.WEEK: 7, Calendar.MONTH: 30.4, Calendar.YEAR: 365, Calendar.ROLLING_YEAR: 365}


def assess(evidence: Evidence, limit: Limit) -> pd.DataFrame:
    """Add to the readings what each shows. One that is neither `beyond` nor `complies` shows nothing.

    value       what it counts as; for an unusual rise or fall, the departure from the recent level
    allowance   how much easier the limit is at that time; infinite where a limit on single readings is not in force
    open_ended  the true value lies further out than this one, as ">10" does against a high limit
    beyond      on the wrong side, whether sound or not
    complies    sound, and surely on the right side
    doubtful    it has a flag, so an alarm that rests on it is marked
    counts      it goes into a mean. One in doubt does so only from the wrong side, where it cannot help.
    weight      1 if it counts, but for a compliant reading before a stop, which is not stretched across that stop
    """
    limit = for_single_readings(limit)
    readings, sign = _with_non_detects(evidence.readings, limit), outward(limit.side)
    qualifier, doubt = readings["qualifier"].to_numpy(), _doubts(evidence, limit)
    applies = bool(limit.averaging) or in_force(limit, pd.DatetimeIndex(days_of(limit).place(readings)))
    sound = doubt == 0
    assessed = readings.assign(
        doubt=doubt,
        value=departures(evidence) if limit.basis is Basis.UNUSUAL else readings["value"],
        allowance=np.where(applies, _allowance(evidence, limit), np.inf),
        open_ended=qualifier == sign,
    )
    outside = is_beyond(assessed, limit)
    # "<2" against at most 1 may lie on either side.
    unclear = (outside & (qualifier == -sign)) | assessed["value"].isna().to_numpy()
    if "at_most" in readings and sign > 0 and limit.basis is not Basis.UNUSUAL:  # a sum with a part such as "<10"
        at_most = assessed.assign(value=readings["at_most"])
        unclear |= ~outside & is_beyond(at_most, limit)
        assessed = at_most if limit.averaging else assessed  # in a mean, a non-detect counts as its detection limit
    beyond = outside & ~unclear
    counts = (sound & ~unclear) | (beyond & ~has_flag(doubt, Flag.EXCLUDED))
    is_cut_short = readings["before_stop"].to_numpy() & ~beyond
    return assessed.assign(
        beyond=beyond,
        complies=sound & ~outside & ~unclear & (qualifier != sign),
        doubtful=~sound | has_flag(readings["flags"], DOUBTFUL),
        counts=counts,
        weight=counts * np.where(is_cut_short, readings["step"] / readings["stands_for"].clip(lower=1), 1),
    )


def for_single_readings(limit: Limit, days: float = 0) -> Limit:
    """Restate a total or a removal in the tag's own unit, to tell which side a single reading is on.

    A total is spread over `days`, or else over its period's usual length.
    A removal has no fixed level there. Any effluent counts against it, and `figures` sees that doubt never helps.
    """
    if limit.influent_tag_id:
        rule = limit.non_detects or NonDetects.LIMIT
        return replace(limit, side=Side.ABOVE, levels=(Level(0.0),), influent_tag_id=0, non_detects=rule)
    if limit.statistic is not Statistic.TOTAL or not limit.averaging:
        return limit
    usual = _USUAL_DAYS[limit.averaging] if isinstance(limit.averaging, Calendar) else limit.averaging / DAY
    if limit.averaging is Calendar.YEAR and limit.season:
        usual *= len(limit.season.months) / 12
    level = Level(limit.value / (days or usual) / amount_per_day(limit.unit).factor)
    return replace(limit, levels=(level,), statistic=Statistic.MEAN)


def with_part_alone(evidence: Evidence, part: pd.DataFrame, limit: Limit) -> Evidence:
    """Add to a sum's evidence the readings of one part that break a high limit while another part is missing.

    The sum is at least that much. A mean takes only samples, since an online part's peaks alone would bias it.
    """
    sums = evidence.readings
    alone = part[(part["value"] > limit.value) & (part["qualifier"] != Qualifier.BELOW)]
    next_sum = pd.merge_asof(alone[["time"]], sums[["time", "value"]], on="time", direction="forward", tolerance=_HOUR)
    is_missing = ~(next_sum["value"] > limit.value).to_numpy() & ~alone["time"].isin(sums["time"]).to_numpy()
    alone = alone[is_missing & (alone["is_sample"] | (not limit.averaging))]
    if alone.empty:
        return evidence
    added = alone.assign(qualifier=np.int8(Qualifier.ABOVE), at_least=alone["value"], at_most=alone["value"])
    return replace(evidence, readings=pd.concat([sums, added]).sort_values("time", ignore_index=True))


def weights_for(evidence: Evidence, limits: Sequence[Limit]) -> np.ndarray:
    """Weigh the readings for a tag's own mean: as for any of its limits, or else by whether they are sound."""
    by_limit = [assess(evidence, limit)["weight"].to_numpy() for limit in limits if limit.is_on_tag_scale]
    return np.max(by_limit, axis=0) if by_limit else (evidence.readings["doubt"].to_numpy() == 0).astype(float)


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
    by_count = sound.shift().ffill().rolling(_BASELINE_UPDATES, min_periods=_FEWEST_FOR_BASELINE)
    baseline = window.median()
    return (values - (baseline.fillna(by_count.median()) if baseline.hasnans else baseline)).to_numpy()


def baseline_span(interval: pd.Timedelta) -> pd.Timedelta:
    return max(_SHORTEST_BASELINE, _BASELINE_UPDATES * interval)


def lead_in(limit: Limit, interval: pd.Timedelta) -> pd.Timedelta:
    """Tell how far back the readings go that one assessment or one period's figure rests on."""
    if limit.basis is Basis.UNUSUAL:
        return max(baseline_span(interval), _LONGEST_BASELINE if interval >= _DAILY else _DAILY)
    return max(2 * interval, TEMPERATURE_HOLDS) if limit.averaging or limit.cold_water else pd.Timedelta(0)


def _with_non_detects(readings: pd.DataFrame, limit: Limit) -> pd.DataFrame:
    """Put the number that the limit's rule gives in the place of each result below the detection limit."""
    if limit.non_detects is None:
        return readings
    at_least, at_most = value_bounds(readings)
    by_rule = {NonDetects.ZERO: at_least, NonDetects.HALF: usable_values(readings), NonDetects.LIMIT: at_most}
    value = np.where(np.isfinite(by_rule[limit.non_detects]), by_rule[limit.non_detects], readings["value"])
    qualifier = readings["qualifier"].mask(readings["qualifier"] == Qualifier.BELOW, np.int8(Qualifier.EXACT))
    return readings.assign(value=value, at_most=value, qualifier=qualifier)


def _doubts(evidence: Evidence, limit: Limit) -> np.ndarray:
    """Settle the doubts that depend on the size of the limit.

    A concentration may read a little below zero, but not by much of its limit. A laboratory's zero is believed where
    its earlier results were negligible too. Under the rule of zero, a non-detect needs no detection limit.
    """
    readings = evidence.readings
    doubt, values = readings["doubt"].to_numpy(copy=True), readings["value"].to_numpy()
    negligible = _NEGLIGIBLE * abs(limit.value)
    if limit.non_detects is NonDetects.ZERO:
        doubt &= ~np.uint16(Flag.NO_DETECTION_LIMIT)
    if evidence.is_concentration and negligible:
        doubt[values < -negligible] |= np.uint16(Flag.IMPOSSIBLE)
    if (zeros := readings["is_sample"].to_numpy() & has_flag(doubt, Flag.DROP_OUT)).any():
        earlier = pd.Series(values).where(values != 0).ffill().to_numpy()
        doubt[zeros & (earlier <= negligible)] &= ~np.uint16(Flag.DROP_OUT)
    return doubt


def _allowance(evidence: Evidence, limit: Limit) -> np.ndarray | float:
    """Ease the limit by the last sound temperature, or for a dated result by its day's mean. With none, do not."""
    cold, temperatures, readings = limit.cold_water, evidence.temperatures, evidence.readings
    if cold is None or temperatures is None:
        return 0.0
    known = temperatures[["time", "value", "is_sample"]].assign(taken=temperatures["time"])
    last = pd.merge_asof(readings[["time"]], known, on="time", tolerance=SAMPLED_TEMPERATURE_HOLDS)
    celsius = last["value"].where(last["is_sample"].eq(True) | (last["time"] - last["taken"] <= TEMPERATURE_HOLDS))
    if readings["date_only"].any():
        by_date = temperatures.groupby(temperatures["time"].dt.date)["value"].mean()
        that_day = last["time"].dt.date.map(by_date).astype(float).where(readings["date_only"].to_numpy())
        celsius = that_day.fillna(celsius)
    return np.where(celsius <= cold.up_to_celsius, abs(cold.value - limit.value), 0.0)
