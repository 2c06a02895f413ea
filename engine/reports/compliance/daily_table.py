"""Composes the table of each day's figures, from which a reader can work the results out again."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

import pandas as pd

from engine.alarms.wording.periods import describe_span
from engine.cleaning.spacing import ENOUGH_COVERAGE
from engine.domain.display.numbers import format_number
from engine.domain.forecasts import Side
from engine.domain.language import tr
from engine.domain.measurements.readings import Qualifier
from engine.domain.watching.alarms import AlarmKind
from engine.domain.watching.limits import Calendar, Statistic, outward
from engine.permits.periods import DAY, INSTANT
from engine.reports.cells import digits_to_tell
from engine.reports.compliance.data import ComplianceData, LimitReport
from engine.reports.compliance.exceedances import exceedances_of, is_within_a_day
from engine.reports.document import Block, Cell, Footnote, MarkedCell, ReportColumn, ReportTable
from engine.reports.wording import in_unit

_MOST_EMPTY_ROWS = 38  # a month and the week that runs into it list every day; a longer report, those with results


@dataclass
class _Column:
    """One series of days, which several limits may share."""

    heading: str
    values: dict[date, float]
    numbers: list[int] = field(default_factory=list)
    texts: dict[date, str] = field(default_factory=dict)
    marks: dict[date, MarkedCell] = field(default_factory=dict)

    def cell(self, day: date) -> Cell:
        mark = self.marks.get(day)
        if day in self.texts:
            return MarkedCell(self.texts[day], mark.kind if mark else None)
        return mark or self.values.get(day)


def daily_table(data: ComplianceData) -> Iterator[Block]:
    columns = _columns(data)
    if not any(column.values for column in columns):
        yield tr("There are no results in this period.")
        return
    measured = sorted({day for column in columns for day in column.values})
    every_day = pd.date_range(min(data.period.start.date(), measured[0]), (data.period.end - INSTANT).date()).date
    days = every_day if len(every_day) <= _MOST_EMPTY_ROWS else measured
    headings = (
        tr("{name}\nNo. {numbers}", name=each.heading, numbers=", ".join(map(str, each.numbers))) for each in columns
    )
    rows: list[tuple[Cell, ...]] = [(day, *(column.cell(day) for column in columns)) for day in days]
    rows.append((tr("Days"), *(MarkedCell(len(column.values), None, 1) for column in columns)))
    layout = (ReportColumn(tr("Date"), 11), *(ReportColumn(heading, 13) for heading in headings))
    yield ReportTable("", layout, tuple(rows), repeats_first_column=True)
    yield Footnote(
        tr(
            "▲ is an exceedance. ■ is a day on which less than {percent} % of the time or of the samples is sound. "
            "< is below the detection limit. A day with no result is left empty, and is not filled in.",
            percent=round(100 * ENOUGH_COVERAGE),
        )
    )


def _columns(data: ComplianceData) -> list[_Column]:
    columns: list[_Column] = []
    for number, report in enumerate(data.limits, start=1):
        for index, new in enumerate(_series(report, data)):
            column = next((each for each in columns if (each.heading, each.values) == (new.heading, new.values)), None)
            if column is None:
                columns.append(column := new)
            column.numbers.append(number)
            if index == 0:
                _mark(column, report)
    return columns


def _series(report: LimitReport, data: ComplianceData) -> Iterator[_Column]:
    """List the days of the limit's own tag, and then of the other tags that it goes by."""
    limit, days = report.limit, report.days
    if limit.averaging is not Calendar.WEEK:  # the first week may have begun before the report does
        days = days[days["time"] >= report.span.start]
    dates = report.dates(days["time"])

    def column(name: str, unit: str, source: str) -> _Column:
        return _Column(in_unit(name, unit), _by_date(dates, days[source].tolist()))

    if limit.averaging:
        name = tr("{tag}, geometric mean") if limit.statistic is Statistic.GEOMEAN else "{tag}"
    else:
        name = tr("{tag}, highest") if limit.side is Side.ABOVE else tr("{tag}, lowest")
    is_one_a_day = report.samples is not None and (days["results"] <= 1).all()
    if isinstance(limit.averaging, pd.Timedelta) and limit.averaging < DAY:
        worst_last = sorted(report.measured, key=lambda period: outward(limit.side) * period.value)
        name = tr("{tag}, worst {span}", tag=report.tag.name, span=describe_span(limit.averaging))
        yield _Column(in_unit(name, limit.figure_unit), {report.date_of(each.start): each.value for each in worst_last})
    else:
        yield column(report.tag.name if is_one_a_day else name.format(tag=report.tag.name), report.tag.unit, "value")
    for part, means in report.parts:
        used = means.reindex(days["time"]).tolist()
        yield _Column(in_unit(part.name, part.unit), _by_date(dates, used))
    if "influent" in days and (influent := data.tags.get(limit.influent_tag_id)):
        yield column(influent.name, report.tag.unit, "influent")
    if "flow" in days and (flow := data.tags.get(limit.flow_tag_id)):
        yield column(flow.name, flow.unit, "flow")


def _by_date(dates: list[date], values: list[float]) -> dict[date, float]:
    return {day: value for day, value in zip(dates, values, strict=True) if pd.notna(value)}


def _mark(column: _Column, report: LimitReport) -> None:
    thin = report.days[report.days["coverage"] < ENOUGH_COVERAGE]
    for day in column.values.keys() & set(report.dates(thin["time"])):
        column.marks.setdefault(day, MarkedCell(column.values[day], AlarmKind.FAULT))
    for each in exceedances_of(report):
        if is_within_a_day(each) and (day := report.date_of(each.start)) in column.values:
            value = column.values[day]
            column.marks[day] = MarkedCell(value, AlarmKind.MEASURED, digits_to_tell(value, each.threshold))
    if report.samples is not None:
        own = report.samples[report.samples["counts"]]
        own = own.assign(day=report.dates(own["time"], own["date_only"])).drop_duplicates("day", keep=False)
        for sample in own[own["qualifier"] != Qualifier.EXACT].to_dict("records"):
            column.texts[sample["day"]] = Qualifier(sample["qualifier"]).marking(
                sample["value"], format_number(sample["value"])
            )
