"""Checking one tag's readings against its limits. Only what has changed since the last check is read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from engine.alarms.checking import LOOK_BACKS, FoundBreaches, check_all, check_periods, check_since
from engine.alarms.reconciling import Past, reconcile_breaches, stands
from engine.alarms.routine import may_wait, with_routine_readings
from engine.alarms.states import AlarmChange
from engine.alarms.status import TagState
from engine.alarms.validation import judges_alike
from engine.domain.measurements.flags import Exclusion
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import Condition
from engine.domain.watching.limits import Calendar, Limit
from engine.permits.periods import DAY, INSTANT, period_of
from engine.plant import deliveries, journal
from engine.plant.deliveries import ImportMark
from engine.plant.readings import load_readings
from engine.plant.records import Records
from engine.workflows.alarms.evidence import TagEvidence, stored_ids
from engine.workflows.alarms.tag_states import read_state, with_schedule
from engine.workflows.permits.figures import StoredDays, TagFigures
from engine.workflows.workspace import Workspace


@dataclass(frozen=True)
class Bookmark:
    """How far a tag's readings have been checked."""

    tag: Tag
    limits: tuple[Limit, ...]
    imports: ImportMark
    last_reading: pd.Timestamp | None
    fingerprint: str = ""
    """Of all but its readings that it is judged on. Empty where an earlier release made the check."""
    history_ends: pd.Timestamp | None = None
    """Its last reading when it was first checked. Nobody was watching before then, so gaps there are no fault."""


BOOKMARKS = Records("alarm check", Bookmark)
FIRST_CHECKS = Records("first check", pd.Timestamp)
"""By limit, which outlives a merge of its tag."""


class TagCheck:
    """Reads with no lock held, and then says what to write."""

    def __init__(
        self,
        workspace: Workspace,
        evidence: TagEvidence,
        limits: tuple[Limit, ...],
        imports: ImportMark,
        exclusions: Sequence[Exclusion],
    ) -> None:
        self._plant, self._now = workspace.plant, workspace.clock.now()
        evidence = evidence.on_days_of(limits[0]) if limits else evidence
        self._evidence, self._limits, self._imports = evidence, limits, imports
        self._tag, self.figures = evidence.tag, TagFigures(workspace, evidence)
        self._witnesses, self._fingerprint = evidence.witnesses(limits), evidence.fingerprint(limits, exclusions)
        self._findings: dict[Limit, FoundBreaches] = {}
        self._before: Bookmark | None = None
        self._first_new: pd.Timestamp | None = None
        self.bookmark: Bookmark | None = None
        self.ended_spells: Sequence[Condition] = ()
        """The blind spells that the new readings show to be over."""

    @property
    def has_moved_on(self) -> bool:
        return self.bookmark != self._before or bool(self._findings)

    def read(self, state: TagState | None) -> TagState:
        """Find the tag's breaches and its state, given its state at this program's last check, if there was one."""
        before = self.bookmark = self._before = BOOKMARKS.get(self._plant, self._tag.id)
        is_alike = bool(before and self._is_judged_alike(before) and before.limits == self._limits)
        may_stay = bool(state and is_alike and may_wait(state, self._now) and not self._time_matters(state, state))
        if state and may_stay and state.last_import == self._imports.last:
            return state
        if before and before.imports != self._imports:
            self._first_new = deliveries.earliest_since(self._plant, stored_ids(self._witnesses), before.imports)
        if state and may_stay and (moved_on := self._with_routine_readings(state)):
            return moved_on  # the bookmark stays, so the next full check reads them too
        if state and before and is_alike and not self._first_new:
            self.bookmark = replace(before, imports=self._imports)
            current = state if before.imports == self._imports else with_schedule(state, self._evidence)
            if not self._time_matters(state, current):
                return current
        if self._evidence.last_time is None:
            self._findings = {limit: FoundBreaches([]) for limit in self._limits if before and before.last_reading}
            state = TagState(self._tag, state.read_at if state and not state.last else self._now)
        else:
            state = self._read_readings(self._evidence.last_time)
        last = state.last and state.last.time
        history_ends = (before and (before.history_ends or before.last_reading)) or last
        self.bookmark = Bookmark(self._tag, self._limits, self._imports, last, self._fingerprint, history_ends)
        return state

    def changes(self) -> list[AlarmChange]:
        """List the changes to alarms. Call it in the transaction that writes them, safe from an acknowledgement."""
        in_force = {limit.id for limit in journal.LIMITS.all(self._plant)} if self._findings else ()
        return [
            change
            for limit, found in self._findings.items()
            if limit.id in in_force
            for change in reconcile_breaches(
                journal.breach_alarms(self._plant, limit.id, found.resumed),
                found.breaches,
                self._now,
                self._past(limit),
            )
        ]

    def days_to_store(self) -> dict[str, StoredDays]:
        return self.figures.to_store(self._imports) if self._findings else {}

    def first_checks(self) -> dict[str, pd.Timestamp]:
        known = {limit.id for limit in self._before.limits} if self._before else set()
        new = (limit for limit in self._limits if limit.id not in known)
        return {str(limit.id): self._now for limit in new if FIRST_CHECKS.get(self._plant, limit.id) is None}

    def _with_routine_readings(self, state: TagState) -> TagState | None:
        checked_until = self._before and self._before.last_reading
        if not (self._first_new and checked_until and self._first_new > checked_until):
            return None
        moved_on = with_routine_readings(state, load_readings(self._plant, self._tag, self._first_new), self._now)
        return moved_on and replace(moved_on, last_import=self._imports.last)

    def _read_readings(self, last: pd.Timestamp) -> TagState:
        before = self._before
        seen_until = (before.last_reading or before.history_ends) if before else None
        changed = min(filter(None, (self._first_new, seen_until, last)))
        is_whole = any(map(self._needs_full_check, self._limits))
        self._evidence.since(None if is_whole else changed - LOOK_BACKS[0])  # once, for all that follows
        state, spells = read_state(self.figures, self._limits, changed - LOOK_BACKS[0], self._now)
        if before and seen_until:
            since = min(self._first_new or seen_until, seen_until + INSTANT)
            history_ends = before.history_ends or seen_until
            ended = (each for each in spells if each.ended and each.ended >= since and each.ended > history_ends)
            self.ended_spells = list(ended)
        self._findings = {limit: self._find(limit, changed) for limit in self._limits}
        breaches = (breach for found in self._findings.values() for breach in found.breaches)
        may_end = any(stands(breach, self._now) and not breach.by_itself for breach in breaches)
        return replace(state, routine=None) if may_end else state  # any reading may be the one that ends its alarm

    def _find(self, limit: Limit, changed: pd.Timestamp) -> FoundBreaches:
        if isinstance(limit.averaging, Calendar):
            return check_periods(self.figures.periods(limit, self._now), limit, self._tag.name, self._now)
        if self._needs_full_check(limit):
            return check_all(self._evidence.for_limit(limit), limit, self._tag.name, self._now)
        return check_since(
            changed,
            lambda start: self._evidence.for_limit(limit, start),
            lambda time: [alarm.condition for alarm in journal.breach_alarms(self._plant, limit.id, time)],
            limit,
            self._tag.name,
            self._now,
        )

    def _time_matters(self, before: TagState, state: TagState) -> bool:
        """Tell whether the clock may have changed a verdict: it went back, or reached a reading or some time's end."""
        then, now = before.read_at, self._now
        if now < then or (before.future and before.future <= now + DAY):
            return True
        if any(before.on_delay_runs_by_clock(limit, now) for limit in self._limits):
            return True
        periods = [period_of(limit) for limit in self._limits if limit.averaging]
        has_ended = any(period.bounds(then, then)[-1] <= now for period in periods)
        return has_ended or (bool(periods) and before.more_is_due(then) != state.more_is_due(now))

    def _is_judged_alike(self, before: Bookmark) -> bool:
        return (before.fingerprint, before.imports.undone) == (self._fingerprint, self._imports.undone)

    def _needs_full_check(self, limit: Limit) -> bool:
        before = self._before
        return not (
            before and self._is_judged_alike(before) and any(judges_alike(each, limit) for each in before.limits)
        )

    def _past(self, limit: Limit) -> Past:
        before, ends = self._before, FIRST_CHECKS.get(self._plant, limit.id)
        if ends and before and before.history_ends:
            ends = min(ends, before.history_ends)
        if before is None or before.last_reading is None or all(each.id != limit.id for each in before.limits):
            return Past(ends)
        if not before.fingerprint:
            new = self._first_new
            if new and limit.averaging:  # a period with new readings is news, though it began earlier
                new = period_of(limit).bounds(new, new)[0]
            return Past(ends, min(filter(None, (new, before.last_reading + INSTANT))), rules_changed=True)
        if (before.tag.absorbed, before.tag.unit) != (self._tag.absorbed, self._tag.unit):
            return Past(ends)
        return Past(ends, min(self._first_new or before.last_reading, before.last_reading) - 2 * DAY)
