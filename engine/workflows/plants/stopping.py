"""Stopping the monitoring of a plant, which is signed for while there is anything to watch."""

from dataclasses import dataclass

from engine.domain.errors import PlantFileError
from engine.domain.language import tr
from engine.domain.watching.alarms import Event
from engine.plant import journal
from engine.workflows.plants.opening import plant_details
from engine.workflows.signing import journal_change
from engine.workflows.sources.links import links_turned_on
from engine.workflows.workspace import Workspace


@dataclass(frozen=True)
class Signature:
    by: str
    comment: str = ""


def is_live(workspace: Workspace) -> bool:
    """Tell whether real readings come by themselves, so that the plant is meant to be watched day and night."""
    return bool(links_turned_on(workspace)) and not plant_details(workspace).simulated


def is_worth_watching(workspace: Workspace) -> bool:
    """Tell whether the plant could raise an alarm that matters to anyone."""
    try:
        has_limits = bool(journal.LIMITS.keys(workspace.plant)) and not plant_details(workspace).simulated
        return has_limits or is_live(workspace)
    except PlantFileError:
        return False


def describe_stopping(workspace: Workspace) -> str:
    """Say what follows from leaving the plant. It is empty if no source is live and no alarm stands or waits."""
    try:
        if plant_details(workspace).simulated:
            return ""
        sources, alarms = [link.name for link in links_turned_on(workspace)], journal.open_alarms(workspace.plant)
    except PlantFileError:  # nothing is watched in a file that cannot be read, and its restoring must not be barred
        return ""
    if not sources and not alarms:
        return ""
    lines = [
        tr("Until a window or a monitor has {plant} open again, it raises no alarms.", plant=workspace.plant.path.stem)
    ]
    if sources:
        lines.append(tr("Nothing will be read from {sources}.", sources=", ".join(sources)))
    if alarms:
        lines.append(
            tr(
                "Alarms that stand: {active}. Waiting to be acknowledged: {waiting}. They will not sound or be shown.",
                active=sum(alarm.active for alarm in alarms),
                waiting=sum(not alarm.acknowledged for alarm in alarms),
            )
        )
    return "\n".join(lines)


def journal_stopping(workspace: Workspace, signature: Signature) -> None:
    journal_change(workspace, Event.MONITORING_STOPPED, workspace.plant.path.stem, signature.by, signature.comment)
