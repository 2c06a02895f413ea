"""The prior network's forecast, in NumPy so that it needs no heavy library."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from engine.forecasting.features.seasonality import Seasonality
from engine.forecasting.pretrained.context import STEPS, context_of, rows_needed
from engine.models.protocol import Array

GUIDE_GAIN = 0.3


@dataclass(frozen=True)
class Prior:
    """(origins, steps), in the tag's unit."""

    change: Array
    """The median change from the last value."""
    below: Array
    """From the median down to the 5 % quantile."""
    above: Array
    """From the median up to the 95 % quantile."""

    def take(self, origins: slice) -> "Prior":
        return Prior(self.change[origins], self.below[origins], self.above[origins])


def prior_of(values: Array, origins: Array, steps: int, rhythm: Seasonality) -> Prior:
    """Beyond the network's own horizon, its last step stands."""
    start = max(0, origins.min() + 1 - rows_needed(rhythm.cycle))
    context = context_of(values[start : origins.max() + 1], origins - start, rhythm.cycle, rhythm.usual_move)
    first, *middle, last = _layers()
    hidden = np.maximum(context.columns @ first[0] + first[1], 0)
    for weights, bias in middle:
        hidden += np.maximum(hidden @ weights + bias, 0)
    outputs = (hidden @ last[0] + last[1]).reshape(len(origins), STEPS, -1)
    median = outputs[..., 0] + GUIDE_GAIN * (outputs[..., 3:] * context.guides).sum(axis=-1)
    below, above = (np.exp(np.clip(outputs[..., side], -5, 10)) for side in (1, 2))
    wanted = np.minimum(np.arange(steps), STEPS - 1)
    return Prior(*(part[:, wanted] * context.scale[:, None] for part in (median, below, above)))


@cache
def _layers() -> list[tuple[Array, Array]]:
    with (files("resources") / "prior.npz").open("rb") as file:
        arrays = [array.astype(np.float32) for array in np.load(file).values()]
    return list(zip(arrays[::2], arrays[1::2], strict=True))
