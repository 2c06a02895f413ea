"""Replaying a soft sensor over past results."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.domain.forecasts import ForecastTask
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.evaluation.scores import FEWEST_IN_MEDIAN, Score, score_of
from engine.forecasting.soft_sensor.estimator import estimate_table
from engine.forecasting.soft_sensor.training import FEWEST_RESULTS, result_rows, results_until_refit, train_estimator


@dataclass(frozen=True)
class EstimateReplay:
    table: pd.DataFrame
    """Holds `time, forecast, lower, upper, observed`, and the simple rules `persistence` and `running_median`."""
    score: Score


def replay_estimates(
    grid: Grid, task: ForecastTask, test_from: pd.Timestamp | None, progress: Progress
) -> EstimateReplay:
    """Estimate each result from `test_from` on, by default the later half, from results known before its sample."""
    results, delay = grid.observed["mean"].dropna(), grid.tags[grid.target].delay
    sound = grid.values.index[result_rows(grid)]
    # The last moment whose result was back when each sample was taken.
    known_until = results.index - max(delay, pd.Timedelta(seconds=1))
    known = sound.searchsorted(known_until, side="right")
    wanted = np.arange(len(results)) >= len(results) // 2 if test_from is None else results.index >= test_from
    waiting, tables = np.flatnonzero(wanted & (known >= FEWEST_RESULTS)), []
    count = len(waiting)
    while len(waiting):
        trained_on = known[waiting[0]]
        batch = waiting[known[waiting] < trained_on + results_until_refit(trained_on, task.model)]
        part = progress.part(1 - len(waiting) / count, 1 - (len(waiting) - len(batch)) / count)
        trained = train_estimator(grid.until(known_until[batch[0]]), task, part)
        tables.append(estimate_table(trained, grid, grid.values.index.get_indexer(results.index[batch])))
        waiting = waiting[len(batch) :]
    empty = pd.DataFrame({"time": results.index[:0], "forecast": np.nan, "lower": np.nan, "upper": np.nan})
    table = pd.concat(tables or [empty], ignore_index=True)
    then = known_until[results.index.get_indexer(table["time"])]
    table["observed"] = results.reindex(table["time"]).to_numpy()
    table["persistence"] = results.reindex(then, method="ffill").to_numpy()
    running = results.rolling(FEWEST_IN_MEDIAN, min_periods=1).median()
    table["running_median"] = running.reindex(then, method="ffill").to_numpy()
    return EstimateReplay(table, score_of(table))
