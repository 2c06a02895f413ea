import threading

from engine.service.events import Change
from gui.screen import Screen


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


def test_the_services_changes_and_a_screens_reloads_arrive_on_the_gui_thread(session, settle):
    seen = []

    def note(what):
        seen.append((what, threading.current_thread()))

    session.changed.connect(note)
    session.reloader(lambda _: session.service.announce(Change.TAGS) or "loaded", note).request()
    settle(session)
    assert seen == [(Change.TAGS, threading.main_thread()), ("loaded", threading.main_thread())]


def test_news_that_comes_during_a_reload_neither_cancels_it_nor_is_lost(session, qtbot, settle):
    release, versions, shown = threading.Event(), iter(range(9)), []

    class Slow(Screen):
        depends_on = Change.READINGS

        def refresh(self):
            version = next(versions)
            session.load(self, lambda: release.wait() and version, shown.append)

    qtbot.addWidget(screen := Slow(session))
    screen.show()
    for _ in range(3):
        session.changed.emit(Change.READINGS | Change.TAGS)
    release.set()
    settle(session)
    assert shown == [0, 1]
