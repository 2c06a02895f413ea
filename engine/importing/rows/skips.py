"""Which rows gave no readings, and why."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from engine.domain.language import tr, translatable
from engine.importing.arrays import runs
from engine.importing.cells.sheet import Sheet, column_letters


class SkipReason(Enum):
    NO_TABLE = translatable("not part of a table of readings")
    REPEATED_HEADER = translatable("a title or header within the table")
    SUMMARY = translatable("an average, total or other summary")
    NO_TIME = translatable("no valid date or time")
    NO_SUCH_TIME = translatable("a time that the clock change skipped")
    NO_VALUE = translatable("no value")
    NO_NAME = translatable("no tag or site name")
    NOT_A_TAG = translatable("a message of the logging system")
    QUALITY_CONTROL = translatable("a quality-control sample")
    SHIFTED = translatable("more values than there are headings")
    SAME_TIME = translatable("another row has a different value for the same time")
    SITE_LEFT_OUT = translatable("a site that was left out")


_REASONS = (None, *SkipReason)


@dataclass(frozen=True)
class Skip:
    """A run of rows, counted from 0. Where dates run across the sheet they are columns."""

    sheet: str
    first: int
    last: int
    reason: SkipReason
    across: bool = False

    @property
    def count(self) -> int:
        return self.last - self.first + 1

    def describe_place(self) -> str:
        if self.across:
            first, last = column_letters(self.first), column_letters(self.last)
            if first == last:
                return tr("column {first}", first=first)
            return tr("columns {first}–{last}", first=first, last=last)
        if self.count == 1:
            return tr("row {first}", first=self.first + 1)
        return tr("rows {first}–{last}", first=self.first + 1, last=self.last + 1)


class SkippedRows:
    """Every row that holds anything starts as skipped, so that none can go missing unreported."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._filled = sheet.kinds.max(axis=0, initial=0) > 0
        self._fates = np.full(sheet.height, _REASONS.index(SkipReason.NO_TABLE), np.int8)

    def mark(self, rows: np.ndarray | slice | list[int], reason: SkipReason | None) -> None:
        """None for rows that were used."""
        self._fates[rows] = _REASONS.index(reason)

    def use(self, first: int, which: np.ndarray) -> None:
        """The rows of a mask that starts at `first` gave readings."""
        self._fates[first : first + len(which)] *= ~which

    def skip(self, first: int, which: np.ndarray, reason: SkipReason) -> None:
        """The rows of a mask that starts at `first`, unless another table beside this one has used them."""
        fates = self._fates[first : first + len(which)]
        if which.any():
            fates[which & (fates != 0)] = _REASONS.index(reason)

    def skips(self) -> list[Skip]:
        fates = self._fates * self._filled
        return [
            Skip(self._sheet.name, run.start, run.stop - 1, reason, self._sheet.turned)
            for run in runs(fates)
            if (reason := _REASONS[fates[run.start]])
        ]


def describe_cell(sheet: Sheet, row: int, column: int) -> str:
    if sheet.turned:
        row, column = column, row
    place = tr("row {row}, column {column}", row=row + 1, column=column_letters(column))
    return tr('sheet "{sheet}", {place}', sheet=sheet.name, place=place) if sheet.name else place
