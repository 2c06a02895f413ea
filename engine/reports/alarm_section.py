"""The period's alarms, with who dealt with each and what they said."""

from collections import Counter
from collections.abc import Iterator

from engine.alarms.wording.alarms import describe_condition, describe_entry
from engine.alarms.wording.limits import describe_limit
from engine.alarms.wording.names import describe_state, name_of
from engine.domain.alarms import Alarm, AlarmKind, JournalEntry
from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.reports.data import ReportData
from engine.reports.document import Block, Cell, ReportColumn, ReportTable


def alarm_tally(data: ReportData) -> str:
    if not data.alarms:
        return _no_alarms(data)
    kinds = Counter(alarm.kind for alarm in data.alarms)
    return tr(
        "Measured breaches: {measured}. Forecast warnings: {forecast}. Data faults: {faults}. "
        "Still standing: {standing}. Not yet acknowledged: {waiting}.",
        measured=kinds[AlarmKind.MEASURED],
        forecast=kinds[AlarmKind.FORECAST],
        faults=kinds[AlarmKind.FAULT],
        standing=sum(alarm.active for alarm in data.alarms),
        waiting=sum(alarm.needs_acknowledging for alarm in data.alarms),
    )


def status_table(data: ReportData) -> ReportTable:
    columns = (
        ReportColumn(tr("Tag"), 16),
        ReportColumn(tr("Limit"), 28),
        ReportColumn(tr("Status"), 11),
        ReportColumn(tr("Reason"), 45),
    )
    rows = ((each.tag.name, describe_limit(each.limit), name_of(each.status), each.reason) for each in data.statuses)
    return ReportTable(tr("How each limit stands at {time}", time=format_time(data.made)), columns, tuple(rows))


def alarm_blocks(data: ReportData) -> Iterator[Block]:
    yield _alarm_table(data) if data.alarms else _no_alarms(data)
    if data.changes:
        yield _change_table(data.changes)


def _no_alarms(data: ReportData) -> str:
    if any(tag.limits and tag.summary.count for tag in data.tags):
        return tr("There were no alarms in this period.")
    return tr("There were no alarms, but no tag in this report had both a limit and readings to check.")


def _alarm_table(data: ReportData) -> ReportTable:
    columns = (
        ReportColumn(tr("Began"), 15),
        ReportColumn(tr("Ended"), 15),
        ReportColumn(tr("Kind"), 14),
        ReportColumn(tr("Priority"), 12),
        ReportColumn(tr("What happened"), 36),
        ReportColumn(tr("State now"), 22),
        ReportColumn(tr("Comments"), 30),
    )

    def row(alarm: Alarm) -> tuple[Cell, ...]:
        condition = alarm.condition
        comments = "\n".join(_comment(entry) for entry in data.entries[alarm.id] if entry.by or entry.comment)
        kind = name_of(alarm.kind), name_of(alarm.priority)
        return condition.started, condition.ended, *kind, describe_condition(condition), describe_state(alarm), comments

    return ReportTable("", columns, tuple(map(row, data.alarms)))


def _comment(entry: JournalEntry) -> str:
    template = tr("{event} by {name}, {time}: {comment}") if entry.comment else tr("{event} by {name}, {time}")
    event, time = name_of(entry.event), format_time(entry.time)
    return template.format(event=event, name=entry.by, time=time, comment=entry.comment)


def _change_table(entries: tuple[JournalEntry, ...]) -> ReportTable:
    columns = (
        ReportColumn(tr("Time"), 14),
        ReportColumn(tr("Event"), 14),
        ReportColumn(tr("Subject"), 13),
        ReportColumn(tr("By"), 10),
        ReportColumn(tr("Details"), 36),
        ReportColumn(tr("Comment"), 19),
    )
    rows = (
        (each.time, name_of(each.event), each.subject, each.by, describe_entry(each), each.comment) for each in entries
    )
    return ReportTable(tr("Signed changes"), columns, tuple(rows))
