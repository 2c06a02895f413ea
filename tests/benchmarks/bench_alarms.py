"""Checking alarms on one-minute readings: five years of one tag, and a hundred days of thirty."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from engine.alarms.profiles import standard_limits
from engine.domain.forecasts import Side
from engine.domain.measurements.readings import make_readings
from engine.domain.progress import Progress
from engine.domain.watching.limits import Level, Limit
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.alarms.handling import alarm_history
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.tags import create_tag
from engine.workflows.data.watches import list_tags
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.ingest.lab_results import store_typed_readings
from engine.workflows.plants.opening import create_plant
from tests.benchmarks.measure import Result, seconds

READINGS = 5 * 365 * 1440
UPDATES = 5


def run(scratch: Path) -> Iterator[Result]:
    yield from _five_years(scratch)
    yield _thirty_tags(scratch)


def _five_years(scratch: Path) -> Iterator[Result]:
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


def _thirty_tags(scratch: Path) -> Result:
    with create_plant(scratch / "thirty.clearwell", "UTC") as workspace:
        times = pd.date_range(end=workspace.clock.now().floor("min"), periods=100 * 1440, freq="min", name="Time")
        values = np.random.default_rng(0).normal(5, 0.2, (len(times), 30)).round(3)
        table = pd.DataFrame(values, times.tz_localize(None), [f"Analyser {number} (mg/L)" for number in range(30)])

        def deliver_and_check(rows: pd.DataFrame) -> float:
            rows.to_csv(scratch / "scada.csv")
            import_files(workspace, [scratch / "scada.csv"], ImportOptions(), Progress())
            return seconds(lambda: evaluate_alarms(workspace, Progress()))

        deliver_and_check(table[: -UPDATES - 1])
        for tag in list_tags(workspace):
            averaging = None if tag.id % 3 else pd.Timedelta(days=1)
            set_limit(workspace, Limit(tag.id, Side.ABOVE, (Level(9),), averaging=averaging))
        _, *updates = (deliver_and_check(table.iloc[[row]]) for row in range(-UPDATES - 1, 0))
        return Result("Alarm check after a new reading of 30 tags", float(np.median(updates)), "s", at_most=1)
