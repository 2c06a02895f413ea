"""The service keeps a plant current with no window."""

import queue
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest

from engine.domain.errors import PlantFileError
from engine.domain.forecasts import ModelChoice, Side
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Cause, Status
from engine.domain.watching.limits import Level, Limit
from engine.domain.watching.watches import Watch
from engine.service import plant_service
from engine.service.events import Change
from engine.service.plant_service import PlantService
from engine.workflows.alarms import checks
from engine.workflows.alarms.handling import limit_statuses, open_alarms
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.watches import find_tag, save_watch
from engine.workflows.forecasts.updates import current_forecast
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.plants.backups import backups_of
from engine.workflows.plants.opening import open_plant
from engine.workflows.sources.links import watch_own_folder

PATIENCE_SECONDS = 120


class Running:
    """A service on a plant with a watched folder and a month of hourly TN, which must stay under 15."""

    def __init__(self, workspace, folder):
        self.workspace, self.folder = workspace, folder
        self.times = pd.date_range(end=workspace.clock.now().floor("h"), periods=720, freq="h")
        values = 10 + np.sin(np.arange(719) / 4) + np.random.default_rng(0).normal(0, 0.05, 719)
        import_files(workspace, [self.export(folder.parent, self.times[:-1], values)], ImportOptions(), Progress())
        self.tag = find_tag(workspace, "TN")
        save_watch(workspace, Watch(self.tag.id, model=ModelChoice("linear")))
        set_limit(workspace, Limit(self.tag.id, Side.ABOVE, (Level(15),)))
        folder.mkdir()
        watch_own_folder(workspace, folder)
        self.service, self.events = PlantService(workspace), queue.SimpleQueue()
        self.service.listen(self.events.put)

    def export(self, folder, times, values):
        pd.DataFrame({"Time": times.tz_localize(None), "TN (mg/L)": values}).to_csv(folder / "scada.csv", index=False)
        return folder / "scada.csv"

    def until(self, change, condition):
        """The condition must hold once the change is announced, since a listener looks only then."""
        while self.events.get(timeout=PATIENCE_SECONDS) is not change or not condition():
            pass

    @property
    def status(self):
        return limit_statuses(self.workspace)[0].status

    @property
    def causes(self):
        return [alarm.condition.cause for alarm in open_alarms(self.workspace)]

    @property
    def origin(self):
        forecast = current_forecast(self.workspace, self.tag.id)
        return forecast and forecast.origin


@pytest.fixture
def plant(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(plant_service, "TICK_SECONDS", 0.02)
    running = Running(workspace, tmp_path / "share")
    yield running
    running.service.close()


def test_a_file_in_a_watched_folder_becomes_an_alarm_and_a_forecast(plant):
    plant.service.start()
    plant.until(Change.FORECASTS, lambda: plant.origin == plant.times[-2])
    plant.export(plant.folder, plant.times[-1:], [19])
    plant.until(Change.ALARMS, lambda: Cause.BREACH in plant.causes)
    plant.service.announce(Change.READINGS)
    plant.until(Change.FORECASTS, lambda: plant.origin == plant.times[-1])
    plant.service.close()
    assert backups_of(plant.workspace.plant.path)
    open_plant(plant.workspace.plant.path).close()


def test_an_alarm_does_not_wait_for_training(plant, monkeypatch):
    training = threading.Event()

    def endless(_, progress):
        training.set()
        while not threading.Event().wait(0.01):
            progress.check()

    monkeypatch.setattr(plant_service, "refit_models", endless)
    plant.service.start()
    assert training.wait(PATIENCE_SECONDS)
    plant.export(plant.folder, plant.times[-1:], [19])
    plant.until(Change.ALARMS, lambda: plant.status is Status.BREACH)
    assert plant.service.refitting.running


def test_a_command_takes_the_same_steps_in_turn(plant):
    plant.service.catch_up(Progress())
    assert (plant.status, plant.origin, plant.service.busy) == (Status.OK, plant.times[-2], False)
    assert backups_of(plant.workspace.plant.path)


@pytest.mark.parametrize("trouble", ["fails", "stalls"])
def test_a_check_that_fails_or_stalls_is_announced_until_one_succeeds(plant, monkeypatch, trouble):
    mended, real = threading.Event(), checks.end_expired_shelves

    def troubled(workspace):
        if not mended.wait(PATIENCE_SECONDS if trouble == "stalls" else 0):
            raise PlantFileError("The disk is full.")
        return real(workspace)

    monkeypatch.setattr(checks, "end_expired_shelves", troubled)
    plant.service.start()
    try:
        plant.until(Change.ALARMS, lambda: plant.workspace.checks.trouble_since)
        assert "No limit has been checked" in limit_statuses(plant.workspace)[0].reason
    finally:
        mended.set()
    plant.until(Change.ALARMS, lambda: plant.status is Status.OK)
    assert Cause.CHECKS_STOPPED in plant.causes


def test_it_needs_no_qt():
    check = "import sys, engine.service.plant_service; print('PySide6' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "False"
