"""What a child process runs for a stored model. Models travel as bytes, so the window never loads their libraries."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, TypeVar

from engine.domain.forecasts import Forecast, ForecastTask, Threshold
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting import issuing
from engine.forecasting.forecaster import TrainedForecaster
from engine.forecasting.soft_sensor.estimator import TrainedEstimator, issue_estimate
from engine.forecasting.soft_sensor.training import train_estimator
from engine.forecasting.training import forecaster, storage
from engine.forecasting.training.trained import TrainedModel

T = TypeVar("T", bound=TrainedModel)

# Enough for thirty watched tags, so that a new reading need not wait for its model to be restored.
_restore: Callable[[type, bytes], Any] = lru_cache(maxsize=32)(storage.from_bytes)


@dataclass(frozen=True)
class GridExtent:
    """The part of the grid that a trained model reads: these other tags, over this many last rows."""

    tags: tuple[str, ...]
    rows: int


@dataclass(frozen=True)
class ModelKind(Generic[T]):
    """One kind of trained model, with the functions that make it and predict with it."""

    trained_class: type[T]
    train: Callable[[Grid, ForecastTask, Progress], T]
    issue: Callable[[T, Grid, Sequence[Threshold], Progress], Forecast]

    def restore(self, model: bytes) -> T:
        return _restore(self.trained_class, model)

    def train_to_bytes(self, grid: Grid, task: ForecastTask, progress: Progress) -> bytes:
        return storage.to_bytes(self.train(grid, task, progress))

    def extent(self, model: bytes, progress: Progress) -> GridExtent:
        trained = self.restore(model)
        return GridExtent(trained.tags, trained.rows_needed)

    def needs_refit(self, model: bytes, grid: Grid, progress: Progress) -> bool:
        return self.restore(model).needs_refit(grid)

    def issue_from(self, model: bytes, grid: Grid, thresholds: Sequence[Threshold], progress: Progress) -> Forecast:
        return self.issue(self.restore(model), grid, thresholds, progress)


FORECASTER = ModelKind(TrainedForecaster, forecaster.train, issuing.issue)
ESTIMATOR = ModelKind(TrainedEstimator, train_estimator, issue_estimate)
