"""Backing a plant up once a day, and restoring it."""

from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from engine.domain.backups import Backup
from engine.domain.errors import PlantFileError
from engine.domain.watching.alarms import Cause
from engine.plant.database.backups import back_up, has_room_for_backup, list_backups, restore
from engine.plant.tags import TAGS
from engine.workflows.alarms.service_faults import note_fault
from engine.workflows.workspace import Workspace

_INTERVAL = timedelta(days=1)
_TASK = "backup"


def back_up_now(workspace: Workspace) -> Backup:
    """Make a backup. A failure is also noted as a fault, since nobody may be at the screen."""
    try:
        with workspace.backup_lock:
            backup = back_up(workspace.plant)
    except PlantFileError:
        with suppress(PlantFileError):  # the next check then fails too, and that sounds without the plant file
            _note_faults(workspace, has_failed=True)
        raise
    _note_faults(workspace, has_failed=False)
    return backup


def back_up_if_due(workspace: Workspace) -> Backup | None:
    """Make the day's backup if it is missing. Otherwise see that the disk has room for the next."""
    with workspace.backup_lock:
        backups = list_backups(workspace.plant.path)
        is_recent = bool(backups) and abs(datetime.now() - backups[0].made) < _INTERVAL
        if not is_recent and TAGS.all(workspace.plant):
            return back_up_now(workspace)
        _note_faults(workspace, has_failed=False)
    return None


def backups_of(plant_path: Path) -> list[Backup]:
    """List the backups of a plant, which need not open, newest first."""
    return list_backups(plant_path)


def restore_backup(plant_path: Path, backup: Backup) -> Path:
    """Put a backup in the place of a plant that is closed, and return where the replaced file now is."""
    return restore(plant_path, backup)


def _note_faults(workspace: Workspace, *, has_failed: bool) -> None:
    """Note a disk that is short of room, or else a backup that failed. One cause is one alarm."""
    path = workspace.plant.path
    cause = Cause.LOW_DISK if not has_room_for_backup(path) else Cause.BACKUP_FAILED if has_failed else None
    note_fault(workspace, _TASK, cause, path.name)
