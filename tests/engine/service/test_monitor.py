"""`clearwell monitor`, as a process of its own, through crashes and a window's visit."""

import signal
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import count

import pandas as pd
import psutil
import pytest

import main
from engine.cli.app import run
from engine.domain.errors import ClearwellError
from engine.domain.watching.alarms import Event
from engine.runtime.channel import Role, call
from engine.runtime.home import log_file
from engine.service.monitor import Monitor
from engine.service.requests import is_monitored, taking_over
from engine.workflows.alarms.handling import journal_entries
from engine.workflows.plants.opening import create_plant, open_plant
from engine.workflows.plants.stopping import Signature
from tests.receivers import PATIENCE_SECONDS, eventually

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")


def has_owner(plant):
    if channel := call(plant, Role.OWNER):
        with channel:
            return True
    return False


def stops(plant):
    with open_plant(plant) as workspace:
        entries = journal_entries(workspace)
    return [(each.by, each.comment) for each in entries if each.event is Event.MONITORING_STOPPED]


class Works:
    """A plant that is fed by a growing log, and whose monitor sends to a webhook."""

    def __init__(self, folder, webhook):
        self.path, self.log, self.process = folder / "works.clearwell", folder / "scada" / "log.csv", None
        self._start, self._rows = pd.Timestamp.now().floor("min") - pd.Timedelta(minutes=30), count()
        self.log.parent.mkdir()
        self.log.write_text("Time,TN (mg/L)\n")
        self.append(*[0.8] * 25)
        self.command("import", self.log)
        self.command("limits set", "--target", "TN", "--class", "III")
        self.command("sources add", "--folder", self.log.parent)
        self.command("notify add", webhook.address)

    def append(self, *values):
        with self.log.open("a") as log:
            for value, row in zip(values, self._rows, strict=False):
                log.write(f"{self._start + pd.Timedelta(minutes=row)},{value + row / 1000:.3f}\n")

    def command(self, words, *arguments, status=0):
        assert run([*words.split(), str(self.path), *map(str, arguments)]) == status

    def monitor(self):
        arguments = [sys.executable, main.__file__, "monitor", self.path, "--by", "Nights"]
        self.process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL)
        eventually(lambda: has_owner(self.path))

    @property
    def worker(self):
        return max(psutil.Process(self.process.pid).children(), key=lambda child: child.memory_info().rss)

    def stored(self):
        self.command("export", out := self.path.with_suffix(".csv"))
        return pd.read_csv(out).value.tolist()


@pytest.fixture
def works(tmp_path, webhook):
    works = Works(tmp_path, webhook)
    yield works
    if works.process:
        works.process.kill()
        works.process.wait()


def test_every_reading_is_stored_once_and_every_alarm_sent_whatever_befalls_it(works, webhook, capsys):
    def told(text):
        return eventually(lambda: [message for message in webhook.messages if text in message])

    works.monitor()
    works.append(1.2)
    told("TN reached 1.225")

    works.worker.suspend()
    works.append(1.6)
    works.worker.resume()
    told("TN reached 1.626")

    crashed = works.worker
    works.append(2.1)
    crashed.kill()
    told("TN reached 2.127")
    assert eventually(lambda: has_owner(works.path))
    assert works.worker.pid != crashed.pid
    assert works.stored() == pd.read_csv(works.log).iloc[:, 1].tolist()

    works.process.send_signal(signal.SIGTERM)
    assert works.process.wait(PATIENCE_SECONDS) == 0
    assert stops(works.path) == [("Nights", "")]


def test_a_command_stops_it_for_good_and_is_signed(works, capsys):
    works.monitor()
    works.command("monitor", "--at-login")
    capsys.readouterr()
    works.command("monitor", "--stop", "--by", "Days", "--comment", "Upgrade")
    assert stops(works.path) == [("Days", "Upgrade")]
    assert works.process.wait(PATIENCE_SECONDS) == 0
    printed = capsys.readouterr().out
    for words in ("has stopped", "it raises no alarms", "Nothing will be read from", "from your next login on"):
        assert words in printed

    works.command("monitor", "--stop", status=2)
    assert "No monitor of" in capsys.readouterr().err


def test_it_steps_aside_for_a_window_and_a_kill_frees_the_plant(works, capsys):
    works.monitor()
    with taking_over(works.path):
        window = open_plant(works.path)
    with window:
        assert not has_owner(works.path)
    eventually(lambda: has_owner(works.path))
    second = subprocess.run([sys.executable, main.__file__, "monitor", works.path], capture_output=True, text=True)
    assert (second.returncode, "being monitored already" in second.stderr) == (2, True)
    assert "being monitored already" in log_file().read_text("utf-8")

    worker = works.worker
    works.process.kill()
    with suppress(psutil.NoSuchProcess):
        eventually(lambda: worker.status() == psutil.STATUS_ZOMBIE)
    works.command("status")
    assert not is_monitored(works.path)


@pytest.fixture
def monitored(tmp_path):
    """An empty plant, whose monitor runs on a thread."""
    create_plant(path := tmp_path / "works.clearwell", None).close()
    monitor = Monitor(path, Signature("Nights"), run, lambda _: None, lambda _: None)
    watching = threading.Thread(target=monitor.run, daemon=True)
    watching.start()
    eventually(lambda: has_owner(path))
    yield path
    monitor.stop()
    watching.join(PATIENCE_SECONDS)


def test_it_watches_again_if_a_window_freezes_while_taking_over(monitored, monkeypatch):
    monkeypatch.setattr("engine.service.monitor._HAND_OVER_SECONDS", 0.1)
    with taking_over(monitored):
        eventually(lambda: has_owner(monitored))


def test_while_it_has_stepped_aside_it_can_be_stopped_and_no_second_can_start(monitored, capsys):
    with taking_over(monitored):
        window = open_plant(monitored)
    with window:
        with pytest.raises(ClearwellError, match="being monitored already"):
            Monitor(monitored, Signature("Days"), run, print, print).run()
        assert run(["monitor", str(monitored), "--stop"]) == 0
    assert not is_monitored(monitored)
    assert stops(monitored) == []  # the window was still watching
