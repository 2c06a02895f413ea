"""The period's alarms, with who dealt with each and what they said."""

from collections import Counter, defaultdict

from engine.alarms.wording import describe_condition, describe_entry, describe_limit, describe_state, name_of
from engine.domain.alarms import Alarm, JournalEntry, Kind
from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.reports.document import Block, Cell, Column, Section, Table, Text
from engine.reports.facts import Facts


def alarm_tally(facts: Facts) -> str:
    if not facts.alarms:
        return _no_alarms(facts)
    kinds = Counter(alarm.kind for alarm in facts.alarms)
    return tr(
        "Measured breaches: {measured}. Forecast warnings: {forecast}. Data faults: {faults}. "
        "Still standing: {standing}. Not yet acknowledged: {waiting}.",
        measured=kinds[Kind.MEASURED],
        forecast=kinds[Kind.FORECAST],
        faults=kinds[Kind.FAULT],
        standing=sum(alarm.active for alarm in facts.alarms),
        waiting=sum(alarm.needs_acknowledging for alarm in facts.alarms),
    )


def status_table(facts: Facts) -> Table:
    columns = (Column(tr("Tag"), 16), Column(tr("Limit"), 28), Column(tr("Status"), 11), Column(tr("Reason"), 45))
    rows = ((each.tag.name, describe_limit(each.limit), name_of(each.status), each.reason) for each in facts.statuses)
    return Table(tr("How each limit stands at {time}", time=format_time(facts.made)), columns, tuple(rows))


def alarm_section(facts: Facts) -> Section:
    entries: dict[int, list[JournalEntry]] = defaultdict(list)
    for entry in facts.journal:
        entries[entry.alarm_id].append(entry)
    blocks: list[Block] = [_alarm_table(facts.alarms, entries) if facts.alarms else Text(_no_alarms(facts))]
    if about_no_alarm := entries[0]:
        blocks.append(_change_table(about_no_alarm))
    return Section(tr("Alarms"), tuple(blocks))


def _no_alarms(facts: Facts) -> str:
    if any(tag.limits and tag.figures.count for tag in facts.tags):
        return tr("There were no alarms in this period.")
    return tr("There were no alarms, but no tag in this report had both a limit and readings to check.")


def _alarm_table(alarms: tuple[Alarm, ...], entries: dict[int, list[JournalEntry]]) -> Table:
    columns = (
        Column(tr("Began"), 15),
        Column(tr("Ended"), 15),
        Column(tr("Kind"), 14),
        Column(tr("Priority"), 12),
        Column(tr("What happened"), 36),
        Column(tr("State now"), 22),
        Column(tr("Comments"), 30),
    )

    def row(alarm: Alarm) -> tuple[Cell, ...]:
        condition = alarm.condition
        comments = "\n".join(_comment(entry) for entry in entries[alarm.id] if entry.by or entry.comment)
        kind = name_of(alarm.kind), name_of(alarm.priority)
        return condition.started, condition.ended, *kind, describe_condition(condition), describe_state(alarm), comments

    return Table("", columns, tuple(map(row, alarms)))


def _comment(entry: JournalEntry) -> str:
    template = tr("{event} by {name}, {time}: {comment}") if entry.comment else tr("{event} by {name}, {time}")
    return template.format(
        event=name_of(entry.event), name=entry.by, time=format_time(entry.time), comment=entry.comment
    )


def _change_table(entries: list[JournalEntry]) -> Table:
    columns = (
        Column(tr("Time"), 14),
        Column(tr("Event"), 14),
        Column(tr("Subject"), 13),
        Column(tr("By"), 10),
        Column(tr("Details"), 36),
        Column(tr("Comment"), 19),
    )
    rows = (
        (each.time, name_of(each.event), each.subject, each.by, describe_entry(each), each.comment) for each in entries
    )
    return Table(tr("Signed changes"), columns, tuple(rows))
