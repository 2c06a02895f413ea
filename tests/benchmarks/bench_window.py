"""The window on a small plant, a usual one and one ten times that size: start, screens, live updates and Cancel."""

import subprocess
import sys
import time
from statistics import median

import pandas as pd

from gui.frame.job_bar import JobProgress
from gui.screens import SCREENS
from tests.benchmarks.console import console
from tests.benchmarks.measure import Result, in_fresh_process
from tests.benchmarks.plants import DAYS, write_next_export, write_watched_plant
from tests.benchmarks.stopwatch import pause

_UPDATES = 7
_STARTS = 5
# The program's own `main`, told to speak once the Overview has painted a forecast.
_START = """
import os, sys, main
from gui.overview.forecast_card import ForecastCard

def paintEvent(card, event):
    if card.status.trend.forecast:
        print(flush=True)
        os._exit(0)

ForecastCard.paintEvent = paintEvent
os.environ["CLEARWELL_HOME"] = sys.argv.pop()
main.main()
"""


def run(scratch):
    for size, days in DAYS.items():
        path = scratch / f"{size}.clearwell"
        write_watched_plant(path, days)
        yield from in_fresh_process(use, path, size)
        start = median(seconds_to_start(path) for _ in range(_STARTS))
        yield Result(f"{size}: start to the last forecast", start, "s", at_most=1.5)


def seconds_to_start(path):
    began = time.perf_counter()
    command = [sys.executable, "-c", _START, path, path.with_suffix(".unused home")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as program:
        assert program.stdout.readline()
        return time.perf_counter() - began


def use(path, size):
    with console(path) as at:
        first = at.until_forecast()
        at.settle()
        updates = []
        for _ in range(_UPDATES):
            updates.append(at.update(write_next_export(at.session.workspace, pd.Timedelta("30min"))))
            at.settle()
        cancelling = _cancel_a_backtest(at)
        screens = {name: at.until_idle(lambda name=name: at.view.show_screen(name)) for name in SCREENS}
    during = {"the first forecast": first.stall, "an update": max(update.stall for update in updates)}
    stall, job = max((stall, job) for job, stall in during.items())
    return [
        Result(f"{size}: first forecast", first.seconds, "s"),
        Result(f"{size}: new reading to forecast and alarms", median(each.seconds for each in updates), "s", 1),
        Result(f"{size}: longest stall during a job", 1000 * stall, "ms", at_most=100, detail=job),
        Result(f"{size}: Cancel", cancelling.seconds, "s", at_most=1),
        *(
            Result(
                f"{size}: stall to open {name}", 1000 * each.stall, "ms", 100, detail=f"filled in {each.seconds:.2f} s"
            )
            for name, each in screens.items()
        ),
    ]


def _cancel_a_backtest(at):
    from engine.workflows.data.watches import list_watches
    from engine.workflows.forecasts.forecasting import backtest

    [(_, watch)] = list_watches(at.session.workspace)
    at.session.run("Backtest", lambda progress: backtest(at.session.workspace, watch, None, progress))
    pause(2.5)
    return at.until_idle(at.window.findChildren(JobProgress)[-1].cancel.click)
