"""Make the prior network's weights from simulated series alone.

python -m engine.forecasting.pretrained.pretraining resources/prior.npz
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from engine.forecasting.features import series
from engine.forecasting.pretrained.context import GUIDES, LONGEST_HOLD, STEPS, context_of
from engine.forecasting.pretrained.network import GUIDE_GAIN
from engine.forecasting.pretrained.simulation import Simulator
from engine.models.protocol import SEED, Array

_ROWS = 1100
_ORIGINS = 160
_WIDTH = 256
_BATCH = 512
_LARGEST = 200
_QUANTILES = np.array([0.5, 0.05, 0.95], np.float32)
_QUANTILE_WEIGHTS = np.array([2, 1, 1], np.float32)
_STEP_WEIGHTS = np.arange(1, STEPS + 1, dtype=np.float32) ** -0.7
"""Near steps count for more: their errors are smaller, and every task has them."""

Sample = tuple[Array, Array, Array]
"""Columns, guides and outcomes."""


def simulate(count: int) -> Sample:
    simulator, random = Simulator(SEED, _ROWS), np.random.default_rng(SEED)
    parts = []
    for _ in range(count):
        values, cycle = simulator.series()
        origins = random.choice(np.flatnonzero(~np.isnan(values[:-STEPS]))[20:], _ORIGINS, replace=False)
        # A few origins are moved on, some of them into gaps.
        origins[:8] += 1
        context = context_of(values, origins, cycle, series.usual_size(series.change(values, 1)))
        changes = series.ahead_of(values, origins, STEPS) - series.forward_fill(values, LONGEST_HOLD)[origins, None]
        sample = (context.columns, context.guides, changes / context.scale[:, None])
        parts.append([np.clip(part, -_LARGEST, _LARGEST).astype(np.float16) for part in sample])
    columns, guides, outcomes = (np.concatenate(part) for part in zip(*parts, strict=True))
    return columns, guides, outcomes


def pretrain(sample: Sample, updates: int) -> list[Array]:
    keras.utils.set_random_seed(SEED)
    network = _network(sample[0].shape[1])
    rate = keras.optimizers.schedules.CosineDecay(1e-4, updates, warmup_target=1.5e-3, warmup_steps=updates // 50)
    network.compile(keras.optimizers.AdamW(rate, weight_decay=0.1, global_clipnorm=1.0), _pinball)
    network.fit(_batches(sample), steps_per_epoch=updates // 10, epochs=10, shuffle=False, verbose=2)
    return [weights.astype(np.float16) for weights in network.get_weights()]


def _network(width: int) -> keras.Model:
    columns, guides = keras.Input((width,)), keras.Input((STEPS, GUIDES))
    hidden = layers.Dense(_WIDTH, "relu")(columns)
    for _ in range(2):
        hidden = hidden + layers.Dense(_WIDTH, "relu")(hidden)
    outputs = layers.Reshape((STEPS, -1))(layers.Dense(STEPS * (3 + GUIDES), kernel_initializer="zeros")(hidden))
    own, below, above, gates = ops.split(outputs, [1, 2, 3], axis=-1)
    median = own + GUIDE_GAIN * ops.sum(gates * guides, axis=-1, keepdims=True)
    quantiles = ops.concatenate([median, median - ops.exp(below), median + ops.exp(above)], axis=-1)
    return keras.Model([columns, guides], quantiles)


def _pinball(outcomes: Any, quantiles: Any) -> Any:
    errors = outcomes[..., None] - quantiles
    return ops.sum(ops.maximum(_QUANTILES * errors, (_QUANTILES - 1) * errors) * _QUANTILE_WEIGHTS, axis=-1)


def _batches(sample: Sample) -> Iterator[tuple[tuple[Array, Array], Array, Array]]:
    random = np.random.default_rng(SEED)
    while True:
        rows = random.integers(len(sample[0]), size=_BATCH)
        columns, guides, outcomes = (part[rows].astype(np.float32) for part in sample)
        yield (columns, guides), np.nan_to_num(outcomes), _STEP_WEIGHTS * ~np.isnan(outcomes)


if __name__ == "__main__":
    np.savez_compressed(Path(sys.argv[1]), *pretrain(simulate(24_000), 60_000))
