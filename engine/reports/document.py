"""A report as both writers see it. Every string is plain text, already in the reader's language."""

from dataclasses import dataclass, field
from datetime import date
from typing import TypeAlias

import pandas as pd

from engine.domain.watching.alarms import AlarmKind
from engine.domain.watching.limits import LimitLine


@dataclass(frozen=True)
class MarkedCell:
    """A value that stands out by a symbol and by its ground, so that it does in black and white too."""

    value: str | int | float
    kind: AlarmKind | None
    """A breach, a warning of one, or missing data. With None, nothing stands out."""
    digits: int = 3
    """Significant ones, where the column does not set the decimals."""


Cell: TypeAlias = str | int | float | pd.Timestamp | date | MarkedCell | None


@dataclass(frozen=True)
class ReportColumn:
    heading: str
    width: int = 12
    """In characters, roughly."""
    decimals: int | None = None
    """None shows a measurement's significant digits."""


@dataclass(frozen=True)
class ReportTable:
    title: str
    columns: tuple[ReportColumn, ...]
    rows: tuple[tuple[Cell, ...], ...]
    repeats_first_column: bool = False
    """If it is too wide for a page it is printed in parts, each of which begins with that column."""

    @property
    def numeric(self) -> list[bool]:
        """Tell which columns hold numbers, and so are aligned on the right."""
        columns = range(len(self.columns))
        return [any(isinstance(marked(row[at]).value, int | float) for row in self.rows) for at in columns]


@dataclass(frozen=True)
class ReportChart:
    """A trend of readings, a forecast or both. Its times are naive, as the plant's clocks show them."""

    title: str
    unit: str
    start: pd.Timestamp
    end: pd.Timestamp
    readings: pd.Series
    """By time. A NaN breaks the line."""
    forecast: pd.DataFrame = field(default_factory=lambda: pd.DataFrame({"median": [], "lower": [], "upper": []}))
    """By time: `median`, `lower` and `upper`. It may have no rows."""
    limits: tuple[LimitLine, ...] = ()
    readings_name: str = ""
    """What the key calls them, if not just readings."""
    are_samples: bool = False
    """The readings are drawn as points, with no line through the time between them."""
    figures: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))
    """Each averaging period's figure at its start and at its end, with a NaN between periods."""
    exceedances: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))
    """The points to mark, by time."""


@dataclass(frozen=True)
class Banner:
    """A report's conclusion, set large."""

    text: str
    kind: AlarmKind | None


@dataclass(frozen=True)
class Footnote:
    text: str


@dataclass(frozen=True)
class SignatureLines:
    """Lines to fill in by hand, under the statement that is signed."""

    statement: str
    labels: tuple[str, ...]


Block = str | ReportTable | ReportChart | Banner | Footnote | SignatureLines
"""A string is a paragraph."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]
    starts_page: bool = False
    fits_page: bool = False
    """It is made smaller, if need be, to end on the page on which it begins."""


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    notice: str
    """Shown on every page and sheet, unless empty."""
    sections: tuple[Section, ...]


def marked(cell: Cell) -> MarkedCell:
    """Give a cell's text or number with its mark, if it has one. A time or an empty cell gives no text."""
    if isinstance(cell, MarkedCell):
        return cell
    return MarkedCell(cell if isinstance(cell, str | int | float) else "", None)
