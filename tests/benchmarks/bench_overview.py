"""The Overview and Trends with twelve and thirty watched tags: the start, and the longest stall of each action."""

from statistics import median

import pandas as pd

from engine.domain.forecasts import ModelChoice, Side
from engine.domain.progress import Progress
from engine.domain.watching.limits import Level, Limit
from engine.domain.watching.watches import Watch
from engine.service.events import Change
from engine.workflows.alarms.limits import set_limit
from engine.workflows.data.watches import list_tags, save_watch
from engine.workflows.forecasts.updates import refit_models
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.plants.opening import create_plant
from tests.benchmarks.bench_window import seconds_to_start
from tests.benchmarks.console import console
from tests.benchmarks.measure import Result, in_fresh_process
from tests.benchmarks.plants import write_history
from tests.benchmarks.stopwatch import timed

_DAYS, _STARTS = 30, 5
_DISPLAYS = {12: (1366, 700), 30: (1920, 1010)}


def run(scratch):
    for count, size in _DISPLAYS.items():
        path = scratch / f"{count}.clearwell"
        write_plant(path, count)
        start = median(seconds_to_start(path) for _ in range(_STARTS))
        yield Result(f"{count} tags: start to the last forecast", start, "s", at_most=1.5)
        yield from in_fresh_process(use, path, count, size)


def write_plant(path, count):
    """The simulated tags, repeated at other levels until there are enough, each with a limit and a forecast."""
    export = write_history(path.with_suffix(".csv"), _DAYS)
    readings = pd.read_csv(export, index_col="Time")
    lines = [(readings * (1 + line / 10)).add_prefix(f"Line {line} ") for line in (1, 2, 3)]
    pd.concat(lines, axis=1).iloc[:, :count].to_csv(export)
    with create_plant(path, "UTC") as workspace:
        import_files(workspace, [export], ImportOptions(), Progress())
        for tag in list_tags(workspace):
            save_watch(workspace, Watch(tag.id, model=ModelChoice("linear")))
            set_limit(workspace, Limit(tag.id, Side.ABOVE, (Level(1e4),)))
        refit_models(workspace, Progress())


def use(path, count, size):
    with console(path) as at:
        at.window.resize(*size)
        at.settle()
        timings = {
            "choose a tile": at.until_idle(at.overview.grid.tiles[count].click),
            "reload the tiles": at.until_idle(lambda: at.session.changed.emit(Change.READINGS)),
        }
        trends = at.view.screen_named("trends")

        def draw(action):
            return timed(action, lambda: not at.session.busy and not trends.plots.is_drawing)

        draw(lambda: at.view.show_screen("trends"))
        trends.tags.set_chosen(tuple(at.overview.grid.tiles))
        timings["stack all in Trends"] = draw(trends.tags.chosen_changed.emit)
        trends.layout_choice.setCurrentIndex(1)
        timings["overlay all in Trends"] = draw(trends.tags.chosen_changed.emit)
    return [
        Result(f"{count} tags: stall to {name}", 1000 * each.stall, "ms", 100, detail=f"done in {each.seconds:.2f} s")
        for name, each in timings.items()
    ]
