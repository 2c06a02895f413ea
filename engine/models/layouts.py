"""The two ways to lay inputs out as one matrix, for models that know nothing of steps ahead."""

import numpy as np

from engine.models.protocol import SEED, Array, Examples, Inputs


def wide(inputs: Inputs) -> Array:
    """Return a row for each origin, with every step's columns."""
    return np.hstack([inputs.table, *inputs.by_step.transpose(1, 0, 2)])


def long(inputs: Inputs) -> Array:
    """Return a row for each pair of origin and step, with the step as its last column."""
    return _rows(inputs, *np.divmod(np.arange(len(inputs) * inputs.steps), inputs.steps))


def long_sample(examples: Examples, most: int) -> tuple[Array, Array, Array]:
    """Return at most `most` long rows, with their known outcomes and weights. Neighbouring ones say much the same."""
    origins, steps = np.random.default_rng(SEED).permutation(np.argwhere(examples.weights > 0))[:most].T
    return _rows(examples.inputs, origins, steps), examples.outcomes[origins, steps], examples.weights[origins, steps]


def _rows(inputs: Inputs, origins: Array, steps: Array) -> Array:
    return np.hstack([inputs.table[origins], inputs.by_step[origins, steps], steps[:, None]], dtype=np.float32)
