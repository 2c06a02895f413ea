"""Checking one tag's readings against its limits. Only what has changed since the last check is read."""

from dataclasses import dataclass

import pandas as pd

from engine.alarms.averages import period_bounds
from engine.alarms.checking import Findings, check_all, check_since
from engine.alarms.faults import tag_faults
from engine.alarms.reconciling import reconcile_breaches
from engine.alarms.states import Change
from engine.alarms.validation import judges_alike
from engine.domain.alarms import Cause, Condition
from engine.domain.flags import Exclusion
from engine.domain.limits import Limit
from engine.domain.readings import known_from
from engine.domain.tags import Tag
from engine.plant import deliveries, journal
from engine.plant.deliveries import ImportMark
from engine.plant.records import Records
from engine.workflows.evidence import TagEvidence
from engine.workflows.flagging import EXCLUSIONS
from engine.workflows.workspace import Workspace

_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class Checked:
    """How things stood when a tag that has readings was last checked."""

    tag: Tag
    limits: tuple[Limit, ...]
    exclusions: tuple[Exclusion, ...]
    imports: ImportMark
    at: pd.Timestamp
    last_reading: pd.Timestamp
    known_until: pd.Timestamp
    interval: pd.Timedelta
    faults: tuple[Condition, ...]


CHECKED = Records("alarm check", Checked)


class TagCheck:
    def __init__(self, workspace: Workspace, tag: Tag, limits: tuple[Limit, ...]) -> None:
        self._workspace, self._plant, self._now = workspace, workspace.plant, workspace.clock.now()
        self._tag, self._limits = tag, limits
        self._evidence = TagEvidence(workspace, tag)
        self._imports = deliveries.import_mark(self._plant)
        self._exclusions = tuple(each for each in EXCLUSIONS.all(self._plant) if tag.id in each.tag_ids)
        self.checked = CHECKED.get(self._plant, tag.id)

    def run(self) -> bool:
        if self.checked and self._is_up_to_date(self.checked):
            return False
        last = self._evidence.last_time
        findings = [(limit, self._find(limit)) for limit in self._limits] if last else []
        checked = last and self._as_checked(last)
        with self._plant.transaction():
            in_force = {limit.id for limit in journal.LIMITS.all(self._plant)}
            changes = [
                change
                for limit, found in findings
                if found and limit.id in in_force
                for change in self._reconcile(limit, found)
            ]
            if checked:
                CHECKED.put(self._plant, self._tag.id, checked)
            elif self.checked:  # its readings were all undone, so the next import is a first one again
                changes = [change for limit in self._limits for change in self._reconcile(limit, Findings([]))]
                CHECKED.remove(self._plant, self._tag.id)
            journal.record_changes(self._plant, changes)
        self.checked = checked
        return bool(changes)

    def _is_up_to_date(self, before: Checked) -> bool:
        then = (before.tag, before.limits, before.exclusions, before.imports)
        same = then == (self._tag, self._limits, self._exclusions, self._imports)
        return same and not self._time_matters(before)

    def _time_matters(self, before: Checked) -> bool:
        """Whether the clock alone may have changed a verdict: it went back, or reached a reading or a period's end."""
        if self._now < before.at or any(fault.cause is Cause.FUTURE for fault in before.faults):
            return True
        averaged = (limit for limit in self._limits if limit.averaging)
        return any(period_bounds(before.at, before.at, limit)[-1] <= self._now for limit in averaged)

    def _find(self, limit: Limit) -> Findings | None:
        """None if nothing that the limit is judged on has changed."""
        evidence, before = self._evidence, self.checked
        if before is None or self._needs_full_check(limit, before):
            return check_all(evidence.for_limit(limit), limit, self._tag.name, self._now)
        times = [self._first_new_reading(limit, before)]
        if self._time_matters(before):  # an alarm stands past its end while that lies in the future
            standing = (each for each in journal.open_alarms(self._plant) if each.active)
            ends = [each.condition.ended for each in standing if each.condition.limit_id == limit.id]
            times += [before.last_reading, *ends]
        changed = min(filter(None, times), default=None)
        return changed and check_since(
            changed,
            lambda start: evidence.for_limit(limit, start),
            lambda time: [alarm.condition for alarm in journal.breach_alarms(self._plant, limit.id, time)],
            limit,
            self._tag.name,
            self._now,
        )

    def _needs_full_check(self, limit: Limit, before: Checked) -> bool:
        return (
            (before.tag, before.exclusions) != (self._tag, self._exclusions)
            or not any(judges_alike(each, limit) for each in before.limits)
            or before.imports.undone != self._imports.undone
        )

    def _reconcile(self, limit: Limit, found: Findings) -> list[Change]:
        known = journal.breach_alarms(self._plant, limit.id, found.resumed)
        is_first = self.checked is None or all(each.id != limit.id for each in self.checked.limits)
        return reconcile_breaches(known, found.breaches, self._now, is_first, self._nothing_new_before(limit))

    def _nothing_new_before(self, limit: Limit) -> pd.Timestamp | None:
        before = self.checked
        if before is None or before.tag.absorbed != self._tag.absorbed or before.tag.unit != self._tag.unit:
            return None
        return min(filter(None, (self._first_new_reading(limit, before), before.last_reading))) - 2 * _DAY

    def _first_new_reading(self, limit: Limit, before: Checked) -> pd.Timestamp | None:
        thermometer = [limit.cold_water.temperature_tag_id] if limit.cold_water else []
        return deliveries.earliest_since(self._plant, self._evidence.stored_ids + thermometer, before.imports)

    def _as_checked(self, last: pd.Timestamp) -> Checked:
        evidence = self._evidence
        reaches = deliveries.source_reaches(self._plant, evidence.stored_ids) or last
        tail = evidence.readings(last - _DAY)
        return Checked(
            self._tag,
            self._limits,
            self._exclusions,
            self._imports,
            self._now,
            last,
            known_from(tail, self._tag).max(),
            evidence.interval,
            tuple(tag_faults(self._tag, tail, evidence.interval, reaches, self._now)),
        )
