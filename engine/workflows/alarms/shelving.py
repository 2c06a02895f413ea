"""Shelving alarms for a while, and taking an instrument or a source out of service."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from engine.alarms.states import AlarmChange, covers, has_run_out
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.watching.alarms import Alarm, Condition, Event, JournalEntry, Suppression, tag_equipment
from engine.plant import journal
from engine.plant.journal import SUPPRESSIONS
from engine.plant.tags import TAGS, get_tag
from engine.workflows.signing import signed
from engine.workflows.workspace import Workspace

LONGEST_SHELF = pd.Timedelta(days=31)  # a judgement: anything longer is out of service


def shelve(workspace: Workspace, alarm_ids: Sequence[int], duration: pd.Timedelta, by: str, comment: str = "") -> None:
    """Silence these alarms, and others from the same points, for a while. They are still recorded."""
    if not pd.Timedelta(0) < duration <= LONGEST_SHELF:
        raise ClearwellError(
            tr("Shelve for up to {count} days. For longer, use out of service.", count=LONGEST_SHELF.days)
        )
    now = workspace.clock.now()
    conditions = (alarm.condition for alarm in journal.alarms_numbered(workspace.plant, alarm_ids))
    _suppress(
        workspace, [Suppression(c.point, c.subject, now, now + duration, signed(by), comment) for c in conditions]
    )


def take_out_of_service(workspace: Workspace, alarm_ids: Sequence[int], by: str, comment: str = "") -> None:
    """Silence all alarms from the tags or sources of these, until someone returns them to service."""
    now, equipment = workspace.clock.now(), dict[str, str]()
    names = {tag.id: tag.name for tag in TAGS.all(workspace.plant)}
    for condition in (alarm.condition for alarm in journal.alarms_numbered(workspace.plant, alarm_ids)):
        of_tags = {tag_equipment(tag_id): names.get(tag_id, condition.subject) for tag_id in condition.tag_ids}
        equipment |= of_tags or {condition.equipment: condition.subject}
    _suppress(workspace, [Suppression(key, name, now, None, signed(by), comment) for key, name in equipment.items()])


def take_tag_out_of_service(workspace: Workspace, tag_id: int, by: str, comment: str = "") -> None:
    name, now = get_tag(workspace.plant, tag_id).name, workspace.clock.now()
    _suppress(workspace, [Suppression(tag_equipment(tag_id), name, now, None, signed(by), comment)])


def list_suppressions(workspace: Workspace) -> list[Suppression]:
    return [each for each in SUPPRESSIONS.all(workspace.plant) if not has_run_out(each, workspace.clock.now())]


def silencer(workspace: Workspace) -> Callable[[Condition], str]:
    """Give a function that names what silences one tag's fault, if anything. A shared alarm's shelf holds for all."""
    suppressions = list_suppressions(workspace)
    shelved = {
        (alarm.condition.cause, tag_id): each.target
        for each in suppressions
        for alarm in _covered(workspace, each)
        if each.until and alarm.active
        for tag_id in alarm.condition.tag_ids
    }

    def silenced_by(fault: Condition) -> str:
        own = (each.target for each in suppressions if covers(each, fault))
        return shelved.get((fault.cause, fault.tag_id)) or next(own, "")

    return silenced_by


def end_suppression(workspace: Workspace, target: str, by: str, comment: str = "") -> None:
    """Unshelve, or return to service. What still stands must be acknowledged afresh."""
    _release(workspace, target, signed(by), comment)


def end_expired_shelves(workspace: Workspace) -> bool:
    expired = [each for each in SUPPRESSIONS.all(workspace.plant) if has_run_out(each, workspace.clock.now())]
    for shelf in expired:
        _release(workspace, shelf.target, "", "")
    return bool(expired)


def _suppress(workspace: Workspace, suppressions: Sequence[Suppression]) -> None:
    with workspace.plant.transaction():
        for each in {each.target: each for each in suppressions}.values():
            SUPPRESSIONS.put(workspace.plant, each.target, each)
            event = Event.SHELVED if each.until else Event.OUT_OF_SERVICE
            entry = JournalEntry(each.since, event, each.subject, by=each.by, comment=each.comment, until=each.until)
            ids = [alarm.id for alarm in _covered(workspace, each)] or [0]
            journal.add_entries(workspace.plant, [replace(entry, alarm_id=number) for number in ids])


def _release(workspace: Workspace, target: str, by: str, comment: str) -> None:
    plant = workspace.plant
    with plant.transaction():
        suppression = SUPPRESSIONS.get(plant, target)
        if suppression is None:
            return
        SUPPRESSIONS.remove(plant, target)
        event = Event.UNSHELVED if suppression.until else Event.IN_SERVICE
        if alarms := _covered(workspace, suppression):
            journal.record_changes(plant, [AlarmChange(alarm).then(event) for alarm in alarms], by, comment)
        else:
            journal.add_entries(plant, [JournalEntry(plant.clock.now(), event, suppression.subject, 0, by, comment)])


def _covered(workspace: Workspace, suppression: Suppression) -> list[Alarm]:
    return [alarm for alarm in journal.open_alarms(workspace.plant) if covers(suppression, alarm.condition)]
