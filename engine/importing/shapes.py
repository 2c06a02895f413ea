"""Texts grouped by shape, so that a million times or numbers cost a handful of regular-expression matches.

Two texts have one shape when they differ only in their digits. A pattern is matched against one of them, and the
places of its groups then hold for all.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

_MASK_DIGITS = str.maketrans("012345678", "999999999")
_JOINT = "\0"


class Shapes:
    def __init__(self, texts: Sequence[str]) -> None:
        self._joined = _JOINT.join(texts)
        if self._joined.count(_JOINT) >= len(texts):
            self._joined = _JOINT.join(text.replace(_JOINT, "") for text in texts)
        if not self._joined.isascii():
            self._joined = unicodedata.normalize("NFKC", self._joined).replace("−", "-")
        self.of_text, shapes = pd.factorize(np.array(self._joined.translate(_MASK_DIGITS).split(_JOINT), object))
        self._lengths = np.fromiter(map(len, shapes), np.int64, len(shapes))
        sizes = self._lengths[self.of_text] + 1
        self._starts = np.cumsum(sizes) - sizes
        one_of_each = np.empty(len(shapes), np.int64)
        one_of_each[self.of_text] = np.arange(len(texts))
        spans = zip(self._starts[one_of_each].tolist(), self._lengths.tolist(), strict=True)
        self.examples = [self._joined[start : start + length] for start, length in spans]

    def __iter__(self) -> Iterator[tuple[str, np.ndarray]]:
        """An example of each shape, with the positions of all the texts that have it."""
        order = np.argsort(self.of_text, kind="stable")
        ends = np.cumsum(np.bincount(self.of_text))
        return zip(self.examples, np.split(order, ends[:-1]), strict=True)

    def whole_numbers(self, members: np.ndarray, span: tuple[int, int]) -> np.ndarray:
        """The digits in `span` of each member."""
        starts, total = self._starts[members], np.zeros(len(members), np.int64)
        for place in range(*span):
            total *= 10
            total += self._bytes[place:].take(starts) - ord("0")
        return total

    def decimals(self, members: np.ndarray, span: tuple[int, int], mark: str) -> np.ndarray:
        """The number in `span` of each member, with `mark` for a decimal mark and any other separator dropped."""
        example = self.examples[self.of_text[members[0]]]
        places = [place for place in range(*span) if example[place] == mark or example[place] not in ".,'’ "]
        characters = self._bytes[self._starts[members, None] + np.array(places)]
        characters[characters == ord(",")] = ord(".")
        with np.errstate(over="ignore"):
            return characters.view(f"S{len(places)}").ravel().astype(np.float64)

    @cached_property
    def _bytes(self) -> np.ndarray:
        return np.frombuffer(self._joined.encode("ascii", "replace"), np.uint8)
