"""Defines what reading a file returns."""

from dataclasses import dataclass

import pandas as pd

from engine.domain.imports import Source
from engine.domain.measurements.tags import Tag
from engine.importing.rows.skips import Skip


@dataclass(frozen=True, eq=False)
class TagReadings:
    tag: Tag
    """Not yet stored. `imported_as` holds its name with its site or place."""
    readings: pd.DataFrame
    read_as: str = ""
    """The name that the file gives it, by which answers about it are keyed."""


@dataclass(frozen=True, eq=False)
class FileReadings:
    source: Source
    tags: tuple[TagReadings, ...]
    sites: tuple[str, ...]
    """All that the file has, kept or not."""
    skips: tuple[Skip, ...]
    notes: tuple[str, ...]
    answers: dict[str, str]
    """To be remembered for this source."""
    by_wall_clock: bool
    """Whether its times leave open which pass of the autumn hour they are of."""
    unused_answers: frozenset[str] = frozenset()
    """The keys of the given answers that nothing in the file has taken, or has borne out."""
    overruled_answers: frozenset[str] = frozenset()
    """The keys of the given answers that some of the file's own cells go against."""
