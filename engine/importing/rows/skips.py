"""Records which rows gave no readings, and why."""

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
    """Stands for a run of skipped rows, counted from 0. Where dates run across the sheet, they are columns."""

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
    """Tracks why each row of a sheet was skipped. All start as skipped, so that none can go missing unreported."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._filled = sheet.kinds.max(axis=0, initial=0) > 0
        self._reasons = np.full(sheet.height, _REASONS.index(SkipReason.NO_TABLE), np.int8)

    def mark(self, rows: np.ndarray | slice | list[int], reason: SkipReason | None) -> None:
        """Give these rows a reason, or None if they were used."""
        self._reasons[rows] = _REASONS.index(reason)

    def use(self, first: int, which: np.ndarray) -> None:
        """Mark as used the rows of a mask that starts at row `first`."""
        self._reasons[first : first + len(which)] *= ~which

    def skip(self, first: int, which: np.ndarray, reason: SkipReason) -> None:
        """Give a reason to the rows of a mask that starts at row `first`, unless a table beside this one used them."""
        reasons = self._reasons[first : first + len(which)]
        if which.any():
            reasons[which & (reasons != 0)] = _REASONS.index(reason)

    def skips(self) -> list[Skip]:
        reasons = self._reasons * self._filled
        return [
            Skip(self._sheet.name, run.start, run.stop - 1, reason, self._sheet.transposed)
            for run in runs(reasons)
            if (reason := _REASONS[reasons[run.start]])
        ]
