"""Composes a period's data into the document: what the next shift needs first, then each tag in turn."""

import pandas as pd

from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.reports.alarm_section import alarm_section, alarm_tally, status_table
from engine.reports.data import ReportData, ReportedForecast, TagReport
from engine.reports.document import Block, Document, ReportColumn, ReportTable, Section, Text
from engine.reports.tag_section import tag_section

_HOUR = pd.Timedelta(hours=1)
_MOST_GAPS = 100  # a judgement, like the next, that keeps the list of gaps to a few pages
_MOST_NAMES = 8  # tags named for one gap


def compose(data: ReportData) -> Document:
    start, end = format_time(data.period.start), format_time(data.period.end)
    title = tr("{plant}: shift report") if data.period.is_shift else tr("{plant}: period report")
    subtitle = (
        tr("{start} to {end}, {zone} time. Made on {made}.") if data.zone else tr("{start} to {end}. Made on {made}.")
    )
    tags = (tag_section(tag, data.period) for tag in data.tags)
    return Document(
        title.format(plant=data.plant),
        subtitle.format(start=start, end=end, zone=data.zone, made=format_time(data.made)),
        tr("Simulated data: these are not measurements of any real plant.") if data.simulated else "",
        (_summary(data), alarm_section(data), _gaps(data), *tags),
    )


def _summary(data: ReportData) -> Section:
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

    blocks: list[Block] = [Text(alarm_tally(data))]
    blocks += [status_table(data)] if data.statuses else []
    blocks += [_forecast_text(each.latest_forecast) for each in data.tags if each.latest_forecast]
    return Section(tr("Summary"), (*blocks, ReportTable("", columns, tuple(map(row, data.tags)))))


def _forecast_text(reported: ReportedForecast) -> Text:
    origin = format_time(reported.forecast.origin)
    return Text(tr("Forecast from {time}: {outlook}", time=origin, outlook=" ".join(reported.sentences)))


def _gaps(data: ReportData) -> Section:
    title = tr("Data gaps")
    if not data.gaps:
        return Section(title, (Text(tr("No tag had a gap in this period.")),))
    longest = sorted(data.gaps, key=lambda gap: gap.start - gap.end)[:_MOST_GAPS]
    columns = (
        ReportColumn(tr("From"), 15),
        ReportColumn(tr("To"), 15),
        ReportColumn(tr("Hours"), 8, decimals=1),
        ReportColumn(tr("Tags"), 52),
    )
    rows = tuple(
        (gap.start, gap.end, (gap.end - gap.start) / _HOUR, _names(data.gaps[gap]))
        for gap in sorted(longest, key=lambda gap: gap.start)
    )
    blocks: list[Block] = [ReportTable("", columns, rows)]
    if len(longest) < len(data.gaps):
        blocks.append(
            Text(tr("These are the {shown} longest of {count} gaps.", shown=_MOST_GAPS, count=len(data.gaps)))
        )
    return Section(title, tuple(blocks))


def _names(tags: list[str]) -> str:
    shown, more = ", ".join(tags[:_MOST_NAMES]), len(tags) - _MOST_NAMES
    return tr("{tags} and {count} more", tags=shown, count=more) if more > 0 else shown
