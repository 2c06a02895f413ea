"""Composes a period's data into the document: what the next shift needs first, then each tag in turn."""

from collections.abc import Iterator

import pandas as pd

from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.reports.alarm_section import alarm_blocks, alarm_tally, status_table
from engine.reports.data import ReportData, TagReport
from engine.reports.document import Block, Document, ReportColumn, ReportTable, Section
from engine.reports.tag_section import tag_blocks

_HOUR = pd.Timedelta(hours=1)
_MOST_GAPS = 100  # a judgement, like the next, that keeps the list of gaps to a few pages
_MOST_NAMES = 8  # tags named for one gap


def compose(data: ReportData) -> Document:
    start, end = format_time(data.period.start), format_time(data.period.end)
    title = tr("{plant}: shift report") if data.period.is_shift else tr("{plant}: period report")
    subtitle = (
        tr("{start} to {end}, {zone} time. Made on {made}.") if data.zone else tr("{start} to {end}. Made on {made}.")
    )
    sections = [(tr("Summary"), _summary(data)), (tr("Alarms"), alarm_blocks(data)), (tr("Data gaps"), _gaps(data))]
    sections += [(each.tag.name, tag_blocks(each, data.period)) for each in data.tags]
    return Document(
        title.format(plant=data.plant),
        subtitle.format(start=start, end=end, zone=data.zone, made=format_time(data.made)),
        tr("Simulated data: these are not measurements of any real plant.") if data.simulated else "",
        tuple(Section(heading, tuple(blocks)) for heading, blocks in sections),
    )


def _summary(data: ReportData) -> Iterator[Block]:
    columns = (
        ReportColumn(tr("Tag"), 22),
        ReportColumn(tr("Unit"), 8),
        *(ReportColumn(heading, 8) for heading in (tr("Lowest"), tr("Mean"), tr("Highest"), tr("Last"))),
        *(ReportColumn(heading, 11, decimals=0) for heading in (tr("Readings"), tr("Doubtful"), tr("Covered (%)"))),
    )

    def row(each: TagReport) -> tuple[str | float | None, ...]:
        summary = each.summary
        covered = int(100 * (summary.covered / (data.period.end - data.period.start)))
        values = (summary.lowest, summary.mean, summary.highest, summary.last)
        return each.tag.name, each.tag.unit, *values, summary.count, summary.doubtful, covered

    yield alarm_tally(data)
    if data.statuses:
        yield status_table(data)
    for reported in (each.latest_forecast for each in data.tags if each.latest_forecast):
        origin = format_time(reported.forecast.origin)
        yield tr("Forecast from {time}: {outlook}", time=origin, outlook=" ".join(reported.sentences))
    yield ReportTable("", columns, tuple(map(row, data.tags)))


def _gaps(data: ReportData) -> Iterator[Block]:
    if not data.gaps:
        yield tr("No tag had a gap in this period.")
        return
    longest = sorted(data.gaps, key=lambda gap: -gap.length)[:_MOST_GAPS]
    columns = (
        ReportColumn(tr("From"), 15),
        ReportColumn(tr("To"), 15),
        ReportColumn(tr("Hours"), 8, decimals=1),
        ReportColumn(tr("Tags"), 52),
    )
    in_order = sorted(longest, key=lambda gap: gap.left)
    rows = ((gap.left, gap.right, gap.length / _HOUR, _names(data.gaps[gap])) for gap in in_order)
    yield ReportTable("", columns, tuple(rows))
    if len(longest) < len(data.gaps):
        yield tr("These are the {shown} longest of {count} gaps.", shown=_MOST_GAPS, count=len(data.gaps))


def _names(tags: list[str]) -> str:
    shown, more = ", ".join(tags[:_MOST_NAMES]), len(tags) - _MOST_NAMES
    return tr("{tags} and {count} more", tags=shown, count=more) if more > 0 else shown
