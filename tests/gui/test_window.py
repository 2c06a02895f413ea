import subprocess
import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMessageBox

from engine.alarms.profiles import standard_limits
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Event
from engine.runtime.failures import describe_failure
from engine.runtime.home import load_preferences, log_file, start_logging
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.handling import journal_entries
from engine.workflows.alarms.limits import watch_with_limits
from engine.workflows.data.watches import find_tag, list_tags
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.plants.backups import back_up_now
from engine.workflows.plants.first_start import example_path
from engine.workflows.plants.opening import PlantDetails, create_plant, open_plant, save_plant_details
from engine.workflows.sources.links import watch_own_folder
from gui.dialogs.new_plant import NewPlantDialog
from gui.dialogs.restore import RestoreDialog
from gui.dialogs.signing import StopWatchingDialog
from gui.frame.advisory import AdvisoryStrip
from gui.frame.job_bar import JobProgress
from gui.importing.summary_dialog import SummaryDialog
from gui.plants.file_work import restore
from gui.screens import SCREENS
from gui.theme import DARK, apply_theme, colours
from tests.engine.runtime import child_work
from tests.gui.driver import write_export
from tests.stored import tag_coverage


@pytest.fixture
def plant(tmp_path):
    """Twelve readings of TN, too few to forecast, of which the last breaks Class III."""
    path = tmp_path / "works.clearwell"
    with create_plant(path) as workspace:
        export = write_export(tmp_path / "first.csv", "2025-03-01", [*np.linspace(0.6, 0.9, 11), 1.3])
        import_files(workspace, [export], ImportOptions(), Progress())
        tag = find_tag(workspace, "TN")
        limits = next(standard.limits for standard in standard_limits(tag) if "III" in standard.grades)
        watch_with_limits(workspace, tag.id, limits)
        evaluate_alarms(workspace, Progress())
    return path


def stops(workspace):
    return [entry.by for entry in journal_entries(workspace) if entry.event is Event.MONITORING_STOPPED]


def test_with_too_little_history_the_trend_limit_and_measured_alarm_still_work(operator, plant):
    view = operator.launch(plant).view
    card = operator.card("TN")
    operator.wait(lambda: "are needed" in card.headline.text())
    assert (card.value.text(), card.status.grade) == ("1.30 mg/L", "TN class IV")
    assert len(card.plot.readings.series) == 12
    assert operator.wait(lambda: view.banner.alarm).needs_acknowledging


def test_every_screen_opens_on_an_empty_plant_and_fits_a_small_display(operator, tmp_path, settle):
    window = operator.launch(start=False)
    window.plants.create(tmp_path / "empty.clearwell")
    for name in SCREENS:
        window.view.show_screen(name)
        settle(window.view.session)
    assert window.width() <= max(window.screen().size().width(), window.minimumWidth())
    assert window.minimumSizeHint().width() <= 960  # 1920 x 1080 at 200 %
    assert window.minimumSizeHint().height() <= 500
    assert not operator.dialogs(QMessageBox)


def test_real_readings_dropped_on_the_example_start_a_plant_of_their_own(operator, tmp_path):
    with create_plant(tmp_path / "example.clearwell") as example:
        save_plant_details(example, PlantDetails(simulated=True))
    window = operator.launch(tmp_path / "example.clearwell")
    operator.drop(write_export(tmp_path / "North works.csv", "2025-03-01", [1.0, 1.1, 1.2]))
    operator.dialog(SummaryDialog)
    assert window.plants.path.stem == "North works"
    with open_plant(tmp_path / "example.clearwell") as example:
        assert list_tags(example) == []


def test_enter_in_the_new_plant_dialog_goes_on_with_the_chosen_zone(operator, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr("gui.dialogs.new_plant.ask_where_to_save", lambda *_: tmp_path / "new.clearwell")
    window = operator.launch(start=False)
    operator.choose("New plant…")
    zone = operator.dialog(NewPlantDialog).zone
    zone.setCurrentText("Europe/Amsterdam")
    qtbot.keyClick(zone, Qt.Key.Key_Return)
    assert str(window.view.session.workspace.clock.now().tz) == "Europe/Amsterdam"


def test_a_plant_that_cannot_be_opened_leaves_the_open_one_open(operator, plant, tmp_path):
    window = operator.launch(plant)
    (tmp_path / "bad.clearwell").write_text("not a plant")
    operator.drop(tmp_path / "bad.clearwell")
    operator.stop_monitoring()
    assert "not a Clearwell plant" in operator.dialog(QMessageBox).text()
    assert window.plants.path == plant
    assert stops(window.view.session.workspace) == []
    assert not window.close()


@pytest.mark.parametrize("way", ["close", "open", "create", "example", "restore", "drop"])
def test_every_way_of_leaving_a_plant_with_an_alarm_is_signed(operator, plant, tmp_path, way):
    with create_plant(example_path()) as example:
        save_plant_details(example, PlantDetails(simulated=True))
    with open_plant(plant) as workspace:
        backup = back_up_now(workspace)
    window = operator.launch(plant)
    view = window.view
    leave = {
        "close": window.close,
        "open": lambda: window.plants.open(example_path()),
        "create": lambda: window.plants.create(tmp_path / "new.clearwell"),
        "example": lambda: operator.choose("Open the example plant"),
        "restore": lambda: restore(window.plants, plant, backup),
        "drop": lambda: operator.drop(example_path()),
    }[way]
    leave()
    operator.dialog(StopWatchingDialog).reject()
    assert window.view is view
    assert not (tmp_path / "new.clearwell").exists()

    leave()
    operator.stop_monitoring()
    operator.wait(lambda: window.view is not view)
    if way == "restore":
        assert stops(operator.wait(lambda: window.view).session.workspace) == ["Operator"]
    else:
        with open_plant(plant) as workspace:
            assert stops(workspace) == ["Operator"]


def test_a_damaged_plant_is_restored_from_the_window(operator, plant):
    with open_plant(plant) as workspace:
        back_up_now(workspace)
    plant.write_bytes(plant.read_bytes()[:20_000])
    window = operator.launch(plant)
    operator.click(operator.dialog(RestoreDialog).restore)
    operator.wait(lambda: window.view)
    assert operator.card("TN").value.text() == "1.30 mg/L"


def start_endless_job(operator):
    session, begun = operator.window.view.session, []
    runner = session.workspace.heavy
    job = session.run("Endless", lambda progress: runner.run(child_work.ignore_cancel, progress=progress))
    job.updated.connect(begun.append)
    operator.wait(lambda: begun)
    return runner


def test_cancel_stops_a_job_that_does_not_listen(operator, plant):
    window = operator.launch(plant)
    runner = start_endless_job(operator)
    [shown] = [job for job in window.findChildren(JobProgress) if job.text.text() == "Endless"]
    operator.click(shown.cancel)
    operator.wait(lambda: runner.pid is None)
    assert not operator.dialogs(QMessageBox)


def test_closing_during_a_job_leaves_no_thread_or_child_and_frees_the_plant(operator, plant):
    operator.launch(plant)
    runner = start_endless_job(operator)
    operator.quit()
    assert runner.pid is None
    assert "Endless" not in [thread.name for thread in threading.enumerate()]
    open_plant(plant).close()


def test_the_window_carries_on_when_a_child_dies(operator, plant, tmp_path):
    session = operator.launch(plant).view.session
    session.run("Doomed", lambda progress: session.workspace.quick.run(child_work.crash, progress=progress))
    box = operator.dialog(QMessageBox)
    assert "stopped unexpectedly" in box.text()
    box.accept()
    operator.drop(write_export(tmp_path / "later.csv", "2025-03-02", [0.7, 0.8]))
    operator.wait(lambda: operator.card("TN").value.text() == "0.800 mg/L")


def test_a_file_that_needs_an_answer_waits_in_view_and_closing_warns(operator, plant, tmp_path):
    folder = tmp_path / "share"
    folder.mkdir()
    (folder / "unclear.csv").write_text("Time,DO (mg/L)\n04-01 04:00,7\n04-01 08:00,8\n04-13 12:00,9\n")
    write_export(folder / "clear.csv", "2025-03-02", [0.7, 0.8])
    with open_plant(plant) as workspace:
        watch_own_folder(workspace, folder)
    window = operator.launch(plant)
    waiting = window.view.waiting_files
    operator.wait(lambda: waiting.isVisible() and operator.card("TN").value.text() == "0.800 mg/L")
    assert "year" in waiting.text.text()

    assert not window.close()
    warning = operator.dialog(StopWatchingDialog)
    assert any(str(folder) in label.text() for label in warning.findChildren(QLabel))
    warning.reject()
    operator.click(waiting.ignore)
    operator.wait(waiting.isHidden)
    assert [coverage.count for coverage in tag_coverage(window.view.session.workspace).values()] == [14]


def test_the_plant_screen_and_colours_are_remembered(operator, plant):
    operator.launch(plant)
    operator.choose("Trends")
    try:
        operator.choose("Dark colours")
        assert colours() is DARK
    finally:
        apply_theme(dark=False)
    operator.quit()
    window = operator.launch()
    assert (window.plants.path, window.view.current, load_preferences().dark) == (plant, "trends", True)


def test_an_unexpected_error_is_logged_and_the_log_is_named(monkeypatch):
    monkeypatch.setattr("logging.root.handlers", [])
    start_logging()
    assert str(log_file()) in describe_failure(ZeroDivisionError("by zero"))
    assert "ZeroDivisionError" in log_file().read_text()


def test_the_window_loads_no_slow_library():
    check = (
        "import sys, gui.app, gui.screens\n"
        "for name in gui.screens.SCREENS: __import__(f'gui.{name}.screen')\n"
        "print(sorted({'tensorflow', 'sklearn', 'xgboost', 'shap', 'dcor', 'numba', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "[]"


def test_the_advisory_covers_nothing_and_stays_until_it_is_read(operator):
    window = operator.launch(start=False)
    assert not operator.dialogs(QMessageBox)
    operator.click(window.findChild(AdvisoryStrip).read)
    operator.quit()
    assert operator.launch(start=False).findChild(AdvisoryStrip) is None


def test_a_plant_made_while_the_example_is_being_prepared_stays_open(operator, tmp_path, monkeypatch, plant):
    ready = threading.Event()
    monkeypatch.setattr("gui.plants.switcher.make_example", lambda _: ready.wait() and plant)
    plants = operator.launch().plants
    plants.create(tmp_path / "mine.clearwell")
    ready.set()
    operator.wait(lambda: not plants.jobs.busy)
    assert plants.path.stem == "mine"
