"""The columns of a large file, put together from the pieces in which it is parsed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.importing.cells.byte_cells import CellStock, characters, shared_cells
from engine.importing.cells.sheet import Column
from engine.importing.cells.texts import Texts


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
        self._size = 0
        self._strings = {"": 0}
        self._stock = CellStock()
        self._worded: list[tuple[slice, bool]] = []
        """The rows that hold texts, and whether those are in the stock."""
        self._has_numbers = False
        self.add(Part(head.codes, np.array(head.texts.at(np.arange(len(head.texts))), object)))

    def add(self, part: Part) -> None:
        rows = slice(self._size, self._size + len(part.cells))
        self._size = rows.stop
        if rows.stop > len(self._codes):  # a bare carriage return ends a line too
            self._numbers, self._codes = (np.pad(cells, (0, rows.stop)) for cells in (self._numbers, self._codes))
        if part.texts is None:
            self._numbers[rows], self._has_numbers = part.cells, True
            return
        if is_stocked := part.texts.dtype != object:
            codes = (self._stock.add(part.texts) + 1) * (characters(part.texts)[:, 0] > 0)
        else:
            codes = np.array([self._strings.setdefault(text, len(self._strings)) for text in part.texts])
        self._codes[rows] = codes.take(part.cells)
        self._worded.append((rows, is_stocked))

    def finish(self) -> Column:
        _, *strings = self._strings
        for rows, is_stocked in self._worded:
            if is_stocked:  # they come after the strings, whose number is known only now
                self._codes[rows] += (self._codes[rows] > 0) * np.int32(len(strings))
            if self._has_numbers:
                self._numbers[rows] = np.nan
        numbers = self._numbers[: self._size] if self._has_numbers else np.broadcast_to(np.nan, self._size)
        return Column.from_codes(numbers, self._codes[: self._size], Texts(strings, self._stock.cells))
