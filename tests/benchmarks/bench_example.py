"""From nothing to the example plant's first forecast, and a year's report of it."""

import pandas as pd

from engine.domain.progress import Progress
from engine.reports.periods import ReportPeriod
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.data.watches import list_watches
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.plants.example import create_example
from engine.workflows.plants.opening import open_plant
from engine.workflows.reports.saving import save_report
from tests.benchmarks.measure import Result, seconds


def run(scratch):
    path = scratch / "example.clearwell"
    creating = seconds(lambda: create_example(path, Progress()))
    yield Result("Write and import the example plant's year", creating, "s")
    with open_plant(path) as workspace:
        _, first_watch = list_watches(workspace)[0]
        training = seconds(lambda: Forecaster(workspace, first_watch).forecast(Progress()))
        yield Result("The same, then its first forecast, without the window", creating + training, "s", at_most=30)
        evaluate_alarms(workspace, Progress())
        year = ReportPeriod(workspace.clock.now() - pd.Timedelta(days=365), workspace.clock.now())
        outs = [scratch / "year.pdf", scratch / "year.xlsx"]
        yield Result("Its year as PDF and Excel", seconds(lambda: save_report(workspace, year, outs, Progress())), "s")
