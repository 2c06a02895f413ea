"""The pretrained network's layers, and its forecast from the weights that ship with the program."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from types import ModuleType
from typing import Any

import numpy as np

from engine.forecasting.features.seasonality import Seasonality
from engine.forecasting.pretrained.context import (
    BASE_FORECASTS,
    BASE_SPREADS,
    PRECEDENTS,
    STEPS,
    context_window,
    rows_needed,
)
from engine.models.protocol import Array

Tensor = Any

_KNOTS = (0, 2, 6, 13, STEPS - 1)  # the network puts out its gates at these steps, and they are joined by lines
_BETWEEN_KNOTS = np.array([np.interp(np.arange(STEPS), _KNOTS, one) for one in np.eye(len(_KNOTS))], np.float32)
_GATES = BASE_FORECASTS + 2 * BASE_SPREADS
OUTPUTS = 3 * STEPS + _GATES * len(_KNOTS)
"""A change and two half-widths at each step, and gates on each base forecast and, for either side, each base spread."""
_GATE_GAIN = 0.3  # keeps those gates small early in training; the shipped weights depend on this value
_NORM_FLOOR = 0.1  # keeps normalising from blowing up a faint signal; the shipped weights depend on it too
_LOG_WIDTHS = (-5, 6)  # keeps the half-widths finite and above zero on a series unlike any in training


@dataclass(frozen=True)
class PretrainedForecast:
    """The network's forecast. Each array is (origins, steps), in the tag's unit."""

    change: Array
    """The median change from the last value."""
    below: Array
    """The distance from the median down to the 5 % quantile."""
    above: Array
    """The distance from the median up to the 95 % quantile."""
    precedents: Array
    """(origins, forecasts, steps): the changes that the tag's earlier rows suggest, which the network has weighed."""

    def take(self, origins: Array | slice) -> "PretrainedForecast":
        return PretrainedForecast(*(part[origins] for part in vars(self).values()))


def forward(
    ops: ModuleType, weights: Sequence[Tensor], columns: Tensor, forecasts: Tensor, spreads: Tensor
) -> list[Tensor]:
    """Run the network, and return the median change and the half-widths below and above it.

    `ops` is `keras.ops` in pretraining, and NumPy in use, because loading Keras takes 4 to 13 s of the 15 s that a
    first forecast may take. `weights` holds each dense layer's kernel and then its bias.
    """
    first, *inner, last = zip(weights[::2], weights[1::2], strict=True)
    hidden = _dense(columns, first)
    # Each block is a gated linear unit, whose products let one input say how much another counts.
    for gate, value, output in zip(inner[::3], inner[1::3], inner[2::3], strict=True):
        normalised = hidden / ops.sqrt(ops.mean(hidden * hidden, axis=1, keepdims=True) + _NORM_FLOOR)
        hidden = hidden + _dense(ops.maximum(_dense(normalised, gate), 0) * _dense(normalised, value), output)
    *direct, gates = ops.split(_dense(hidden, last), [STEPS, 2 * STEPS, 3 * STEPS], axis=1)
    gates = ops.reshape(ops.reshape(gates, (-1, len(_KNOTS))) @ (_GATE_GAIN * _BETWEEN_KNOTS), (-1, _GATES, STEPS))
    parts = ops.split(gates, [BASE_FORECASTS, BASE_FORECASTS + BASE_SPREADS], axis=1)
    bases = (forecasts, spreads, spreads)
    median, *log_widths = (
        own + ops.sum(gate * base, axis=1) for own, gate, base in zip(direct, parts, bases, strict=True)
    )
    return [median, *(ops.exp(ops.clip(each, *_LOG_WIDTHS)) for each in log_widths)]


def _dense(signal: Tensor, layer: tuple[Tensor, Tensor]) -> Tensor:
    kernel, bias = layer
    return signal @ kernel + bias


def pretrained_forecast(values: Array, origins: Array, steps: int, seasonality: Seasonality) -> PretrainedForecast:
    """Forecast a tag from its own past at each origin. Beyond the network's horizon, its last step stands."""
    start = max(0, origins.min() + 1 - rows_needed(seasonality.cycle))
    past = values[start : origins.max() + 1]
    context = context_window(past, origins - start, seasonality.cycle, seasonality.usual_move)
    parts = forward(np, shipped_weights(), context.columns, context.base_forecasts, context.base_spreads)
    wanted = np.minimum(np.arange(steps), STEPS - 1)
    change, below, above = (part[:, wanted] * context.scale[:, None] for part in parts)
    precedents = context.base_forecasts[:, PRECEDENTS][..., wanted] * context.scale[:, None, None]
    return PretrainedForecast(change, below, above, precedents)


@cache
def shipped_weights() -> list[Array]:
    with (files("resources") / "pretrained.npz").open("rb") as file:
        return [array.astype(np.float32) for array in np.load(file).values()]
