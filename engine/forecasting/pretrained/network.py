"""The pretrained network's layers, and its forecast from the weights that ship with the program."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from types import ModuleType
from typing import Any

import numpy as np

from engine.forecasting.features.seasonality import Seasonality
from engine.forecasting.pretrained.context import BASE_FORECASTS, STEPS, context_window, rows_needed
from engine.models.protocol import Array

Tensor = Any

OUTPUTS_PER_STEP = 3 + BASE_FORECASTS  # a change, the two half-widths, and a gate on each base forecast
_GATE_GAIN = 0.3  # keeps those gates small early in training; the shipped weights depend on this value
_LOG_WIDTHS = (-5, 10)  # keeps the half-widths finite and above zero on a series unlike any in training


@dataclass(frozen=True)
class PretrainedForecast:
    """The network's forecast. Each array is (origins, steps), in the tag's unit."""

    change: Array
    """The median change from the last value."""
    below: Array
    """The distance from the median down to the 5 % quantile."""
    above: Array
    """The distance from the median up to the 95 % quantile."""

    def take(self, origins: slice) -> "PretrainedForecast":
        return PretrainedForecast(self.change[origins], self.below[origins], self.above[origins])


def forward(ops: ModuleType, weights: Sequence[Tensor], columns: Tensor, base_forecasts: Tensor) -> list[Tensor]:
    """Run the network, and return the median change and the logarithms of the half-widths below and above it.

    `ops` is `keras.ops` in pretraining, and NumPy in use, because loading Keras takes 4 to 13 s of the 15 s that a
    first forecast may take. `weights` holds each dense layer's kernel and then its bias.
    """
    first, *residual, last = zip(weights[::2], weights[1::2], strict=True)
    hidden = ops.maximum(columns @ first[0] + first[1], 0)
    for kernel, bias in residual:
        hidden = hidden + ops.maximum(hidden @ kernel + bias, 0)
    outputs = ops.reshape(hidden @ last[0] + last[1], (-1, STEPS, OUTPUTS_PER_STEP))
    median = outputs[..., 0] + _GATE_GAIN * ops.sum(outputs[..., 3:] * base_forecasts, axis=-1)
    return [median, outputs[..., 1], outputs[..., 2]]


def pretrained_forecast(values: Array, origins: Array, steps: int, seasonality: Seasonality) -> PretrainedForecast:
    """Forecast a tag from its own past at each origin. Beyond the network's horizon, its last step stands."""
    start = max(0, origins.min() + 1 - rows_needed(seasonality.cycle))
    past = values[start : origins.max() + 1]
    context = context_window(past, origins - start, seasonality.cycle, seasonality.usual_move)
    median, *log_widths = forward(np, shipped_weights(), context.columns, context.base_forecasts)
    below, above = np.exp(np.clip(log_widths, *_LOG_WIDTHS))
    wanted = np.minimum(np.arange(steps), STEPS - 1)
    return PretrainedForecast(*(part[:, wanted] * context.scale[:, None] for part in (median, below, above)))


@cache
def shipped_weights() -> list[Array]:
    with (files("resources") / "pretrained.npz").open("rb") as file:
        return [array.astype(np.float32) for array in np.load(file).values()]
