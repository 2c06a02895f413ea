"""What a model is given and what it must do. It sees only scaled numbers: no tags, units or times."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.domain.progress import Progress

Array = NDArray[Any]
Settings = Mapping[str, float]
State = dict[str, Array]
"""All that a fitted model knows, as numeric arrays. Bytes go in as `np.frombuffer(data, np.uint8)`."""

SEED = 0
USUAL_CYCLE, PRETRAINED = 0, 1
"""The columns of `Inputs.by_step` in which the product's own inputs give these two forecasts."""


@dataclass(frozen=True)
class Inputs:
    """What was known at each of several origins: float32, of order one, never NaN. Any last axis may be empty."""

    table: Array
    """(origins, columns): what holds for every step ahead."""
    by_step: Array
    """(origins, steps, columns): what differs by step ahead, such as the change over that step yesterday."""
    window: Array
    """(origins, rows, channels): the latest rows, oldest first. Filled only for a model registered as reading it."""

    def __len__(self) -> int:
        return len(self.table)

    @property
    def steps(self) -> int:
        return int(self.by_step.shape[1])

    def take(self, origins: Array | slice) -> "Inputs":
        return Inputs(self.table[origins], self.by_step[origins], self.window[origins])

    def mean(self) -> "Inputs":
        """Return the mean over origins, as the inputs of one origin."""
        return Inputs(*(part.mean(axis=0, keepdims=True) for part in vars(self).values()))

    def at_step(self, step: int) -> Array:
        """Return (origins, columns): the table beside one step's own columns. The first step ahead is 0."""
        return np.hstack([self.table, self.by_step[:, step]])


@dataclass(frozen=True)
class Examples:
    """Inputs with what came next, in time order."""

    inputs: Inputs
    outcomes: Array
    """(origins, steps), with 0 where the outcome is unknown."""
    weights: Array
    """(origins, steps): how much each outcome's error counts, about 1 on average and 0 where it is unknown."""

    def __len__(self) -> int:
        return len(self.outcomes)

    def take(self, origins: Array | slice) -> "Examples":
        return Examples(self.inputs.take(origins), self.outcomes[origins], self.weights[origins])

    def error(self, predicted: Array) -> float:
        """Return the weighted mean absolute error of a prediction."""
        return float(np.average(np.abs(predicted - self.outcomes), weights=self.weights))


@dataclass(frozen=True)
class EpochLoss:
    """The partial result that a model reports while it learns, for a live loss curve."""

    epoch: int
    training: float
    validation: float


class Model(ABC):
    """Predicts all steps ahead at once. The same examples and settings always give the same model."""

    def __init__(self, settings: Settings) -> None:
        """Take `settings` as departures from the model's defaults, and ignore names that it does not know."""
        self.settings = settings
        self._state: State = {}

    @abstractmethod
    def fit(self, training: Examples, validation: Examples, progress: Progress) -> None:
        """Learn from `training`. `validation` is later in time, and only for deciding when to stop."""

    @abstractmethod
    def predict(self, inputs: Inputs) -> Array:
        """Return (origins, steps) predictions. Each origin's answer depends on that origin alone."""

    def state(self) -> State:
        """Return what `fit` left in `_state`. A model that keeps a library's object overrides this and `restore`."""
        return self._state

    def restore(self, state: State) -> None:
        """Become the fitted model that gave `state`, given the same settings."""
        self._state = state
