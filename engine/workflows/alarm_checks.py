"""Checking limits, forecasts and sources, and bringing the alarms into line."""

import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from engine.alarms.faults import source_fault
from engine.alarms.profiles import in_unit_of
from engine.alarms.reconciling import reconcile_present
from engine.alarms.states import Change
from engine.alarms.warnings import find_warning, is_current, levels_passed
from engine.domain.alarms import Alarm, Cause, Condition, Event, Kind
from engine.domain.forecasts import Forecast
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.tags import Tag
from engine.plant import deliveries, journal
from engine.plant.tags import TAGS
from engine.workflows.limits import all_limits
from engine.workflows.monitoring import current_forecast
from engine.workflows.shelving import end_expired_shelves
from engine.workflows.tag_checks import Checked, TagCheck
from engine.workflows.watches import list_watches
from engine.workflows.workspace import Workspace

_ONE_AT_A_TIME = threading.Lock()


def evaluate_alarms(workspace: Workspace, progress: Progress) -> bool:
    """Returns whether any alarm changed."""
    with _ONE_AT_A_TIME:
        changed = end_expired_shelves(workspace)
        limits, checked = all_limits(workspace), []
        tags = {tag.id: tag for tag, _ in (*limits, *list_watches(workspace))}
        for index, tag in enumerate(tags.values()):
            progress.report(index / len(tags), tr("Checking {tag}", tag=tag.name))
            own = tuple(each for owner, limit in limits if owner.id == tag.id and (each := in_unit_of(tag, limit)))
            check = TagCheck(workspace, tag, own)
            changed |= check.run()
            checked += [check.checked] if check.checked else []
        unusable = [tag for tag, limit in limits if in_unit_of(tag, limit) is None]
        changed |= _settle(workspace, lambda: _present_changes(workspace, checked, unusable))
        return _settle(workspace, lambda: _withdrawals(workspace)) | changed


def report_folder(workspace: Workspace, folder: Path | str, reachable: bool) -> bool:
    """Raise or end the alarm for a watched folder that cannot be read. Returns whether anything changed."""

    def changes() -> list[Change]:
        lost = Condition(Cause.LOST_FOLDER, str(folder), workspace.clock.now())
        active = [each for each in _active(workspace) if each.condition.point == lost.point]
        return reconcile_present(active, [] if reachable else [lost], lost.started)

    return _settle(workspace, changes)


def forget_folder(workspace: Workspace, folder: Path | str) -> None:
    """The plant has stopped watching a folder, so neither its loss nor its silence is a fault."""
    with workspace.plant.transaction():
        deliveries.FORGOTTEN_FOLDERS.put(workspace.plant, str(folder), deliveries.import_mark(workspace.plant).last)
        report_folder(workspace, folder, reachable=True)


def _present_changes(workspace: Workspace, checked: Sequence[Checked], unusable: Sequence[Tag]) -> list[Change]:
    """Warnings and data faults."""
    plant, now, active = workspace.plant, workspace.clock.now(), _active(workspace)
    lost = {alarm.condition.subject for alarm in active if alarm.condition.cause is Cause.LOST_FOLDER}
    sources = (source for source in deliveries.sources(plant) if source.folder not in lost)
    present = [
        *(warning for each in checked for warning in _warnings(workspace, each, active)),
        *(fault for each in checked for fault in each.faults),
        *filter(None, (source_fault(source, now) for source in sources)),
        *(Condition(Cause.WRONG_UNIT, tag.name, now, tag_id=tag.id) for tag in dict.fromkeys(unusable)),
    ]
    standing = [alarm for alarm in active if alarm.condition.cause not in (Cause.BREACH, Cause.LOST_FOLDER)]
    return reconcile_present(standing, present, now)


def _warnings(workspace: Workspace, checked: Checked, active: Sequence[Alarm]) -> Iterator[Condition]:
    forecasts = (current_forecast(workspace, checked.tag.id, estimate=estimate) for estimate in (False, True))
    for forecast in filter(None, forecasts if checked.limits else ()):
        if not is_current(forecast, workspace.clock.now(), checked.interval) or _has_lost_its_readings(
            forecast, checked
        ):
            continue
        for limit in checked.limits:
            standing = {each.condition.cause: each.condition for each in active if each.condition.limit_id == limit.id}
            warned = standing.get(Cause.ESTIMATE if forecast.is_estimate else Cause.FORECAST)
            breaches = journal.breach_alarms(workspace.plant, limit.id, forecast.origin)
            passed = levels_passed((alarm.condition for alarm in breaches), forecast.origin)
            if warning := find_warning(forecast, limit, passed, warned.level if warned else None):
                yield warning


def _has_lost_its_readings(forecast: Forecast, checked: Checked) -> bool:
    return not forecast.is_estimate and forecast.origin >= checked.known_until + checked.interval


def _withdrawals(workspace: Workspace) -> list[Change]:
    """Alarms whose tag is gone, and warnings and faults that came with an import and went when it was undone."""
    plant = workspace.plant
    alarms = [alarm for alarm in journal.open_alarms(plant) if alarm.condition.tag_id]
    tag_ids = {number for tag in TAGS.all(plant) for number in (tag.id, *tag.absorbed)} if alarms else set()
    ended = [alarm.id for alarm in alarms if not alarm.active and alarm.kind is not Kind.MEASURED]
    raised = [entry for entry in journal.entries_of(plant, ended) if entry.event is Event.RAISED]
    undone = deliveries.undone_among(plant, [entry.last_import for entry in raised])
    phantoms = {entry.alarm_id for entry in raised if entry.last_import in undone}
    gone = (alarm for alarm in alarms if alarm.id in phantoms or alarm.condition.tag_id not in tag_ids)
    return [Change(alarm).then(Event.WITHDRAWN) for alarm in gone]


def _active(workspace: Workspace) -> list[Alarm]:
    return [alarm for alarm in journal.open_alarms(workspace.plant) if alarm.active]


def _settle(workspace: Workspace, changes: Callable[[], list[Change]]) -> bool:
    """Look first, so that a check which finds nothing writes nothing; then again, safe from an acknowledgement."""
    if not changes():
        return False
    with workspace.plant.transaction():
        journal.record_changes(workspace.plant, changes())
    return True
