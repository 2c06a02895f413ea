"""Describes a table's columns, and tells each one's role from its cells."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.domain.quantities.parameters import recognise_parameter, recognise_place
from engine.domain.quantities.units import looks_like_unit
from engine.domain.vocabulary import is_word, resource
from engine.importing.cells.sheet import Column, Sheet, column_letters
from engine.importing.cells.texts import CellKind
from engine.importing.layout.header import Heading
from engine.importing.layout.roles import ColumnRole, role_of
from engine.importing.layout.tables import Table

# A column's role is judged on this many cells and distinct words. Both are judgements, which bound a large file's time.
_SAMPLE = 20_000
_WORDS = 200


@dataclass(frozen=True, eq=False)
class Field:
    """Holds one column of a table: its heading, and the cells below it."""

    sheet: Sheet
    at: int
    first_row: int
    heading: Heading
    cells: Column
    counts: np.ndarray
    """Of each `CellKind` of cell."""

    @property
    def filled(self) -> int:
        return int(self.counts[1:].sum())

    @property
    def title(self) -> str:
        return self.heading.name or column_letters(self.at)

    def is_mostly(self, *kinds: CellKind) -> bool:
        return 2 * int(self.counts[list(kinds)].sum()) > self.filled

    def words(self) -> list[str]:
        """Return a sample of its distinct texts that are neither numbers nor times."""
        if not self.counts[CellKind.TEXT]:
            return []
        start = self.cells.take(slice(2 * _SAMPLE))
        cells = start if np.count_nonzero(start.kinds == CellKind.TEXT.value) >= _SAMPLE else self.cells
        codes = np.unique(cells.codes[cells.kinds == CellKind.TEXT.value][:_SAMPLE])
        return [text for text in dict.fromkeys(cells.texts.at(codes[:_WORDS])) if text not in self.heading.parts]


def fields_of(table: Table) -> list[Field]:
    kinds = table.sheet.kinds[:, table.start : table.stop]
    # Footers and notes would otherwise outvote the few cells of a sparse column.
    if kinds.shape[1] < _SAMPLE:
        is_dated = np.isin(kinds, (CellKind.DATE, CellKind.CLOCK)).any(axis=0)
        kinds = kinds[:, is_dated] if 2 * is_dated.sum() > kinds.any(axis=0).sum() else kinds
    return [
        Field(
            table.sheet,
            at,
            table.start,
            heading,
            column.take(slice(table.start, table.stop)),
            np.array([np.count_nonzero(kinds[at] == kind.value) for kind in CellKind]),
        )
        for at, (heading, column) in enumerate(zip(table.header.headings, table.sheet.columns, strict=True))
    ]


def role_by_cells(found: Field) -> ColumnRole:
    """Return a column's role: that of its heading if its cells bear it out, and otherwise that of its cells."""
    role, words = found.heading.role, found.words()
    if role == ColumnRole.NONE and found.heading.name.startswith("F_") and found.is_mostly(CellKind.TEXT):
        return ColumnRole.QUALITY
    if role == ColumnRole.SAMPLE_TYPE and words and _share(words, recognise_place) > 0.5:
        return ColumnRole.SITE
    if role in (ColumnRole.TAG, ColumnRole.SITE, ColumnRole.UNIT, ColumnRole.SAMPLE, ColumnRole.QUALITY) and not words:
        numbers = found.cells.take(slice(_SAMPLE)).plain_numbers()
        return ColumnRole.NONE if (numbers % 1 > 0).any() else role
    if (
        role in (ColumnRole.TAG, ColumnRole.NONE)
        and found.sheet.transposed
        and any(role_of(word) == ColumnRole.VALUE for word in words)
    ):
        return ColumnRole.IGNORED  # "Result" over each sample
    if role == ColumnRole.UNIT and not any(map(looks_like_unit, words)) and found.heading.name.lower() == "unit":
        return ColumnRole.SITE if any(word[-1].isdigit() for word in words) else role
    if role in (ColumnRole.IGNORED, ColumnRole.NONE) and words and found.is_mostly(CellKind.TEXT):
        marks = resource("quality")["words"]
        if any(word[0] in "<>" for word in words) and set(words) <= {"=", "ND", *marks["below"], *marks["above"]}:
            return ColumnRole.QUALIFIER
        is_in_most_rows = found.counts[CellKind.TEXT] > found.counts[CellKind.BLANK]
        if role == ColumnRole.NONE and is_in_most_rows and not any(is_word("state", word) for word in words):
            return _role_by_words(words)
    return role


def _role_by_words(words: list[str]) -> ColumnRole:
    short = [word if len(word.split()) <= 4 else "" for word in words]
    if _share(short, looks_like_unit) > 0.5 and any("/" in word for word in words):
        return ColumnRole.UNIT
    if _share(short, recognise_parameter) >= 0.5:
        return ColumnRole.TAG
    return ColumnRole.SITE if _share(short, recognise_place) > 0.5 else ColumnRole.NONE


def _share(words: list[str], test: Callable[[str], object]) -> float:
    return sum(bool(test(word)) for word in words) / len(words)
