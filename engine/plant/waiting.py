"""Files whose readings are not in the plant yet, since they wait on an answer or were refused."""

from dataclasses import dataclass

import pandas as pd

from engine.plant.records import Records


@dataclass(frozen=True)
class HeldFile:
    path: str
    since: pd.Timestamp
    folder: str = ""
    """The watched folder that it lies in; empty for an import by hand."""
    tag_ids: tuple[int, ...] = ()
    """The tags whose readings wait. If the file could not be read at all, any tag from its folder may be one."""


HELD_FILES = Records("held file", HeldFile)
"""By path."""
