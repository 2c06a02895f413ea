"""From a period's facts to the document: what the next shift needs first, then each tag in turn."""

import pandas as pd

from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.reports.alarm_section import alarm_section, alarm_tally, status_table
from engine.reports.data import ReportData, ReportedForecast, TagReport
from engine.reports.document import Block, Document, ReportColumn, ReportTable, Section, Text
from engine.reports.tag_section import tag_section

_HOUR = pd.Timedelta(hours=1)
_MOST_GAPS = 100
_MOST_NAMES = 8


def compose(facts: ReportData) -> Document:
    start, end = format_time(facts.period.start), format_time(facts.period.end)
    title = tr("{plant}: shift report") if facts.period.is_shift else tr("{plant}: period report")
    subtitle = (
        tr("{start} to {end}, {zone} time. Made on {made}.") if facts.zone else tr("{start} to {end}. Made on {made}.")
    )
    tags = (tag_section(tag, facts.period) for tag in facts.tags)
    return Document(
        title.format(plant=facts.plant),
        subtitle.format(start=start, end=end, zone=facts.zone, made=format_time(facts.made)),
        tr("Simulated data: these are not measurements of any real plant.") if facts.simulated else "",
        (_summary(facts), alarm_section(facts), _gaps(facts), *tags),
    )


def _summary(facts: ReportData) -> Section:
    columns = (
        ReportColumn(tr("Tag"), 22),
        ReportColumn(tr("Unit"), 8),
        *(ReportColumn(heading, 8) for heading in (tr("Lowest"), tr("Mean"), tr("Highest"), tr("Last"))),
        *(ReportColumn(heading, 11, decimals=0) for heading in (tr("Readings"), tr("Doubtful"), tr("Covered (%)"))),
    )

    def row(each: TagReport) -> tuple[str | float | None, ...]:
        figures = each.figures
        covered = int(100 * (figures.covered / (facts.period.end - facts.period.start)))
        values = (figures.lowest, figures.mean, figures.highest, figures.last)
        return each.tag.name, each.tag.unit, *values, figures.count, figures.doubtful, covered

    blocks: list[Block] = [Text(alarm_tally(facts))]
    blocks += [status_table(facts)] if facts.statuses else []
    blocks += [_outlook(each.outlook) for each in facts.tags if each.outlook]
    return Section(tr("Summary"), (*blocks, ReportTable("", columns, tuple(map(row, facts.tags)))))


def _outlook(outlook: ReportedForecast) -> Text:
    origin = format_time(outlook.forecast.origin)
    return Text(tr("Forecast from {time}: {outlook}", time=origin, outlook=" ".join(outlook.sentences)))


def _gaps(facts: ReportData) -> Section:
    title = tr("Data gaps")
    if not facts.gaps:
        return Section(title, (Text(tr("No tag had a gap in this period.")),))
    longest = sorted(facts.gaps, key=lambda gap: gap.start - gap.end)[:_MOST_GAPS]
    columns = (
        ReportColumn(tr("From"), 15),
        ReportColumn(tr("To"), 15),
        ReportColumn(tr("Hours"), 8, decimals=1),
        ReportColumn(tr("Tags"), 52),
    )
    rows = tuple(
        (gap.start, gap.end, (gap.end - gap.start) / _HOUR, _names(facts.gaps[gap]))
        for gap in sorted(longest, key=lambda gap: gap.start)
    )
    blocks: list[Block] = [ReportTable("", columns, rows)]
    if len(longest) < len(facts.gaps):
        blocks.append(
            Text(tr("These are the {shown} longest of {count} gaps.", shown=_MOST_GAPS, count=len(facts.gaps)))
        )
    return Section(title, tuple(blocks))


def _names(tags: list[str]) -> str:
    shown = ", ".join(tags[:_MOST_NAMES])
    return (
        tr("{tags} and {count} more", tags=shown, count=len(tags) - _MOST_NAMES) if len(tags) > _MOST_NAMES else shown
    )
