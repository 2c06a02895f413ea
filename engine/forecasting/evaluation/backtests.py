"""Live use replayed: train on what was known, forecast at every step, and refit when live use would."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import pandas as pd

from engine.domain.clock import format_time
from engine.domain.errors import ClearwellError, NotEnoughHistoryError
from engine.domain.forecasts import ForecastTask, Threshold
from engine.domain.language import tr
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.features.hindsight import hindsight_segments
from engine.forecasting.forecaster import ForecastBatch, TrainedForecaster, forecast_batch, times_ahead
from engine.forecasting.training.forecaster import refit_rows, train
from engine.forecasting.training.trained import MOST_ROWS
from engine.forecasting.uncertainty.risks import breach_chances


def default_test_from(grid: Grid) -> pd.Timestamp:
    """Return the time at which the last quarter of the target's latest `MOST_ROWS` values begins."""
    times = grid.observed["mean"].dropna().index[-MOST_ROWS:]
    if times.empty:
        raise NotEnoughHistoryError(tr("{tag} has no sound readings to test on. Import some first.", tag=grid.target))
    return times[len(times) * 3 // 4]


def backtest(grid: Grid, task: ForecastTask, test_from: pd.Timestamp, progress: Progress) -> pd.DataFrame:
    """Return `origin, time, forecast, lower, upper` for every step ahead of every row from `test_from` on."""
    tables = [batch_table(grid, batch) for _, _, batch in replay(grid, task, test_from, progress)]
    return pd.concat(tables, ignore_index=True)


def batch_table(grid: Grid, batch: ForecastBatch) -> pd.DataFrame:
    steps = batch.median.shape[1]
    columns = {
        "origin": grid.values.index[batch.origins].repeat(steps),
        "time": times_ahead(grid, batch.origins, steps),
        "forecast": batch.median.ravel(),
        "lower": batch.lower.ravel(),
        "upper": batch.upper.ravel(),
    }
    return pd.DataFrame(columns)


def replay_risks(
    grid: Grid, task: ForecastTask, thresholds: Sequence[Threshold], test_from: pd.Timestamp, progress: Progress
) -> pd.DataFrame:
    """Return the chance of a breach as it would have been issued, by origin. Column i is for threshold i."""
    tables = []
    for trained, seen, batch in replay(grid, task, test_from, progress):
        chances = {}
        for index, threshold in enumerate(thresholds):
            progress.check()
            chances[index] = breach_chances(seen, batch, trained.calibration, threshold).sum(axis=1).clip(0, 1)
        tables.append(pd.DataFrame(chances, index=grid.values.index[batch.origins].rename("origin")))
    return pd.concat(tables)


def replay(
    grid: Grid, task: ForecastTask, test_from: pd.Timestamp, progress: Progress
) -> Iterator[tuple[TrainedForecaster, Grid, ForecastBatch]]:
    """Yield each stretch of forecasts that live use would have made, after its forecaster and the grid that it saw."""
    times = grid.values.index
    if test_from > times[-1]:
        raise ClearwellError(
            tr(
                "There is nothing to test from {start}: the readings of {tag} end at {end}. Choose an earlier time.",
                start=format_time(test_from),
                tag=grid.target,
                end=format_time(times[-1]),
            )
        )
    starts = [int(times.searchsorted(test_from))]
    while starts[-1] < len(times):
        starts.append(min(starts[-1] + refit_rows(grid.until(times[starts[-1]]), task), len(times)))
    for index, (first, end) in enumerate(pairwise(starts)):
        trained = train(grid.until(times[first]), task, progress.share(index, len(starts) - 1))
        for start, seen in hindsight_segments(grid.until(times[end - 1]), trained.tags, first):
            progress.check()
            yield trained, seen, forecast_batch(trained, seen, start)
