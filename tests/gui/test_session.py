import threading

from engine.domain.errors import ClearwellError
from gui.chore import Chore
from gui.session import Change, Dispatcher


def test_work_runs_off_the_gui_thread_and_its_handlers_on_it(session, settle):
    seen, changes = [], []
    session.changed.connect(changes.append)

    def work(progress):
        progress.report(0.5, partial="half")
        return threading.current_thread()

    def note(what):
        seen.append((what, threading.current_thread()))

    session.run("Work", work, note, on_partial=note, changes=Change.TAGS)
    settle(session)
    [(partial, first), (worker, second)] = seen
    assert (partial, changes) == ("half", [Change.TAGS])
    assert first is second is threading.main_thread() is not worker


def test_a_stale_result_cannot_land(session, settle):
    release, landed = threading.Event(), []
    session.load("same", lambda: release.wait() and "stale", landed.append)
    session.load("same", lambda: "fresh", landed.append)
    release.set()
    settle(session)
    assert landed == ["fresh"]


def test_a_chore_asked_for_many_times_runs_once_more(session, settle):
    runs = []
    chore = Chore(session, lambda _: None, runs.append)
    for _ in range(5):
        chore.request()
    settle(session)
    assert len(runs) == 2


def test_a_chore_reports_a_lasting_failure_once(settle):
    def fail(_):
        raise ClearwellError("The disk is full.")

    dispatcher, failures = Dispatcher(), []
    dispatcher.failed.connect(failures.append)
    chore = Chore(dispatcher, fail, print)
    for _ in range(3):
        chore.request()
        settle(dispatcher)
    assert [str(failure) for failure in failures] == ["The disk is full."]
