"""Groups texts by shape, so that a million times or numbers cost a handful of regular-expression matches.

Two texts have one shape when they differ only in their digits. A pattern is matched against one of them, and the places
of its groups then hold for all.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from engine.importing.arrays import factorize_bytes, last_positions

_MASK_DIGITS = str.maketrans("012345678", "999999999")
_MASK_DIGIT_BYTES = bytes.maketrans(b"012345678", b"999999999")
_DELIMITER = "\0"
# A 64-bit float holds every whole number of this many digits exactly.
_EXACT_DIGITS = 15

Members = np.ndarray | slice


@dataclass(frozen=True, eq=False)
class Shape:
    """Stands for the texts that differ from `example` only in their digits."""

    example: str
    members: Members
    _shapes: "Shapes"

    def whole_numbers(self, span: tuple[int, int]) -> np.ndarray:
        """Return the whole number that each member has in `span`."""
        return self._digits(range(*span))

    def decimals(self, span: tuple[int, int], mark: str) -> np.ndarray:
        """Return the number that each member has in `span`. Separators other than the decimal `mark` are dropped."""
        text = self.example
        digits = [place for place in range(*span) if text[place].isdigit()]
        if len(digits) <= _EXACT_DIGITS and "e" not in text[slice(*span)].lower():
            # Both numbers are held exactly, so their quotient is the nearest float, as parsing would give.
            point = text.find(mark, *span) if mark else -1
            scale = 10.0 ** sum(0 <= point < place for place in digits)
            return self._digits(digits) / (-scale if text[span[0]] == "-" else scale)
        places = [place for place in range(*span) if text[place] == mark or text[place] not in ".,'’ "]
        characters = self._characters.take(places, axis=1)
        characters[characters == ord(",")] = ord(".")
        with np.errstate(over="ignore"):
            return characters.view(f"S{len(places)}").ravel().astype(np.float64)

    def _digits(self, places: Sequence[int]) -> np.ndarray:
        total: np.ndarray = np.zeros(len(self._characters), np.int32 if len(places) <= 8 else np.int64)
        for place in places:
            total *= 10
            total += self._characters[:, place]
        total -= ord("0") * int("1" * len(places))
        return total

    @cached_property
    def _characters(self) -> np.ndarray:
        """Return a row of bytes for each member."""
        return sliding_window_view(self._shapes.characters, len(self.example))[self._shapes.starts[self.members]]


@dataclass(frozen=True, eq=False)
class Shapes:
    """Holds the shapes of some texts. Iterating gives each `Shape`."""

    examples: list[str]
    of_text: np.ndarray
    """Each text's position in `examples`."""
    characters: np.ndarray
    """All the texts one after another, with one byte for each character."""
    starts: np.ndarray
    """Where each text starts in `characters`."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Shapes":
        joined = _DELIMITER.join(texts)
        if joined.count(_DELIMITER) >= len(texts):
            joined = _DELIMITER.join(text.replace(_DELIMITER, "") for text in texts)
        if not joined.isascii():
            joined = unicodedata.normalize("NFKC", joined).replace("−", "-")
        of_text, shapes = pd.factorize(np.array(joined.translate(_MASK_DIGITS).split(_DELIMITER), object))
        lengths = np.fromiter(map(len, shapes), np.int64, len(shapes))
        sizes = lengths[of_text] + 1
        starts = np.cumsum(sizes) - sizes
        spans = zip(starts[last_positions(of_text, len(shapes))].tolist(), lengths.tolist(), strict=True)
        examples = [joined[start : start + length] for start, length in spans]
        return cls(examples, of_text, np.frombuffer(joined.encode("ascii", "replace"), np.uint8), starts)

    def followed_by(self, in_ascii: np.ndarray) -> "Shapes":
        """Return the shapes of these texts and then of further ones, which are ASCII bytes of a fixed width."""
        masked = np.frombuffer(in_ascii.tobytes().translate(_MASK_DIGIT_BYTES), in_ascii.dtype)
        of_text, shapes = factorize_bytes(masked)
        return Shapes(
            self.examples + in_ascii[last_positions(of_text, len(shapes))].astype(str).tolist(),
            np.concatenate([self.of_text, of_text + len(self.examples)]),
            np.concatenate([self.characters, in_ascii.view(np.uint8)]),
            np.concatenate([self.starts, len(self.characters) + np.arange(0, in_ascii.nbytes, in_ascii.itemsize)]),
        )

    def __iter__(self) -> Iterator[Shape]:
        if len(self.examples) == 1:
            yield Shape(self.examples[0], slice(None), self)
            return
        order = np.argsort(self.of_text.astype(np.min_scalar_type(len(self.examples))), kind="stable")
        ends = np.cumsum(np.bincount(self.of_text))
        for example, members in zip(self.examples, np.split(order, ends[:-1]), strict=True):
            yield Shape(example, members, self)
