"""Sends one recipient the alarms that are due to them. An alarm leaves the outbox only once it has been sent."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from engine.alarms.outbox import after_sending, collect, daily_is_due, is_due
from engine.alarms.wording.messages import alarm_message, daily_message
from engine.domain.errors import CancelledError, ClearwellError, PlantFileError
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Alarm, Cause
from engine.domain.watching.messages import Message, Outbox, Recipient
from engine.runtime.messaging import prepare_address, send_message
from engine.workflows.alarms.handling import limit_statuses, open_alarms, stopped_checks
from engine.workflows.alarms.service_faults import note_fault
from engine.workflows.messages.recipients import OUTBOXES, RECIPIENTS, consent_for
from engine.workflows.workspace import Workspace

# Judgements. The pause is a share of the time for which sending has failed, so a wrong password locks no account.
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS, _PAUSE_SHARE = 5, 600, 0.2
_PAUSE_FOR_NEWS_SECONDS = 30  # a new alarm cuts a longer pause short, since the server may be back
_OF_SENDING = Cause.SEND_FAILED, Cause.MESSAGES_OFF


class Courier:
    """Serves one recipient. It calls `on_fault` when sending begins or ceases to fail."""

    def __init__(self, workspace: Workspace, recipient: Recipient, on_fault: Callable[[], object]) -> None:
        self._workspace, self._recipient, self._on_fault = workspace, recipient, on_fault
        self._lock = threading.Lock()
        self._is_prepared = False
        self._failing_since: float | None = None
        self._failed_at = self._retry_at = 0.0
        self._address_given_at = 0
        self._told_of_trouble: pd.Timestamp | None = None

    def deliver(self, progress: Progress, *, is_last_chance: bool = False) -> None:
        """Send what is due, or all that waits if it `is_last_chance` before the plant is closed."""
        with self._lock:
            self._notice_new_address()
            self._tell_of_stopped_checks()
            if recipient := RECIPIENTS.get(self._workspace.plant, self._recipient.id):
                self._recipient = recipient
                try:
                    self._deliver_outbox(progress, is_last_chance)
                except CancelledError:
                    raise
                except Exception:
                    self._is_prepared = False  # so that the fault ends even if there is nothing to send
                    with suppress(PlantFileError):
                        self._note(Cause.SEND_FAILED)
                    raise

    def _notice_new_address(self) -> None:
        """Forget the failures of an address that has since been entered again."""
        given_at = consent_for(self._workspace, self._recipient).given_at
        if given_at != self._address_given_at:
            self._address_given_at, self._failing_since, self._retry_at = given_at, None, 0.0

    def _hurry(self) -> None:
        self._retry_at = min(self._retry_at, self._failed_at + _PAUSE_FOR_NEWS_SECONDS)

    def _deliver_outbox(self, progress: Progress, is_last_chance: bool) -> None:
        workspace, recipient, now = self._workspace, self._recipient, self._workspace.clock.now()
        if not consent_for(workspace, recipient).is_given:
            self._note(Cause.MESSAGES_OFF)
            return
        alarms = [alarm for alarm in open_alarms(workspace) if not self._is_about_itself(alarm)]
        stored = OUTBOXES.get(workspace.plant, recipient.id) or Outbox()
        if (outbox := collect(stored, recipient, alarms, now)) != stored:
            self._save(outbox)
        if _calls(outbox) - _calls(stored):
            self._hurry()
        name = workspace.plant.path.stem
        if is_due(outbox, now) or (is_last_chance and outbox.waiting):
            if self._send(alarm_message(name, recipient, outbox, limit_statuses(workspace), now), progress):
                self._save(after_sending(outbox, now))
        elif daily_is_due(outbox, recipient, now) and workspace.checks.statuses:  # never while nothing is checked
            if self._send(daily_message(name, alarms, limit_statuses(workspace), now), progress):
                self._save(replace(outbox, last_daily=now))
        elif not self._is_prepared:
            self._is_prepared = self._attempt(prepare_address)
            self._note(None if self._is_prepared else Cause.SEND_FAILED)

    def _tell_of_stopped_checks(self) -> None:
        """Send this alarm without the plant file, which may be what has failed."""
        workspace, alarm = self._workspace, stopped_checks(self._workspace)
        if not alarm or alarm.raised_at == self._told_of_trouble:
            return
        self._hurry()
        if time.monotonic() < self._retry_at:
            return
        now, recipient = workspace.clock.now(), self._recipient
        outbox = collect(Outbox(), recipient, [alarm], now)
        if outbox.waiting and consent_for(workspace, recipient).is_given:
            message = alarm_message(workspace.plant.path.stem, recipient, outbox, (), now)
            if self._attempt(lambda address: send_message(address, message)):
                self._told_of_trouble = alarm.raised_at

    def _send(self, message: Message, progress: Progress) -> bool:
        if time.monotonic() < self._retry_at:
            return False
        was_sent = self._attempt(lambda address: send_message(address, message))
        if not was_sent:
            progress.check()  # the plant may have been closed while it waited
        self._note(None if was_sent else Cause.SEND_FAILED)
        return was_sent

    def _attempt(self, use: Callable[[str], object]) -> bool:
        """Do something with the recipient's address, and set the pause before the next try if it fails."""
        try:
            use(consent_for(self._workspace, self._recipient).secret())
        except ClearwellError:
            now = self._failed_at = time.monotonic()
            self._failing_since = self._failing_since or now
            pause = _PAUSE_SHARE * (now - self._failing_since)
            self._retry_at = now + min(max(pause, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)
            return False
        self._failing_since = None
        return True

    def _save(self, outbox: Outbox) -> None:
        plant = self._workspace.plant
        with plant.transaction():
            if RECIPIENTS.get(plant, self._recipient.id):
                OUTBOXES.put(plant, self._recipient.id, outbox)

    def _note(self, cause: Cause | None) -> None:
        recipient = self._recipient
        if RECIPIENTS.get(self._workspace.plant, recipient.id) and note_fault(
            self._workspace, recipient.key, cause, recipient.title
        ):
            self._on_fault()

    def _is_about_itself(self, alarm: Alarm) -> bool:
        return alarm.condition.cause in _OF_SENDING and alarm.condition.subject == self._recipient.title


def _calls(outbox: Outbox) -> set[tuple[int, int]]:
    return {(alarm.id, alarm.calls) for alarm in outbox.waiting}
