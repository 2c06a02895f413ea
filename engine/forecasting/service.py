"""The forecaster as a child process serves it: models travel as bytes, so the window never loads their libraries."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from engine.domain.forecasts import Forecast, ForecastTask, Threshold
from engine.domain.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.issuing import issue
from engine.forecasting.trained import TrainedForecaster
from engine.forecasting.training import needs_refit, train


@dataclass(frozen=True)
class Needs:
    """The part of the grid that a trained model reads."""

    tags: tuple[str, ...]
    rows: int


restored = lru_cache(maxsize=32)(TrainedForecaster.from_bytes)


def train_to_bytes(grid: Grid, task: ForecastTask, progress: Progress) -> bytes:
    return train(grid, task, progress).to_bytes()


def needs_of(model: bytes, progress: Progress) -> Needs:
    trained = restored(model)
    return Needs(trained.tags, trained.rows_needed)


def is_due(model: bytes, grid: Grid, progress: Progress) -> bool:
    return needs_refit(restored(model), grid)


def issue_from(model: bytes, grid: Grid, thresholds: Sequence[Threshold], progress: Progress) -> Forecast:
    return issue(restored(model), grid, thresholds, progress)
