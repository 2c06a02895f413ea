"""Lists the exceedances with their comments, the results that were left out, and the gaps."""

import math
from collections.abc import Iterator

import pandas as pd

from engine.alarms.wording.periods import period_name
from engine.domain.clock import format_time
from engine.domain.display.numbers import format_value
from engine.domain.language import tr
from engine.domain.measurements.readings import Qualifier
from engine.domain.watching.alarms import Alarm
from engine.domain.watching.limits import Calendar, Statistic, outward
from engine.permits.figures import PeriodFigure, Verdict
from engine.permits.periods import DAY
from engine.reports.cells import digits_to_tell, figure_cell
from engine.reports.compliance.data import ComplianceData, LimitReport
from engine.reports.document import Block, Cell, MarkedCell, ReportColumn, ReportTable
from engine.reports.wording import describe_handling, list_names

_LONGEST_DAY = DAY + pd.Timedelta(hours=2)  # when the clocks go back
_WHOLE = 0.99  # less missing than this is no gap worth a reader's time; a judgement
_MOST_GAPS = 4  # in the one line; the daily table shows them all
_MOST_SPELLS = 3  # named for one day


def exceedances_of(report: LimitReport) -> list[PeriodFigure]:
    """List the periods in breach. Where some samples may fail, list each day that did, with its year's verdict."""
    limit = report.limit
    if limit.statistic is not Statistic.FAILURES:
        return [period for period in report.periods if period.verdict is Verdict.BREACH]
    failed = report.days[outward(limit.side) * (report.days["value"] - limit.value) > 0]
    return [
        PeriodFigure(limit, start, end, value, period.verdict)
        for period in report.periods
        for start, end, value in failed[["time", "end", "value"]].itertuples(index=False)
        if period.start <= start < period.end
    ]


def is_within_a_day(figure: PeriodFigure) -> bool:
    return figure.end - figure.start <= _LONGEST_DAY


def exceedance_blocks(data: ComplianceData) -> Iterator[Block]:
    rows = [
        (each.start, number, _row(number, report, each))
        for number, report in enumerate(data.limits, start=1)
        for each in exceedances_of(report)
    ]
    columns = (
        ReportColumn(tr("No."), 6, decimals=0),
        ReportColumn(tr("Tag"), 14),
        ReportColumn(tr("When"), 22),
        ReportColumn(tr("Result"), 10),
        ReportColumn(tr("Unit"), 7),
        ReportColumn(tr("Limit"), 9),
        ReportColumn(tr("Comments"), 40),
    )
    if rows:
        yield ReportTable("", columns, tuple(row for *_, row in sorted(rows, key=lambda row: row[:2])))
    else:
        yield tr("No result in this report exceeded its limit.")
    if left_out := list(dict.fromkeys(_left_out(data))):
        columns_left_out = (ReportColumn(tr("Tag"), 16), ReportColumn(tr("When"), 30), ReportColumn(tr("Why"), 50))
        yield ReportTable(tr("Readings that were left out"), columns_left_out, tuple(left_out))
    yield describe_gaps(data)


def describe_gaps(data: ComplianceData) -> str:
    """Tell of the gaps in one line, with one for each tag at most."""
    gaps: dict[str, str] = {}
    for report in data.limits:
        if gap := _gap(report):
            gaps.setdefault(report.tag.name, gap)
    sharing = {gap: list_names(tag for tag in gaps if gaps[tag] == gap) for gap in gaps.values()}
    said = [tr("{tags}: {gap}.", tags=tags, gap=gap) for gap, tags in sharing.items()]
    more = [tr("Further gaps: {count}.", count=len(said) - _MOST_GAPS)] * (len(said) > _MOST_GAPS)
    return " ".join((tr("Gaps."), *said[:_MOST_GAPS], *more)) if said else tr("There were no gaps.")


def _gap(report: LimitReport) -> str:
    if not (report.days["time"] >= report.span.start).any():
        return tr("no results")
    if report.samples is None:
        percent = int(100 * report.coverage)
        return tr("readings for {percent} % of the time", percent=percent) if report.coverage < _WHOLE else ""
    if gap := report.sampling_gap:
        return tr("no result from {first} to {last}", first=str(gap[0]), last=str(gap[1]))
    empty = [each for each in report.ended if not each.results and isinstance(report.limit.averaging, Calendar)]
    periods = list_names(period_name(report.limit, each.start, each.end) for each in empty)
    return tr("no result for {periods}", periods=periods) if empty else ""


def _row(number: int, report: LimitReport, figure: PeriodFigure) -> tuple[Cell, ...]:
    limit = report.limit
    alarms = [(alarm, entries) for alarm, entries in report.alarms if _overlaps(alarm, figure)]
    when = [period_name(limit, figure.start, figure.end)]
    if not limit.averaging:
        when += [_spell(alarm) for alarm, _ in alarms[:_MOST_SPELLS] if not alarm.condition.by_itself]
    remarks = [
        tr("Exceedances that day: {count}.", count=figure.exceedances) if figure.exceedances > 1 else "",
        tr("Within the failures that are allowed.") if figure.verdict is not Verdict.BREACH else "",
        tr("Doubtful: the readings behind it are flagged or too few.") if figure.doubtful else "",
        describe_handling(entry for _, entries in alarms for entry in entries),
    ]
    result = figure_cell(figure)
    threshold = MarkedCell(figure.threshold, None, digits_to_tell(figure.threshold, figure.threshold))
    return number, report.tag.name, "\n".join(when), result, figure.unit, threshold, "\n".join(filter(None, remarks))


def _overlaps(alarm: Alarm, figure: PeriodFigure) -> bool:
    breach = alarm.condition
    if breach.period_ends:
        return breach.started < figure.end <= breach.period_ends
    if breach.by_itself:
        return figure.start <= breach.started < figure.end
    return breach.started < figure.end and (breach.ended is None or breach.ended > figure.start)


def _spell(alarm: Alarm) -> str:
    breach = alarm.condition
    pattern = "%H:%M" if breach.ended and breach.ended.date() == breach.started.date() else "%m-%d %H:%M"
    return f"{breach.started:{pattern}} – {format(breach.ended, pattern) if breach.ended else ''}"


def _left_out(data: ComplianceData) -> Iterator[tuple[str, str, str]]:
    """List each stretch that somebody excluded, and each sample that went into no figure."""
    for exclusion, tags in data.exclusions:
        names = list_names(tag.name for tag in tags)
        when = tr("{first} to {last}", first=format_time(exclusion.start), last=format_time(exclusion.end))
        yield names, when, tr("Excluded: {reason}", reason=exclusion.note)
    for report in data.limits:
        if report.samples is not None:
            for sample in report.samples[~report.samples["counts"]].to_dict("records"):
                when = f"{sample['time']:%Y-%m-%d}" if sample["date_only"] else format_time(sample["time"])
                value = Qualifier(sample["qualifier"]).marking(
                    sample["value"], format_value(sample["value"], report.tag.unit)
                )
                why = tr("{value}: {reason}", value=value, reason=sample["remark"])
                yield report.tag.name, when, sample["remark"] if math.isnan(sample["value"]) else why
