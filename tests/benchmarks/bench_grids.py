"""The grid of a large plant: five years of 20 one-minute tags, whole and for a live update."""

import numpy as np
import pandas as pd

from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.plant.readings import append_readings
from engine.plant.tags import add_tags
from engine.workflows.forecasts.grids import load_grid
from engine.workflows.plants.opening import create_plant, open_plant
from tests.benchmarks.measure import Result, gigabytes, in_fresh_process, seconds


def write_plant(path, tags, days, every):
    """Simulated sensors; the first is an analyser held for two hours, and all drop out together now and then."""
    times = pd.date_range("2020-01-01", periods=pd.Timedelta(days=days) // every, freq=every, tz="UTC")
    rng, hold = np.random.default_rng(0), pd.Timedelta("2h") // every
    with create_plant(path, "Europe/Berlin") as workspace:
        names = [Tag("TN", "mg/L", "TN"), Tag("DO", "mg/L", "DO"), *(Tag(f"sensor {n}") for n in range(tags - 2))]
        for tag in add_tags(workspace.plant, names):
            values = np.round(6 + np.sin(np.arange(len(times)) / 230) + rng.normal(0, 0.1, len(times)), 2)
            if tag.name == "TN":
                values = np.repeat(values[::hold], hold)
            values[5000::30_000] = 0
            append_readings(workspace.plant, [(tag, make_readings(times, values))], 1)


def measure(path):
    with open_plant(path) as workspace:

        def load(**options):
            return seconds(lambda: load_grid(workspace, Watch(2), progress=Progress(), **options))

        inputs = ["TN", *(f"sensor {n}" for n in range(5))]
        return [
            Result("Grid of 53 M readings, all of it", load(), "s"),
            Result("Grid of 53 M readings, last 30,000 rows", load(last_rows=30_000), "s"),
            Result("Grid for a live update, 7 tags", load(last_rows=1500, inputs=inputs), "s", at_most=0.5),
            Result("Grid of 53 M readings, peak memory", gigabytes("VmHWM"), "GB", at_most=2),
        ]


def run(scratch):
    path = scratch / "large.clearwell"
    in_fresh_process(write_plant, path, 20, 1826, pd.Timedelta("1min"))
    yield from in_fresh_process(measure, path)
