"""Checking every limit, forecast and source, and bringing the alarms and the limits' statuses into line."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import pandas as pd

from engine.alarms.faults.grouping import as_one_fault, group_faults
from engine.alarms.profiles import in_unit_of
from engine.alarms.reconciling import raise_ended, reconcile_present
from engine.alarms.states import AlarmChange
from engine.alarms.status import LimitStatus, TagState, status_of
from engine.domain.errors import CancelledError, PlantFileError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Alarm, AlarmKind, Cause, Condition, Event
from engine.domain.watching.limits import Limit
from engine.plant import deliveries, journal
from engine.plant.tags import TAGS
from engine.workflows.alarms.data_faults import DataFaults, is_unheard
from engine.workflows.alarms.evidence import TagEvidence, stored_ids
from engine.workflows.alarms.limits import all_limits
from engine.workflows.alarms.shelving import end_expired_shelves, silencer
from engine.workflows.alarms.tag_checks import BOOKMARKS, FIRST_CHECKS, Bookmark, TagCheck
from engine.workflows.alarms.warnings import tag_warnings
from engine.workflows.data.flagging import EXCLUSIONS
from engine.workflows.data.watches import list_watches
from engine.workflows.permits.figures import STORED_DAYS, TagFigures
from engine.workflows.workspace import Workspace


def evaluate_alarms(workspace: Workspace, progress: Progress) -> bool:
    """Check everything, and return whether any alarm or status changed. One tag's error stops no other's check."""
    checks = workspace.checks
    with checks.lock:
        try:
            return _Round(workspace).run(progress)
        except CancelledError:
            raise
        except Exception:
            checks.states.clear()
            checks.note_trouble(workspace.clock.now())
            raise


def report_source(workspace: Workspace, name: str, reachable: bool) -> bool:
    """Raise or end the alarm for a live source that cannot be read. Returns whether anything changed."""

    def changes() -> list[AlarmChange]:
        lost = Condition(Cause.LOST_FOLDER, name, workspace.clock.now())
        active = [each for each in _active(workspace) if each.condition.point == lost.point]
        return reconcile_present(active, [] if reachable else [lost], lost.started)

    return _settle(workspace, changes)


def forget_source(workspace: Workspace, name: str) -> None:
    """Note that a live source has been removed, so that neither its loss nor its silence is a fault."""
    with workspace.plant.transaction():
        deliveries.FORGOTTEN_FOLDERS.put(workspace.plant, name, deliveries.import_mark(workspace.plant).last)
        report_source(workspace, name, reachable=True)


class _Round:
    """One check of all the watched tags."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._plant, self._now = workspace, workspace.plant, workspace.clock.now()
        self._limits = all_limits(workspace)
        self._tags = {tag.id: tag for tag, _ in (*list_watches(workspace), *self._limits)}
        self._usable = {tag_id: list[Limit]() for tag_id in self._tags}
        for tag, limit in self._limits:
            self._usable[tag.id] += filter(None, [in_unit_of(tag, limit)])
        self._states: dict[int, TagState] = {}
        self._figures: dict[int, TagFigures] = {}
        self._failed: set[int] = set()

    def run(self, progress: Progress) -> bool:
        workspace, checks = self._workspace, self._workspace.checks
        changed = end_expired_shelves(workspace)
        changed |= self._record(self._read(progress))
        warnings = self._warnings()
        unusable = {tag.id for tag, limit in self._limits if in_unit_of(tag, limit) is None}
        states = {tag_id: state for tag_id, state in self._states.items() if tag_id not in self._failed}
        faults = DataFaults(workspace, self._tags.values(), states, unusable)
        changed |= _settle(workspace, lambda: self._present_changes(warnings, faults))
        changed |= _settle(workspace, lambda: _withdrawals(workspace))
        if since := checks.trouble_since:
            stopped = Condition(Cause.CHECKS_STOPPED, "Clearwell", since, max(since, workspace.clock.now()))
            changed |= _settle(workspace, lambda: [raise_ended(stopped, workspace.clock.now())])
        return checks.finish(states, self._statuses(states, faults)) | changed

    def _read(self, progress: Progress) -> dict[Tag, TagCheck]:
        imports, exclusions, checks = deliveries.import_mark(self._plant), EXCLUSIONS.all(self._plant), {}
        every_tag = {tag.id: tag for tag in TAGS.all(self._plant)}
        for index, tag in enumerate(self._tags.values()):
            progress.report(index / len(self._tags), tr("Checking {tag}", tag=tag.name))
            with self._apart(tag):
                evidence = TagEvidence(self._workspace, tag, every_tag)
                check = TagCheck(self._workspace, evidence, tuple(self._usable[tag.id]), imports, exclusions)
                self._states[tag.id] = check.read(self._workspace.checks.states.get(tag.id))
                checks[tag], self._figures[tag.id] = check, check.figures
        return {tag: check for tag, check in checks.items() if check.has_moved_on}

    def _record(self, checks: dict[Tag, TagCheck]) -> bool:
        """Write the breaches, and the faults that were over when their readings came, and the bookmarks."""
        if not checks:
            return False
        changes, spells = list[AlarmChange](), list[Condition]()
        bookmarks, first_checks = dict[str, Bookmark](), dict[str, pd.Timestamp]()
        with self._plant.transaction(routine=True):
            for tag, check in checks.items():
                with self._apart(tag):
                    arrivals = self._states[tag.id].arrivals
                    unheard = [spell for spell in check.ended_spells if is_unheard(self._workspace, spell, arrivals)]
                    changes += check.changes()
                    spells += [as_one_fault(unheard)] if unheard else []
                    STORED_DAYS.put_many(self._plant, check.days_to_store())
                    first_checks |= check.first_checks()
                    bookmarks |= {str(tag.id): check.bookmark} if check.bookmark else {}
            faults = group_faults(spells, silencer(self._workspace))
            changes += [raise_ended(fault, self._now) for fault in faults]
            BOOKMARKS.put_many(self._plant, bookmarks)
            FIRST_CHECKS.put_many(self._plant, first_checks)
            journal.record_changes(self._plant, changes)
        return bool(changes)

    def _warnings(self) -> list[Condition]:
        active, warnings = _active(self._workspace), list[Condition]()
        for tag_id, state in self._states.items():
            with self._apart(state.tag):
                warnings += tag_warnings(self._workspace, self._figures[tag_id], state, self._usable[tag_id], active)
        return warnings

    def _present_changes(self, warnings: Sequence[Condition], faults: DataFaults) -> list[AlarmChange]:
        """List the changes to warnings and faults. Those of a tag whose check failed stay as they are."""
        active = [
            alarm
            for alarm in _active(self._workspace)
            if alarm.condition.cause not in (Cause.BREACH, Cause.LOST_FOLDER)
            and (alarm.condition.tag_id not in self._failed or alarm.condition.cause is Cause.CHECK_FAILED)
        ]
        return reconcile_present(active, [*warnings, *faults.to_sound(active)], self._now)

    def _statuses(self, states: dict[int, TagState], faults: DataFaults) -> list[LimitStatus]:
        active = (alarm.condition for alarm in _active(self._workspace))
        breaches = {condition.limit_id: condition for condition in active if condition.cause is Cause.BREACH}
        return [
            status_of(
                tag,
                limit,
                states[tag.id].latest.get(limit.id) if tag.id in states else None,
                breaches.get(limit.id),
                faults.obstacles(tag, is_usable=in_unit_of(tag, limit) is not None),
                self._now,
            )
            for tag, limit in self._limits
        ]

    @contextmanager
    def _apart(self, tag: Tag) -> Iterator[None]:
        """Keep an error to the tag whose check met it. Trouble with the plant file concerns them all."""
        try:
            yield
        except (CancelledError, PlantFileError):
            raise
        except Exception:
            if tag.id not in self._workspace.checks.logged:
                logging.getLogger(__name__).exception("The check of %s failed", tag.name)
            self._workspace.checks.logged.add(tag.id)
            self._failed.add(tag.id)


def _withdrawals(workspace: Workspace) -> list[AlarmChange]:
    """Withdraw the alarms whose tag is gone, and those that came with an import that someone has undone."""
    plant = workspace.plant
    alarms = [alarm for alarm in journal.open_alarms(plant) if alarm.condition.tag_id]
    tag_ids = set(stored_ids(TAGS.all(plant))) if alarms else set()
    gone = [
        alarm.id for alarm in alarms if not alarm.active and (alarm.withdrawn or alarm.kind is not AlarmKind.MEASURED)
    ]
    raised = [entry for entry in journal.entries_of(plant, gone) if entry.event is Event.RAISED]
    undone = deliveries.undone_among(plant, [entry.last_import for entry in raised])
    phantoms = {entry.alarm_id for entry in raised if entry.last_import in undone}
    withdrawn = (alarm for alarm in alarms if alarm.id in phantoms or alarm.condition.tag_id not in tag_ids)
    return [AlarmChange(alarm).then(Event.WITHDRAWN) for alarm in withdrawn]


def _active(workspace: Workspace) -> list[Alarm]:
    return [alarm for alarm in journal.open_alarms(workspace.plant) if alarm.active]


def _settle(workspace: Workspace, changes: Callable[[], list[AlarmChange]]) -> bool:
    """Look first, so that a check which finds nothing writes nothing; then again, safe from an acknowledgement."""
    if not changes():
        return False
    with workspace.plant.transaction():
        journal.record_changes(workspace.plant, changes())
    return True
