"""The period's alarms, with who dealt with each and what they said."""

from collections import Counter
from collections.abc import Iterator

from engine.alarms.wording.alarms import describe_condition, describe_entry
from engine.alarms.wording.limits import describe_limit
from engine.alarms.wording.names import describe_state, name_of
from engine.alarms.wording.outlooks import describe_course
from engine.alarms.wording.periods import figure_name, period_name
from engine.domain.clock import format_time
from engine.domain.display.numbers import format_chance
from engine.domain.language import tr
from engine.domain.watching.alarms import Alarm, AlarmKind, JournalEntry, Status
from engine.reports.document import Banner, Block, Cell, MarkedCell, ReportColumn, ReportTable
from engine.reports.shift.data import ReportData
from engine.reports.wording import describe_handling, list_names


def conclusion(data: ReportData) -> Banner:
    """Say the gravest thing that the next shift must know."""
    alarms = [alarm for alarm in data.alarms if not alarm.withdrawn]
    breached = [alarm.condition.subject for alarm in alarms if alarm.kind is AlarmKind.MEASURED]
    warned = [alarm.condition.subject for alarm in alarms if alarm.kind is AlarmKind.FORECAST and alarm.active]
    standing, unknown = (
        [each.tag.name for each in data.statuses if each.status is status] for status in (Status.BREACH, Status.UNKNOWN)
    )
    findings = (
        (breached, AlarmKind.MEASURED, tr("In breach during this period: {tags}.", tags=list_names(breached))),
        (standing, AlarmKind.MEASURED, tr("In breach now: {tags}.", tags=list_names(standing))),
        (warned, AlarmKind.FORECAST, tr("A warning stands for {tags}.", tags=list_names(warned))),
        (unknown, AlarmKind.FAULT, tr("Not known to comply now: {tags}.", tags=list_names(unknown))),
    )
    if found := [(kind, sentence) for tags, kind, sentence in findings if tags]:
        return Banner(" ".join(sentence for _, sentence in found), found[0][0])
    if not data.statuses:
        return Banner(tr("No limit is set, so nothing was checked."), None)
    return Banner(tr("No breach was recorded in this period, and every limit complies now."), None)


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
        ReportColumn(tr("Status"), 13),
        ReportColumn(tr("Reason"), 43),
    )
    rows = (
        (each.tag.name, describe_limit(each.limit), MarkedCell(name_of(each.status), each.status.kind), each.reason)
        for each in sorted(data.statuses, key=lambda each: list(Status).index(each.status))
    )
    return ReportTable(tr("How each limit stands at {time}", time=format_time(data.made)), columns, tuple(rows))


def outlook_table(data: ReportData) -> ReportTable:
    columns = (
        ReportColumn(tr("Tag"), 16),
        ReportColumn(tr("Period"), 28),
        ReportColumn(tr("Chance of a breach"), 13),
        ReportColumn(tr("Outlook"), 43),
    )
    rows = []
    for each in data.statuses:
        if (outlook := data.outlooks.get(each.limit.id)) and outlook.chance is not None and not outlook.is_lost:
            period = period_name(each.limit, outlook.start, outlook.end)
            figure = tr("{figure}, {period}", figure=figure_name(each.limit), period=period)
            chance = MarkedCell(format_chance(outlook.chance), AlarmKind.FORECAST if outlook.is_warning else None)
            rows.append((each.tag.name, figure, chance, describe_course(outlook, each.limit)))
    return ReportTable(tr("Where the running periods are heading"), columns, tuple(rows))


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
        ReportColumn(tr("Kind"), 16),
        ReportColumn(tr("Priority"), 12),
        ReportColumn(tr("What happened"), 36),
        ReportColumn(tr("State now"), 22),
        ReportColumn(tr("Comments"), 30),
    )

    def row(alarm: Alarm) -> tuple[Cell, ...]:
        condition = alarm.condition
        comments = describe_handling(data.entries[alarm.id])
        kind = MarkedCell(name_of(alarm.kind), None if alarm.withdrawn else alarm.kind), name_of(alarm.priority)
        return condition.started, condition.ended, *kind, describe_condition(condition), describe_state(alarm), comments

    return ReportTable("", columns, tuple(map(row, data.alarms)))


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
