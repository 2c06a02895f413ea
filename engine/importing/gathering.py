"""The columns of a large file, put together from the pieces in which it is parsed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.importing.byte_cells import NO_CELLS, characters, shared_cells
from engine.importing.cells import Column
from engine.importing.cores import looked_up
from engine.importing.texts import Texts


@dataclass(frozen=True)
class Part:
    """Some rows of one column: either numbers, or each cell's position among its texts."""

    cells: np.ndarray
    texts: np.ndarray | None = None
    """Strings, or bytes of one width."""

    @classmethod
    def of(cls, cells: np.ndarray) -> "Part":
        if cells.dtype.kind in "fiu":
            return cls(cells)
        if cells.dtype.kind == "S":
            return cls(*shared_cells(cells))
        codes, texts = pd.factorize(pd.Series(cells, dtype="str"))
        return cls(codes, np.append(np.asarray(texts, object), ""))  # a missing cell has the code -1


class Gathering:
    """One column. Each part's cells go straight to their place, so the file is never in memory twice."""

    def __init__(self, head: Column, about_rows: int) -> None:
        self._numbers: np.ndarray = np.empty(about_rows)
        self._codes: np.ndarray = np.zeros(about_rows, np.int32)
        self._worded: list[tuple[slice, np.ndarray]] = []
        self._size = 0
        self.has_numbers = False
        self.add(Part.of(np.array(head.texts.at(head.codes), object)))

    def add(self, part: Part) -> None:
        rows = slice(self._size, self._size + len(part.cells))
        self._size = rows.stop
        if rows.stop > len(self._codes):  # a bare carriage return ends a line too
            self._numbers, self._codes = (np.pad(cells, (0, rows.stop)) for cells in (self._numbers, self._codes))
        if part.texts is None:
            self._numbers[rows], self.has_numbers = part.cells, True
        else:
            self._codes[rows] = part.cells
            self._worded.append((rows, part.texts))

    def finish(self) -> Column:
        positions, texts = _merge_texts([texts for _, texts in self._worded])
        for (rows, _), position in zip(self._worded, positions, strict=True):
            self._codes[rows] = position.take(self._codes[rows])
            if self.has_numbers:
                self._numbers[rows] = np.nan
        self._worded.clear()
        numbers = self._numbers[: self._size] if self.has_numbers else np.broadcast_to(np.nan, self._size)
        return Column.from_codes(numbers, self._codes[: self._size], texts)


def _merge_texts(pieces: list[np.ndarray]) -> tuple[Iterator[np.ndarray], Texts]:
    """Piece by piece, where its texts stand among the column's."""
    strings = [piece for piece in pieces if piece.dtype == object]
    short = [piece for piece in pieces if piece.dtype != object]
    of_string, texts = pd.factorize(np.concatenate([np.array([""], object), *strings]))
    of_short, packed = shared_cells(np.concatenate([NO_CELLS, *short]))
    is_filled = characters(packed)[:, 0] > 0
    of_short = looked_up(np.arange(len(texts), len(texts) + len(packed), dtype=np.int32) * is_filled, of_short)
    next_string = iter(np.split(of_string[1:], np.cumsum([len(piece) for piece in strings])))
    next_short = iter(np.split(of_short, np.cumsum([len(piece) for piece in short], dtype=int)))
    positions = (next(next_string if piece.dtype == object else next_short) for piece in pieces)
    return positions, Texts(texts[1:], packed)
