"""Checks the alarms before a command shows them and after one changes the plant, as the window does."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from engine.alarms.wording.alarms import describe_condition
from engine.alarms.wording.names import describe_state
from engine.cli.shared.output import progress_bar
from engine.domain.language import tr
from engine.domain.watching.alarms import Alarm
from engine.service.caller import current_caller
from engine.service.plant_service import PlantService
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.handling import open_alarms
from engine.workflows.plants.opening import open_plant
from engine.workflows.workspace import Workspace

_ALARMS_SHOWN = 10


@contextmanager
def checked_plant(path: Path) -> Iterator[Workspace]:
    """Open a plant, and bring its alarms up to date."""
    with open_plant(path) as workspace:
        with progress_bar() as progress:
            evaluate_alarms(workspace, progress)
        yield workspace


@contextmanager
def changing_plant(path: Path) -> Iterator[Workspace]:
    """Open a plant for a change, after which its forecasts and alarms follow, and what became of those is printed."""
    with open_plant(path) as workspace:
        before = open_alarms(workspace)
        yield workspace
        with progress_bar() as progress:
            service_for(workspace).follow_change(progress)
        print_alarm_changes(before, open_alarms(workspace))


def service_for(workspace: Workspace) -> PlantService:
    """Return the service of the owner in which the command runs, or else one for this command alone."""
    caller = current_caller()
    return caller.service if caller and caller.service.workspace.plant is workspace.plant else PlantService(workspace)


def print_alarm_changes(before: Sequence[Alarm], after: Sequence[Alarm]) -> None:
    states = {alarm.id: alarm.state for alarm in before}
    changed = [alarm for alarm in after if alarm.state is not states.get(alarm.id)]
    for alarm in changed[:_ALARMS_SHOWN]:
        print(f"{alarm.id} · {describe_state(alarm)} · {describe_condition(alarm.condition)}")
    new = sum(alarm.id not in states for alarm in after)
    counts = {"new": new, "closed": len(before) + new - len(after), "open": len(after)}
    print(tr("Alarms raised: {new}. Closed: {closed}. Standing or unacknowledged: {open}.", **counts))
