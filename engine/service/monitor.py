"""Watches a plant with no screen, stepping aside for as long as a window has it open."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import pandas as pd

from engine.domain.errors import ClearwellError, PlantInUseError
from engine.domain.language import tr
from engine.domain.links import LinkState
from engine.runtime.channel import Channel, PlantListener, Role
from engine.runtime.failures import UNEXPECTED_ERROR, describe_failure
from engine.runtime.supervisor import do_not_restart
from engine.service.events import Change, ServiceEvent
from engine.service.plant_service import PlantService
from engine.service.requests import Request, is_monitored
from engine.service.server import RequestServer, RunCommand
from engine.workflows.plants.stopping import Signature, describe_stopping
from engine.workflows.sources.states import source_statuses
from engine.workflows.workspace import Workspace

_POLL_SECONDS = 0.1
_HAND_OVER_SECONDS = 60  # a judgement: a window that has not opened the plant by then has frozen
_GIVE_UP_AFTER = pd.Timedelta(minutes=10)  # a judgement, well after the stall has been sent as an alarm


class Monitor:
    """Owns a plant until it is stopped. It reports through `say`, and calls `on_alarms` when they may have changed.

    The journal names `signature` for the stop, unless it was another process that asked for it.
    """

    def __init__(
        self,
        plant: Path,
        signature: Signature,
        run_command: RunCommand,
        say: Callable[[str], object],
        on_alarms: Callable[[Workspace], object],
    ) -> None:
        self._plant, self._signature = plant, signature
        self._run_command, self._say, self._on_alarms = run_command, say, on_alarms
        self._is_stopping = self._is_wanted = False
        self._alarms_changed, self._let_go, self._taken = threading.Event(), threading.Event(), threading.Event()
        self._stop_requests: list[Channel] = []

    def run(self) -> None:
        """Watch until `stop` is called, or another process asks for that."""
        if is_monitored(self._plant):
            raise ClearwellError(tr("{file} is being monitored already.", file=self._plant))
        consequences = ""
        with closing(PlantListener(self._plant, Role.MONITOR, self._answer)):
            while service := self._open_when_free():
                consequences = self._own(service)
                if self._is_wanted:
                    self._step_aside()
        for channel in self._stop_requests:
            channel.send(consequences=consequences)

    def stop(self) -> None:
        """Ask it to stop. This takes no lock, so a signal handler may call it."""
        self._is_stopping = True

    def _own(self, service: PlantService) -> str:
        """Watch until stopped or wanted by a window, and close the plant. After a stop, return what follows from it."""
        self._say(tr("Watching {file}. Press Ctrl+C to stop.", file=self._plant))
        with ExitStack() as once_done:
            once_done.callback(lambda: service.close(self._signature if self._is_stopping else None))
            once_done.enter_context(closing(RequestServer(service, self._run_command, hand_over=self._hand_over)))
            self._watch(service)
            if not self._is_stopping:
                return ""
            do_not_restart()  # even if closing the plant fails
            return describe_stopping(service.workspace)

    def _answer(self, channel: Channel) -> None:
        message = channel.receive()
        if message and message["request"] == Request.STOP:
            self._signature = Signature(message["by"], message["comment"])
            self._stop_requests.append(channel)
            self.stop()
            channel.receive()  # it hangs up once `run` has answered

    def _open_when_free(self) -> PlantService | None:
        has_waited = False
        while not self._is_stopping:
            try:
                return PlantService.open(self._plant)
            except PlantInUseError:
                if not has_waited:
                    self._say(
                        tr("{file} is open in another program. Watching begins when it is free.", file=self._plant)
                    )
                has_waited = True
                time.sleep(_POLL_SECONDS)
        return None

    def _watch(self, service: PlantService) -> None:
        workspace = service.workspace
        for source in (source for source in source_statuses(workspace) if source.state is LinkState.OFF):
            self._say(f"{source.name}: {source.state_text}")
        service.listen(self._hear)
        service.start()
        while not (self._is_stopping or self._is_wanted):
            if self._alarms_changed.wait(_POLL_SECONDS):
                self._alarms_changed.clear()
                self._on_alarms(workspace)
            if (since := workspace.checks.trouble_since) and workspace.clock.now() - since > _GIVE_UP_AFTER:
                logging.getLogger(__name__).error("No check has succeeded since %s, so the monitor restarts", since)
                os._exit(UNEXPECTED_ERROR)  # closing would wait for the check that hangs

    def _hear(self, event: ServiceEvent) -> None:
        if isinstance(event, Exception):
            self._say(describe_failure(event))
        elif isinstance(event, Change) and event & Change.ALARMS:
            self._alarms_changed.set()

    def _hand_over(self, window: Channel) -> None:
        let_go, taken = self._let_go, self._taken
        self._is_wanted = True
        let_go.wait()
        window.send(granted=True)
        window.receive()  # it hangs up once it has opened the plant
        taken.set()

    def _step_aside(self) -> None:
        self._let_go.set()
        self._taken.wait(_HAND_OVER_SECONDS)
        self._is_wanted, self._let_go, self._taken = False, threading.Event(), threading.Event()
