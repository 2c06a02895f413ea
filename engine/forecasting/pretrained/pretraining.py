"""Make the pretrained network's weights from simulated series alone.

python -m engine.forecasting.pretrained.pretraining resources/pretrained.npz
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import keras
import numpy as np
from keras import layers, ops

from engine.forecasting.features import series
from engine.forecasting.pretrained.context import MAX_FILL_ROWS, STEPS, context_window
from engine.forecasting.pretrained.network import OUTPUTS, Tensor, forward
from engine.forecasting.pretrained.simulation import Simulator
from engine.models.protocol import SEED, Array

# The shipped weights were made with these sizes. They are judgements that keep the weights to about a megabyte.
_SERIES, _ORIGINS = 25_000, 128
_LENGTHS = (300, 600, 1000, 1500, 2200)  # series take these lengths in turn, so that short histories are common
_WIDTH, _BLOCK_WIDTH, _BLOCKS = 160, 224, 4
_UPDATES, _BATCH = 4000, 2048
_LEARNING_RATE, _WEIGHT_DECAY = 5e-3, 0.15

_OUTPUT_LAYER = "output"  # it is trained by AdamW, because Muon's steps are too large for it
_LARGEST = 200  # scaled values are capped at this, so that they fit in 16 bits and one wild series cannot dominate
_QUANTILES = np.array([0.5, 0.05, 0.95], np.float32)
_QUANTILE_WEIGHTS = np.array([2, 1, 1], np.float32)
_STEP_WEIGHTS = np.arange(1, STEPS + 1, dtype=np.float32) ** -0.7
"""Near steps count for more, since their errors are smaller and every task has them. The power is a judgement."""

Sample = Sequence[Array]
"""The columns, base forecasts, base spreads, outcomes and weights of many origins."""


def simulate(seeds: range) -> Sample:
    """Simulate a series for each seed, and take examples from each at random origins."""
    return [np.concatenate(part) for part in zip(*map(_examples, seeds), strict=True)]


def _examples(seed: int) -> Sample:
    values, cycle = Simulator(seed, _LENGTHS[seed % len(_LENGTHS)]).series()
    rows = np.flatnonzero(~np.isnan(values[:-STEPS]))
    origins = np.random.default_rng(seed).permutation(rows[len(rows) // 12 :])[:_ORIGINS]
    # A few origins are moved on, some of them into gaps.
    origins[:8] += 1
    context = context_window(values, origins, cycle, series.usual_size(series.change(values, 1)))
    changes = series.ahead_of(values, origins, STEPS) - series.forward_fill(values, MAX_FILL_ROWS)[origins, None]
    outcomes = changes / context.scale[:, None]
    # Each series counts alike, however hard it is. Within it, volatile periods count for more, as they do in a score.
    weights = np.sqrt(context.scale)
    errors = np.nan_to_num(np.abs(outcomes[:, None] - context.base_forecasts)).clip(0, _LARGEST) @ _STEP_WEIGHTS
    weights /= (weights @ errors).min() / len(weights) / _STEP_WEIGHTS.sum() + 0.2 * weights.mean()
    sample = (context.columns, context.base_forecasts, context.base_spreads, outcomes, weights)
    return [np.clip(part, -_LARGEST, _LARGEST).astype(np.float16) for part in sample]


def pretrain(sample: Sample, updates: int) -> list[Array]:
    """Train the network on the pinball loss of its three quantiles, and return its weights."""
    keras.utils.set_random_seed(SEED)
    network = QuantileNetwork(sample[0].shape[1])
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, updates, warmup_target=_LEARNING_RATE, warmup_steps=updates // 50
    )
    optimiser = keras.optimizers.Muon(
        rate, weight_decay=_WEIGHT_DECAY, global_clipnorm=1.0, exclude_layers=[_OUTPUT_LAYER], adam_lr_ratio=0.3
    )
    network.compile(optimiser, _pinball, jit_compile=True)
    network.fit(_batches(sample), steps_per_epoch=updates // 10, epochs=10, shuffle=False, verbose=2)
    return [weights.astype(np.float16) for weights in network.get_weights()]


class QuantileNetwork(keras.Model):
    """The network as Keras trains it. It returns (origins, steps, quantiles), in the order of `_QUANTILES`."""

    def __init__(self, columns: int) -> None:
        super().__init__()
        block = [(_WIDTH, _BLOCK_WIDTH, 1), (_WIDTH, _BLOCK_WIDTH, 1), (_BLOCK_WIDTH, _WIDTH, 0.1)]
        self._dense = [_layer(*shape) for shape in [(columns, _WIDTH, 1), *block * _BLOCKS]]
        self._dense.append(_layer(_WIDTH, OUTPUTS, 1e-6, _OUTPUT_LAYER))
        self.built = True

    def call(self, inputs: tuple[Tensor, ...]) -> Tensor:
        median, below, above = forward(ops, [weight.value for weight in self.weights], *inputs)
        return ops.stack([median, median - below, median + above], axis=-1)


def _layer(inputs: int, units: int, gain: float, name: str | None = None) -> layers.Dense:
    """Build a dense layer that at first multiplies the variance of its input by `gain`."""
    layer = layers.Dense(units, kernel_initializer=keras.initializers.VarianceScaling(gain), name=name)
    layer.build((None, inputs))
    return layer


def _pinball(outcomes: Tensor, quantiles: Tensor) -> Tensor:
    errors = outcomes[..., None] - quantiles
    return ops.sum(ops.maximum(_QUANTILES * errors, (_QUANTILES - 1) * errors) * _QUANTILE_WEIGHTS, axis=-1)


def _batches(sample: Sample) -> Iterator[tuple[tuple[Array, ...], Array, Array]]:
    random = np.random.default_rng(SEED)
    while True:
        for rows in np.resize(random.permutation(len(sample[0])), (len(sample[0]) // _BATCH + 1, _BATCH)):
            *inputs, outcomes, weights = (part[rows].astype(np.float32) for part in sample)
            yield tuple(inputs), np.nan_to_num(outcomes), weights[:, None] * _STEP_WEIGHTS * ~np.isnan(outcomes)


if __name__ == "__main__":
    np.savez_compressed(Path(sys.argv[1]), *pretrain(simulate(range(_SERIES)), _UPDATES))
