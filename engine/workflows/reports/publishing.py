"""Keeps a status page, and the reports that fall due, in a folder that a second PC can read."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from engine.domain.clock import format_time
from engine.domain.errors import ClearwellError, PlantFileError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.watching.alarms import AlarmKind, Cause
from engine.plant.records import Records
from engine.reports.status_page import PlantStatus, Row, status_page
from engine.runtime.consent import Consent
from engine.workflows.alarms.handling import alarm_summary, stopped_checks
from engine.workflows.alarms.service_faults import note_fault
from engine.workflows.plants.watch_log import unwatched_spells
from engine.workflows.reports.csv_output import atomic_write
from engine.workflows.sources.states import SourceStatus, source_statuses
from engine.workflows.workspace import Workspace

_UNWATCHED_SHOWN = pd.Timedelta(days=3)  # a long weekend
_PAGE_TASK, _REPORTS_TASK = "status page", "scheduled reports"


@dataclass(frozen=True)
class Publishing:
    folder: str
    shift_reports: bool = False
    monthly_reports: bool = False


_PUBLISHING = Records("publishing", Publishing)


def plant_publishing(workspace: Workspace) -> Publishing | None:
    return _PUBLISHING.get(workspace.plant, "")


def is_published_here(workspace: Workspace, publishing: Publishing) -> bool:
    """Tell whether someone on this PC chose that folder. A copy of the plant must not write over the real page."""
    return _consent(workspace, publishing).is_given


def start_publishing(workspace: Workspace, publishing: Publishing) -> Path:
    """Write the page at once, to prove the folder, and return it. The owner of the plant then keeps it current."""
    if not Path(publishing.folder).is_absolute() or not Path(publishing.folder).is_dir():
        raise ClearwellError(tr('There is no folder "{folder}". Give its whole path.', folder=publishing.folder))
    page = _write_page(workspace, publishing, is_watched=True)
    stop_publishing(workspace)
    _consent(workspace, publishing).give()
    _PUBLISHING.put(workspace.plant, "", publishing)
    return page


def stop_publishing(workspace: Workspace) -> None:
    """Stop writing to the folder. The page that is there soon says that it is out of date."""
    if publishing := plant_publishing(workspace):
        _PUBLISHING.remove(workspace.plant, "")
        _consent(workspace, publishing).withdraw()
    for task in (_PAGE_TASK, _REPORTS_TASK):
        note_fault(workspace, task, None)


def publish_page(workspace: Workspace, *, is_watched: bool = True) -> bool:
    """Write the page afresh, and tell whether that began or ceased to fail."""
    return _attempt(workspace, _PAGE_TASK, lambda chosen: _write_page(workspace, chosen, is_watched=is_watched))


def publish_reports(workspace: Workspace, progress: Progress) -> bool:
    """Save the reports that are due, and tell whether that began or ceased to fail."""

    def save(chosen: Publishing) -> None:
        from engine.workflows.reports.schedule import save_due_month, save_due_shifts  # too much to load at start

        if chosen.shift_reports:
            save_due_shifts(workspace, Path(chosen.folder), progress)
        if chosen.monthly_reports:
            save_due_month(workspace, Path(chosen.folder), progress)

    return _attempt(workspace, _REPORTS_TASK, save)


def _attempt(workspace: Workspace, task: str, write: Callable[[Publishing], object]) -> bool:
    publishing = plant_publishing(workspace)
    if publishing is None or not is_published_here(workspace, publishing):
        return False
    try:
        write(publishing)
    except PlantFileError:
        raise
    except ClearwellError:
        return note_fault(workspace, task, Cause.PUBLISH_FAILED, publishing.folder)
    return note_fault(workspace, task, None)


def _write_page(workspace: Workspace, publishing: Publishing, *, is_watched: bool) -> Path:
    summary, name = alarm_summary(workspace), workspace.plant.path.stem
    alarms = [*filter(None, [stopped_checks(workspace)]), *summary.alarms]
    unwatched = unwatched_spells(workspace, summary.now - _UNWATCHED_SHOWN)
    sources = list(map(_source_row, source_statuses(workspace)))
    status = PlantStatus(name, summary.now, alarms, summary.statuses, sources, unwatched, is_watched)
    page = Path(publishing.folder) / f"{name}.html"
    with atomic_write(workspace, page) as draft:
        draft.write_text(status_page(status, time.time()), "utf-8")
    return page


def _source_row(source: SourceStatus) -> Row:
    last = f"{tr('Last reading')} {format_time(source.last_reading)}" if source.last_reading else ""
    return Row(AlarmKind.FAULT if source.is_trouble else None, [source.state_text, source.name, last])


def _consent(workspace: Workspace, publishing: Publishing) -> Consent:
    return Consent(workspace.plant.path, f"publishing {publishing.folder}")
