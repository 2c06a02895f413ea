"""The forecaster as a child process serves it: models travel as bytes, so the window never loads their libraries."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from engine.domain.forecasts import Forecast, ForecastTask, Threshold
from engine.domain.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.issuing import issue
from engine.forecasting.soft_sensor.estimates import estimate_history, issue_estimate, train_estimator
from engine.forecasting.training.forecaster import needs_refit, train
from engine.forecasting.training.trained import TrainedForecaster

MOST_ESTIMATES = 400


@dataclass(frozen=True)
class Needs:
    """The part of the grid that a trained model reads."""

    tags: tuple[str, ...]
    rows: int


restored = lru_cache(maxsize=32)(TrainedForecaster.from_bytes)


def train_to_bytes(grid: Grid, task: ForecastTask, estimate: bool, progress: Progress) -> bytes:
    return (train_estimator if estimate else train)(grid, task, progress).to_bytes()


def needs_of(model: bytes, progress: Progress) -> Needs:
    trained = restored(model)
    return Needs(trained.tags, trained.rows_needed)


def is_due(model: bytes, grid: Grid, progress: Progress) -> bool:
    return needs_refit(restored(model), grid)


def issue_from(model: bytes, grid: Grid, thresholds: Sequence[Threshold], progress: Progress) -> Forecast:
    trained = restored(model)
    return (issue_estimate if trained.facts.is_estimate else issue)(trained, grid, thresholds, progress)


def estimates_since_last_result(model: bytes, grid: Grid, progress: Progress) -> pd.DataFrame:
    """Earlier rows are left out, since the model has seen their answers."""
    last_result = grid.observed["mean"].last_valid_index()
    table = estimate_history(restored(model), grid, grid.values.index[-min(len(grid.values), MOST_ESTIMATES)])
    return table if last_result is None else table[table["time"] > last_result]
