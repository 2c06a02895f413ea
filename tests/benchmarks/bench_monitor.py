"""`clearwell monitor` on 200 simulated one-minute tags in SQLite, 30 of them watched, in real time.

It takes about twenty minutes: the models are trained first, and the measured stretch is one whole forecast step.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import main
from engine.domain.forecasts import Side
from engine.domain.progress import Progress
from engine.domain.watching.limits import Level, Limit
from engine.runtime.home import HOME_VARIABLE
from engine.service.plant_service import PlantService
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.watches import find_tag
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.plants.opening import create_plant
from tests.benchmarks.measure import Result, clearwell, seconds
from tests.peers import Sqlite
from tests.receivers import Webhook, eventually

TAGS, WATCHED, DAYS = [f"AI{number}" for number in range(200)], 30, 10
SETTLING_MINUTES, MINUTES, POLL_SECONDS = 2, 15, 10
QUERY = "SELECT time, tag, value FROM history WHERE time > :since"
RANDOM = np.random.default_rng(0)


def run(scratch: Path) -> Iterator[Result]:
    os.environ[HOME_VARIABLE] = str(scratch / "home")
    plant, historian = scratch / "plant.clearwell", Sqlite(scratch / "historian.db")
    historian.execute("CREATE TABLE history (time, tag, value)", "CREATE INDEX by_time ON history (time)")
    logged = _make_plant(plant)

    def log(breached: str = "") -> None:
        nonlocal logged
        rows = _readings(pd.date_range(logged, _now().floor("min"), freq="min")[1:])
        if breached:
            rows.loc[rows.index[-1], breached] = 25
        historian.insert("history", [(str(at), tag, value) for (at, tag), value in rows.stack().items()])
        logged = rows.index[-1]

    def next_minute() -> None:
        time.sleep(max((logged + pd.Timedelta(seconds=60.5) - _now()).total_seconds(), 0))

    next_minute()
    log()
    with closing(Webhook()) as receiver:
        clearwell("sources", "add", plant, "--sql", historian.address, "--query", QUERY, "--every", f"{POLL_SECONDS}s")
        clearwell("notify", "add", plant, receiver.address)
        monitor = psutil.Popen([sys.executable, main.__file__, "monitor", plant], stdout=subprocess.DEVNULL)
        try:
            for minute in range(SETTLING_MINUTES + MINUTES):
                next_minute()
                if minute == SETTLING_MINUTES:
                    before = _cpu_seconds(monitor), time.monotonic()
                log()
            next_minute()
            share = 100 * (_cpu_seconds(monitor) - before[0]) / (time.monotonic() - before[1])
            yield Result("Monitoring 200 live tags, 30 watched", share, "% core", at_most=5)
            memory = sum(each.memory_full_info().pss for each in _processes(monitor)) / 1e9
            yield Result("Its memory, child processes included", memory, "GB", at_most=1)
            log(breached=TAGS[7])
            delay = seconds(lambda: eventually(lambda: any("AI7 reached 25" in each for each in receiver.messages)))
            yield Result(f"A reading to its message, polled every {POLL_SECONDS} s", delay, "s", POLL_SECONDS + 3)
            yield Result("`status` through the monitor", seconds(lambda: clearwell("status", plant), 3), "s")
        finally:
            monitor.terminate()
            monitor.wait()


def _make_plant(plant: Path) -> pd.Timestamp:
    """Import the history, set the limits and train the models. Return the time of the last reading."""
    history = _readings(pd.date_range(end=_now().floor("min"), periods=DAYS * 1440, freq="min", name="Time"))
    history.to_csv(plant.with_suffix(".csv"))
    with create_plant(plant, "UTC") as workspace:
        import_files(workspace, [plant.with_suffix(".csv")], ImportOptions(), Progress())
        for number, name in enumerate(TAGS[:WATCHED]):
            averaging = None if number % 3 else pd.Timedelta(days=1)
            set_limit(workspace, Limit(find_tag(workspace, name).id, Side.ABOVE, (Level(15),), averaging=averaging))
        PlantService(workspace).catch_up(Progress())
    return history.index[-1]


def _readings(times: pd.DatetimeIndex) -> pd.DataFrame:
    """A daily wave for each tag, with noise."""
    days = ((times - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy()[:, None]
    wave = 10 + np.sin(2 * np.pi * days + np.arange(len(TAGS)))
    return pd.DataFrame(wave + RANDOM.normal(0, 0.1, wave.shape), times, TAGS).round(3)


def _now() -> pd.Timestamp:
    return pd.Timestamp.now("UTC").tz_localize(None)


def _processes(monitor: psutil.Process) -> list[psutil.Process]:
    return [monitor, *monitor.children(recursive=True)]


def _cpu_seconds(monitor: psutil.Process) -> float:
    return sum(sum(each.cpu_times()[:4]) for each in _processes(monitor))
