"""Tries the unattended watch as a user would set it up: by starting this program's monitor and typing commands."""

import csv
import logging
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psutil

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.runtime.channel import Role
from engine.runtime.home import HOME_VARIABLE, LOG_NAME
from engine.runtime.process import own_program
from engine.runtime.runner import ChildRunner
from engine.workflows.plants.opening import PLANT_SUFFIX, create_plant
from engine.workflows.selftest import stand_ins

# A judgement: each step takes seconds, so only a hang waits this long, and never a slow PC.
_PATIENCE_SECONDS = 300
_POLL_SECONDS, _ENDING_SECONDS = 0.5, 5
_FOLDER_TAG, _SQL_TAG, _OPCUA_TAG = "AIT101", "AIT202", "AIT303"

log = logging.getLogger(__name__)


class MonitorTrial:
    """Runs a monitor with a plant and a home folder of its own in `folder`. Its methods are the steps, in order."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._home = folder, folder / "home"
        self._plant, self._output = folder / f"Monitored 监视{PLANT_SUFFIX}", folder / "monitor.txt"
        self._monitor: subprocess.Popen[bytes] | None = None

    def start(self, progress: Progress) -> None:
        create_plant(self._plant, "UTC").close()
        with self._output.open("wb") as output:
            self._monitor = self._launch("monitor", self._plant, stdout=output, stderr=output)
        self._wait_until(lambda: any((self._home / Role.OWNER).glob("*")), progress)

    def send_command(self, progress: Progress) -> None:
        """Write a note and read it back. The monitor has the plant locked, so only the monitor can have done that."""
        self._command(progress, "notes", "add", self._plant, "Pump 3 restarted")
        self._wait_until(lambda: "restarted" in self._command(progress, "notes", "list", self._plant), progress)

    def read_folder(self, progress: Progress) -> None:
        self._read(stand_ins.log_folder(self._folder, _FOLDER_TAG), _FOLDER_TAG, progress)

    def read_database(self, progress: Progress) -> None:
        self._read(stand_ins.historian(self._folder, _SQL_TAG), _SQL_TAG, progress)

    def read_opcua(self, progress: Progress) -> None:
        with closing(ChildRunner()) as server:
            options = server.run(stand_ins.opcua_server, self._folder, _OPCUA_TAG, progress=progress)
            self._read(options, _OPCUA_TAG, progress)

    def send_message(self, progress: Progress) -> None:
        """Set a limit that the folder's latest reading breaks, and wait for the alarm's message."""
        with closing(stand_ins.Webhook()) as hook:
            self._command(progress, "notify", "add", self._plant, hook.address)
            self._command(progress, "limits", "set", self._plant, "--target", _FOLDER_TAG, "--above", "10")
            self._wait_until(lambda: any(_FOLDER_TAG in message for message in hook.messages), progress)

    def stop(self, progress: Progress) -> None:
        """Ask the monitor to stop, and see that it ends well."""
        monitor = self._require_monitor()
        with self._launch("monitor", self._plant, "--stop", stdout=subprocess.DEVNULL) as command:
            try:
                self._wait_until(lambda: monitor.poll() is not None, progress)
            finally:
                command.kill()
        if monitor.returncode:
            raise self._failure(tr("It ran, but its result is wrong."))

    def close(self) -> None:
        """End a monitor that still runs, and its children, since Windows deletes no file that one still has open."""
        if self._monitor and self._monitor.poll() is None:
            children = psutil.Process(self._monitor.pid).children(recursive=True)
            self._monitor.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._monitor.wait(_PATIENCE_SECONDS)
            self._monitor.kill()
            for child in children:
                with suppress(psutil.Error):  # most have ended already
                    child.kill()
            psutil.wait_procs(children, _ENDING_SECONDS)

    def _read(self, options: list[str], tag: str, progress: Progress) -> None:
        """Add a source, wait until the monitor has stored its latest reading, and remove the source."""
        out = self._folder / "readings.csv"

        def has_arrived() -> bool:
            self._command(progress, "export", self._plant, out)
            rows = csv.DictReader(out.read_text("utf-8-sig").splitlines())
            return any(tag in row["tag"] and row["value"] == str(stand_ins.LATEST_VALUE) for row in rows)

        self._command(progress, "sources", "add", self._plant, *options, "--every", "1s")
        self._wait_until(has_arrived, progress)
        self._command(progress, "sources", "remove", self._plant, "1")

    def _command(self, progress: Progress, *arguments: str | Path) -> str:
        """Run a command while the monitor has the plant, and return what it printed."""
        self._require_monitor()
        output = self._folder / "command.txt"
        with output.open("wb") as file, self._launch(*arguments, stdout=file, stderr=file) as command:
            try:
                self._wait_until(lambda: command.poll() is not None, progress, _POLL_SECONDS / 10)
            finally:
                command.kill()
        if command.returncode:
            raise self._failure(_text_of(output))
        return _text_of(output)

    def _launch(self, *arguments: str | Path, **streams: Any) -> "subprocess.Popen[bytes]":
        apart = {
            HOME_VARIABLE: str(self._home),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",  # so secrets go in that home folder
            "no_proxy": stand_ins.LOOPBACK,
        }
        return subprocess.Popen(
            [*own_program(), *map(str, arguments)],
            env={**os.environ, **apart},
            stdin=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            **streams,
        )

    def _wait_until(self, has_happened: Callable[[], bool], progress: Progress, pause: float = _POLL_SECONDS) -> None:
        give_up = time.monotonic() + _PATIENCE_SECONDS
        while True:
            has_ended = self._has_ended()  # asked first, since its ending may be what is awaited
            if has_happened():
                return
            if has_ended:
                raise self._failure(tr("The monitor is not running."))
            if time.monotonic() > give_up:
                raise self._failure(tr("The monitor did not do it in time."))
            progress.check()
            time.sleep(pause)

    def _require_monitor(self) -> "subprocess.Popen[bytes]":
        if self._monitor is None or self._has_ended():
            raise self._failure(tr("The monitor is not running."))
        return self._monitor

    def _has_ended(self) -> bool:
        return self._monitor is None or self._monitor.poll() is not None

    def _failure(self, reason: str) -> ClearwellError:
        """Copy what the monitor wrote to the user's log, since the trial's folder is thrown away."""
        log.error("The monitor printed:\n%s\nIt logged:\n%s", _text_of(self._output), _text_of(self._home / LOG_NAME))
        return ClearwellError(reason)


def _text_of(file: Path) -> str:
    return file.read_text("utf-8", errors="replace") if file.exists() else ""
