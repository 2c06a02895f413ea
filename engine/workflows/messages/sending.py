"""Sends one recipient the alarms that are due to them. An alarm leaves the outbox only once it has been sent."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd

from engine.alarms.outbox import after_sending, collect, daily_is_due, is_due
from engine.alarms.wording.messages import alarm_message, daily_message
from engine.domain.errors import CancelledError, ClearwellError, PlantFileError
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Alarm, Cause
from engine.domain.watching.messages import Message, Outbox, Recipient
from engine.plant import journal
from engine.runtime.consent import Consent
from engine.runtime.messaging import mailboxes_of, send_message
from engine.workflows.alarms.handling import limit_statuses, open_alarms, stopped_checks
from engine.workflows.alarms.service_faults import note_fault
from engine.workflows.messages.recipients import OUTBOXES, RECIPIENTS, consent_for, outbox_key
from engine.workflows.workspace import Workspace

# Judgements. The pause is a share of the time for which sending has failed, so a wrong password locks no account.
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS, _PAUSE_SHARE = 5, 600, 0.2
_PAUSE_FOR_NEWS_SECONDS = 30  # a new alarm cuts a longer pause short, since the server may be back
_OF_SENDING = Cause.SEND_FAILED, Cause.MESSAGES_OFF


@dataclass
class _Route:
    """The way to one mailbox, or to a whole address of another kind, and when it may next be tried."""

    mailbox: str = ""
    has_worked: bool = False
    failing_since: float | None = None
    failed_at: float = 0.0
    retry_at: float = 0.0
    told_of_trouble: pd.Timestamp | None = None

    def hurry(self) -> None:
        self.retry_at = min(self.retry_at, self.failed_at + _PAUSE_FOR_NEWS_SECONDS)

    def send(self, consent: Consent, message: Message) -> bool:
        """Send unless it is pausing after a failure, and tell whether the message went."""
        if time.monotonic() < self.retry_at:
            return False
        try:
            send_message(consent.secret(), message, self.mailbox)
        except ClearwellError:
            now = self.failed_at = time.monotonic()
            self.has_worked, self.failing_since = False, self.failing_since or now
            pause = _PAUSE_SHARE * (now - self.failing_since)
            self.retry_at = now + min(max(pause, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)
        else:
            self.has_worked, self.failing_since = True, None
        return self.has_worked


class Courier:
    """Serves one recipient. It calls `on_fault` when sending begins or ceases to fail."""

    def __init__(self, workspace: Workspace, recipient: Recipient, on_fault: Callable[[], object]) -> None:
        self._workspace, self._recipient, self._on_fault = workspace, recipient, on_fault
        self._lock = threading.Lock()
        self._routes: list[_Route] = []
        """Empty while the address cannot be read."""
        self._address_given_at = 0

    def deliver(self, progress: Progress, *, is_last_chance: bool = False) -> None:
        """Send what is due, or all that waits if it `is_last_chance` before the plant is closed."""
        with self._lock:
            self._follow_address()
            self._tell_of_stopped_checks()
            if recipient := RECIPIENTS.get(self._workspace.plant, self._recipient.id):
                self._recipient = recipient
                try:
                    self._deliver_outboxes(progress, is_last_chance)
                except CancelledError:
                    raise
                except Exception:
                    with suppress(PlantFileError):
                        self._note(Cause.SEND_FAILED)
                    raise

    @property
    def _consent(self) -> Consent:
        return consent_for(self._workspace, self._recipient)

    @property
    def _failing(self) -> list[_Route]:
        return [route for route in self._routes if route.failing_since]

    def _follow_address(self) -> None:
        """Learn the address's mailboxes. One that has been entered again starts with no failures."""
        if (given_at := self._consent.given_at) != self._address_given_at:
            self._address_given_at, self._routes = given_at, []
        if given_at and not self._routes:
            with suppress(ClearwellError):
                self._routes = [_Route(mailbox) for mailbox in mailboxes_of(self._consent.secret()) or [""]]

    def _tell_of_stopped_checks(self) -> None:
        """Send this alarm without the plant file, which may be what has failed."""
        if (alarm := stopped_checks(self._workspace)) is None:
            return
        now, name = self._workspace.clock.now(), self._workspace.plant.path.stem
        outbox = collect(Outbox(), self._recipient, [alarm], now)
        for route in self._routes:
            if outbox.waiting and route.told_of_trouble != alarm.raised_at:
                route.hurry()
                if route.send(self._consent, alarm_message(name, self._recipient, outbox, (), now)):
                    route.told_of_trouble = alarm.raised_at

    def _deliver_outboxes(self, progress: Progress, is_last_chance: bool) -> None:
        if not self._address_given_at:
            self._note(Cause.MESSAGES_OFF)
            return
        plant = self._workspace.plant
        first = OUTBOXES.get(plant, outbox_key(self._recipient, 0)) or Outbox()
        # All are filled before any is sent, which may take a minute. Alarms gather even while there is no route.
        routes = {outbox_key(self._recipient, at): route for at, route in enumerate(self._routes or [_Route()])}
        outboxes = {key: self._fill(key, route, first) for key, route in routes.items()}
        for (key, outbox), route in zip(outboxes.items(), self._routes, strict=False):
            self._send_due(key, outbox, route, is_last_chance)
            progress.check()  # the plant may have been closed while it waited
        self._note(Cause.SEND_FAILED if self._failing or not self._routes else None)

    def _fill(self, key: str, route: _Route, first: Outbox) -> Outbox:
        """Bring an outbox up to date. That of a further mailbox begins as the `first`."""
        workspace = self._workspace
        stored = OUTBOXES.get(workspace.plant, key)
        before, alarms = stored or first, self._alarms_for(route)
        closed = {alarm.id for alarm in before.waiting if alarm.is_open} - {alarm.id for alarm in alarms}
        alarms += journal.alarms_numbered(workspace.plant, list(closed))  # so that a late message says how they ended
        if (outbox := collect(before, self._recipient, alarms, workspace.clock.now())) != stored:
            self._save(key, outbox)
        if _calls(outbox) - _calls(before):
            route.hurry()
        return outbox

    def _send_due(self, key: str, outbox: Outbox, route: _Route, is_last_chance: bool) -> None:
        workspace, recipient = self._workspace, self._recipient
        name, now = workspace.plant.path.stem, workspace.clock.now()
        if is_due(outbox, now) or (is_last_chance and outbox.waiting):
            if route.send(self._consent, alarm_message(name, recipient, outbox, limit_statuses(workspace), now)):
                self._save(key, after_sending(outbox, now))
        elif daily_is_due(outbox, recipient, now) and workspace.checks.statuses:  # never while nothing is checked
            message = daily_message(name, self._alarms_for(route), limit_statuses(workspace), now)
            if route.send(self._consent, message):
                self._save(key, replace(outbox, last_daily=now))

    def _alarms_for(self, route: _Route) -> list[Alarm]:
        """List the open alarms. One about this recipient is only for its mailboxes that work while another fails."""
        alarms = open_alarms(self._workspace)
        if route.has_worked and self._failing:
            return alarms
        return [alarm for alarm in alarms if not self._is_about_itself(alarm)]

    def _save(self, key: str, outbox: Outbox) -> None:
        plant = self._workspace.plant
        with plant.transaction():
            if RECIPIENTS.get(plant, self._recipient.id):
                OUTBOXES.put(plant, key, outbox)

    def _note(self, cause: Cause | None) -> None:
        """Note what keeps messages from being sent, naming the mailboxes if only some of them fail."""
        workspace, recipient = self._workspace, self._recipient
        if 0 < len(self._failing) < len(self._routes):
            recipient = replace(recipient, name=", ".join(route.mailbox for route in self._failing))
        if RECIPIENTS.get(workspace.plant, recipient.id) and note_fault(
            workspace, recipient.key, cause, recipient.title
        ):
            self._on_fault()

    def _is_about_itself(self, alarm: Alarm) -> bool:
        return alarm.condition.cause in _OF_SENDING and alarm.condition.subject.endswith(f" ({self._recipient.id})")


def _calls(outbox: Outbox) -> set[tuple[int, int]]:
    return {(alarm.id, alarm.calls) for alarm in outbox.waiting}
