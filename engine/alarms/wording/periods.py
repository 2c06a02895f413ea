"""Averaging periods and their figures in plain sentences, and how each figure is computed."""

import math
from collections.abc import Iterator

import pandas as pd

from engine.alarms.wording.names import amount, digits_apart, name_of
from engine.cleaning.spacing import ENOUGH_COVERAGE
from engine.domain.clock import format_time
from engine.domain.durations import describe_duration
from engine.domain.forecasts import Side
from engine.domain.language import tr, translatable
from engine.domain.watching.limits import Averaging, Calendar, Limit, NonDetects, Season, Statistic
from engine.permits.figures import PeriodFigure, Verdict
from engine.permits.means import zero_in_geomean
from engine.permits.periods import DAY, INSTANT, period_of

MONTHS = (
    translatable("January"), translatable("February"), translatable("March"), translatable("April"),
    translatable("May"), translatable("June"), translatable("July"), translatable("August"),
    translatable("September"), translatable("October"), translatable("November"), translatable("December"),
)  # fmt: skip
WEEKDAYS = (
    translatable("Monday"), translatable("Tuesday"), translatable("Wednesday"), translatable("Thursday"),
    translatable("Friday"), translatable("Saturday"), translatable("Sunday"),
)  # fmt: skip
BOUNDS = {Side.ABOVE: translatable("at most {value}"), Side.BELOW: translatable("at least {value}")}
_SPANS = {
    Calendar.WEEK: translatable("a week"),
    Calendar.MONTH: translatable("a month"),
    Calendar.YEAR: translatable("a year"),
    Calendar.ROLLING_YEAR: translatable("a rolling year"),
}
_STATISTICS = {
    Statistic.MEAN: translatable("Mean"),
    Statistic.GEOMEAN: translatable("Geometric mean"),
    Statistic.TOTAL: translatable("Total"),
    Statistic.FAILURES: translatable("Worst result after the allowed failures"),
}
_NON_DETECTS = {
    NonDetects.ZERO: translatable("non-detects count as zero"),
    NonDetects.HALF: translatable("non-detects count as half the detection limit"),
    NonDetects.LIMIT: translatable("non-detects count as the detection limit"),
    None: translatable("non-detects count as the detection limit, unless that is beyond the limit"),
}


def describe_span(averaging: Averaging) -> str:
    return tr(_SPANS[averaging]) if isinstance(averaging, Calendar) else describe_duration(averaging or DAY)


def describe_season(season: Season) -> str:
    first, last = (tr(MONTHS[month - 1]) for month in (season.first, season.last))
    return first if first == last else tr("{first} to {last}", first=first, last=last)


def describe_non_detects(rule: NonDetects | None) -> str:
    return tr(_NON_DETECTS[rule])


def figure_name(limit: Limit) -> str:
    """Say what a limit's figure is, such as "Geometric mean"."""
    if not limit.averaging:
        return tr("Highest reading") if limit.side is Side.ABOVE else tr("Lowest reading")
    if limit.influent_tag_id:
        return tr("Removal")
    return tr("Flow-weighted mean") if limit.flow_tag_id else tr(_STATISTICS[limit.statistic])


def period_name(limit: Limit, start: pd.Timestamp, end: pd.Timestamp) -> str:
    """Name a period as briefly as is exact: "2026", "March 2026", "2026-03-29 to 2026-04-04"."""
    if isinstance(limit.averaging, pd.Timedelta) and limit.averaging < DAY:
        return f"{format_time(start)}–{end:%H:%M}"
    first, last = (time.tz_localize(None) - limit.day_starts for time in (start, end - INSTANT))
    if first.date() == last.date():
        return f"{first:%Y-%m-%d}"
    if not (first.is_month_start and last.is_month_end):
        return tr("{first} to {last}", first=f"{first:%Y-%m-%d}", last=f"{last:%Y-%m-%d}")
    if first.is_year_start and last.is_year_end:
        return str(first.year)
    names = [month_name(each) for each in (first, last)]
    return names[0] if names[0] == names[1] else tr("{first} to {last}", first=names[0], last=names[1])


def month_name(time: pd.Timestamp) -> str:
    return tr("{month} {year}", month=tr(MONTHS[time.month - 1]), year=time.year)


def describe_figure(period: PeriodFigure) -> str:
    """Write a figure with its unit, and with enough digits to tell it from the limit."""
    if math.isnan(period.value):
        return "–"
    digits = digits_apart(period.value, period.threshold)
    mark = ("> " if period.limit.side is Side.ABOVE else "< ") * period.open_ended
    return mark + amount(period.value, period.unit, digits)


def with_its_share(text: str, period: PeriodFigure) -> str:
    """Add the limit that a total had, where that is only its share because its period was cut short."""
    if not period.is_prorated:
        return text
    return tr("{text} (limit for these days: {value})", text=text, value=amount(period.threshold, period.unit))


def describe_verdict(period: PeriodFigure) -> str:
    if period.verdict is Verdict.BREACH and period.doubtful:
        return tr("In breach (doubtful)")
    return tr("Running") if period.verdict is Verdict.INCOMPLETE and not period.is_over else name_of(period.verdict)


def describe_period(period: PeriodFigure) -> str:
    """Say how a period stands, and what the rest of it must do."""
    limit = period.limit
    values = {"figure": figure_name(limit), "period": period_name(limit, period.start, period.end)}
    if math.isnan(period.value):
        if period.results and limit.influent_tag_id:
            return tr("No influent result counts toward the removal for {period}.", **values)
        return tr("No result counts toward the figure for {period}.", **values)
    values |= {"value": describe_figure(period), "count": f"{period.results:,}", "verdict": describe_verdict(period)}
    if limit.statistic is Statistic.TOTAL and not period.is_over:
        values["value"] = tr("{value} at the rate so far", value=values["value"])
    values["value"] = with_its_share(values["value"], period)
    if period.is_sample:
        figure = tr("{figure} for {period}: {value}. Results: {count}.", **values)
    else:
        percent = int(100 * period.coverage + 1e-9)
        figure = tr("{figure} for {period}: {value}, with readings for {percent} % of it.", percent=percent, **values)
    is_open = period.verdict is Verdict.INCOMPLETE and not period.is_over
    verdict = tr("It is still running.") if is_open else tr("{verdict}.", **values)
    return " ".join((figure, verdict, *_remarks(period)))


def describe_rest(period: PeriodFigure, tag_unit: str = "") -> str:
    """Say what the rest of a running period must average. A removal's bound is in the tag's unit, not the limit's."""
    limit = period.limit
    if period.rest_must_average is None or period.verdict is not Verdict.INCOMPLETE:
        return ""
    side, unit = (Side.ABOVE, tag_unit) if limit.influent_tag_id else (limit.side, limit.unit)
    if period.rest_must_average < 0 < limit.value:
        return tr("Only further samples could still bring it within the limit.") if side is Side.ABOVE else ""
    bound = tr(BOUNDS[side], value=amount(period.rest_must_average, unit))
    return tr("The rest, until {end}, must average {bound}.", end=format_time(period.end), bound=bound)


def describe_method(limit: Limit, flow: str = "", influent: str = "") -> str:
    """Say how a limit's figures are computed. `flow` and `influent` name the other tags that it goes by."""
    return " ".join((*_method(limit, flow, influent), tr("Here {rule}.", rule=describe_non_detects(limit.non_detects))))


def _remarks(period: PeriodFigure) -> Iterator[str]:
    if period.limit.statistic is Statistic.FAILURES:
        counts = {"count": period.exceedances, "allowed": period.allowed_failures}
        yield tr("Failed results: {count}, of {allowed} allowed.", **counts)
    if period.lacking:
        yield tr("Samples that give no value, for want of a flow or another part: {count}.", count=period.lacking)
    if period.is_young:
        yield tr("There are not yet twelve months of results.")
    elif period.with_flow < ENOUGH_COVERAGE:
        yield tr("The flow is known for only {percent} % of the results.", percent=int(100 * period.with_flow))
    elif period.is_over and period.coverage < ENOUGH_COVERAGE:
        yield tr("Too little of the period has sound results.")
    if not period.limit.influent_tag_id and (rest := describe_rest(period)):
        yield rest


def _method(limit: Limit, flow: str, influent: str) -> Iterator[str]:
    is_calendar, statistic = isinstance(limit.averaging, Calendar), limit.statistic
    if not limit.averaging:
        yield tr("Each reading is judged by itself, and a day's figure is its worst.")
        return
    if statistic is Statistic.GEOMEAN:
        zero = amount(zero_in_geomean(limit), limit.unit)
        yield tr("Every mean is geometric, and a zero counts as {value}.", value=zero)
    if is_calendar:
        yield tr("A day's figure is the mean of its samples, or of its online readings by time.")
    else:
        yield tr("The mean is that of the period's samples, or of its online readings by time.")
    if statistic is Statistic.FAILURES:
        yield tr(
            "The worst days are set aside, as many as table 3 of Directive 91/271/EEC allows for their number, "
            "and the worst that is left must meet the limit."
        )
        if limit.ceiling is not None:
            yield tr("No day beyond {value} is set aside.", value=amount(limit.ceiling, limit.unit, 6))
    elif limit.averaging is Calendar.ROLLING_YEAR:
        yield tr("Each month averages the days that have a figure, and the last twelve months are averaged.")
    elif is_calendar:
        yield tr("The days that have a figure are averaged, and the others are not filled in.")
    if limit.flow_tag_id:
        yield tr("Each result is weighted by {flow}.", flow=flow)
    if statistic is Statistic.TOTAL:
        yield tr("The total is the mean daily amount times the days of the period.")
    if statistic is Statistic.TOTAL and period_of(limit).cuts:
        yield tr("A period that the limit's dates cut short has its days' share of the limit.")
    if limit.influent_tag_id:
        yield tr("The removal is the share by which that mean lies below the same mean of {tag}.", tag=influent)
