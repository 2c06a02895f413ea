"""What keeps each tag from being judged now, and which of those faults sound."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from engine.alarms.faults.grouping import group_faults
from engine.alarms.faults.silence import FIRST_GAP, Arrivals, SourceHistory, source_fault
from engine.alarms.reconciling import CLOCK_TOLERANCE
from engine.alarms.status import TagState
from engine.domain.imports import HeldFile
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import UNSOUND, Alarm, AlarmKind, Cause, Condition
from engine.plant import deliveries, journal
from engine.plant.imports import HELD_FILES
from engine.workflows.alarms.evidence import TagEvidence, stored_ids
from engine.workflows.alarms.service_faults import service_faults
from engine.workflows.alarms.shelving import silencer
from engine.workflows.forecasts.updates import forecast_failures
from engine.workflows.workspace import Workspace


class DataFaults:
    """The plant's data faults at this moment. A tag that has no state is one whose check failed."""

    def __init__(
        self, workspace: Workspace, tags: Iterable[Tag], states: Mapping[int, TagState], unusable: Collection[int]
    ) -> None:
        plant = workspace.plant
        self._workspace, self._now = workspace, workspace.clock.now()
        self._tags, self._states, self._unusable = list(tags), states, unusable
        self._held, self._failed_forecasts = HELD_FILES.all(plant), forecast_failures(workspace)
        active = [alarm.condition for alarm in journal.open_alarms(plant) if alarm.active]
        self._began = {(each.cause, tag_id): each.started for each in active for tag_id in each.tag_ids}
        self._lost = {condition.subject for condition in active if condition.cause is Cause.LOST_FOLDER}
        sources = (source for source in deliveries.sources(plant) if source.folder not in self._lost)
        self._of_sources = {
            (source.key, source.folder): fault
            for source in sources
            if (fault := source_fault(source, self._now))
            and not (fault.cause is Cause.STALE and self._awaits_samples(source))
        }

    def obstacles(self, tag: Tag, *, is_usable: bool) -> list[Condition]:
        """List what keeps a limit on the tag from being ok, whether or not it has lasted long enough to sound."""
        state = self._states.get(tag.id)
        found = [
            None if is_usable else self._fault(Cause.WRONG_UNIT, tag),
            state.silence(self._now) if state else None,
            *self._failures(tag),
            *(_held_fault([file]) for file in self._held if self._holds_back(file, tag)),
        ]
        return list(filter(None, found))

    def to_sound(self, active: Sequence[Alarm]) -> list[Condition]:
        """List the faults that have lasted, with one for each cause."""
        own = [fault for tag in self._tags for fault in self._failures(tag)]
        own += [self._fault(Cause.WRONG_UNIT, tag) for tag in self._tags if tag.id in self._unusable]
        own += filter(None, map(self._blindness, self._states.values()))
        leaders = {alarm.condition.tag_id for alarm in active if alarm.kind is AlarmKind.FAULT}
        held = [_held_fault([file]) for file in self._held if not file.folder]
        for folder in dict.fromkeys(file.folder for file in self._held if file.folder):
            held.append(_held_fault([file for file in self._held if file.folder == folder]))
        grouped = group_faults(own, silencer(self._workspace), leaders)
        return [*grouped, *self._of_sources.values(), *held, *service_faults(self._workspace)]

    def _awaits_samples(self, source: SourceHistory) -> bool:
        """Tell whether its watched tags are all samples that are on time, as a laboratory's are on its days off."""
        own = [
            state
            for state in self._states.values()
            if state.arrivals and (state.arrivals.source_key, state.arrivals.folder) == (source.key, source.folder)
        ]
        return bool(own) and all(state.last and state.last.is_sample and not state.silence(self._now) for state in own)

    def _failures(self, tag: Tag) -> Iterator[Condition]:
        state = self._states.get(tag.id)
        if state is None:
            yield self._fault(Cause.CHECK_FAILED, tag)
        elif state.future:
            yield replace(self._fault(Cause.FUTURE, tag), value_at=state.future)
        if tag.id in self._failed_forecasts:
            yield self._fault(Cause.FORECAST_FAILED, tag)

    def _blindness(self, state: TagState) -> Condition | None:
        """Return the tag's lasting blind spell or silence, unless its source or a waiting file has a fault for that."""
        silence = state.silence(self._now)
        if state.lasting or silence is None:
            return state.lasting
        if silence.cause is Cause.NO_READINGS:
            return silence if self._now - silence.started > FIRST_GAP else None
        if any(self._holds_back(file, state.tag) for file in self._held):
            return None
        if state.arrivals and state.schedule and not state.schedule.left_behind:
            key, folder = state.arrivals.source_key, state.arrivals.folder
            return None if folder in self._lost or (key, folder) in self._of_sources else silence
        return silence

    def _holds_back(self, file: HeldFile, tag: Tag) -> bool:
        if file.tag_ids:
            return not set(file.tag_ids).isdisjoint(stored_ids(TagEvidence(self._workspace, tag).sources))
        state = self._states.get(tag.id)
        return bool(file.folder and state and state.arrivals and state.arrivals.folder == file.folder)

    def _fault(self, cause: Cause, tag: Tag) -> Condition:
        """Date a fault from when it was first found, so that another tag's later one is not taken for the same."""
        return Condition(cause, tag.name, self._began.get((cause, tag.id), self._now), tag_id=tag.id)


def is_unheard(workspace: Workspace, spell: Condition, arrivals: Arrivals | None) -> bool:
    """Tell whether a blind spell ended with no fault standing for it.

    A silence is also told by the tag's own source, if that stopped with it. A gap in what it then delivers is not.
    """
    assert spell.ended
    is_silence, folder = spell.cause in (Cause.STALE, Cause.INCOMPLETE), arrivals.folder if arrivals else ""
    for fault in (alarm.condition for alarm in journal.faults_at(workspace.plant, spell.ended)):
        is_own = spell.tag_id in fault.tag_ids
        if is_own and fault.cause in UNSOUND:
            return False
        is_of_source = not fault.tag_id and folder in fault.subject and fault.started >= spell.started - CLOCK_TOLERANCE
        if is_silence and fault.cause in (Cause.STALE, Cause.LOST_FOLDER) and (is_own or is_of_source):
            return False
    return True


def _held_fault(files: Sequence[HeldFile]) -> Condition:
    """Make one fault of a folder's waiting files. It sounds again for each further file."""
    first = min(files, key=lambda file: file.since)
    return Condition(Cause.HELD_FILE, first.folder or Path(first.path).name, first.since, level=len(files) - 1)
