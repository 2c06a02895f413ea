"""Keeps track of when a plant was being watched, and journals each stretch in which it was not."""

import pandas as pd

from engine.alarms.reconciling import raise_ended
from engine.domain.watching.alarms import Cause, Condition, Event, JournalEntry
from engine.plant import journal
from engine.plant.journal import LIMITS
from engine.plant.records import Records
from engine.workflows.plants.opening import plant_details
from engine.workflows.plants.stopping import is_live
from engine.workflows.workspace import Workspace

# All three are judgements. The first is three regular checks, and the last lets a PC restart without an alarm.
SHORTEST_GAP = pd.Timedelta(seconds=45)
_SAVE_EVERY = pd.Timedelta(minutes=1)
_GAP_THAT_SOUNDS = pd.Timedelta(minutes=5)

_WATCHED_UNTIL = Records("watched until", pd.Timestamp)


class WatchLog:
    """Notes each successful check. It keeps real time, since a plant with no zone sees the clocks change."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._plant = workspace, workspace.plant
        self._checked: pd.Timestamp | None = None
        self._saved: pd.Timestamp | None = None

    def note_check(self, now: pd.Timestamp, *, has_sounded: bool) -> bool:
        """Note that all has been checked up to `now`, and tell whether that ended a gap, which may have sounded."""
        if plant_details(self._workspace).simulated or not LIMITS.keys(self._plant):
            return False
        last, self._checked = self._checked or _WATCHED_UNTIL.get(self._plant, ""), now
        gap = now - last if last else pd.Timedelta(0)
        if gap >= SHORTEST_GAP:
            self._journal_gap(gap, sounds=gap >= _GAP_THAT_SOUNDS and not has_sounded and is_live(self._workspace))
        elif not self._saved or abs(now - self._saved) >= _SAVE_EVERY:
            self.save()
        return gap >= SHORTEST_GAP

    def save(self) -> None:
        if self._checked and self._checked != self._saved:
            with self._plant.transaction(routine=True):
                _WATCHED_UNTIL.put(self._plant, "", self._checked)
            self._saved = self._checked

    def _journal_gap(self, gap: pd.Timedelta, *, sounds: bool) -> None:
        now = self._workspace.clock.now()
        unwatched = Condition(Cause.CHECKS_STOPPED, "Clearwell", now - gap, now)
        with self._plant.transaction():
            journal.add_entries(self._plant, [JournalEntry(now, Event.UNWATCHED, "Clearwell", condition=unwatched)])
            if sounds:
                journal.record_changes(self._plant, [raise_ended(unwatched, now)])
            self.save()


def unwatched_spells(workspace: Workspace, since: pd.Timestamp) -> list[Condition]:
    """List the stretches without a watch that have ended since then, oldest first."""
    entries = journal.entries_of_event(workspace.plant, Event.UNWATCHED, since)
    return [entry.condition for entry in entries if entry.condition]
