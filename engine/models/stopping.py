"""Early stopping, for any model that learns in epochs."""

from typing import Generic, TypeVar

from engine.domain.progress import Progress
from engine.models.protocol import EpochLoss

Weights = TypeVar("Weights")

_WORTHWHILE_GAIN = 0.002  # a smaller share of the loss is no gain; a judgement, so that a crawl ends training


class EarlyStopping(Generic[Weights]):
    """Reports each epoch's loss, keeps the weights that did best, and says when more epochs stopped paying."""

    def __init__(self, start: Weights, epochs: int, patience: int, progress: Progress) -> None:
        self.best = start
        self._epochs = epochs
        self._patience = patience
        self._progress = progress
        self._epoch = self._last_gain = 0
        self._lowest = self._to_beat = float("inf")

    @property
    def finished(self) -> bool:
        return self._epoch >= min(self._epochs, self._last_gain + self._patience)

    def record(self, weights: Weights, training_loss: float, validation_loss: float) -> None:
        self._epoch += 1
        if validation_loss < self._lowest:
            self.best, self._lowest = weights, validation_loss
        if validation_loss < self._to_beat:
            self._last_gain, self._to_beat = self._epoch, validation_loss * (1 - _WORTHWHILE_GAIN)
        self._progress.report(
            self._epoch / self._epochs, partial=EpochLoss(self._epoch, training_loss, validation_loss)
        )
