"""The two ways to lay inputs out as one matrix, for models that know nothing of steps ahead."""

import numpy as np

from engine.models.protocol import SEED, Array, Examples, Inputs


def wide(inputs: Inputs) -> Array:
    """Return a row for each origin, with every step's columns."""
    return np.hstack([inputs.table, *inputs.by_step.transpose(1, 0, 2)])


def long(inputs: Inputs, origins: Array, steps: Array) -> Array:
    """Return a row for each pair of origin and step, with the step as its last column."""
    return np.hstack([inputs.table[origins], inputs.by_step[origins, steps], steps[:, None]], dtype=np.float32)


def all_pairs(inputs: Inputs) -> tuple[Array, Array]:
    return np.divmod(np.arange(len(inputs) * inputs.steps), inputs.steps)


def known_pairs(examples: Examples, most: int) -> tuple[Array, Array]:
    """Sample at most `most` of the origins and steps whose outcome is known. Neighbouring ones say much the same."""
    origins, steps = np.random.default_rng(SEED).permutation(np.argwhere(examples.weights > 0))[:most].T
    return origins, steps
