"""Signing a shift over to the next, and that shift's signing for it."""

from dataclasses import replace

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.logbook.handovers import Handover, Signature
from engine.domain.watching.alarms import Event
from engine.plant.logbook import HANDOVERS, latest_handovers
from engine.plant.records import next_number
from engine.workflows.logbook.notes import checked_text
from engine.workflows.signing import journal_change, signed
from engine.workflows.workspace import Workspace


def list_handovers(workspace: Workspace, count: int) -> list[Handover]:
    """List the latest handovers, the newest first."""
    return latest_handovers(workspace.plant, count)


def get_handover(workspace: Workspace, number: int) -> Handover:
    if handover := HANDOVERS.get(workspace.plant, number):
        return handover
    raise ClearwellError(tr("There is no handover {number}. `notes handover --list` shows them.", number=number))


def waiting_handover(workspace: Workspace) -> Handover | None:
    """Return the latest handover if nobody has signed for it. It includes any earlier one that nobody signed for."""
    return next((each for each in list_handovers(workspace, 1) if not each.taken), None)


def give_handover(workspace: Workspace, draft: Handover, by: str, message: str = "") -> Handover:
    """Sign a draft, and keep it as its signer saw it. Whatever has happened since goes into the next handover."""
    signature = Signature(signed(by), workspace.clock.now(), checked_text(message))
    with workspace.plant.transaction():
        for last in list_handovers(workspace, 1):
            if last.given and draft.end <= last.given.time <= signature.time:
                raise ClearwellError(tr("{name} has handed the shift over meanwhile.", name=last.given.by))
        handover = replace(draft, given=signature, id=next_number(workspace.plant, "handover"))
        HANDOVERS.put(workspace.plant, handover.id, handover)
        journal_change(workspace, Event.HANDED_OVER, handover.when, by, signature.message)
    return handover


def take_handover(workspace: Workspace, number: int, by: str, message: str = "") -> Handover:
    """Sign for a handover. That acknowledges none of its alarms."""
    signature = Signature(signed(by), workspace.clock.now(), checked_text(message))
    with workspace.plant.transaction():
        handover = get_handover(workspace, number)
        if handover.taken:
            raise ClearwellError(tr("{name} has signed for this handover already.", name=handover.taken.by))
        handover = replace(handover, taken=signature)
        HANDOVERS.put(workspace.plant, handover.id, handover)
        journal_change(workspace, Event.TAKEN_OVER, handover.when, by, signature.message)
    return handover
