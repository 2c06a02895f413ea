"""A column's texts, each interpreted once however many cells hold it."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import cached_property
from typing import TypeVar

import numpy as np

from engine.importing.cells.byte_cells import NO_CELLS
from engine.importing.cells.number_text import NumberTexts, match_number, read_numbers
from engine.importing.cells.shapes import Shapes
from engine.importing.cells.time_text import TimeTexts, has_date, match_time, read_times
from engine.importing.cores import blocks, on_all_cores

Read = TypeVar("Read", NumberTexts, TimeTexts)


class CellKind(IntEnum):
    BLANK = 0
    NUMBER = 1
    DATE = 2
    CLOCK = 3
    TEXT = 4


class Texts:
    """The empty text, then strings, then bytes of one width, which spare a large file millions of strings."""

    def __init__(self, strings: Iterable[str], packed: np.ndarray = NO_CELLS) -> None:
        self._strings = ["", *map(str.strip, strings)]
        self._packed = packed

    def __len__(self) -> int:
        return len(self._strings) + len(self._packed)

    def __getitem__(self, code: int) -> str:
        beyond = code - len(self._strings)
        return self._strings[code] if beyond < 0 else self._packed[beyond].decode().strip()

    def at(self, codes: np.ndarray) -> list[str]:
        return list(map(self.__getitem__ if len(self._packed) else self._strings.__getitem__, codes.tolist()))

    def by_shape(self, tell: Callable[[str], int], dtype: type) -> np.ndarray:
        """For each text, something that does not depend on which digits it has."""
        return np.concatenate([np.fromiter(map(tell, each.examples), dtype)[each.of_text] for each in self._shapes])

    @cached_property
    def kinds(self) -> np.ndarray:
        return self.by_shape(kind_of, np.int8)

    @cached_property
    def numbers(self) -> NumberTexts:
        return self._read(read_numbers)

    @cached_property
    def times(self) -> TimeTexts:
        return self._read(read_times)

    def _read(self, read: Callable[[Shapes], Read]) -> Read:
        parts = on_all_cores(read, self._shapes)
        return type(parts[0])(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    @cached_property
    def _shapes(self) -> list[Shapes]:
        packed = [self._packed[rows] for rows in blocks(len(self._packed)) if len(self._packed)]
        return [Shapes.of_strings(self._strings), *on_all_cores(Shapes.of_bytes, packed)]


def kind_of(text: str) -> CellKind:
    if not text:
        return CellKind.BLANK
    if match_number(text):
        return CellKind.NUMBER
    if match := match_time(text):
        return CellKind.DATE if has_date(match) else CellKind.CLOCK
    return CellKind.TEXT
