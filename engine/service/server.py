"""Answers the requests of other processes on behalf of a plant's owner."""

import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from engine.domain.errors import CancelledError
from engine.domain.language import tr
from engine.runtime.channel import Channel, PlantListener, Role
from engine.runtime.failures import BAD_INPUT, UNEXPECTED_ERROR, describe_failure
from engine.service.caller import Caller, acting_for
from engine.service.events import Change
from engine.service.plant_service import PlantService
from engine.service.requests import Request
from engine.workflows.plants.opening import lending

RunCommand = Callable[[Sequence[str]], int]
"""Runs a command in this process, and returns its exit status."""

_GRACE_SECONDS = 3  # a judgement: most commands end in this time, and nobody minds waiting for it


class RequestServer:
    """Runs the commands that are sent to the owner. A window gives `show`, and a monitor gives `hand_over`."""

    def __init__(
        self,
        service: PlantService,
        run_command: RunCommand,
        *,
        show: Callable[[], object] | None = None,
        hand_over: Callable[[Channel], object] | None = None,
    ) -> None:
        self._service, self._run_command, self._show, self._hand_over = service, run_command, show, hand_over
        self._callers: list[Caller] = []
        self._callers_changed = threading.Condition()
        self._is_closed = False
        self._listener = PlantListener(service.workspace.plant.path, Role.OWNER, self._answer)

    def close(self) -> None:
        """Take no more commands, and cancel those that do not end soon."""
        self._listener.close()
        with self._callers_changed:
            self._is_closed = True
            self._callers_changed.wait_for(lambda: not self._callers, _GRACE_SECONDS)
            for caller in self._callers:
                caller.cancelled.set()
            self._callers_changed.wait_for(lambda: not self._callers, _GRACE_SECONDS)

    def _answer(self, channel: Channel) -> None:
        message = channel.receive() or {}
        match message.get("request"):
            case Request.COMMAND:
                self._serve_command(channel, message)
            case Request.SHOW if self._show:
                self._show()
                channel.send(granted=True)
            case Request.HAND_OVER if self._hand_over:
                self._hand_over(channel)
            case _:
                channel.send(granted=False)

    def _serve_command(self, channel: Channel, command: dict[str, Any]) -> None:
        caller = Caller(self._service, channel, Path(command["folder"]), command["columns"])
        with self._callers_changed:
            channel.send(granted=not self._is_closed)
            if self._is_closed:
                return
            self._callers.append(caller)
        threading.Thread(target=self._run_for, args=(caller, command["arguments"]), daemon=True).start()
        channel.receive()  # returns when the caller has gone, be it with its answer or by Ctrl+C
        caller.cancelled.set()

    def _run_for(self, caller: Caller, arguments: Sequence[str]) -> None:
        with acting_for(caller), lending(self._service.workspace):
            try:
                status = self._run_command(arguments)
            except CancelledError:
                print(tr("The plant was closed before the command had finished. Run it again."), file=sys.stderr)
                status = BAD_INPUT
            except Exception as failure:
                print(describe_failure(failure), file=sys.stderr)
                status = UNEXPECTED_ERROR
        self._service.announce(~Change.NOTHING)
        caller.channel.send(status=status)
        with self._callers_changed:
            self._callers.remove(caller)
            self._callers_changed.notify_all()
