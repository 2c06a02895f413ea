"""An import is one file's visit to the plant."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Source:
    """Files of one layout: the same export, day after day."""

    key: str
    label: str


@dataclass(frozen=True)
class Coverage:
    """How many readings there are, and from when to when."""

    earliest: pd.Timestamp
    latest: pd.Timestamp
    count: int


@dataclass(frozen=True)
class Import:
    id: int
    """Only ever grows, and is not used again after an undo."""
    imported_at: pd.Timestamp
    file: str
    folder: str
    """The watched folder that it came from; empty for an import by hand."""
    source: Source
    undone: bool
    tag_ids: tuple[int, ...]
    added: int
    corrected: int
    earliest: pd.Timestamp | None
    latest: pd.Timestamp | None
