"""The Data screen on a long plant and a wide one: how soon each tab is ready, and the window's longest stall."""

import pandas as pd

from engine.service.plant_service import PlantService
from gui.app import make_application
from gui.data.screen import DataScreen
from gui.session import PlantSession
from tests.benchmarks.bench_grids import write_plant
from tests.benchmarks.measure import Result, in_fresh_process
from tests.benchmarks.stopwatch import timed

PLANTS = {"53 M readings": (20, 1826, pd.Timedelta("1min")), "200 tags": (200, 365, pd.Timedelta("15min"))}


def measure(path, plant):
    application = make_application()
    session = PlantSession(PlantService.open(path))
    screen = DataScreen(session)
    screen.resize(1250, 660)
    timed(application.processEvents, lambda: not session.busy)

    def all_data():
        screen.tabs.setCurrentWidget(screen.coverage)
        screen.period.setCurrentIndex(screen.period.count() - 1)
        screen.period.activated.emit(screen.period.currentIndex())

    actions = {"coverage, 30 days": screen.show}
    for name in ("flags", "statistics", "preprocessing"):
        actions[f"{name}, 30 days"] = lambda name=name: screen.tabs.setCurrentWidget(getattr(screen, name))
    actions["coverage, all data"] = all_data
    timings = {name: timed(action, lambda: not session.busy) for name, action in actions.items()}
    session.close()
    stall, during = max((each.stall, name) for name, each in timings.items())
    return [
        *(Result(f"Data screen, {plant}: {name}", each.seconds, "s") for name, each in timings.items()),
        Result(f"Data screen, {plant}: longest stall", 1000 * stall, "ms", at_most=100, detail=during),
    ]


def run(scratch):
    for plant, size in PLANTS.items():
        path = scratch / f"{plant}.clearwell"
        in_fresh_process(write_plant, path, *size)
        yield from in_fresh_process(measure, path, plant)
