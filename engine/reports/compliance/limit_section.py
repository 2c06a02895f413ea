"""Composes one limit's part: its chart, how its figures were computed, and each of its periods."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from engine.alarms.wording.limits import describe_limit
from engine.alarms.wording.names import amount
from engine.alarms.wording.periods import describe_period, figure_name, period_name, with_its_share
from engine.domain.language import tr
from engine.domain.quantities.rates import amount_per_day
from engine.domain.watching.limits import Calendar, LimitLine, Statistic
from engine.permits.figures import PeriodFigure
from engine.permits.periods import DAY, period_of
from engine.reports.cells import figure_cell, period_verdict
from engine.reports.compliance.data import LimitReport
from engine.reports.compliance.exceedances import exceedances_of
from engine.reports.document import Block, Cell, Footnote, ReportChart, ReportColumn, ReportTable
from engine.reports.wording import in_unit


def limit_blocks(title: str, report: LimitReport) -> Iterator[Block]:
    limit = report.limit
    yield describe_limit(limit)
    if report.measured:
        yield _chart(title, report)
    if len(report.periods) == 1:
        yield describe_period(report.periods[0])
    elif isinstance(limit.averaging, Calendar):
        yield _period_table(report)
    method = " ".join((report.method, *_worked_sum(report)))
    yield Footnote(tr("How it was computed: {method}", method=method))


def _worked_sum(report: LimitReport) -> Iterator[str]:
    """Show the last step of a total or a removal in numbers, for the figure that page one gives."""
    limit, period, unit = report.limit, report.worst, report.tag.unit
    if period is None or limit.averaging is Calendar.ROLLING_YEAR:
        return
    result = amount(period.value, period.unit, 6)
    if limit.statistic is Statistic.TOTAL:
        days = (period.end.tz_localize(None) - period.start.tz_localize(None)) / DAY
        daily = amount(period.value / days, period.unit, 6)
        working = tr("{daily} a day × {days} days = {result}", daily=daily, days=f"{days:g}", result=result)
    elif limit.influent_tag_id:
        left, entered = (amount(period.influent * share, unit) for share in (1 - period.value / 100, 1))
        working = f"1 − {left} ÷ {entered} = {amount(period.value, period.unit)}"
    else:
        return
    yield tr("For {period}: {working}.", period=period_name(limit, period.start, period.end), working=working)


def _period_table(report: LimitReport) -> ReportTable:
    limit = report.limit
    columns = (
        ReportColumn(tr("Period"), 28),
        ReportColumn(in_unit(figure_name(limit), limit.figure_unit), 22),
        ReportColumn(tr("Results"), 10, decimals=0),
        ReportColumn(tr("Verdict"), 16),
    )

    def row(period: PeriodFigure) -> tuple[Cell, ...]:
        name = with_its_share(period_name(limit, period.start, period.end), period)
        return name, figure_cell(period), period.results, period_verdict(period)

    return ReportTable("", columns, tuple(map(row, report.periods)))


def _chart(title: str, report: LimitReport) -> ReportChart:
    """Draw the days and the periods' figures against the limit, all in the limit's own unit."""
    limit, name, daily = report.limit, *_daily_series(report)
    start = min(report.span.start, report.periods[0].start) if len(daily) else report.span.start
    # Today's figure stands at noon, which may be still to come.
    end = max([report.span.end.tz_localize(None), *daily.index[-1:]])
    has_bars = bool(limit.averaging) and limit.averaging != DAY and not _adds_up(report)
    bars = [(*_drawn_span(report, each), each.value) for each in report.measured if has_bars]
    marks = [(_drawn_span(report, each), each.value) for each in exceedances_of(report)]
    only = report.periods[0] if len(report.periods) == 1 else None
    bound = only.threshold if only and only.is_prorated else limit.value
    level = amount(bound, limit.figure_unit, 9 if bound == limit.value else 6)
    return ReportChart(
        title,
        limit.figure_unit,
        start.tz_localize(None),
        end,
        daily,
        limits=(LimitLine(bound, limit.side, tr("Limit {value}", value=level)),),
        readings_name=name,
        are_samples=report.samples is not None and not _adds_up(report),
        figures=_series(
            [point for first, last, value in bars for point in ((first, value), (last, value), (last, np.nan))]
        ),
        exceedances=_series(
            [(last if _adds_up(report) else first + (last - first) / 2, value) for (first, last), value in marks]
        ),
    )


def _daily_series(report: LimitReport) -> tuple[str, pd.Series]:
    """Give what is drawn for each day, and its name. A NaN breaks the line where days are missing."""
    limit, days = report.limit, report.days
    middles = pd.DatetimeIndex(days["time"]).tz_localize(None) + DAY / 2
    values = pd.Series(days["value"].to_numpy(), middles)
    if limit.statistic is Statistic.TOTAL:
        return (tr("Total at the mean so far"), _running_total(report)) if _adds_up(report) else ("", values[:0])
    if limit.influent_tag_id:
        return tr("Each day's removal"), (
            100 * (1 - values / days["influent"].where(days["influent"] > 0).to_numpy())
        ).dropna()
    name = tr("Daily figures") if limit.averaging else tr("Each day's worst reading")
    return name, values if report.samples is not None else values.asfreq("D")


def _adds_up(report: LimitReport) -> bool:
    """Tell whether the limit is a total that grows from nothing in each period, and so can be drawn as it grows."""
    limit = report.limit
    return limit.statistic is Statistic.TOTAL and limit.averaging in (Calendar.WEEK, Calendar.MONTH, Calendar.YEAR)


def _running_total(report: LimitReport) -> pd.Series:
    """Give the mean daily amount so far times the days so far, which ends each period on its total."""
    points, factor = [], amount_per_day(report.limit.unit).factor
    for period in report.measured:
        first, last = _drawn_span(report, period)
        days = report.days[report.days["time"].between(period.start, period.end, inclusive="left")]
        ends, means = pd.DatetimeIndex(days["end"]).tz_localize(None), days["value"].expanding().mean().to_numpy()
        ends, means = ends.append(pd.DatetimeIndex([last])), np.append(means, means[-1])
        totals = zip(ends, factor * means * ((ends - first) / DAY), strict=True)
        points += [(first, 0.0), *(point for point in totals if point[0] <= last), (last, np.nan)]
    return _series(points)


def _drawn_span(report: LimitReport, period: PeriodFigure) -> tuple[pd.Timestamp, pd.Timestamp]:
    """Give where a period is drawn. A rolling year is drawn over its last month, since the years overlap."""
    start = period.start
    if report.limit.averaging is Calendar.ROLLING_YEAR and period.end - period.start > 2 * DAY:
        start = period_of(report.limit).bounds(period.end - DAY, period.end - DAY)[0]
    return start.tz_localize(None), min(period.end, report.span.end).tz_localize(None)


def _series(points: list[tuple[pd.Timestamp, float]]) -> pd.Series:
    return pd.Series([value for _, value in points], pd.DatetimeIndex([time for time, _ in points]), float)
