"""Commands work while a plant is owned, through its owner."""

import json
import stat
import sys
import threading
from contextlib import closing
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path

import pytest

from engine.cli import app
from engine.cli.shared.output import progress_bar
from engine.domain.watching.alarms import State
from engine.runtime.channel import Role, call
from engine.runtime.home import home_folder
from engine.service.events import Change
from engine.service.plant_service import PlantService
from engine.service.requests import Request, bring_to_front, is_monitored, run_in_owner
from engine.service.server import RequestServer
from tests.alarm_plant import AlarmPlant
from tests.receivers import PATIENCE_SECONDS, eventually


@pytest.fixture
def plant(workspace):
    plant = AlarmPlant(workspace)
    plant.deliver(0, [0.7, 0.8, 0.75, 1.2])
    plant.require()
    return plant


@pytest.fixture
def service(workspace):
    return PlantService(workspace)


@pytest.fixture
def server(service):
    with closing(RequestServer(service, app.run_here)) as server:
        yield server


def test_a_command_changes_the_owned_plant_and_the_owner_hears_of_it(plant, service, server, capsys):
    events, path = [], str(plant.workspace.plant.path)
    service.listen(events.append)
    assert app.run(["alarms", "list", path]) == 0
    assert "TN reached 1.2" in capsys.readouterr().out
    assert app.run(["alarms", "acknowledge", "--all", "--by", "夜班", path]) == 0
    assert [alarm.state for alarm in plant.breaches] == [State.ACKNOWLEDGED]
    assert events[-1] & Change.ALARMS


def test_refusals_keep_their_stream_and_status(plant, server, capsys):
    path = str(plant.workspace.plant.path)
    for arguments, said in (
        (["alarms", "acknowledge", path, "99"], "no alarm number 99"),
        (["status", path, "-x"], "-x"),
    ):
        assert app.run(arguments) == 2
        out, err = capsys.readouterr()
        assert (out, said in err) == ("", True)


def test_relative_paths_are_the_callers(plant, server, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "more.csv").write_text("Time,TN (mg/L)\n2025-03-03 03:05,1.25\n")
    for arguments in (["import", "../plant.clearwell", "more.csv"], ["export", "../plant.clearwell", "all.csv"]):
        with call(plant.workspace.plant.path, Role.OWNER) as channel:
            columns = {"stdout": 0, "stderr": 0}
            channel.send(request=Request.COMMAND, arguments=arguments, folder=str(tmp_path / "in"), columns=columns)
            assert next(reply["status"] for reply in iter(channel.receive, None) if "status" in reply) == 0
    assert "1.25" in (tmp_path / "in" / "all.csv").read_text("utf-8")


def test_a_command_is_cancelled_when_its_caller_goes(workspace, service):
    ended = threading.Event()

    def endless(_):
        try:
            with progress_bar() as progress:
                eventually(progress.check)
        finally:
            ended.set()

    with closing(RequestServer(service, endless)):
        with call(workspace.plant.path, Role.OWNER) as channel:
            channel.send(request=Request.COMMAND, arguments=[], folder=".", columns={"stdout": 0, "stderr": 0})
            assert channel.receive() == {"granted": True}
        assert ended.wait(PATIENCE_SECONDS / 2)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such mode bits")
def test_only_this_user_can_find_the_socket_and_only_the_key_opens_it(workspace, server):
    [card] = (home_folder() / "owners").iterdir()
    address, _ = json.loads(card.read_text())
    assert [stat.S_IMODE(path.parent.stat().st_mode) for path in (card, Path(address))] == [0o700, 0o700]
    with pytest.raises(AuthenticationError):
        Client(address, authkey=b"a guess")
    with Client(address):  # one that never answers holds up nobody
        assert run_in_owner(["status", str(workspace.plant.path)]) == 0


def test_with_no_owner_or_a_dead_one_nothing_is_sent(workspace, service):
    path = workspace.plant.path
    with closing(RequestServer(service, app.run_here)):
        [card] = (home_folder() / "owners").iterdir()
        left_by_a_crash = card.read_text()
    card.write_text(left_by_a_crash)
    assert (run_in_owner(["status", str(path), "\0", "x" * 5000]), bring_to_front(path)) == (None, False)


def test_a_window_comes_forward_and_is_no_monitor(workspace, service):
    shown = threading.Event()
    with closing(RequestServer(service, app.run_here, show=shown.set)):
        assert (bring_to_front(workspace.plant.path), shown.is_set()) == (True, True)
        assert not is_monitored(workspace.plant.path)


def test_a_command_waits_for_another_and_then_gives_up(workspace, monkeypatch, capsys):
    arguments = ["status", str(workspace.plant.path)]
    with monkeypatch.context() as impatient:
        impatient.setattr(app, "_PATIENCE_SECONDS", 0)
        assert (app.run(arguments), "open in another program" in capsys.readouterr().err) == (2, True)
    monkeypatch.setattr(app, "_PATIENCE_SECONDS", PATIENCE_SECONDS)
    threading.Timer(0.3, workspace.close).start()
    assert app.run(arguments) == 0
