"""Finds runs and positions in arrays, which NumPy has no functions for."""

from itertools import pairwise

import numpy as np


def runs(values: np.ndarray) -> list[slice]:
    """Return the stretches in which the value stays the same."""
    edges = [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]
    return [slice(start, end) for start, end in pairwise(edges) if start < end]


def last_positions(codes: np.ndarray, count: int) -> np.ndarray:
    """Return the last position of each code from 0 up to `count`, or -1 for a code that does not occur."""
    positions = np.full(count, -1)
    positions[codes] = np.arange(len(codes))
    return positions
