"""Cells as bytes of one width, which can be told apart without making a Python string of each."""

import numpy as np
import pandas as pd

from engine.importing.cores import by_block, factorized, position_of_each

WORD = 8
NO_CELLS = np.zeros(0, f"S{WORD}")
_SCATTER = np.uint64(0x9E3779B97F4A7C15)
_ONE_IN = 64
_FEW = 10_000


def shared_cells(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's position among fewer, in order of appearance. Cells that hardly repeat are left as they are."""
    starts_run = np.append(len(cells) > 0, by_block(_differ, cells[1:], cells[:-1]))
    if 2 * np.count_nonzero(starts_run) < len(cells):
        runs = np.flatnonzero(starts_run)
        codes, shared = shared_cells(cells.take(runs))
        return np.repeat(codes, np.diff(runs, append=len(cells))), shared
    keys = by_block(_fingerprints, cells)
    # Equal cells are in this sample together or not at all.
    about_distinct = _ONE_IN * len(pd.unique(keys[keys < 2**64 // _ONE_IN]))
    if len(cells) < _FEW or 2 * about_distinct <= len(cells):
        codes, count = factorized(keys, about_distinct + _ONE_IN)
        shared = cells.take(position_of_each(codes, count))
        if cells.itemsize == WORD or not by_block(lambda own, at: _differ(own, shared.take(at)), cells, codes).any():
            return codes, shared
    return np.arange(len(cells), dtype=np.int32), cells


def characters(cells: np.ndarray) -> np.ndarray:
    """A row of bytes for each cell, filled up with zeros."""
    return np.ascontiguousarray(cells).view(np.uint8).reshape(len(cells), cells.itemsize)


def decoded(cells: np.ndarray) -> list[str]:
    return [cell.decode() for cell in cells.tolist()]


def _words(cells: np.ndarray) -> np.ndarray:
    return characters(cells).view(np.uint64).T


def _differ(cells: np.ndarray, others: np.ndarray) -> np.ndarray:
    differ = np.zeros(len(cells), bool)
    for word, other in zip(_words(cells), _words(others), strict=True):
        differ |= word != other
    return differ


def _fingerprints(cells: np.ndarray) -> np.ndarray:
    """Cells of one word never share one; longer cells very seldom do."""
    first, *others = _words(cells)
    keys = first * _SCATTER
    for word in others:
        keys ^= keys >> np.uint64(32)
        keys += word
        keys *= _SCATTER
    return keys
