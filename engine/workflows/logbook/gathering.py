"""Gathers what the next shift must know: alarms, what is silenced, how the permit stands, and the notes."""

from collections.abc import Iterator, Sequence

import pandas as pd

from engine.alarms.wording.alarms import describe_condition
from engine.alarms.wording.names import describe_state
from engine.domain.clock import format_span, format_time
from engine.domain.language import tr
from engine.domain.logbook.handovers import Handover, Item, Topic
from engine.domain.watching.alarms import Suppression
from engine.plant.logbook import notes_since
from engine.workflows.alarms.handling import AlarmRecord, alarm_history, open_alarms
from engine.workflows.alarms.present import with_present_values
from engine.workflows.alarms.shelving import list_suppressions
from engine.workflows.data.watches import list_tags
from engine.workflows.logbook.handovers import list_handovers
from engine.workflows.logbook.notes import tag_names
from engine.workflows.permits.standings import standings
from engine.workflows.reports.saving import plant_shifts
from engine.workflows.workspace import Workspace

_MOST_ALARMS = 50  # of each topic; a judgement of how many anyone reads at a change of shift


def draft_handover(workspace: Workspace) -> Handover:
    """Gather all since the last handover that was signed for, so that nothing falls between two shifts.

    The plant's first handover goes back the length of a shift.
    """
    now, last = workspace.clock.now(), next(iter(list_handovers(workspace, 1)), None)
    start = min(last.end if last.taken else last.start, now) if last else now - plant_shifts(workspace).length
    items = (
        *_open_alarms(workspace),
        *map(_silenced, list_suppressions(workspace)),
        *(
            Item(Topic.PERMIT, f"{each.tag.name} · {each.title}", each.remark, each.kind)
            for each in standings(workspace)
        ),
        *_unread_messages(last),
        *_notes(workspace, start),
        *_ended_alarms(workspace, start, now),
    )
    return Handover(start, now, items)


def _open_alarms(workspace: Workspace) -> list[Item]:
    alarms = open_alarms(workspace)
    opened = with_present_values(workspace, alarms[:_MOST_ALARMS])
    return _alarm_items(Topic.STANDING, [(each.record, each.sentence) for each in opened], len(alarms))


def _ended_alarms(workspace: Workspace, start: pd.Timestamp, now: pd.Timestamp) -> list[Item]:
    """List the closed alarms that held or sounded during the shift."""
    records = [each for each in alarm_history(workspace, start, now) if not (each.alarm.is_open or each.alarm.historic)]
    told = [(each, describe_condition(each.alarm.condition)) for each in records[:_MOST_ALARMS]]
    return _alarm_items(Topic.ENDED, told, len(records))


def _alarm_items(topic: Topic, told: Sequence[tuple[AlarmRecord, str]], total: int) -> list[Item]:
    items = []
    for record, sentence in told:
        alarm, condition = record.alarm, record.alarm.condition
        state = describe_state(alarm) if alarm.is_open or alarm.withdrawn else ""
        detail = _joined(format_span(condition.started, condition.ended), state, record.remarks)
        items.append(Item(topic, sentence, detail, alarm.kind if alarm.is_open else None))
    if total > len(told):
        items.append(Item(topic, tr("And {count} more.", count=total - len(told))))
    return items


def _silenced(suppression: Suppression) -> Item:
    if suppression.until is None:
        text = tr("{subject} is out of service.", subject=suppression.subject)
    else:
        until = format_time(suppression.until)
        text = tr("An alarm of {subject} is shelved until {time}.", subject=suppression.subject, time=until)
    return Item(Topic.SILENCED, text, _joined(format_time(suppression.since), suppression.by, suppression.comment))


def _unread_messages(last: Handover | None) -> Iterator[Item]:
    """Pass on the messages of the handovers that nobody signed for."""
    if last and last.given and not last.taken:
        yield from last.about(Topic.UNREAD)
        [(signature, message)] = last.signatures
        yield Item(Topic.UNREAD, message or tr("It had no message."), signature)


def _notes(workspace: Workspace, start: pd.Timestamp) -> list[Item]:
    tags = list_tags(workspace)
    notes = (note for note in notes_since(workspace.plant, start) if not note.withdrawn)
    return [Item(Topic.NOTES, note.text, _joined(note.when, tag_names(note, tags), note.signers)) for note in notes]


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))
