"""Interprets each of a column's texts once, however many cells hold it."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import cached_property

import numpy as np

from engine.importing.cells.number_text import NumberTexts, match_number, read_numbers
from engine.importing.cells.shapes import Shapes
from engine.importing.cells.time_text import TimeTexts, has_date, match_time, read_times

_NO_BYTES = np.zeros(0, "S8")


class CellKind(IntEnum):
    BLANK = 0
    NUMBER = 1
    DATE = 2
    CLOCK = 3
    TEXT = 4


class Texts:
    """Holds the texts of a column, by code. Code 0 is the empty text."""

    def __init__(
        self, texts: Iterable[str], in_ascii: np.ndarray = _NO_BYTES, *, spells_out_midnight: bool = False
    ) -> None:
        """`in_ascii` holds further texts as bytes of a fixed width, since millions of strings take gigabytes."""
        self.spells_out_midnight = spells_out_midnight
        """A bare date among them surely stands for a whole day."""
        self._texts = ["", *map(str.strip, texts)]
        self._in_ascii = np.strings.strip(in_ascii)

    def __len__(self) -> int:
        return len(self._texts) + len(self._in_ascii)

    def __getitem__(self, code: int) -> str:
        return self._texts[code] if code < len(self._texts) else self._in_ascii[code - len(self._texts)].decode()

    def at(self, codes: np.ndarray) -> list[str]:
        return [self[code] for code in codes.tolist()]

    def by_shape(self, tell: Callable[[str], object], dtype: type) -> np.ndarray:
        """Return `tell` of each text. It is called once for each shape, so it must not depend on the digits."""
        return np.fromiter(map(tell, self._shapes.examples), dtype)[self._shapes.of_text]

    @cached_property
    def kinds(self) -> np.ndarray:
        return self.by_shape(kind_of, np.int8)

    @cached_property
    def numbers(self) -> NumberTexts:
        return read_numbers(self._shapes)

    @cached_property
    def times(self) -> TimeTexts:
        return read_times(self._shapes)

    @cached_property
    def _shapes(self) -> Shapes:
        shapes = Shapes.of(self._texts)
        return shapes.followed_by(self._in_ascii) if len(self._in_ascii) else shapes


def kind_of(text: str) -> CellKind:
    if not text:
        return CellKind.BLANK
    if match_number(text):
        return CellKind.NUMBER
    if match := match_time(text):
        return CellKind.DATE if has_date(match) else CellKind.CLOCK
    return CellKind.TEXT
