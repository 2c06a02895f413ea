"""Faults in Clearwell's own work, such as a message that cannot be sent. The next check sounds or ends each."""

from engine.domain.watching.alarms import Cause, Condition
from engine.plant.records import Records
from engine.workflows.workspace import Workspace

_FAULTS = Records("service fault", Condition)


def service_faults(workspace: Workspace) -> list[Condition]:
    return _FAULTS.all(workspace.plant)


def standing_fault(workspace: Workspace, task: str) -> Condition | None:
    return _FAULTS.get(workspace.plant, task)


def note_fault(workspace: Workspace, task: str, cause: Cause | None, subject: str = "") -> bool:
    """Note what now keeps a task from being done, if anything, and tell whether that is news."""
    standing = standing_fault(workspace, task)
    if cause is (standing.cause if standing else None):
        return False
    if cause:
        _FAULTS.put(workspace.plant, task, Condition(cause, subject, workspace.clock.now()))
    else:
        _FAULTS.remove(workspace.plant, task)
    return True
