"""What an operator does with alarms: see them, acknowledge them, and look back."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from engine.alarms.figures import AlarmFigures, measure
from engine.alarms.states import AlarmChange, with_suppression
from engine.alarms.status import LimitStatus
from engine.alarms.wording.alarms import describe_condition, describe_with_note
from engine.alarms.wording.names import describe_state
from engine.domain.display.trends import AlarmMark
from engine.domain.language import tr
from engine.domain.watching.alarms import Alarm, AlarmKind, Cause, Condition, Event, JournalEntry, Status, Suppression
from engine.plant import journal
from engine.plant.journal import SUPPRESSIONS
from engine.workflows.alarms.limits import all_limits
from engine.workflows.alarms.shelving import list_suppressions
from engine.workflows.signing import signed
from engine.workflows.workspace import Workspace


@dataclass(frozen=True)
class AlarmRecord:
    alarm: Alarm
    entries: tuple[JournalEntry, ...]

    @property
    def remarks(self) -> str:
        """Who dealt with it, and what they said."""
        said = (f"{entry.by}: {entry.comment}" if entry.comment else entry.by for entry in self.entries if entry.by)
        return "; ".join(dict.fromkeys(said))

    @property
    def searchable(self) -> str:
        """All that a search looks through, case-folded."""
        return " ".join((describe_with_note(self.alarm.condition), describe_state(self.alarm), self.remarks)).casefold()


@dataclass(frozen=True)
class AlarmSummary:
    now: pd.Timestamp
    alarms: list[Alarm]
    suppressions: list[Suppression]
    statuses: list[LimitStatus]
    """One for each limit, the gravest first."""

    @property
    def all_is_well(self) -> bool:
        return bool(self.statuses) and all(each.status is Status.OK for each in self.statuses)


def alarm_summary(workspace: Workspace) -> AlarmSummary:
    statuses = sorted(limit_statuses(workspace), key=lambda each: list(Status).index(each.status))
    return AlarmSummary(workspace.clock.now(), open_alarms(workspace), list_suppressions(workspace), statuses)


def limit_statuses(workspace: Workspace) -> list[LimitStatus]:
    """Tell how each limit stood at the last check. Without a recent check that succeeded, it is unknown."""
    checked = {status.limit.id: status for status in workspace.checks.statuses}
    trouble = stopped_checks(workspace)
    reason = describe_condition(trouble.condition) if trouble else tr("It has yet to be checked.")
    return [
        checked.get(limit.id) or LimitStatus(tag, limit, Status.UNKNOWN, reason) for tag, limit in all_limits(workspace)
    ]


def stopped_checks(workspace: Workspace) -> Alarm | None:
    """Give the fault that stands while checks fail or stall. It needs no plant file, which may be what has failed."""
    since = workspace.checks.trouble_since
    return since and Alarm(Condition(Cause.CHECKS_STOPPED, "Clearwell", since), since, active=True, acknowledged=False)


def alarm_record(workspace: Workspace, alarm_id: int) -> AlarmRecord:
    [alarm] = _under_suppression(workspace, journal.alarms_numbered(workspace.plant, [alarm_id]))
    return AlarmRecord(alarm, tuple(journal.entries_of(workspace.plant, [alarm_id])))


def open_alarms(workspace: Workspace) -> list[Alarm]:
    """List the alarms that stand or wait to be acknowledged, the most pressing first."""
    alarms = _under_suppression(workspace, journal.open_alarms(workspace.plant))
    return sorted(alarms, key=_calmness)


def acknowledge(workspace: Workspace, alarm_ids: Sequence[int], by: str, comment: str = "") -> None:
    """Sign for alarms. One that is acknowledged already takes only a comment."""
    by = signed(by)
    with workspace.plant.transaction():
        alarms = [
            alarm for alarm in journal.alarms_numbered(workspace.plant, alarm_ids) if comment or not alarm.acknowledged
        ]
        changes = [
            AlarmChange(each).then(Event.COMMENTED if each.acknowledged else Event.ACKNOWLEDGED) for each in alarms
        ]
        journal.record_changes(workspace.plant, changes, by, comment)


def alarm_history(
    workspace: Workspace, start: pd.Timestamp | None = None, end: pd.Timestamp | None = None, tag_id: int | None = None
) -> list[AlarmRecord]:
    """List the alarms that held or sounded in that time, newest first, each with its journal entries."""
    alarms = _under_suppression(workspace, journal.alarms_during(workspace.plant, start, end, tag_id))
    entries: dict[int, list[JournalEntry]] = {alarm.id: [] for alarm in alarms}
    for entry in journal.entries_of(workspace.plant, [alarm.id for alarm in alarms if not alarm.historic]):
        entries[entry.alarm_id].append(entry)
    return [AlarmRecord(alarm, tuple(entries[alarm.id])) for alarm in reversed(alarms)]


def alarm_marks(
    workspace: Workspace, tag_id: int, start: pd.Timestamp | None = None, end: pd.Timestamp | None = None
) -> tuple[AlarmMark, ...]:
    """Mark where a tag's breaches and warnings began, for its trend."""
    alarms = journal.alarms_during(workspace.plant, start, end, tag_id)
    shown = (alarm for alarm in alarms if alarm.kind is not AlarmKind.FAULT and not alarm.withdrawn)
    return tuple(AlarmMark(alarm.condition.started, alarm.kind is AlarmKind.MEASURED) for alarm in shown)


def journal_entries(
    workspace: Workspace, start: pd.Timestamp | None = None, end: pd.Timestamp | None = None
) -> list[JournalEntry]:
    return journal.entries_between(workspace.plant, start, end)


def alarm_figures(
    workspace: Workspace, start: pd.Timestamp | None = None, end: pd.Timestamp | None = None
) -> AlarmFigures:
    records = alarm_history(workspace, start, end)
    entries = [entry for record in records for entry in record.entries]
    first = journal.first_entry(workspace.plant)  # days before the first limit was set would dilute the rate
    start = max(start, first.time) if start and first else start
    return measure([record.alarm for record in records], entries, start, end or workspace.clock.now())


def _under_suppression(workspace: Workspace, alarms: Sequence[Alarm]) -> list[Alarm]:
    suppressions, now = SUPPRESSIONS.all(workspace.plant), workspace.clock.now()
    return [with_suppression(alarm, suppressions, now) if suppressions else alarm for alarm in alarms]


def _calmness(alarm: Alarm) -> tuple[int, ...]:
    return alarm.suppression is not None, alarm.acknowledged, not alarm.active, -alarm.priority, -alarm.id
