import threading

from PySide6.QtWidgets import QApplication

from engine.domain.forecasts import Side
from engine.domain.measurements.tags import Place, Tag
from engine.domain.watching.alarms import AlarmKind, State
from engine.domain.watching.limits import Level, Limit
from engine.plant.tags import add_tags
from engine.service.events import Change
from engine.workflows.alarms.limits import set_limit, tags_to_watch
from gui.alarms.banner import AlarmBanner
from tests.gui.driver import PATIENCE_MS

CALM = [0.7, 0.8, 0.75, 0.72]


def test_the_banner_sounds_for_each_call_until_it_is_signed_for(plant, session, qtbot, settle, press, beeps):
    plant.deliver(0, [*CALM, 1.2])
    plant.require()
    banner = AlarmBanner(session)
    qtbot.addWidget(banner)
    banner.show()
    settle(session)
    assert banner.message.text() == "TN is 1.2 mg/L, above 1 mg/L (Class III), since 04:00."
    assert (len(beeps), banner.annunciator.sounding) == (1, True)

    press(banner.silence_button)
    for values, calls in (([1.3], 1), ([1.3, 1.8], 2)):
        plant.deliver(5, values)
        session.changed.emit(Change.ALARMS)
        settle(session)
        assert len(beeps) == calls

    dialog = press(banner.acknowledge_button)
    assert press(dialog.save_button) is dialog
    assert "name" in dialog.problem.text()
    qtbot.keyClicks(dialog.name, "Wei")
    assert press(dialog.save_button) is None
    assert (banner.alarm.state, banner.annunciator.sounding) == (State.ACKNOWLEDGED, False)


def test_shelving_and_unshelving(plant, screen, press):
    plant.deliver(0, [*CALM, 1.2])
    plant.require(note="<b>Call</b> the chemist")
    now = screen("now")
    assert now.details.note.text() == "What to do: <b>Call</b> the chemist"

    dialog = press(now.shelve_button)
    dialog.name.setText("Wei")
    press(dialog.save_button)
    assert [alarm.state for alarm in now.table.alarms] == [State.SHELVED]
    press(press(now.silenced.end_button).save_button)
    assert [alarm.state for alarm in now.table.alarms] == [State.UNACKNOWLEDGED]
    assert not now.silenced.isVisible()


def test_finding_a_past_warning_and_reviewing_it(plant, screen, press, qtbot):
    plant.deliver(0, CALM)
    plant.require()
    plant.forecast(3, 0.8)
    plant.deliver(4, [0.9, 1.2, *CALM])
    dialog = press(screen("now").acknowledge_all_button)
    dialog.name.setText("Wei")
    dialog.comment.setText("Storm upstream")
    press(dialog.save_button)

    history = screen("history")
    qtbot.keyClicks(history.search, "storm forecast")
    assert [alarm.kind for alarm in history.table.alarms] == [AlarmKind.FORECAST]
    history.table.selectRow(0)
    review = press(history.review_button)
    assert (len(review.then.trend.readings), len(review.since.trend.readings)) == (4, 10)
    assert review.outcome.text().startswith("It came true")
    assert review.why.forecast == review.then.trend.forecast
    review.close()

    assert screen("figures").count.value.text() == "2"
    assert [cells[1] for cells in screen("journal").table.rows][:2] == ["Acknowledged"] * 2


def test_an_alarms_row_is_as_tall_as_its_text_at_any_width(plant, screen):
    plant.deliver(0, [*CALM, 1.4, 1.2])
    plant.require()
    now = screen("now")
    heights = []
    for width in (700, 2000, 700):
        now.window().resize(width, 600)
        for _ in range(3):  # the layout, then the columns, then the rows
            QApplication.processEvents()
        heights.append(now.table.rowHeight(0))
    assert heights[0] == heights[2] > heights[1] < 3 * now.fontMetrics().height()


def test_the_banner_says_no_alarms_only_while_every_limit_is_ok(plant, session, qtbot, settle, screen):
    plant.deliver(0, CALM)
    plant.require()
    banner = AlarmBanner(session)
    qtbot.addWidget(banner)
    settle(session)
    assert banner.message.text() == "No alarms."

    plant.deliver(4, [0])
    session.changed.emit(Change.ALARMS)
    settle(session)
    assert banner.message.text().startswith("TN · Unknown: TN has read zero")
    assert (banner.counts.text(), banner.annunciator.sounding) == ("1 unknown", False)
    assert screen("now").statuses.rows[0][:2] == ("Unknown", "TN")


def test_checks_that_have_stopped_sound_until_one_succeeds(plant, session, qtbot, settle, beeps):
    plant.deliver(0, CALM)
    plant.require()
    banner = AlarmBanner(session)
    qtbot.addWidget(banner)
    settle(session)

    plant.workspace.checks.note_trouble(plant.workspace.clock.now())
    session.changed.emit(Change.ALARMS)
    assert "No limit has been checked since" in banner.message.text()
    assert banner.annunciator.sounding

    plant.check()
    session.changed.emit(Change.ALARMS)
    settle(session)
    assert "Those readings have been checked since" in banner.message.text()


def test_now_shows_the_present_value_and_who_acknowledged_with_their_comment(plant, screen, press, session, settle):
    plant.deliver(0, [*CALM, 1.4])
    plant.require()
    now = screen("now")
    dialog = press(now.acknowledge_button)
    dialog.name.setText("Wei")
    dialog.comment.setText("Dose raised")
    press(dialog.save_button)
    plant.deliver(5, [1.2])
    session.changed.emit(Change.READINGS)
    settle(session)
    assert now.table.rows[0][4:6] == ("1.20 mg/L\n6 min ago", "Wei, 03-03 04:06\nDose raised")
    assert now.details.buttons.similar.isVisible()

    plant.deliver(6, [1.8])  # it escalates, and so waits for a new signature
    session.changed.emit(Change.ALARMS)
    settle(session)
    assert now.table.rows[0][5] == "Wei: Dose raised"


def test_the_outlet_is_offered_before_the_inlet_and_a_new_limit_follows_the_selected_row(workspace, screen):
    places = {"Raw TN": Place.INLET, "Tank TN": Place.PROCESS, "Final TN": Place.OUTLET}
    tags = add_tags(workspace.plant, [Tag(name, "mg/L", "TN", place=place) for name, place in places.items()])
    assert [tag.name for tag in tags_to_watch(workspace)] == ["Final TN", "Tank TN", "Raw TN"]
    for tag in tags[:2]:
        set_limit(workspace, Limit(tag.id, Side.ABOVE, (Level(15),)))
    limits = screen("limits")
    limits.table.selectRow(1)
    assert limits.tags.tag.name == limits.table.rows[1][0] == "Tank TN"


def test_the_banner_sounds_though_news_comes_faster_than_it_loads(plant, session, qtbot, beeps, monkeypatch):
    plant.deliver(0, [0.8, 0.8])
    plant.require()
    plant.deliver(2, [1.3])
    load, has_sounded = AlarmBanner._load, threading.Event()

    def overtaken(banner):
        if not has_sounded.is_set():
            session.announce(Change.ALARMS)
        return load(banner)

    monkeypatch.setattr(AlarmBanner, "_load", overtaken)
    qtbot.addWidget(banner := AlarmBanner(session))
    qtbot.waitUntil(lambda: banner.annunciator.sounding, timeout=PATIENCE_MS)
    has_sounded.set()
