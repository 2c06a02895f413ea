"""Carries JSON between the process that owns or monitors a plant and the same user's other processes.

It is a local socket or a named pipe, never a port. Its address and key are in a folder that only that user can read.
"""

import json
import secrets
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from enum import StrEnum
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener, answer_challenge, deliver_challenge
from pathlib import Path
from typing import Any, Self

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.runtime.home import plant_key, private_folder

_ANSWER_SECONDS = 20  # a judgement: an owner that is only busy answers far sooner
_LONGEST_MESSAGE = 2**28


class Role(StrEnum):
    """What a process is to a plant. The value names the folder that has its address."""

    OWNER = "owners"
    MONITOR = "monitors"
    """A monitor keeps this role while it has stepped aside for a window."""


class Channel:
    """One conversation. Once the other side has gone, what is sent is dropped and `receive` gives None."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._sending = threading.Lock()

    def send(self, **message: object) -> None:
        with self._sending, suppress(OSError):
            self._connection.send_bytes(json.dumps(message).encode())

    def receive(self) -> dict[str, Any] | None:
        try:
            return json.loads(self._connection.recv_bytes(_LONGEST_MESSAGE))
        except (EOFError, OSError):
            return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()


class PlantListener:
    """Gives each caller who knows the key to `serve`, on a thread of its own. A plant has at most one in each role."""

    def __init__(self, plant: Path, role: Role, serve: Callable[[Channel], object]) -> None:
        self._serve, self._card, self._key = serve, _card(plant, role), secrets.token_hex(32)
        self._listener = Listener(backlog=16)
        self._is_closed = False
        # In place, since Windows neither replaces nor deletes a file that a caller is reading.
        self._card.write_text(json.dumps([self._listener.address, self._key]))
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._is_closed = True
        with suppress(OSError):
            self._card.unlink()
        with suppress(OSError):
            Client(self._listener.address).close()  # nothing else ends the wait for a caller
            self._thread.join()

    def _accept(self) -> None:
        with self._listener:
            while not self._is_closed:
                with suppress(OSError):
                    threading.Thread(target=self._admit, args=(self._listener.accept(),), daemon=True).start()

    def _admit(self, connection: Connection) -> None:
        with Channel(connection) as channel:
            try:
                deliver_challenge(connection, self._key.encode())
                answer_challenge(connection, self._key.encode())
            except (AuthenticationError, EOFError, OSError):
                return
            self._serve(channel)


def call(plant: Path, role: Role) -> Channel | None:
    """Open a conversation with the plant's owner or monitor, if this user runs one."""
    # The address may be half written or left by a crash, and a command's argument may be no path at all.
    with suppress(AuthenticationError, EOFError, OSError, ValueError), ExitStack() as on_failure:
        address, key = json.loads(_card(plant, role).read_text())
        connection = on_failure.enter_context(Client(address))
        if not connection.poll(_ANSWER_SECONDS):
            raise ClearwellError(tr("The Clearwell that has {file} open does not answer. Restart it.", file=plant))
        answer_challenge(connection, key.encode())
        deliver_challenge(connection, key.encode())
        on_failure.pop_all()
        return Channel(connection)
    return None


def _card(plant: Path, role: Role) -> Path:
    return private_folder(role) / plant_key(plant)
