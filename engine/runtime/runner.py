"""Runs computations: in this process, or in a long-lived child that keeps the window free and alive."""

import contextlib
import logging
import multiprocessing
import os
import pickle
import queue
import signal
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Protocol, TypeVar

from engine.domain.errors import CancelledError, ClearwellError
from engine.domain.language import current_language, set_language, tr
from engine.domain.progress import Progress, Update
from engine.runtime.home import start_logging

T = TypeVar("T")

_POLL_SECONDS = 0.05  # how soon a waiting thread notices Cancel, which is too soon for a person to feel
_CANCEL_GRACE_SECONDS = 0.8  # then the child is killed, so that Cancel takes under a second

log = logging.getLogger(__name__)


class Runner(Protocol):
    def run(self, function: Callable[..., T], *args: object, progress: Progress) -> T:
        """Call the module-level `function(*args, progress)`."""

    def release(self, idle_seconds: float = 0) -> None:
        """Give back the memory that it holds, if it has been idle so long. It can still be used afterwards."""

    def close(self) -> None: ...


class InlineRunner:
    def run(self, function: Callable[..., T], *args: object, progress: Progress) -> T:
        return function(*args, progress)

    def release(self, idle_seconds: float = 0) -> None:
        """It holds nothing."""

    def close(self) -> None:
        """There is nothing to release."""


class ChildRunner:
    """Runs one function at a time in a child process, which starts when first needed and again after a crash."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: tuple[BaseProcess, Connection] | None = None
        self._last_used = time.monotonic()

    @property
    def pid(self) -> int | None:
        return self._child[0].pid if self._child else None

    def run(self, function: Callable[..., T], *args: object, progress: Progress) -> T:
        while not self._lock.acquire(timeout=_POLL_SECONDS):
            progress.check()
        try:
            progress.check()
            outcome = self._call((function, args, current_language()), progress)
        finally:
            self._last_used = time.monotonic()
            self._lock.release()
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    def release(self, idle_seconds: float = 0) -> None:
        if self._lock.acquire(blocking=False):
            try:
                if time.monotonic() - self._last_used >= idle_seconds:
                    self.close()
            finally:
                self._lock.release()

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            process, pipe = child
            process.kill()
            process.join()
            pipe.close()

    def _call(self, call: object, progress: Progress) -> Any:
        try:
            pipe = self._pipe()
            _send(pipe, call)
            return _await_outcome(pipe, progress)
        except (EOFError, OSError) as failure:
            self.close()
            progress.check()  # whoever gave the call up may also have ended the child
            log.error("The child process stopped", exc_info=failure)
            raise ClearwellError(tr("The calculation stopped unexpectedly. Nothing was lost; try again.")) from None
        except BaseException:
            self.close()  # it is still busy with a call that nobody waits for
            raise

    def _pipe(self) -> Connection:
        if self._child is None or not self._child[0].is_alive():
            self.close()
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,), daemon=True)
            process.start()
            theirs.close()
            self._child = process, ours
        return self._child[1]


def _await_outcome(pipe: Connection, progress: Progress) -> Any:
    """Relay the child's progress until it answers. Cancel asks first, as a new child takes seconds to start."""
    deadline = None
    while deadline is None or time.monotonic() < deadline:
        if progress.cancelled and deadline is None:
            _send(pipe, None)
            deadline = time.monotonic() + _CANCEL_GRACE_SECONDS
        if pipe.poll(_POLL_SECONDS):
            message = _unpack(_receive_parts(pipe))
            if not isinstance(message, Update):
                return message
            with contextlib.suppress(CancelledError):
                progress.report(message.fraction, message.message, message.partial)
    raise CancelledError


def _serve(pipe: Connection) -> None:
    """Run in the child: answer one call at a time, while a thread listens for further calls and for Cancel."""
    start_logging()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in a terminal is for the parent to act on
    calls: queue.SimpleQueue[tuple[Any, Progress]] = queue.SimpleQueue()
    sending = threading.Lock()

    def send(message: object) -> None:
        with sending:
            _send(pipe, message)

    def listen() -> None:
        progress = Progress()
        try:
            while True:
                parts = _receive_parts(pipe)
                if parts == _CANCEL:
                    progress.cancel()
                else:
                    progress = Progress(send)
                    calls.put((parts, progress))
        finally:
            os._exit(0)  # the parent is gone

    threading.Thread(target=listen, daemon=True).start()
    while True:
        _answer(*calls.get(), send)


def _answer(parts: list[bytearray], progress: Progress, send: Callable[[object], None]) -> None:
    try:
        function, args, language = _unpack(parts)
        set_language(language)
        send(function(*args, progress))
    except (ClearwellError, CancelledError) as expected:
        if expected.__cause__:  # pickling drops it, and the log needs it
            expected.add_note("".join(traceback.format_exception(expected.__cause__)))
        send(expected)
    except Exception:
        send(RuntimeError(traceback.format_exc()))


def _pack(message: object) -> list[Any]:
    # Arrays travel beside the pickle, since copying them into it would hold the GIL and stall the window.
    arrays: list[pickle.PickleBuffer] = []
    return [pickle.dumps(message, protocol=5, buffer_callback=arrays.append), *(array.raw() for array in arrays)]


def _unpack(parts: list[bytearray]) -> Any:
    return pickle.loads(parts[0], buffers=parts[1:])


def _send(pipe: Connection, message: object) -> None:
    parts = _pack(message)
    pipe.send([len(part) for part in parts])
    for part in filter(len, parts):
        pipe.send_bytes(part)


def _receive_parts(pipe: Connection) -> list[bytearray]:
    parts = [bytearray(size) for size in pipe.recv()]
    for part in filter(len, parts):
        pipe.recv_bytes_into(part)
    return parts


_CANCEL = _pack(None)
