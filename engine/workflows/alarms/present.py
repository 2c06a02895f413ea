"""Sets each open alarm beside its tag's present value, and beside whoever has dealt with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from engine.alarms.wording.standing import LastReading, describe_standing
from engine.domain.durations import describe_duration
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import Alarm, Event
from engine.plant import journal
from engine.plant.tags import TAGS
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.alarms.handling import AlarmRecord
from engine.workflows.data.flagging import flagged_readings
from engine.workflows.workspace import Workspace

_FOR_PARTS = pd.Timedelta(days=31)  # a derived reading may rest on older ones of its parts


@dataclass(frozen=True)
class OpenAlarm:
    record: AlarmRecord
    present: LastReading | None
    sentence: str
    age: str
    """How long ago the present value was read."""

    @property
    def acknowledged_by(self) -> str:
        """Who signed for its latest call, and when. It is empty while that call waits."""
        signed = [entry for entry in self.record.entries if entry.event is Event.ACKNOWLEDGED]
        return f"{signed[-1].by}, {signed[-1].time:%m-%d %H:%M}" if signed and self.record.alarm.acknowledged else ""

    @property
    def comment(self) -> str:
        """The latest, with its writer's name if that is not the one in `acknowledged_by`."""
        said = [
            each for each in self.record.entries if each.comment and each.event in (Event.ACKNOWLEDGED, Event.COMMENTED)
        ]
        if not said:
            return ""
        is_named = self.acknowledged_by.startswith(f"{said[-1].by}, ")
        return said[-1].comment if is_named else f"{said[-1].by}: {said[-1].comment}"


def with_present_values(workspace: Workspace, alarms: Sequence[Alarm]) -> list[OpenAlarm]:
    now, tags = workspace.clock.now(), {number: tag for tag in TAGS.all(workspace.plant) for number in tag.stored_ids}
    about = {alarm.condition.tag_id for alarm in alarms if len(alarm.condition.tag_ids) == 1}
    readings = {tag_id: _last_reading(workspace, tags[tag_id]) for tag_id in about & tags.keys()}
    entries = journal.entries_of(workspace.plant, [alarm.id for alarm in alarms])
    opened = []
    for alarm in alarms:
        present = None if alarm.condition.other_tag_ids else readings.get(alarm.condition.tag_id)
        record = AlarmRecord(alarm, tuple(entry for entry in entries if entry.alarm_id == alarm.id))
        age = tr("{age} ago", age=describe_duration(now - present.time)) if present and present.time <= now else ""
        opened.append(OpenAlarm(record, present, describe_standing(alarm, present, now), age))
    return opened


def _last_reading(workspace: Workspace, tag: Tag) -> LastReading | None:
    try:
        last = TagEvidence(workspace, tag).last_time
        return last and LastReading.among(
            flagged_readings(workspace, tag, last - _FOR_PARTS if tag.parts else last, last), tag
        )
    except Exception:  # the alarm must be shown all the same, and the check of this tag raises its own fault
        return None
