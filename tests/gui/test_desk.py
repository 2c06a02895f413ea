import threading

from engine.domain.errors import ClearwellError
from gui.chore import Chore
from gui.desk import Change, Dispatcher


def test_work_runs_off_the_gui_thread_and_its_handlers_on_it(desk, settle):
    seen, changes = [], []
    desk.changed.connect(changes.append)

    def work(progress):
        progress.report(0.5, partial="half")
        return threading.current_thread()

    def note(what):
        seen.append((what, threading.current_thread()))

    desk.run("Work", work, note, on_partial=note, changes=Change.TAGS)
    settle(desk)
    [(partial, first), (worker, second)] = seen
    assert (partial, changes) == ("half", [Change.TAGS])
    assert first is second is threading.main_thread() is not worker


def test_a_stale_result_cannot_land(desk, settle):
    release, landed = threading.Event(), []
    desk.load("same", lambda: release.wait() and "stale", landed.append)
    desk.load("same", lambda: "fresh", landed.append)
    release.set()
    settle(desk)
    assert landed == ["fresh"]


def test_a_chore_asked_for_many_times_runs_once_more(desk, settle):
    runs = []
    chore = Chore(desk, lambda _: None, runs.append)
    for _ in range(5):
        chore.request()
    settle(desk)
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
