"""Checking alarms on five years of one-minute readings: at first, after a new reading, and with nothing new."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from engine.domain.progress import Progress
from engine.domain.readings import make_readings
from engine.workflows.alarms import alarm_history, evaluate_alarms
from engine.workflows.importing import store_typed_readings
from engine.workflows.limits import set_limit, standard_limits
from engine.workflows.plants import create_plant
from engine.workflows.tags import create_tag
from tests.benchmarks.measure import Result, seconds

READINGS = 5 * 365 * 1440
UPDATES = 5


def run(scratch: Path) -> Iterator[Result]:
    with create_plant(scratch / "alarms.clearwell", "UTC") as workspace:
        times = pd.date_range(end=workspace.clock.now().floor("min"), periods=READINGS, freq="min")
        values = 0.85 + lfilter([1], [1, -0.999], np.random.default_rng(0).normal(0, 0.006, READINGS))
        readings = make_readings(times, values.round(3))
        tag = create_tag(workspace, "TN (mg/L)")
        store_typed_readings(workspace, tag, readings[:-UPDATES])
        [limit] = next(each.limits for each in standard_limits(tag) if "III" in each.grades)
        set_limit(workspace, limit)
        set_limit(workspace, replace(limit, averaging=pd.Timedelta(days=1)))

        def check() -> None:
            evaluate_alarms(workspace, Progress())

        first = seconds(check)
        found = f"{len(alarm_history(workspace)):,} breaches"
        yield Result("First check of two limits on 2.6 M readings", first, "s", detail=found)
        updates = []
        for index in range(READINGS - UPDATES, READINGS):
            store_typed_readings(workspace, tag, readings[index : index + 1])
            updates.append(seconds(check))
        yield Result("Alarm check after a new reading", float(np.median(updates)), "s", at_most=0.5)
        yield Result("Alarm check with nothing new", seconds(check, repeats=3), "s", at_most=0.1)
        yield Result("Loading the whole alarm history", seconds(lambda: alarm_history(workspace)), "s")
