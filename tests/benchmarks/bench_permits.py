"""Checking monthly and annual limits on two years of one-minute readings, beside a daily one on the same."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from engine.domain.forecasts import Side
from engine.domain.measurements.readings import make_readings
from engine.domain.progress import Progress
from engine.domain.watching.limits import Calendar, Level, Limit
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.limits import remove_limit, set_limit
from engine.workflows.data.tags import create_tag
from engine.workflows.ingest.lab_results import store_typed_readings
from engine.workflows.permits.standings import standings
from engine.workflows.plants.opening import create_plant
from tests.benchmarks.measure import Result, seconds

READINGS = 2 * 365 * 1440
UPDATES = 5


def run(scratch: Path) -> Iterator[Result]:
    with create_plant(scratch / "permits.clearwell", "UTC") as workspace:
        times = pd.date_range(end=workspace.clock.now().floor("min"), periods=READINGS, freq="min")
        readings = make_readings(times, np.random.default_rng(0).normal(8, 0.5, READINGS).round(3))
        tag, still_to_come = create_tag(workspace, "TN (mg/L)"), iter(range(READINGS - 2 * UPDATES, READINGS))
        store_typed_readings(workspace, tag, readings[: -2 * UPDATES])

        def require(averaging: pd.Timedelta | Calendar) -> Limit:
            return set_limit(workspace, Limit(tag.id, Side.ABOVE, (Level(10),), averaging=averaging))

        def check_after_a_reading() -> float:
            evaluate_alarms(workspace, Progress())
            timings = []
            for _ in range(UPDATES):
                store_typed_readings(workspace, tag, readings.iloc[[next(still_to_come)]])
                timings.append(seconds(lambda: evaluate_alarms(workspace, Progress())))
            return float(np.median(timings))

        daily = require(pd.Timedelta(days=1))
        baseline = check_after_a_reading()
        remove_limit(workspace, daily.id)
        for period in (Calendar.MONTH, Calendar.YEAR):
            require(period)
        detail = f"a daily mean takes {baseline:.2f} s"
        yield Result("Check of a monthly and an annual mean", check_after_a_reading(), "s", at_most=1, detail=detail)
        yield Result("Their bars, with outlooks", seconds(lambda: standings(workspace)), "s", at_most=1)
