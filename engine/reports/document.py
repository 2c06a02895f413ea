"""A report as both writers see it. Every string is plain text, already in the reader's language."""

from dataclasses import dataclass
from typing import TypeAlias

import pandas as pd

from engine.domain.limits import LimitLine

Cell: TypeAlias = str | int | float | pd.Timestamp | None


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

    @property
    def numeric(self) -> list[bool]:
        """Tell which columns hold numbers, and so are aligned on the right."""
        return [any(isinstance(row[at], int | float) for row in self.rows) for at in range(len(self.columns))]


@dataclass(frozen=True)
class ReportChart:
    """A trend of readings, a forecast or both. Its times are naive, as the plant's clocks show them."""

    title: str
    unit: str
    start: pd.Timestamp
    end: pd.Timestamp
    readings: pd.Series
    """By time. A NaN breaks the line."""
    forecast: pd.DataFrame
    """By time: `median`, `lower` and `upper`. It may have no rows."""
    limits: tuple[LimitLine, ...]


Block = str | ReportTable | ReportChart
"""A string is a paragraph."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    notice: str
    """Shown on every page and sheet, unless empty."""
    sections: tuple[Section, ...]
