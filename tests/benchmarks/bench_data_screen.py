"""The Data screen on a long plant and a wide one: how soon each tab is ready, and the window's longest stall."""

import os
import time

import pandas as pd
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from engine.workflows.plants import open_plant
from engine.workflows.runner import ChildRunner
from gui.data.screen import DataScreen
from gui.desk import Desk
from tests.benchmarks.bench_grids import in_fresh_process, write_plant
from tests.benchmarks.measure import Result

PLANTS = {"53 M readings": (20, 1826, pd.Timedelta("1min")), "200 tags": (200, 365, pd.Timedelta("15min"))}


def wait_for(desk, action):
    """The seconds until the action's jobs have ended, and the longest pause of the event loop meanwhile."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=5), [time.perf_counter()]

    def tick():
        ticks.append(time.perf_counter())
        if not desk.busy:
            loop.quit()

    timer.timeout.connect(tick)
    action()
    timer.start()
    loop.exec()
    return ticks[-1] - ticks[0], pd.Series(ticks).diff().max()


def measure(path, plant):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    desk = Desk(open_plant(path, ChildRunner))
    screen = DataScreen(desk)
    screen.resize(1250, 660)
    wait_for(desk, application.processEvents)

    def all_data():
        screen.tabs.setCurrentWidget(screen.coverage)
        screen.period.setCurrentIndex(screen.period.count() - 1)
        screen.period.activated.emit(screen.period.currentIndex())

    actions = {"coverage, 30 days": screen.show}
    for name in ("flags", "statistics", "preprocessing"):
        actions[f"{name}, 30 days"] = lambda name=name: screen.tabs.setCurrentWidget(getattr(screen, name))
    actions["coverage, all data"] = all_data
    timings = {name: wait_for(desk, action) for name, action in actions.items()}
    desk.close()
    stall, during = max((pause, name) for name, (_, pause) in timings.items())
    return [
        *(Result(f"Data screen, {plant}: {name}", taken, "s") for name, (taken, _) in timings.items()),
        Result(f"Data screen, {plant}: longest stall", 1000 * stall, "ms", at_most=100, detail=during),
    ]


def run(scratch):
    for plant, size in PLANTS.items():
        path = scratch / f"{plant}.clearwell"
        in_fresh_process(write_plant, path, *size)
        yield from in_fresh_process(measure, path, plant)
