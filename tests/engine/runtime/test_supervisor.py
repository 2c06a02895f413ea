import signal
from multiprocessing.connection import Connection

import pytest

from engine.runtime import supervisor
from tests.engine.runtime.child_work import fail_after_being_stopped


@pytest.fixture(autouse=True)
def supervising_here(monkeypatch):
    """The tests' own process has threads, so it must not fork, and it keeps its signal handlers."""
    spawn = supervisor.multiprocessing.get_context("spawn")
    monkeypatch.setattr(supervisor.multiprocessing, "get_context", lambda _: spawn)
    monkeypatch.setattr(signal, "signal", lambda *_: None)


def test_a_program_that_was_stopped_is_not_restarted_though_it_then_fails():
    assert supervisor.supervise(fail_after_being_stopped, ["first"]) == 2


def test_it_goes_on_waiting_when_ctrl_c_interrupts_it_as_on_windows(monkeypatch):
    def interrupt(_):
        monkeypatch.delattr(Connection, "recv")
        raise InterruptedError

    monkeypatch.setattr(Connection, "recv", interrupt, raising=False)
    assert supervisor.supervise(fail_after_being_stopped, ["first"]) == 2
