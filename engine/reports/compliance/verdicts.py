"""Composes page one: the conclusion, each limit's result and verdict, and the lines to sign."""

from collections import Counter
from collections.abc import Iterator

from engine.alarms.wording.limits import describe_requirement
from engine.alarms.wording.periods import figure_name, period_name, with_its_share
from engine.domain.language import tr
from engine.domain.watching.alarms import AlarmKind
from engine.domain.watching.limits import Calendar, Statistic
from engine.permits.figures import PeriodFigure, Verdict
from engine.reports.cells import figure_cell, kind_of, verdict_cell
from engine.reports.compliance.data import ComplianceData, LimitReport
from engine.reports.document import Banner, Block, Cell, Footnote, MarkedCell, ReportColumn, ReportTable, SignatureLines


def verdict_page(data: ComplianceData) -> Iterator[Block]:
    yield _conclusion(data)
    columns = (
        ReportColumn(tr("No."), 6, decimals=0),
        ReportColumn(tr("Tag"), 17),
        ReportColumn(tr("Limit"), 30),
        ReportColumn(tr("Figure"), 32),
        ReportColumn(tr("Result"), 13),
        ReportColumn(tr("Unit"), 8),
        ReportColumn(tr("Results"), 11, decimals=0),
        ReportColumn(tr("Exceedances"), 16, decimals=0),
        ReportColumn(tr("Verdict"), 17),
    )
    yield ReportTable("", columns, tuple(_row(number, each) for number, each in enumerate(data.limits, start=1)))
    yield Footnote(
        tr(
            "▲ is a breach. ■ is incomplete: too few results to show compliance. ◆ is a running period that is beyond "
            "its limit so far. Results counts the readings that went in. How each figure was computed is given "
            "with its chart, under the same number."
        )
    )
    if data.limits_left_out:
        yield Footnote(
            tr("Limits of this plant that were not chosen for this report: {count}.", count=data.limits_left_out)
        )
    statement = tr("I have checked this report, and to my knowledge it is true and complete.")
    yield SignatureLines(statement, (tr("Name and position"), tr("Signature"), tr("Date")))


def _conclusion(data: ComplianceData) -> Banner:
    counts = Counter(each.verdict for each in data.limits)
    tallies = {
        Verdict.BREACH: tr("In breach: {count} of {total} limits."),
        Verdict.INCOMPLETE: tr("Incomplete: {count} of {total} limits."),
        Verdict.COMPLIANT: tr("Compliant: {count} of {total} limits."),
        None: tr("Still running: {count} of {total} limits."),
    }
    found = [verdict for verdict in tallies if counts[verdict]]
    if not found:
        return Banner(tr("No limit was in force in this period."), AlarmKind.FAULT)
    text = " ".join(tallies[verdict].format(count=counts[verdict], total=len(data.limits)) for verdict in found)
    return Banner(text, kind_of(found[0]))


def _row(number: int, report: LimitReport) -> tuple[Cell, ...]:
    worst, verdict = report.worst, report.verdict
    breach = AlarmKind.MEASURED if verdict is Verdict.BREACH else None
    is_heading_out = verdict is None and report.running and report.running.beyond
    return (
        number,
        report.tag.name,
        describe_requirement(report.limit),
        _describe_figure(report, worst) if worst else tr("No results"),
        figure_cell(worst) if worst else None,
        report.limit.figure_unit,
        report.results,
        MarkedCell(report.exceedances, breach),
        MarkedCell(tr("Beyond so far"), AlarmKind.FORECAST) if is_heading_out else verdict_cell(verdict),
    )


def _describe_figure(report: LimitReport, worst: PeriodFigure) -> str:
    """Say which figure stands for the limit, and of which period it is."""
    limit, count = report.limit, len(report.measured)
    values = {"figure": figure_name(limit), "period": period_name(limit, worst.start, worst.end)}
    if worst is report.running and isinstance(limit.averaging, Calendar):
        is_total = limit.statistic is Statistic.TOTAL
        text = tr("{figure}, {period}, at the rate so far") if is_total else tr("{figure}, {period}, so far")
    else:
        text = (
            tr("{figure}, {period} (worst of {count})") if count > 1 and limit.averaging else tr("{figure}, {period}")
        )
    text = text.format(count=count, **values)
    if limit.statistic is Statistic.FAILURES:
        return tr("{text}; failures allowed: {count}", text=text, count=worst.allowed_failures)
    return with_its_share(text, worst)
