"""Live use replayed: train on what was known, forecast at every step, and refit when live use would."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import pandas as pd

from engine.domain.clock import format_time
from engine.domain.errors import ClearwellError, NotEnoughHistoryError
from engine.domain.forecasts import ForecastTask, Threshold
from engine.domain.grid import Grid
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.forecasting.batches import ForecastBatch, look_ahead, times_ahead
from engine.forecasting.features.hindsight import stretches
from engine.forecasting.training.forecaster import MOST_ROWS, refit_rows, train
from engine.forecasting.training.trained import TrainedForecaster
from engine.forecasting.uncertainty.risks import breach_chances


def default_test_from(grid: Grid) -> pd.Timestamp:
    """Where the last quarter of the target's values begins. In a long history, that of what training reads."""
    times = grid.observed["mean"].dropna().index[-MOST_ROWS:]
    if times.empty:
        raise NotEnoughHistoryError(tr("{tag} has no sound readings to test on. Import some first.", tag=grid.target))
    return times[len(times) * 3 // 4]


def backtest(grid: Grid, task: ForecastTask, test_from: pd.Timestamp, progress: Progress) -> pd.DataFrame:
    """`origin, time, forecast, lower, upper` for every step ahead of every row from `test_from` on."""
    tables = [table_of(grid, outlook) for _, _, outlook in replay(grid, task, test_from, progress)]
    return pd.concat(tables, ignore_index=True)


def table_of(grid: Grid, outlook: ForecastBatch) -> pd.DataFrame:
    steps = outlook.median.shape[1]
    columns = {
        "origin": grid.values.index[outlook.origins].repeat(steps),
        "time": times_ahead(grid, outlook.origins, steps),
        "forecast": outlook.median.ravel(),
        "lower": outlook.lower.ravel(),
        "upper": outlook.upper.ravel(),
    }
    return pd.DataFrame(columns)


def replay_risks(
    grid: Grid, task: ForecastTask, thresholds: Sequence[Threshold], test_from: pd.Timestamp, progress: Progress
) -> pd.DataFrame:
    """The probability of a breach as it would have been issued: a row for each origin, and column i for threshold i."""
    tables = []
    for trained, seen, outlook in replay(grid, task, test_from, progress):
        chances = {}
        for index, threshold in enumerate(thresholds):
            progress.check()
            chances[index] = breach_chances(seen, outlook, trained.calibration, threshold).sum(axis=1).clip(0, 1)
        tables.append(pd.DataFrame(chances, index=grid.values.index[outlook.origins].rename("origin")))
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
        for start, seen in stretches(grid.until(times[end - 1]), trained.tags, first):
            progress.check()
            yield trained, seen, look_ahead(trained, seen, start)
