"""Actions for a process that is about to be killed, or to run out of disk."""

import os
import resource
from itertools import count

import numpy as np
import pandas as pd

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import ModelChoice
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.workflows.alarms.handling import acknowledge, open_alarms
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.ingest.history import list_imports
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.plants.opening import open_plant
from engine.workflows.workspace import Workspace

ROWS = 240
TAGS = ("TN (mg/L)", "DO (mg/L)", "pH")
WATCH = Watch(1, horizon=pd.Timedelta(hours=3), model=ModelChoice("linear"))
NOBODY = 65534


def import_next_pair(workspace: Workspace, rows=ROWS):
    """Two files at once, which follow on from those already imported."""
    files, done = [], len(list_imports(workspace, 10_000))
    for number in done + np.arange(2):
        start = pd.Timestamp("2000-01-01") + pd.Timedelta(hours=ROWS * done + rows * (number - done))
        times = pd.date_range(start, periods=rows, freq="h")
        values = 5 + np.sin(np.arange(rows) / 4)[:, None] + np.random.default_rng(number).random((rows, len(TAGS)))
        files.append(workspace.plant.path.with_name(f"export {number % 2}.csv"))
        pd.DataFrame(values, times.rename("Time"), TAGS).to_csv(files[-1])
    import_files(workspace, files, ImportOptions(), Progress())


def refit(workspace):
    forecaster = Forecaster(workspace, WATCH)
    forecaster.train(Progress())
    forecaster.issue(Progress())


def acknowledge_two(workspace):
    waiting = [alarm.id for alarm in open_alarms(workspace) if alarm.needs_acknowledging]
    acknowledge(workspace, waiting[:2], "Night shift")


def repeat(action, path, pipe):
    """Says when it begins, and again after each action that it completes."""
    with open_plant(path) as workspace:
        for completed in count():
            pipe.send(completed)
            action(workspace)


def open_and_wait(path, pipe):
    pipe.send("opening")
    with open_plant(path):
        pipe.recv()


def import_on_a_full_disk(path, pipe):
    with open_plant(path) as workspace:
        export = path.with_name("large.csv")
        room = path.stat().st_size
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        pipe.send(_refusal(lambda: import_files(workspace, [export], ImportOptions(), Progress())))


def open_without_the_right_to_write(path, pipe):
    if os.getuid() == 0:
        os.setuid(NOBODY)
    pipe.send(_refusal(lambda: open_plant(path)))


def _refusal(action):
    try:
        action()
    except ClearwellError as refusal:
        return str(refusal)
    return ""
