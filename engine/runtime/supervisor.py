"""Runs the window or the monitor in a child process, and starts it again after a crash."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

Program = Callable[[list[str]], int]

_STOP_SIGNALS = signal.SIGINT, signal.SIGTERM
# Judgements: one crash costs a second, and a program that keeps crashing does not take the PC with it.
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1.0, 60.0

_supervisor: Connection | None = None


def supervise(program: Program, arguments: list[str]) -> int:
    """Run `program(arguments)` until it succeeds or is told to stop, and return its exit status.

    It is started again only once it has called `restart_with`, so a mistyped command fails just once.
    """
    # Nothing large is loaded yet and no thread runs, so a fork is safe, and it adds nothing to the time to start.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    stopping, may_restart, pause = threading.Event(), False, _FIRST_PAUSE_SECONDS
    while True:
        heard, told = context.Pipe(duplex=False)
        child, started = context.Process(target=_run, args=(program, arguments, told)), time.monotonic()  # type: ignore[attr-defined]
        child.start()
        told.close()
        _pass_on_stop_signals(child, stopping)
        for wish in _messages(heard):
            arguments, may_restart = wish or arguments, bool(wish)
        child.join()
        status = child.exitcode or 0
        if time.monotonic() - started > _LONGEST_PAUSE_SECONDS:
            pause = _FIRST_PAUSE_SECONDS
        if not may_restart or status == 0 or -status in _STOP_SIGNALS or stopping.wait(pause):
            return status if status >= 0 else 128 - status  # as a shell reports a signal
        pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


def restart_with(*arguments: object) -> None:
    """Ask to be started again with these arguments, should this process crash from now on."""
    if _supervisor:
        _supervisor.send(list(map(str, arguments)))


def do_not_restart() -> None:
    """Take back `restart_with`, so that this process stays stopped however it ends."""
    if _supervisor:
        _supervisor.send(None)


def _messages(child: Connection) -> Iterator[list[str] | None]:
    """Yield what the child sends, until it has ended."""
    with child:
        while True:
            try:
                yield child.recv()
            except InterruptedError:  # on Windows, Ctrl+C breaks the wait even though it has a handler
                continue
            except EOFError:
                return


def _pass_on_stop_signals(child: BaseProcess, stopping: threading.Event) -> None:
    def stop(number: int, _: object) -> None:
        stopping.set()
        if sys.platform != "win32" and child.pid and child.is_alive():  # Windows sends Ctrl+C to both
            os.kill(child.pid, number)

    for number in _STOP_SIGNALS:
        signal.signal(number, stop)


def _run(program: Program, arguments: list[str], supervisor: Connection) -> None:
    global _supervisor
    _supervisor = supervisor
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    sys.exit(program(arguments))


def _end_with_parent() -> None:
    """Whoever kills the program means all of it, and expects the plant to be free."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
