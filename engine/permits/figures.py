"""Each averaging period's figure, and its verdict."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from engine.cleaning.spacing import ENOUGH_COVERAGE
from engine.domain.forecasts import Side
from engine.domain.quantities.rates import amount_per_day
from engine.domain.watching.limits import Calendar, Limit, Statistic, outward
from engine.permits.assessment import assess, excess, is_beyond
from engine.permits.calendars import calendar_means
from engine.permits.evidence import Evidence
from engine.permits.means import DECIMALS, daily_means, short_means
from engine.permits.periods import DAY, INSTANT, days_of, in_force, period_of, prorating

_NO_DELAY = pd.Timedelta(0)


class Verdict(StrEnum):
    COMPLIANT = "compliant"
    BREACH = "breach"
    INCOMPLETE = "incomplete"


@dataclass(frozen=True)
class PeriodFigure:
    """How one period stands against a limit. The defaults are those of a period with no results."""

    limit: Limit
    start: pd.Timestamp
    """For a rolling year, the start of its first month."""
    end: pd.Timestamp
    value: float = np.nan
    """In the limit's `figure_unit`, or NaN. A running total is the mean so far times all the period's days."""
    verdict: Verdict = Verdict.INCOMPLETE
    results: int = 0
    """How many readings went in."""
    exceedances: int = 0
    """The failed samples or spells where single ones are judged, and otherwise 1 for a period in breach."""
    allowed_failures: int = 0
    allowance: float = 0.0
    """How much easier cold water made the limit. It is negative for a total that has only its share of the limit."""
    coverage: float = 0.0
    with_flow: float = 1.0
    """The share of a weighted mean's results whose flow is known."""
    lacking: int = 0
    """How many samples gave no value, for want of a flow or another part. With any, the period cannot comply."""
    left: float = 1.0
    """The share of the period that comes after the last reading."""
    rest_must_average: float | None = None
    """The bound on the mean of what is still to come, in the tag's own unit. For a removal it is a maximum."""
    influent: float = np.nan
    """The mean that a removal is measured from."""
    is_over: bool = False
    is_sample: bool = False
    is_young: bool = False
    """It is a rolling year that reaches back to before the first result, and so cannot comply yet."""
    beyond: bool = False
    """The figure so far is on the wrong side."""
    doubtful: bool = False
    open_ended: bool = False
    sound_only: bool = False
    """Doubtful readings were left out, though on the wrong side, since the figure is worse without them."""

    @property
    def unit(self) -> str:
        return self.limit.figure_unit

    @property
    def threshold(self) -> float:
        return self.limit.value + outward(self.limit.side) * self.allowance

    @property
    def is_prorated(self) -> bool:
        return self.limit.statistic is Statistic.TOTAL and 0 < abs(self.allowance) < np.inf


def period_figures(evidence: Evidence, limit: Limit, now: pd.Timestamp) -> pd.DataFrame:
    """Give a row for each period from the first reading's to the last's, with the fields of a `PeriodFigure`.

    `time` is where its own part starts, and `in_force` whether the limit applies to it. If not, the allowance is
    infinite. A limit on single readings has a row for each day, whose figure is its worst reading.
    """
    if isinstance(limit.averaging, Calendar):
        return figures_from_days(daily_means(evidence, limit), limit, now, evidence.more_is_due, evidence.lab_delay)
    means = _as_whole_periods(short_means(evidence, limit, period_of(limit)), limit)
    if not limit.averaging:
        return _judged(
            _with_worst(means, assess(evidence, limit), limit), limit, now, evidence.more_is_due, evidence.lab_delay
        )
    return _judged(means, limit, now, evidence.more_is_due, evidence.lab_delay)


def figures_from_days(
    days: pd.DataFrame, limit: Limit, now: pd.Timestamp, more_is_due: bool, lab_delay: pd.Timedelta = _NO_DELAY
) -> pd.DataFrame:
    """Do the same for a week or more, given its `daily_means`. The last two are as for `Evidence`."""
    means = _as_whole_periods(days, limit) if days.empty else calendar_means(days, limit)
    return _judged(means, limit, now, more_is_due, lab_delay)


def figure_at(figures: pd.DataFrame, limit: Limit, time: pd.Timestamp, now: pd.Timestamp) -> PeriodFigure:
    """Tell how the period that holds a time stands, whether or not the limit applies to it."""
    return _figures_within(figures, limit, period_of(limit).bounds(time, time), now)[0]


def figures_between(
    figures: pd.DataFrame, limit: Limit, start: pd.Timestamp, end: pd.Timestamp, now: pd.Timestamp
) -> list[PeriodFigure]:
    """List every period in force that overlaps the time from `start` up to `end`, with or without results."""
    bounds = period_of(limit).bounds(start, max(start, end - INSTANT))
    applies = in_force(limit, bounds[1:] - INSTANT)
    return [figure for figure, kept in zip(_figures_within(figures, limit, bounds, now), applies, strict=True) if kept]


def _figures_within(
    figures: pd.DataFrame, limit: Limit, bounds: pd.DatetimeIndex, now: pd.Timestamp
) -> list[PeriodFigure]:
    has_any = figures["value"].notna() | (figures["results"] + figures["lacking"] > 0)
    within = figures[figures["time"].between(bounds[0], bounds[-2]) & has_any]
    fields = within.columns.intersection(list(PeriodFigure.__dataclass_fields__))
    rows: dict[pd.Timestamp, dict[str, Any]] = dict(zip(within["time"], within[fields].to_dict("records"), strict=True))
    for row in rows.values():
        has_rest = row["end"] > now and np.isfinite(row["rest_must_average"])
        row.update(verdict=Verdict(row["verdict"]), rest_must_average=row["rest_must_average"] if has_rest else None)
    starts, allowances = period_of(limit).reach_back(bounds[:-1]), prorating(limit, bounds[:-1], bounds[1:])
    return [
        PeriodFigure(limit, **rows[time])
        if time in rows
        else PeriodFigure(limit, start, end, allowance=allowance, is_over=end <= now)
        for time, start, end, allowance in zip(bounds[:-1], starts, bounds[1:], allowances.tolist(), strict=True)
    ]


def _as_whole_periods(means: pd.DataFrame, limit: Limit) -> pd.DataFrame:
    """Give the means of short periods the further columns that `calendar_means` has."""
    pull = means["left"] / (means["counted"] + means["left"])
    days = limit.averaging / DAY if isinstance(limit.averaging, pd.Timedelta) else 1
    return means.assign(
        start=means["time"], days=days, so_far=means["value"], pull=pull, most_pull=pull, is_young=False
    )


def _with_worst(days: pd.DataFrame, readings: pd.DataFrame, limit: Limit) -> pd.DataFrame:
    """Put each day's worst reading in the place of its mean. A run of online readings beyond is one failure."""
    counted = readings[readings["counts"]]
    day = days["time"].searchsorted(days_of(limit).place(counted), "right") - 1
    beyond = counted["beyond"].to_numpy()
    goes_on = np.append(False, beyond[:-1] & (np.diff(day) == 0))[: len(day)] & ~counted["is_sample"].to_numpy()
    counted = counted.assign(day=day, past=excess(counted, limit)).sort_values(["past", "open_ended"], kind="stable")
    worst, sound = (
        each.drop_duplicates("day", keep="last").set_index("day").reindex(days.index)
        for each in (counted, counted[counted["doubt"] == 0])
    )
    return days.assign(
        value=worst["value"],
        sound=sound["value"],
        allowance=worst["allowance"],
        open_ended=days["open_ended"] | worst["open_ended"].eq(True),
        results=np.bincount(day, minlength=len(days)),
        failures=np.bincount(day, beyond & ~goes_on, len(days)).astype(int),
        pull=np.nan,
        most_pull=np.nan,
    )


def _judged(
    means: pd.DataFrame, limit: Limit, now: pd.Timestamp, more_is_due: bool, lab_delay: pd.Timedelta
) -> pd.DataFrame:
    """Judge each period. One that is still running is in breach once nothing that may yet come could save it.

    None complies while its last samples may still be at the laboratory.
    """
    is_over = (means["left"] == 0) | ((means["end"] <= now) & (not more_is_due or means["is_sample"]))
    is_over &= (means["time"] > now) | (means["end"] <= now + DAY)  # a mistyped date must not end the running one
    applies = in_force(limit, pd.DatetimeIndex(means["end"]) - INSTANT)
    allowance = means["allowance"] + prorating(limit, pd.DatetimeIndex(means["time"]), pd.DatetimeIndex(means["end"]))
    figures = _as_statistic(means.assign(allowance=allowance.where(applies, np.inf)), limit, is_over)
    beyond, covered = is_beyond(figures, limit), figures["coverage"] >= ENOUGH_COVERAGE
    is_lost = _is_lost(figures, limit) & beyond
    is_judged = is_over & ~figures["is_young"] & figures["value"].notna()
    is_breach = beyond & (is_judged | is_lost)
    is_awaited = figures["is_sample"] & (figures["left"] > 0) & (figures["end"] + lab_delay > now) & ~is_breach
    verdict = np.select(
        [is_breach, is_judged & ~is_awaited & covered & ~figures["open_ended"] & (figures["lacking"] == 0)],
        [Verdict.BREACH, Verdict.COMPLIANT],
        Verdict.INCOMPLETE,
    )
    has_doubts = figures["sound"].ne(figures["value"]) & ~is_beyond(figures.assign(value=figures["sound"]), limit)
    return figures.assign(
        in_force=applies,
        beyond=beyond,
        is_over=is_over & ~is_awaited,
        doubtful=has_doubts | ~(covered | is_lost),
        exceedances=figures.get("failures", is_breach.astype(int)),
        verdict=verdict,
    )


def _as_statistic(means: pd.DataFrame, limit: Limit, is_over: pd.Series) -> pd.DataFrame:
    """Turn means in the tag's unit into the limit's figure, and work out what the rest must average."""
    scale, shift = pd.Series(1.0, means.index), 0.0
    if limit.statistic is Statistic.TOTAL:
        scale = means["days"] * amount_per_day(limit.unit).factor
    if limit.influent_tag_id:
        scale, shift = -100 / means["influent"].where(means["influent"] > 0), 100.0
        means = means.assign(coverage=np.minimum(means["coverage"], means["influent_coverage"]))
    bound = (limit.value + outward(limit.side) * means["allowance"] - shift) / scale
    rest, least = (_rest(means, bound, means[pull], limit) for pull in ("pull", "most_pull"))
    if means["is_young"].any() and limit.statistic is not Statistic.GEOMEAN:
        at_best = (means["value"] - (means["most_pull"] * means["so_far"]).fillna(0)) * means["measured"]
        least = least.mask(means["is_young"], (bound - at_best).round(DECIMALS))  # what is left for the missing months
    value, sound = ((means[name] * scale + shift).round(DECIMALS) for name in ("value", "sound"))
    if "allowed" in means:
        value = value.where(is_over, means["value_running"])
        sound = sound.where(is_over | (means["sound"] != means["value"]), value)
        means = means.assign(allowed_failures=means["allowed"].where(is_over, means["allowed_running"]))
    # A doubtful reading that is beyond the limit can still lower a day that is further out, and with it a month.
    can_help = isinstance(limit.averaging, Calendar) or bool(limit.influent_tag_id)
    sound_only = (outward(limit.side) * (sound - value) > 0) & can_help & (limit.statistic is not Statistic.FAILURES)
    return means.assign(
        value=value.mask(sound_only, sound), sound=sound, sound_only=sound_only, rest_must_average=rest, least=least
    )


def _rest(means: pd.DataFrame, bound: pd.Series, pull: pd.Series, limit: Limit) -> pd.Series:
    """Find the mean of the results to come that would bring the period's mean exactly to its bound."""
    pull = pull.where(pull > 0)
    if limit.statistic is Statistic.GEOMEAN:
        return means["so_far"] * (bound / means["value"]) ** (1 / pull)
    return (means["so_far"] + (bound - means["value"]) / pull).round(DECIMALS)


def _is_lost(figures: pd.DataFrame, limit: Limit) -> pd.Series:
    """Tell which periods would be in breach even if all that is missing were zero, or passed."""
    if not limit.averaging:
        return pd.Series(True, figures.index)
    if "value_at_best" in figures:
        return pd.Series(is_beyond(figures.assign(value=figures["value_at_best"]), limit), figures.index)
    is_capped = limit.side is Side.ABOVE and limit.value > 0 and not limit.flow_tag_id  # any flow may yet come
    return (figures["least"] < 0) & is_capped
