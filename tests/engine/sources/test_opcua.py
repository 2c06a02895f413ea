"""Reading a real OPC UA server: names, qualities and times, its history, its login and its certificate."""

import logging
from contextlib import closing

import pandas as pd
import pytest
from asyncua import ua

from engine.domain.errors import ClearwellError
from engine.domain.links import LinkKind, Node
from engine.domain.measurements.readings import Quality
from engine.domain.progress import Progress
from engine.sources import look_back
from engine.sources.addresses import Login
from engine.sources.opcua import history, session, source
from engine.workflows.sources.browsing import ServerBrowser
from engine.workflows.sources.drafts import Draft
from tests.live import Live
from tests.opcua_server import PAGE
from tests.peers import PASSWORD

NOW = pd.Timestamp.now("UTC").floor("min")


@pytest.fixture
def server(opcua_server):
    return opcua_server


@pytest.fixture
def follow(workspace, server):
    followed = []

    def add(*names, **settings):
        nodes = [Node(f"nsu=urn:plant;s={name}") for name in names]
        followed.append(Live(workspace, Draft(LinkKind.OPCUA, server.address, nodes=nodes, **settings)))
        return followed[-1]

    yield add
    for live in followed:
        live.close()


def ago(minutes):
    return NOW - pd.Timedelta(minutes=minutes)


def log(server, name, minutes, where="both"):
    """Each reading's value is how many minutes old it is, and a half."""
    server.write([(name, ago(each), each + 0.5, "Good", where) for each in minutes])


def test_browsing_finds_the_variables_and_each_gets_a_name_of_its_own(workspace, server, follow):
    server.write([("Outlet.TN", ago(1), 0.1, "Good", "present"), ("Outlet.Pump", ago(1), True, "Good", "present")])
    server.write(
        [("Outlet.Note", ago(1), "text", "Good", "present"), ("Inlet.TN", ago(2), 40.0, "Uncertain", "present")]
    )
    with closing(ServerBrowser(workspace, Draft(LinkKind.OPCUA, server.address))) as browser:
        folders = {branch.name: branch for branch in browser.branches("", Progress())}
        inside = browser.branches(folders["Outlet"].id, Progress())
    assert {"Inlet", "Outlet", "FIT101"} <= folders.keys()
    assert "Server" not in folders
    assert [(each.name, each.is_variable) for each in inside] == [("Note", True), ("Pump", True), ("TN", True)]
    assert inside[-1].id == "nsu=urn:plant;s=Outlet.TN"
    live = follow("Outlet.TN", "Inlet.TN", "Outlet.Pump", "Outlet.Note", "FIT101.PV")
    assert [(node.name, node.unit) for node in live.link.nodes] == [
        *(("Outlet TN", "mg/L"), ("Inlet TN", "mg/L"), ("Outlet Pump", ""), ("Outlet Note", ""), ("FIT101", ""))
    ]
    assert "no number just now: Outlet Note, FIT101" in " ".join(live.trial.notes)
    assert "no history of these" in live.trial.notes[-1]
    live.poll()
    assert live.everything() == {"Outlet TN": [0.1], "Inlet TN": [40], "Outlet Pump": [1]}
    assert live.readings("Inlet TN").iloc[0][["time", "quality"]].tolist() == [ago(2), Quality.UNCERTAIN]


def test_history_fills_in_before_between_and_behind_the_polls(server, follow):
    log(server, "More.AI0", range(3 * PAGE + 20, 20, -1))
    live = follow("More.AI0", "More.AI1")
    assert [live.poll(), live.poll()] == [True, False]
    log(server, "More.AI0", [19, 18, 16])
    live.poll()
    log(server, "More.AI0", [20, 17], "history")
    log(server, "More.AI0", [15])
    live.poll()
    log(server, "More.AI0", range(14, 0, -1))
    assert [live.restart().poll(), live.poll()] == [True, False]
    assert live.values("AI0") == [minute + 0.5 for minute in range(3 * PAGE + 20, 0, -1)]
    assert live.rows_stored == 3 * PAGE + 20


def test_a_failed_instrument_is_marked_and_a_steady_one_does_not_look_overdue(server, follow, monkeypatch):
    log(server, "More.AI2", [9])
    log(server, "More.AI3", [9])
    live = follow("More.AI2", "More.AI3")
    live.poll()
    server.write([("More.AI2", ago(8), None, "BadSensorFailure", "both")])
    assert [live.poll(), live.poll()] == [True, False]
    assert list(live.readings("AI2")["quality"]) == [Quality.GOOD, Quality.BAD]
    monkeypatch.setattr(source, "STEADY_SECONDS", 0)
    live.poll()
    assert live.values("AI3") == [9.5, 9.5]
    assert live.readings("AI3")["time"].iloc[-1] >= NOW


def test_a_variable_whose_unit_has_changed_waits_until_its_source_is_saved_again(
    workspace, server, follow, monkeypatch
):
    monkeypatch.setattr(source, "UNITS_SECONDS", 0)
    server.write([(name, ago(9), 2.0, "Good", "present") for name in ("More.AI10", "More.AI11")])
    live = follow("More.AI10", "More.AI11")
    live.poll()
    server.write([("More.AI10", ago(8), "g/L", "Good", "unit")])
    server.write([(name, ago(8), 0.05, "Good", "present") for name in ("More.AI10", "More.AI11")])
    live.poll()
    assert live.everything() == {"AI10": [2], "AI11": [2, 0.05]}
    assert "AI10 (g/L)" in live.problem
    draft = Draft(LinkKind.OPCUA, server.address, live.link.name, nodes=live.link.nodes)
    with closing(Live(workspace, draft)) as saved:
        saved.poll()
        assert (saved.values("AI10"), saved.problem) == ([2, 50], "")


def test_a_frozen_or_killed_server_is_one_alarm_and_its_history_fills_the_gap(server, follow, monkeypatch):
    log(server, "More.AI4", range(2 * PAGE + 10, 10, -1))
    live, follow_pages = follow("More.AI4", login=Login("operator", PASSWORD)), history.History._follow

    def killed_after_a_page(*given):
        yield next(pages := follow_pages(*given))
        server.kill()
        yield from pages

    with monkeypatch.context() as patch:
        patch.setattr(history.History, "_follow", killed_after_a_page)
        live.poll()
    live.poll()
    assert live.lost_alarms == [True]
    server.start(namespaces=["urn:another", "urn:plant"])
    log(server, "More.AI4", range(10, 5, -1))
    live.poll()
    assert live.lost_alarms == [False]
    with server.frozen(), monkeypatch.context() as patch:
        patch.setattr(session, "ANSWER_SECONDS", 0.2)
        live.restart().poll()
    assert (sum(live.lost_alarms), "does not answer" in live.problem) == (1, True)
    log(server, "More.AI4", range(5, 0, -1))
    live.poll()
    assert live.values("AI4") == [minute + 0.5 for minute in range(2 * PAGE + 10, 0, -1)]
    assert (live.rows_stored, any(live.lost_alarms)) == (2 * PAGE + 10, False)


def test_the_first_certificate_is_pinned_and_no_other_gets_the_password(workspace, server, follow, caplog):
    caplog.set_level(logging.DEBUG)
    log(server, "More.AI5", [1])
    live = follow("More.AI5", login=Login("operator", PASSWORD))
    assert (live.link.encrypted, live.link.certificate) == (True, server.fingerprint)
    assert live.poll()
    for settings, why in (
        ({"certificate": "0" * 64}, server.fingerprint),
        ({"encrypted": False}, "only over an encrypted"),
        ({"login": Login("operator", "w0rd")}, "refused the login"),
    ):
        with pytest.raises(ClearwellError, match=why) as refused:
            follow("More.AI5", **{"login": Login("operator", PASSWORD), **settings})
        assert "w0rd" not in f"{refused.value} {caplog.text}"
    assert b"w0rd" not in repr(live.link).encode()


def test_a_link_with_no_pin_never_takes_one_by_itself(workspace, server):
    live = Live(workspace, Draft(LinkKind.OPCUA, server.address, nodes=[Node("i=2258", "Time")]), tried=False)
    with closing(live):
        live.poll()
    assert "pinned" in live.problem


@pytest.mark.parametrize("node", ["ns=2;s=Nothing", "nsu=urn:nowhere;s=Outlet.TN", "i=85", "TN"])
def test_a_node_that_is_no_variable_is_refused(workspace, server, node):
    with pytest.raises(ClearwellError, match=node):
        Live(workspace, Draft(LinkKind.OPCUA, server.address, nodes=[Node(node)], encrypted=False))


def test_history_goes_on_where_one_continuation_point_serves_every_page():
    class Reusing:
        pages = iter([[1, 2], [3, 4], [], [5]])

        def ask(self, *_):
            page = next(self.pages)
            data = ua.HistoryData([ua.DataValue(ua.Variant(number)) for number in page])
            return [ua.HistoryReadResult(ContinuationPoint=None if page == [5] else b"same", HistoryData=data)]

    pages = history.History(Reusing()).pages(["i=1"], NOW, Progress())
    assert [value.Value.Value for _, values in pages for value in values] == [1, 2, 3, 4, 5]


def test_a_gap_is_asked_for_again_if_the_servers_history_is_not_up_yet(server, follow, monkeypatch):
    async def not_yet(_, points, *__):
        return [ua.HistoryReadResult(StatusCode=ua.StatusCode(ua.StatusCodes.BadServerHalted)) for _ in points]

    monkeypatch.setattr(look_back.LookBack, "is_sweep_due", False)
    log(server, "More.AI5", [30])
    live = follow("More.AI5")
    live.poll()
    log(server, "More.AI5", [20, 10, 1])
    with monkeypatch.context() as patch:
        patch.setattr(history.History, "_read", not_yet)
        live.restart().poll()
    live.restart().poll()
    assert live.values("AI5") == [30.5, 20.5, 10.5, 1.5]
