"""The results behind one period's figure, and those that were left out and why."""

import numpy as np
import pandas as pd

from engine.domain.display.numbers import format_value
from engine.domain.language import tr
from engine.domain.measurements.flags import flag_title
from engine.domain.measurements.readings import Qualifier, stated_times
from engine.domain.watching.limits import Calendar, Limit, Statistic
from engine.permits.assessment import assess
from engine.permits.evidence import Evidence
from engine.permits.figures import PeriodFigure
from engine.permits.means import assess_influent, short_means, zero_in_geomean
from engine.permits.periods import days_of, period_of


def list_results(evidence: Evidence, period: PeriodFigure) -> pd.DataFrame:
    """Give a row for each reading in the period, and then for each of the influent's.

    time, date_only, value, qualifier   as it was stored
    counts       it went into the figure
    counts_as    the number that went in, or NaN
    remark       why it was left out, or what is special about it
    is_influent
    """
    limit = period.limit
    own = _within(evidence, assess(evidence, limit), period)
    parts = [_with_remarks(own, _is_set_aside(evidence, own, limit), period).assign(is_influent=False)]
    if evidence.influent is not None:
        influent = _within(evidence.influent, assess_influent(evidence.influent, limit), period)
        parts.append(_with_remarks(influent, np.zeros(len(influent), bool), period).assign(is_influent=True))
    return pd.concat(parts, ignore_index=True)


def list_unpaired(samples: pd.DataFrame, period: PeriodFigure) -> pd.DataFrame:
    """Give rows as `list_results` does, with no value, for those `unpaired_samples` that lie in the period."""
    left = samples[days_of(period.limit).place(samples).between(period.start, period.end, inclusive="left")]
    results = (
        Qualifier(qualifier).marking(value, format_value(value, unit))
        for qualifier, value, unit in zip(left["qualifier"], left["value"], left["unit"], strict=True)
    )
    remarks = [
        tr("{result} has no flow for its day.", result=result)
        if lacks_flow
        else tr("{result} has no result of another part to go with it.", result=result)
        for result, lacks_flow in zip(results, left["lacks_flow"], strict=True)
    ]
    return left[["date_only"]].assign(
        time=stated_times(left["time"]),
        value=np.nan,
        qualifier=np.int8(Qualifier.EXACT),
        counts=False,
        counts_as=np.nan,
        remark=pd.Series(remarks, left.index, object),
        is_influent=False,
    )


def _within(evidence: Evidence, assessed: pd.DataFrame, period: PeriodFigure) -> pd.DataFrame:
    raw, placed = evidence.readings, days_of(period.limit).place(assessed)
    joined = assessed.assign(counts_as=assessed["value"], value=raw["value"], qualifier=raw["qualifier"], placed=placed)
    return joined[(placed >= period.start) & (placed < period.end)]


def _is_set_aside(evidence: Evidence, readings: pd.DataFrame, limit: Limit) -> np.ndarray:
    """Mark the samples of a day on which the online signal's mean stands, and the other way round."""
    if not limit.averaging or readings["is_sample"].nunique() < 2:
        return np.zeros(len(readings), bool)
    means = short_means(evidence, limit, days_of(limit) if isinstance(limit.averaging, Calendar) else period_of(limit))
    stands = means["is_sample"].to_numpy()[means["time"].searchsorted(readings["placed"], "right") - 1]
    return stands != readings["is_sample"].to_numpy()


def _with_remarks(readings: pd.DataFrame, is_set_aside: np.ndarray, period: PeriodFigure) -> pd.DataFrame:
    doubt, limit = readings["doubt"], period.limit
    is_doubtful = doubt != 0
    counts = readings["counts"] & ~is_set_aside & ~(is_doubtful & period.sound_only)
    counts_as = readings["counts_as"].where(counts)
    if limit.statistic is Statistic.GEOMEAN:
        counts_as = counts_as.mask(counts_as <= 0, zero_in_geomean(limit))
    titles = {flags: flag_title(flags) for flags in doubt[is_doubtful].unique()}
    counted = {flags: tr("{flag}; it counts, as it cannot help.", flag=title) for flags, title in titles.items()}
    remarks = [
        (is_doubtful & counts, doubt.map(counted)),
        (is_doubtful, doubt.map(titles)),
        (is_set_aside & readings["is_sample"], tr("The online readings of that time are worse, and stand.")),
        (is_set_aside, tr("The samples of that time stand instead.")),
        (~counts, tr("It may lie on either side of the limit.")),
        (readings["qualifier"] == Qualifier.BELOW, tr("Below the detection limit")),
        (readings["qualifier"] == Qualifier.ABOVE, tr("Above the measuring range")),
    ]
    remark = np.select([when for when, _ in remarks], [np.asarray(text, object) for _, text in remarks], "")
    listed = readings[["date_only", "value", "qualifier"]]
    return listed.assign(time=stated_times(readings["time"]), counts=counts, counts_as=counts_as, remark=remark)
