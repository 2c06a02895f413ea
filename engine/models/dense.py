"""A small dense network in NumPy, which is one of the members of `auto`.

Beside a linear part, it puts out a change for each step and a gate on each of the simple forecasts in `by_step`.

It is not written in Keras because loading that takes 4 to 13 s, and a first forecast already uses up to 12 s of its 15.
scikit-learn's perceptron has no gates, no Huber loss and no way to leave out an unknown outcome. The tests check the
predictions and the gradients against the same layers in Keras.
"""

from collections.abc import Iterator

import numpy as np

from engine.domain.progress import Progress
from engine.models.protocol import SEED, Array, Examples, Inputs, Model, State

# These are judgements. The sizes keep a fit to seconds, and the strong decay keeps the correction near zero on a short
# history. The count of updates follows from the epochs, within the bounds given.
_UNITS = 96
_BATCH = 128
_EPOCHS = 10
_UPDATES = (20, 2000)
_LEARNING_RATE = 4e-3
_WEIGHT_DECAY = 0.5
_DROPOUT = 0.1
_GATE_GAIN = 0.3
_HUBER_DELTA = 0.1
_NETWORKS = 2  # their mean is steadier than one network that is trained for twice as long


class Dense(Model):
    def fit(self, training: Examples, validation: Examples, progress: Progress) -> None:
        random = np.random.default_rng(SEED)
        networks = [_train(training, random, progress.share(index, _NETWORKS)) for index in range(_NETWORKS)]
        self._state = {name: np.stack([weights[name] for weights in networks]) for name in networks[0]}

    def predict(self, inputs: Inputs) -> Array:
        columns = _columns(inputs)
        networks = ({name: stacked[index] for name, stacked in self._state.items()} for index in range(_NETWORKS))
        return np.mean([_forward(weights, columns, inputs, 1.0)[-1] for weights in networks], axis=0)


def _columns(inputs: Inputs) -> Array:
    """Return the first layer's inputs: the table, and the columns of three steps spread over the horizon."""
    steps = sorted({inputs.steps // 4, inputs.steps // 2, inputs.steps - 1})
    return np.arcsinh(np.hstack([inputs.table, *(inputs.by_step[:, step] for step in steps)]))


def _forward(
    weights: State, columns: Array, inputs: Inputs, dropout_mask: Array | float
) -> tuple[Array, Array, Array, Array]:
    """Return the first layer's output, the second's, what the output layer reads, and the prediction."""
    first = np.maximum(columns @ weights["first"] + weights["first_bias"], 0)
    second = np.maximum(first @ weights["second"] + weights["second_bias"], 0)
    hidden = (first + second) * dropout_mask
    changes, gates = np.split(hidden @ weights["output"], [inputs.steps], axis=1)
    linear = inputs.table @ weights["table"] + np.einsum("osc,sc->os", inputs.by_step, weights["by_step"])
    return first, second, hidden, changes + linear + _GATE_GAIN * (inputs.by_step @ gates[:, :, None])[..., 0]


def _gradients(weights: State, columns: Array, batch: Examples, dropout_mask: Array | float) -> State:
    """Return the gradients of the batch's weighted Huber loss, summed over steps and averaged over origins."""
    inputs = batch.inputs
    first, second, hidden, predicted = _forward(weights, columns, inputs, dropout_mask)
    error = np.clip((predicted - batch.outcomes) / _HUBER_DELTA, -1, 1) * batch.weights / len(batch)
    at_output = np.hstack([error, _GATE_GAIN * (error[:, None] @ inputs.by_step)[:, 0]])
    at_hidden = at_output @ weights["output"].T * dropout_mask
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
    """Return starting weights, with which the network predicts zero."""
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
    """Train one network by AdamW, with a learning rate that warms up and then falls to zero."""
    columns = _columns(examples.inputs)
    weights = _initial(columns.shape[1], examples.inputs, random)
    means, squares = ({name: np.zeros_like(array) for name, array in weights.items()} for _ in range(2))
    updates = int(np.clip(_EPOCHS * len(examples) / _BATCH, *_UPDATES))
    for done, (rows, dropout_mask) in enumerate(_batches(len(examples), updates, random)):
        if done % 100 == 0:
            progress.report(done / updates)
        rate = _LEARNING_RATE * min((done + 1) / 20, 1) * (1 - done / updates)
        unbiased = rate * (1 - 0.99 ** (done + 1)) ** 0.5
        for name, gradient in _gradients(weights, columns[rows], examples.take(rows), dropout_mask).items():
            means[name] += 0.1 * (gradient - means[name])
            squares[name] += 0.01 * (gradient**2 - squares[name])
            weights[name] *= 1 - rate * _WEIGHT_DECAY
            weights[name] -= unbiased * means[name] / (np.sqrt(squares[name]) + 1e-6)
    return weights


def _batches(count: int, updates: int, random: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """Yield the rows of each batch, and its dropout mask. Masks are cut from one pool, which is quicker to draw."""
    masks = ((random.random((4096, _UNITS)) > _DROPOUT) / (1 - _DROPOUT)).astype(np.float32)
    for start in random.integers(len(masks) - _BATCH, size=updates):
        yield random.integers(count, size=_BATCH), masks[start : start + _BATCH]
