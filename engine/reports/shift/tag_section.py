"""One tag's pages: its trend, how it stood against its limits, its forecast and what drove that."""

import math
from collections.abc import Iterator

import pandas as pd

from engine.alarms.wording.limits import describe_limit, describe_requirement
from engine.alarms.wording.periods import period_name
from engine.domain.clock import format_time
from engine.domain.display.numbers import format_value
from engine.domain.language import tr
from engine.domain.measurements.readings import Qualifier
from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import ClassBand, LimitLine
from engine.explanation.waterfall import waterfall
from engine.permits.figures import PeriodFigure
from engine.reports.cells import figure_cell, period_verdict
from engine.reports.document import Block, Cell, ReportChart, ReportColumn, ReportTable
from engine.reports.periods import ReportPeriod
from engine.reports.shift.data import ReportedForecast, TagReport
from engine.reports.wording import in_unit

_HOUR = pd.Timedelta(hours=1)
_FORECAST_ROWS = 6  # points spread over the horizon; the chart shows them all


def tag_blocks(report: TagReport, period: ReportPeriod) -> Iterator[Block]:
    if len(report.trend) or report.latest_forecast:
        yield _chart(report, period)
    if not report.summary.count:
        yield describe_silence(report)
    yield from map(describe_limit, report.limits)
    if any(amount for _, amount in report.summary.in_class):
        yield _class_table(report, period)
    if report.means:
        yield _mean_table(report.means)
    if report.latest_forecast:
        yield _forecast_table(report.tag, report.latest_forecast)
        yield from _drivers(report.tag, report.latest_forecast)
    else:
        yield tr("No forecast was issued for this period.")


def describe_silence(report: TagReport) -> str:
    """Say that a tag has no reading in the period, which is usual for a daily result in a shift."""
    sentence = tr("{tag} has no reading in this period.", tag=report.tag.name)
    if report.last_before is None:
        return sentence
    last = report.last_before
    time = f"{last['time']:%Y-%m-%d}" if last["date_only"] else format_time(last["time"])
    value = Qualifier(last["qualifier"]).marking(last["value"], format_value(last["value"], report.tag.unit))
    return f"{sentence} {tr('The last before it, of {time}, was {value}.', time=time, value=value)}"


def _chart(report: TagReport, period: ReportPeriod) -> ReportChart:
    start, end = period.start.tz_localize(None), period.end.tz_localize(None)
    band = pd.DataFrame({"median": [], "lower": [], "upper": []})
    if report.latest_forecast:
        forecast = report.latest_forecast.forecast
        origin, *ahead = pd.DatetimeIndex([forecast.origin, *forecast.times]).tz_localize(None)
        drawn = [(time, value) for time, value in report.trend.dropna().items() if time <= origin]
        first_time, first_value = drawn[-1] if drawn else (origin, forecast.last_value)  # it starts at the last result
        points = [[first_value] * 3, *zip(forecast.median, forecast.lower, forecast.upper, strict=True)]
        times = pd.DatetimeIndex([first_time, *ahead])
        band = pd.DataFrame(points, times, band.columns)
        start, end = min(start, times[0]), max(end, times[-1])
    lines = tuple(
        LimitLine(level.value, limit.side, limit.title(index)) if index else limit.line
        for limit in report.limits
        if limit.is_on_tag_scale
        for index, level in enumerate(limit.levels)
    )
    # In the hour that repeats in autumn, a later time can read earlier.
    end = end if end > start else start + _HOUR
    are_samples = report.summary.covered is None
    return ReportChart(report.tag.name, report.tag.unit, start, end, report.trend, band, lines, are_samples=are_samples)


def _class_table(report: TagReport, period: ReportPeriod) -> ReportTable:
    covered, parameter = report.summary.covered, tr(report.tag.parameter) or report.tag.name
    amounts = [(band.label, _range(band), amount) for band, amount in report.summary.in_class]
    if covered is None:
        title, measure = tr("Results in each {parameter} class"), ReportColumn(tr("Results"), 14, decimals=0)
    else:
        title, measure = tr("Time in each {parameter} class"), ReportColumn(tr("Hours"), 14, decimals=1)
        amounts.append((tr("No reading"), "", (period.end - period.start - covered) / _HOUR))
    columns = (
        ReportColumn(tr("Class"), 20),
        ReportColumn(in_unit(tr("Range"), report.tag.unit), 14),
        measure,
        ReportColumn(tr("Share (%)"), 14, decimals=1),
    )
    whole = sum(amount for *_, amount in amounts)
    rows = tuple((*row, 100 * row[-1] / whole) for row in amounts)
    return ReportTable(title.format(parameter=parameter), columns, rows)


def _range(band: ClassBand) -> str:
    if math.isinf(band.low):
        return f"{'<' if band.rank else '≤'} {band.high:g}"
    if math.isinf(band.high):
        return f"{'>' if band.rank else '≥'} {band.low:g}"
    return f"{band.low:g} – {band.high:g}"


def _mean_table(means: tuple[PeriodFigure, ...]) -> ReportTable:
    columns = (
        ReportColumn(tr("Period"), 20),
        ReportColumn(tr("Limit"), 32),
        ReportColumn(tr("Result"), 10),
        ReportColumn(tr("Unit"), 8),
        ReportColumn(tr("Results"), 10, decimals=0),
        ReportColumn(tr("Verdict"), 14),
    )

    def row(each: PeriodFigure) -> tuple[Cell, ...]:
        name, requirement = period_name(each.limit, each.start, each.end), describe_requirement(each.limit)
        return name, requirement, figure_cell(each), each.unit, each.results, period_verdict(each)

    return ReportTable(tr("Figures against averaged limits"), columns, tuple(map(row, means)))


def _forecast_table(tag: Tag, reported: ReportedForecast) -> ReportTable:
    forecast = reported.forecast
    headings = (tr("Forecast"), tr("90 % from"), tr("90 % to"))
    columns = (ReportColumn(tr("Time"), 20), *(ReportColumn(in_unit(heading, tag.unit), 14) for heading in headings))
    points = list(zip(forecast.times, forecast.median, forecast.lower, forecast.upper, strict=True))
    shown = {reported.step, *range(len(points) - 1, -1, -math.ceil(len(points) / _FORECAST_ROWS))}
    title = tr("Forecast as of {time}", time=format_time(forecast.origin))
    return ReportTable(title, columns, tuple(points[step] for step in sorted(shown)))


def _drivers(tag: Tag, reported: ReportedForecast) -> Iterator[Block]:
    parts = waterfall(reported.forecast, reported.step)
    columns = (
        ReportColumn(tr("Driver"), 24),
        ReportColumn(in_unit(tr("Adds"), tag.unit), 14, parts.decimals),
        ReportColumn(tr("Why"), 48),
    )
    rows: list[tuple[Cell, ...]] = [(parts.base_name, parts.base, None)]
    rows += [(bar.name, bar.value, bar.reason) for bar in parts.bars]
    rows.append((parts.total_name, parts.total, None))
    yield ReportTable(tr("Drivers of the forecast for {time}", time=format_time(parts.time)), columns, tuple(rows))
    yield parts.summary
