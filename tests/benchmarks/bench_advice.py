"""A what-if and the search for similar situations, on five years of one-minute tags."""

from dataclasses import replace

import pandas as pd

from engine.domain.progress import Progress
from engine.domain.watching.watches import Watch
from engine.plant.tags import TAGS
from engine.workflows.advice.precedents import like_the_present
from engine.workflows.advice.what_if import Planner
from engine.workflows.data.watches import find_tag, save_watch
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.plants.opening import open_plant
from tests.benchmarks.bench_grids import write_plant
from tests.benchmarks.measure import Result, in_fresh_process, seconds


def measure(path):
    with open_plant(path) as workspace:
        # As rain, since these made-up tags all move together and any other lever would be declined.
        rain = replace(find_tag(workspace, "sensor 0"), known_ahead=True, parameter="rainfall")
        TAGS.put(workspace.plant, rain.id, rain)
        watch = Watch(find_tag(workspace, "DO").id, pinned=(rain.id,))
        save_watch(workspace, watch)
        Forecaster(workspace, watch).forecast(Progress())
        planners = []
        opening = seconds(lambda: planners.append(Planner(workspace, watch, Progress())))
        trying = seconds(lambda: planners[0].what_if({planners[0].levers[0]: [6.5]}, Progress()))
        searching = seconds(lambda: like_the_present(workspace, watch.tag_id, Progress()))
    return [
        Result("What if, 53 M readings: opening, with the feedback test", opening, "s", at_most=1),
        Result("What if, 53 M readings: each course", trying, "s", at_most=1),
        Result("Like this before, 53 M readings", searching, "s", at_most=1),
    ]


def run(scratch):
    path = scratch / "large.clearwell"
    in_fresh_process(write_plant, path, 20, 1826, pd.Timedelta("1min"))
    yield from in_fresh_process(measure, path)
