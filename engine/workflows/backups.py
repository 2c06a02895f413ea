"""Backing a plant up once a day, and restoring it."""

from datetime import datetime, timedelta

from engine.plant.backups import Backup, back_up, list_backups, restore
from engine.plant.connection import DamagedPlantError
from engine.plant.tags import TAGS
from engine.workflows.workspace import Workspace

__all__ = ["Backup", "DamagedPlantError", "back_up_if_due", "back_up_now", "list_backups", "restore"]

_INTERVAL = timedelta(days=1)


def back_up_now(workspace: Workspace) -> Backup:
    return back_up(workspace.plant)


def back_up_if_due(workspace: Workspace) -> Backup | None:
    backups = list_backups(workspace.plant.path)
    is_recent = bool(backups) and abs(datetime.now() - backups[0].made) < _INTERVAL
    return None if is_recent or not TAGS.all(workspace.plant) else back_up_now(workspace)
