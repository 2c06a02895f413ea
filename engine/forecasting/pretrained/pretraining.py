"""Make the pretrained network's weights from simulated series alone.

python -m engine.forecasting.pretrained.pretraining resources/pretrained.npz
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import keras
import numpy as np
from keras import layers, ops

from engine.forecasting.features import series
from engine.forecasting.pretrained.context import MAX_FILL_ROWS, STEPS, context_window
from engine.forecasting.pretrained.network import OUTPUTS_PER_STEP, Tensor, forward
from engine.forecasting.pretrained.simulation import Simulator
from engine.models.protocol import SEED, Array

# The shipped weights were made with these sizes. They are judgements that keep the weights under a megabyte.
_SERIES, _ROWS, _ORIGINS = 24_000, 1100, 160
_WIDTH, _HIDDEN_LAYERS = 256, 3
_UPDATES, _BATCH = 60_000, 512

_LARGEST = 200  # scaled values are capped at this, so that they fit in 16 bits and one wild series cannot dominate
_QUANTILES = np.array([0.5, 0.05, 0.95], np.float32)
_QUANTILE_WEIGHTS = np.array([2, 1, 1], np.float32)
_STEP_WEIGHTS = np.arange(1, STEPS + 1, dtype=np.float32) ** -0.7
"""Near steps count for more, since their errors are smaller and every task has them. The power is a judgement."""

Sample = tuple[Array, Array, Array]
"""The columns, base forecasts and outcomes of many origins."""


def simulate(count: int) -> Sample:
    """Simulate `count` series, and take examples from each at random origins."""
    simulator, random = Simulator(SEED, _ROWS), np.random.default_rng(SEED)
    parts = []
    for _ in range(count):
        values, cycle = simulator.series()
        origins = random.choice(np.flatnonzero(~np.isnan(values[:-STEPS]))[20:], _ORIGINS, replace=False)
        # A few origins are moved on, some of them into gaps.
        origins[:8] += 1
        context = context_window(values, origins, cycle, series.usual_size(series.change(values, 1)))
        changes = series.ahead_of(values, origins, STEPS) - series.forward_fill(values, MAX_FILL_ROWS)[origins, None]
        sample = (context.columns, context.base_forecasts, changes / context.scale[:, None])
        parts.append([np.clip(part, -_LARGEST, _LARGEST).astype(np.float16) for part in sample])
    columns, base_forecasts, outcomes = (np.concatenate(part) for part in zip(*parts, strict=True))
    return columns, base_forecasts, outcomes


def pretrain(sample: Sample, updates: int) -> list[Array]:
    """Train the network on the pinball loss of its three quantiles, and return its weights."""
    keras.utils.set_random_seed(SEED)
    network = QuantileNetwork(sample[0].shape[1])
    rate = keras.optimizers.schedules.CosineDecay(1e-4, updates, warmup_target=1.5e-3, warmup_steps=updates // 50)
    network.compile(keras.optimizers.AdamW(rate, weight_decay=0.1, global_clipnorm=1.0), _pinball)
    network.fit(_batches(sample), steps_per_epoch=updates // 10, epochs=10, shuffle=False, verbose=2)
    return [weights.astype(np.float16) for weights in network.get_weights()]


class QuantileNetwork(keras.Model):
    """The network as Keras trains it. It returns (origins, steps, quantiles), in the order of `_QUANTILES`."""

    def __init__(self, columns: int) -> None:
        super().__init__()
        self._dense = [layers.Dense(_WIDTH) for _ in range(_HIDDEN_LAYERS)]
        self._dense.append(layers.Dense(STEPS * OUTPUTS_PER_STEP, kernel_initializer="zeros"))
        for index, layer in enumerate(self._dense):
            layer.build((None, _WIDTH if index else columns))
        self.built = True

    def call(self, inputs: tuple[Tensor, Tensor]) -> Tensor:
        median, log_below, log_above = forward(ops, [weight.value for weight in self.weights], *inputs)
        return ops.stack([median, median - ops.exp(log_below), median + ops.exp(log_above)], axis=-1)


def _pinball(outcomes: Tensor, quantiles: Tensor) -> Tensor:
    errors = outcomes[..., None] - quantiles
    return ops.sum(ops.maximum(_QUANTILES * errors, (_QUANTILES - 1) * errors) * _QUANTILE_WEIGHTS, axis=-1)


def _batches(sample: Sample) -> Iterator[tuple[tuple[Array, Array], Array, Array]]:
    random = np.random.default_rng(SEED)
    while True:
        rows = random.integers(len(sample[0]), size=_BATCH)
        columns, base_forecasts, outcomes = (part[rows].astype(np.float32) for part in sample)
        yield (columns, base_forecasts), np.nan_to_num(outcomes), _STEP_WEIGHTS * ~np.isnan(outcomes)


if __name__ == "__main__":
    np.savez_compressed(Path(sys.argv[1]), *pretrain(simulate(_SERIES), _UPDATES))
