"""A small dense network in NumPy, which fits in less time than TensorFlow takes to load.

Beside a linear part, it puts out a change for each step and a gate on each of the simple forecasts in `by_step`.
"""

from collections.abc import Iterator

import numpy as np

from engine.domain.progress import Progress
from engine.models.protocol import SEED, Array, Examples, Inputs, Settings, State

_UNITS = 96
_BATCH = 128
_EPOCHS = 10
_UPDATES = (20, 2000)
_LEARNING_RATE = 4e-3
_WEIGHT_DECAY = 0.5
_DROPOUT = 0.1
_GATE_GAIN = 0.3
_SMALL_ERROR = 0.1
_NETWORKS = 2
"""Their mean is steadier than one network trained for twice as long."""


class Dense:
    def __init__(self, settings: Settings) -> None:
        self._networks: list[State] = []

    def fit(self, training: Examples, validation: Examples, progress: Progress) -> None:
        random = np.random.default_rng(SEED)
        self._networks = [_train(training, random, progress.share(index, _NETWORKS)) for index in range(_NETWORKS)]

    def predict(self, inputs: Inputs) -> Array:
        columns = _columns(inputs)
        return np.mean([_forward(weights, columns, inputs, 1.0)[-1] for weights in self._networks], axis=0)

    def state(self) -> State:
        return {name: np.stack([weights[name] for weights in self._networks]) for name in self._networks[0]}

    def restore(self, state: State) -> None:
        self._networks = [dict(zip(state, arrays, strict=True)) for arrays in zip(*state.values(), strict=True)]


def _columns(inputs: Inputs) -> Array:
    steps = sorted({inputs.steps // 4, inputs.steps // 2, inputs.steps - 1})
    return np.arcsinh(np.hstack([inputs.table, *(inputs.by_step[:, step] for step in steps)]))


def _forward(weights: State, columns: Array, inputs: Inputs, kept: Array | float) -> tuple[Array, Array, Array, Array]:
    """The first layer, the second, what the output layer reads, and the prediction."""
    first = np.maximum(columns @ weights["first"] + weights["first_bias"], 0)
    second = np.maximum(first @ weights["second"] + weights["second_bias"], 0)
    hidden = (first + second) * kept
    changes, gates = np.split(hidden @ weights["output"], [inputs.steps], axis=1)
    linear = inputs.table @ weights["table"] + np.einsum("osc,sc->os", inputs.by_step, weights["by_step"])
    return first, second, hidden, changes + linear + _GATE_GAIN * (inputs.by_step @ gates[:, :, None])[..., 0]


def _gradients(weights: State, columns: Array, batch: Examples, kept: Array | float) -> State:
    """Of the batch's weighted Huber loss, summed over steps and averaged over origins."""
    inputs = batch.inputs
    first, second, hidden, predicted = _forward(weights, columns, inputs, kept)
    error = np.clip((predicted - batch.outcomes) / _SMALL_ERROR, -1, 1) * batch.weights / len(batch)
    at_output = np.hstack([error, _GATE_GAIN * (error[:, None] @ inputs.by_step)[:, 0]])
    at_hidden = at_output @ weights["output"].T * kept
    at_second = at_hidden * (second > 0)
    at_first = (at_hidden + at_second @ weights["second"].T) * (first > 0)
    return {
        "first": columns.T @ at_first,
        "first_bias": at_first.sum(axis=0),
        "second": first.T @ at_second,
        "second_bias": at_second.sum(axis=0),
        "output": hidden.T @ at_output,
        "table": inputs.table.T @ error,
        "by_step": np.einsum("os,osc->sc", error, inputs.by_step),
    }


def _initial(width: int, inputs: Inputs, random: np.random.Generator) -> State:
    """It starts out predicting zero."""
    steps, base_forecasts = inputs.by_step.shape[1:]
    weights = {
        "first": random.normal(size=(width, _UNITS)) / np.sqrt(width),
        "first_bias": np.zeros(_UNITS),
        "second": random.normal(size=(_UNITS, _UNITS)) / np.sqrt(_UNITS),
        "second_bias": np.zeros(_UNITS),
        "output": np.zeros((_UNITS, steps + base_forecasts)),
        "table": np.zeros((inputs.table.shape[1], steps)),
        "by_step": np.zeros((steps, base_forecasts)),
    }
    return {name: array.astype(np.float32) for name, array in weights.items()}


def _train(examples: Examples, random: np.random.Generator, progress: Progress) -> State:
    """AdamW, with a learning rate that falls to zero."""
    columns = _columns(examples.inputs)
    weights = _initial(columns.shape[1], examples.inputs, random)
    means, squares = ({name: np.zeros_like(array) for name, array in weights.items()} for _ in range(2))
    updates = int(np.clip(_EPOCHS * len(examples) / _BATCH, *_UPDATES))
    for done, (rows, kept) in enumerate(_batches(len(examples), updates, random)):
        if done % 100 == 0:
            progress.report(done / updates)
        rate = _LEARNING_RATE * min((done + 1) / 20, 1) * (1 - done / updates)
        unbiased = rate * (1 - 0.99 ** (done + 1)) ** 0.5
        for name, gradient in _gradients(weights, columns[rows], examples.take(rows), kept).items():
            means[name] += 0.1 * (gradient - means[name])
            squares[name] += 0.01 * (gradient**2 - squares[name])
            weights[name] *= 1 - rate * _WEIGHT_DECAY
            weights[name] -= unbiased * means[name] / (np.sqrt(squares[name]) + 1e-6)
    return weights


def _batches(count: int, updates: int, random: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """Rows, and the units that dropout keeps for them."""
    masks = ((random.random((4096, _UNITS)) > _DROPOUT) / (1 - _DROPOUT)).astype(np.float32)
    for start in random.integers(len(masks) - _BATCH, size=updates):
        yield random.integers(count, size=_BATCH), masks[start : start + _BATCH]
