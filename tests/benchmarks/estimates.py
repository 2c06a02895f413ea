"""An estimate's score on real files: `python -m tests.benchmarks.estimates TARGET FILE... [--keep-every 7d]`.

`--keep-every` keeps one of the target's readings in each such period, as if a lab had sampled it.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd

from engine.domain.durations import parse_duration
from engine.domain.forecasts import ForecastTask
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.evaluation.track_record import describe_estimates
from engine.forecasting.soft_sensor.replay import replay_estimates
from engine.workflows.forecasts.grids import load_estimate_grid
from tests.benchmarks.accuracy import imported_grid


def thinned(grid: Grid, period: pd.Timedelta) -> Grid:
    times = grid.observed["mean"].dropna().index
    kept = grid.values.index.isin(times[~times.floor(period).duplicated()])
    values = grid.values.assign(**{grid.target: grid.values[grid.target].where(kept)})
    return replace(grid, values=values, observed=grid.observed[kept].reindex(values.index))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target")
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--keep-every", type=parse_duration)
    arguments = parser.parse_args()
    grid = imported_grid(arguments.files, arguments.target, None, 1, load_estimate_grid)
    if arguments.keep_every:
        grid = thinned(grid, arguments.keep_every)
    result = replay_estimates(grid, ForecastTask(1), None, Progress()).score
    rules = ", ".join(f"{rule} {errors.mae:.3f}" for rule, errors in result.rules.items())
    print(f"MAE {result.errors.mae:.3f} ({rules}); coverage {result.coverage:.2f}; {result.count} results")
    print(describe_estimates(result, grid.tags[grid.target].unit))


if __name__ == "__main__":
    main()
