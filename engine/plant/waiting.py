"""Files whose readings are not in the plant yet, since they wait on an answer or were refused."""

from dataclasses import dataclass

import pandas as pd

from engine.plant.records import Records


@dataclass(frozen=True)
class FileVersion:
    path: str
    folder: str
    size: int
    modified: int


@dataclass(frozen=True)
class HeldReading:
    tag_id: int
    time: pd.Timestamp
    value: float


@dataclass(frozen=True)
class HeldFile:
    path: str
    since: pd.Timestamp
    folder: str = ""
    """The watched folder that it lies in; empty for an import by hand."""
    tag_ids: tuple[int, ...] = ()
    """The tags whose readings wait. If the file could not be read at all, any tag from its folder may be one."""
    reason: str = ""
    """The question or the refusal, with the file's name."""
    version: FileVersion | None = None
    """The file as it was when it was last tried."""
    import_id: int | None = None
    """The import that stored the rest of that version."""
    readings: tuple[HeldReading, ...] = ()
    """The readings that wait, or a spread of them, by which a later export of the same ones is known."""


HELD_FILES = Records("held file", HeldFile)
"""By path."""

DEALT_WITH = Records("folder file", FileVersion)
"""By path, the version of each file in a watched folder that was last imported or set aside."""
