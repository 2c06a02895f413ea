"""A table's columns, and what the cells of each one show it to be."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.importing.cells import Column, Sheet, column_letters
from engine.importing.header import Heading
from engine.importing.parameters import recognise_parameter, recognise_place
from engine.importing.roles import Role, role_of
from engine.importing.tables import Table
from engine.importing.texts import Kind
from engine.importing.units import looks_like_unit
from engine.importing.vocabulary import is_word, resource

_SAMPLE = 20_000
_WORDS = 200


@dataclass(frozen=True, eq=False)
class Field:
    """One column of a table, without its header."""

    sheet: Sheet
    at: int
    first_row: int
    heading: Heading
    cells: Column
    counts: np.ndarray
    """Of each `Kind` of cell."""

    @property
    def filled(self) -> int:
        return int(self.counts[1:].sum())

    @property
    def title(self) -> str:
        return self.heading.name or column_letters(self.at)

    def is_mostly(self, *kinds: Kind) -> bool:
        return 2 * int(self.counts[list(kinds)].sum()) > self.filled

    def words(self) -> list[str]:
        """Some of its distinct texts that are neither numbers nor times."""
        if not self.counts[Kind.TEXT]:
            return []
        start = self.cells.take(slice(2 * _SAMPLE))
        cells = start if np.count_nonzero(start.kinds == Kind.TEXT.value) >= _SAMPLE else self.cells
        codes = np.unique(cells.codes[cells.kinds == Kind.TEXT.value][:_SAMPLE])
        return [text for text in dict.fromkeys(cells.texts.at(codes[:_WORDS])) if text not in self.heading.parts]


def fields_of(table: Table) -> list[Field]:
    kinds = table.sheet.kinds[:, table.start : table.stop]
    # Footers and notes would otherwise outvote the few cells of a sparse column.
    if kinds.shape[1] < _SAMPLE:
        is_dated = np.isin(kinds, (Kind.DATE, Kind.CLOCK)).any(axis=0)
        kinds = kinds[:, is_dated] if 2 * is_dated.sum() > kinds.any(axis=0).sum() else kinds
    return [
        Field(
            table.sheet,
            at,
            table.start,
            heading,
            column.take(slice(table.start, table.stop)),
            np.array([np.count_nonzero(kinds[at] == kind.value) for kind in Kind]),
        )
        for at, (heading, column) in enumerate(zip(table.header.headings, table.sheet.columns, strict=True))
    ]


def role_by_cells(found: Field) -> Role:
    """By its heading where its cells bear that out, and otherwise by its cells."""
    role, words = found.heading.role, found.words()
    if role == Role.NONE and found.heading.name.startswith("F_") and found.is_mostly(Kind.TEXT):
        return Role.QUALITY
    if role == Role.SAMPLE_TYPE and words and _share(words, recognise_place) > 0.5:
        return Role.SITE
    if role in (Role.TAG, Role.SITE, Role.UNIT, Role.SAMPLE, Role.QUALITY) and not words:
        numbers = found.cells.take(slice(_SAMPLE)).plain_numbers()
        return Role.NONE if (numbers % 1 > 0).any() else role
    if role in (Role.TAG, Role.NONE) and found.sheet.turned and any(role_of(word) == Role.VALUE for word in words):
        return Role.IGNORED  # "Result" over each sample
    if role == Role.UNIT and not any(map(looks_like_unit, words)) and found.heading.name.lower() == "unit":
        return Role.SITE if any(word[-1].isdigit() for word in words) else role
    if role in (Role.IGNORED, Role.NONE) and words and found.is_mostly(Kind.TEXT):
        marks = resource("quality")["words"]
        if any(word[0] in "<>" for word in words) and set(words) <= {"=", "ND", *marks["below"], *marks["above"]}:
            return Role.QUALIFIER
        is_in_most_rows = found.counts[Kind.TEXT] > found.counts[Kind.BLANK]
        if role == Role.NONE and is_in_most_rows and not any(is_word("state", word) for word in words):
            return _role_by_words(words)
    return role


def _role_by_words(words: list[str]) -> Role:
    short = [word if len(word.split()) <= 4 else "" for word in words]
    if _share(short, looks_like_unit) > 0.5 and any("/" in word for word in words):
        return Role.UNIT
    if _share(short, recognise_parameter) >= 0.5:
        return Role.TAG
    return Role.SITE if _share(short, recognise_place) > 0.5 else Role.NONE


def _share(words: list[str], test: Callable[[str], object]) -> float:
    return sum(bool(test(word)) for word in words) / len(words)
