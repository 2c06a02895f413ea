"""What another process can ask of a plant's owner or monitor. It loads little, so that commands start fast."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.runtime.channel import Channel, Role, call


class Request(StrEnum):
    COMMAND = "command"
    SHOW = "show"
    HAND_OVER = "hand over"
    STOP = "stop"


def run_in_owner(arguments: Sequence[str]) -> int | None:
    """Have the owner of a plant that a command names run it, and return its exit status, or None if there is none."""
    # The plant comes after at most two words of the command, unless options come first, so every argument is tried.
    channel = next(filter(None, (call(Path(argument), Role.OWNER) for argument in arguments[1:])), None)
    if channel is None:
        return None
    width = shutil.get_terminal_size().columns
    columns = {name: width * getattr(sys, name).isatty() for name in ("stdout", "stderr")}
    with channel:
        if not _is_granted(channel, Request.COMMAND, arguments=arguments, folder=str(Path.cwd()), columns=columns):
            return None
        while reply := channel.receive():
            if "status" in reply:
                return reply["status"]
            stream = sys.stdout if reply["stream"] == "stdout" else sys.stderr
            print(reply["text"], end="", file=stream, flush=True)
    raise ClearwellError(tr("The Clearwell that has the plant open stopped in mid-command. Run the command again."))


def bring_to_front(plant: Path) -> bool:
    """Show the window that has the plant open, and tell whether there is one."""
    with _asked(plant, Request.SHOW) as granted:
        return granted


def is_monitored(plant: Path) -> bool:
    """Tell whether this user runs a monitor for the plant, even one that has stepped aside for a window."""
    if channel := call(plant, Role.MONITOR):
        with channel:
            return True
    return False


def stop_monitor(plant: Path, by: str, comment: str) -> str:
    """Stop the plant's monitor, wait until it has closed the plant, and return what it says will follow."""
    channel = call(plant, Role.MONITOR)
    if channel is None:
        raise ClearwellError(
            tr("No monitor of {file} runs under your login. To stop a window, choose File > Quit.", file=plant)
        )
    with channel:
        channel.send(request=Request.STOP, by=by, comment=comment)
        reply = channel.receive()
    if reply is None:
        raise ClearwellError(tr("The monitor did not confirm that it has stopped. Run the command again."))
    return reply["consequences"]


@contextmanager
def taking_over(plant: Path) -> Iterator[None]:
    """Have a monitor close the plant, and keep it away while the plant is opened inside."""
    with _asked(plant, Request.HAND_OVER):
        yield


@contextmanager
def _asked(plant: Path, request: Request) -> Iterator[bool]:
    if channel := call(plant, Role.OWNER):
        with channel:
            yield _is_granted(channel, request)
    else:
        yield False


def _is_granted(channel: Channel, request: Request, **details: object) -> bool:
    channel.send(request=request, **details)
    reply = channel.receive()
    return bool(reply and reply["granted"])
