"""Finds runs, positions and distinct values in arrays, which NumPy has no functions for."""

from itertools import pairwise

import numpy as np
import pandas as pd

WORD_BYTES = np.dtype(np.uint64).itemsize


def runs(values: np.ndarray) -> list[slice]:
    """Return the stretches in which the value stays the same."""
    edges = [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]
    return [slice(start, end) for start, end in pairwise(edges) if start < end]


def last_positions(codes: np.ndarray, count: int) -> np.ndarray:
    """Return the last position of each code from 0 up to `count`, or -1 for a code that does not occur."""
    positions = np.full(count, -1)
    positions[codes] = np.arange(len(codes))
    return positions


def factorize_bytes(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Do as `pandas.factorize` for bytes whose fixed width is in whole words, without a Python object for each cell."""
    words = cells.view(np.uint64).reshape(len(cells), -1).T
    is_new = np.ones(len(cells), bool)
    is_new[1:] = np.logical_or.reduce([word[1:] != word[:-1] for word in words])
    if 2 * np.count_nonzero(is_new) < len(cells):  # the rows of one time or one tag often stand together
        starts = np.flatnonzero(is_new)
        positions, distinct = factorize_bytes(cells[starts])
        return np.repeat(positions, np.diff(starts, append=len(cells))), distinct
    # The size hint keeps pandas from making a hash table as large as the column.
    positions, found = pd.factorize(words[0], size_hint=1)
    for word in (word for word in words[1:] if (word != word[0]).any()):
        word_positions, of_word = pd.factorize(word, size_hint=1)
        positions *= len(of_word)
        positions += word_positions
        positions, found = pd.factorize(positions, size_hint=1)
    return positions, cells[last_positions(positions, len(found))]
