"""Stopping the monitoring of a plant, which is signed for while there is anything to watch."""

from dataclasses import dataclass
from pathlib import Path

from engine.domain.alarms import Event
from engine.domain.errors import PlantFileError
from engine.domain.language import tr
from engine.plant import journal
from engine.workflows.ingest.folders import watched_folders
from engine.workflows.plants.opening import open_plant, plant_details
from engine.workflows.signing import journal_change
from engine.workflows.workspace import Workspace


@dataclass(frozen=True)
class Signature:
    by: str
    comment: str = ""


def describe_stopping(workspace: Workspace) -> str:
    """Say what follows from leaving the plant. It is empty if no folder is live and no alarm stands or waits."""
    try:
        if plant_details(workspace).simulated:
            return ""
        folders, alarms = watched_folders(workspace), journal.open_alarms(workspace.plant)
    except PlantFileError:  # nothing is watched in a file that cannot be read, and its restoring must not be barred
        return ""
    if not folders and not alarms:
        return ""
    lines = [tr("Until {plant} is opened again, it raises no alarms.", plant=workspace.plant.path.stem)]
    if folders:
        lines.append(tr("New exports will not be read from {folders}.", folders=", ".join(folders)))
    if alarms:
        lines.append(
            tr(
                "Alarms that stand: {active}. Waiting to be acknowledged: {waiting}. They will not sound or be shown.",
                active=sum(alarm.active for alarm in alarms),
                waiting=sum(not alarm.acknowledged for alarm in alarms),
            )
        )
    return "\n".join(lines)


def journal_stopping(path: Path, signature: Signature) -> None:
    """Record who stopped the monitoring of a plant that has just been closed."""
    with open_plant(path) as workspace:
        journal_change(workspace, Event.MONITORING_STOPPED, path.stem, signature.by, signature.comment)
