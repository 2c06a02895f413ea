"""Cells as bytes of one width, which can be told apart without making a Python string of each."""

import numpy as np
import pandas as pd

from engine.importing.cores import position_of_each

WORD = 8
NO_CELLS = np.zeros(0, f"S{WORD}")
_SCATTER = np.uint64(0x9E3779B97F4A7C15)
_SAMPLE = 4_000
_STRETCH = 128
_MOST_INDEXED = 2_000_000


class CellStock:
    """Cells of one width. One that was stocked some time ago is not stocked again; a recent one may be."""

    def __init__(self) -> None:
        self._parts: list[np.ndarray] = []
        self._count = 0
        self._indexed = NO_CELLS
        self._index = pd.Series()

    @property
    def cells(self) -> np.ndarray:
        return np.concatenate([NO_CELLS, *self._parts])

    def add(self, cells: np.ndarray) -> np.ndarray:
        """The position of each in the stock."""
        if 2 * len(self._indexed) < self._count <= _MOST_INDEXED:
            self._indexed = self.cells
            positions = pd.Series(np.arange(self._count), _fingerprints(self._indexed))
            self._index = positions[~positions.index.duplicated()]
        positions, is_new = self._find(cells)
        self._parts.append(new := cells[is_new])
        positions[is_new] = np.arange(self._count, self._count + len(new))
        self._count += len(new)
        return positions

    def _find(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each is, and which are not there at all."""
        if not len(self._index) or self._count > _MOST_INDEXED:
            return np.zeros(len(cells), np.intp), np.ones(len(cells), bool)
        # Tag after tag has the same times in the same order, which is far quicker to confirm than to look up.
        positions = np.add.outer(self._look_up(cells[::_STRETCH]), np.arange(_STRETCH)).ravel()[: len(cells)]
        differs = _differ(cells, self._indexed.take(positions, mode="clip")) | (positions >= len(self._indexed))
        rest = np.flatnonzero(differs)
        positions[rest] = self._look_up(cells.take(rest))
        differs[rest] = _differ(cells.take(rest), self._indexed.take(positions[rest]))
        return positions, differs

    def _look_up(self, cells: np.ndarray) -> np.ndarray:
        """Any position at all for a cell that is not there."""
        return self._index.to_numpy().take(self._index.index.get_indexer(_fingerprints(cells)))


def shared_cells(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's position among fewer, in order of appearance. Cells that hardly repeat are left as they are."""
    starts_run = np.append(len(cells) > 0, _differ(cells[1:], cells[:-1]))
    if 2 * np.count_nonzero(starts_run) < len(cells):
        runs = np.flatnonzero(starts_run)
        codes, shared = shared_cells(cells.take(runs))
        return np.repeat(codes, np.diff(runs, append=len(cells))), shared
    if len(pd.unique(_fingerprints(cells[:_SAMPLE]))) < _SAMPLE:
        codes, seen = pd.factorize(_fingerprints(cells), size_hint=_SAMPLE)
        shared = cells.take(position_of_each(codes, len(seen)))
        if cells.itemsize == WORD or not _differ(cells, shared.take(codes)).any():
            return codes, shared
    return np.arange(len(cells)), cells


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
