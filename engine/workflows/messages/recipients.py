"""Adding, changing, testing and removing those who are sent messages. Each change is signed."""

import secrets
from dataclasses import dataclass, replace

import pandas as pd

from engine.alarms.wording.messages import describe_recipient, trial_message
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.watching.alarms import Event
from engine.domain.watching.messages import Outbox, Recipient
from engine.plant.records import Records, next_number
from engine.runtime.consent import Consent
from engine.runtime.messaging import mailboxes_of, name_address, send_message
from engine.workflows.alarms.service_faults import note_fault, standing_fault
from engine.workflows.signing import journal_change, signed
from engine.workflows.workspace import Workspace

RECIPIENTS = Records("recipient", Recipient)
OUTBOXES = Records("outbox", Outbox)
"""By `outbox_key`. Each mailbox of a recipient has its own, so that one that is refused holds up no other."""


@dataclass(frozen=True)
class RecipientState:
    recipient: Recipient
    is_on: bool
    """This PC has its address."""
    failing_since: pd.Timestamp | None
    waiting: int

    @property
    def summary(self) -> str:
        if not self.is_on:
            return tr("Off: enter its address on this PC")
        if self.failing_since:
            return tr("Failing; alarms that wait: {count}", count=self.waiting)
        return tr("On")


def list_recipients(workspace: Workspace) -> list[Recipient]:
    return RECIPIENTS.all(workspace.plant)


def recipient_states(workspace: Workspace) -> list[RecipientState]:
    states = []
    for recipient in list_recipients(workspace):
        outboxes = filter(None, (OUTBOXES.get(workspace.plant, key) for key in _outbox_keys(workspace, recipient)))
        waiting = max((len(each.waiting) + each.left_out for each in outboxes), default=0)
        fault = standing_fault(workspace, recipient.key)
        is_on = consent_for(workspace, recipient).is_given
        states.append(RecipientState(recipient, is_on, fault.started if fault else None, waiting))
    return states


def get_recipient(workspace: Workspace, number: int) -> Recipient:
    if recipient := RECIPIENTS.get(workspace.plant, number):
        return recipient
    raise ClearwellError(tr("There is no recipient number {number}. See `clearwell notify list`.", number=number))


def save_recipient(workspace: Workspace, recipient: Recipient, address: str, by: str) -> Recipient:
    """Add a recipient, or change one that has a number. One that this PC has an address for may keep it."""
    by, plant = signed(by), workspace.plant
    address = address.strip() or _address_here(workspace, recipient)
    default_name = name_address(address)
    if address in recipient.name or "://" in recipient.name:
        raise ClearwellError(tr("The name is kept in the plant file, so it must not be the address."))
    recipient = replace(
        recipient, name=recipient.name.strip() or default_name, key=recipient.key or secrets.token_hex()
    )
    consent_for(workspace, recipient).give(address)  # first, or a running monitor would find it off
    with plant.transaction():
        if not recipient.id:
            recipient = replace(recipient, id=next_number(plant, "recipient"))
            OUTBOXES.put(plant, recipient.id, Outbox(last_daily=workspace.clock.now()))
        _drop_outboxes(workspace, recipient, kept=max(len(mailboxes_of(address)), 1))
        RECIPIENTS.put(plant, recipient.id, recipient)
        note_fault(workspace, recipient.key, None)
        journal_change(workspace, Event.RECIPIENT_SET, recipient.title, by, detail=describe_recipient(recipient))
    return recipient


def remove_recipient(workspace: Workspace, number: int, by: str, comment: str = "") -> None:
    with workspace.plant.transaction():
        recipient = get_recipient(workspace, number)
        journal_change(workspace, Event.RECIPIENT_REMOVED, recipient.title, by, comment)
        RECIPIENTS.remove(workspace.plant, number)
        _drop_outboxes(workspace, recipient, kept=0)
        note_fault(workspace, recipient.key, None)
    consent_for(workspace, recipient).withdraw()


def describe_removal(recipient: Recipient) -> str:
    return tr("{name} will be told of no more alarms, nor of those that wait to be sent.", name=recipient.title)


def send_trial(workspace: Workspace, recipient: Recipient, address: str = "") -> None:
    """Send a test message to this address, or else to the one that is kept for the recipient."""
    address = address.strip() or _address_here(workspace, recipient)
    send_message(address, trial_message(workspace.plant.path.stem, recipient))


def consent_for(workspace: Workspace, recipient: Recipient) -> Consent:
    return Consent(workspace.plant.path, f"messages {recipient.key}")


def outbox_key(recipient: Recipient, position: int) -> str:
    """Name the outbox of a recipient's first, second or further mailbox, counting from 0."""
    return f"{recipient.id}/{position}" if position else str(recipient.id)


def _outbox_keys(workspace: Workspace, recipient: Recipient) -> set[str]:
    return {key for key in OUTBOXES.keys(workspace.plant) if key.partition("/")[0] == str(recipient.id)}


def _drop_outboxes(workspace: Workspace, recipient: Recipient, kept: int) -> None:
    for key in _outbox_keys(workspace, recipient) - {outbox_key(recipient, position) for position in range(kept)}:
        OUTBOXES.remove(workspace.plant, key)


def _address_here(workspace: Workspace, recipient: Recipient) -> str:
    if address := consent_for(workspace, recipient).secret():
        return address
    raise ClearwellError(tr("Enter the address. A plant file holds none, so each PC needs it once."))
