"""Exports all the plant's readings as one CSV file, as they were imported."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.readings import EXPORT_COLUMNS, Quality
from engine.domain.tags import Tag
from engine.plant.readings import load_readings
from engine.plant.tags import TAGS
from engine.workflows.reports.csv_output import write_csv
from engine.workflows.workspace import Workspace

_ROWS_AT_ONCE = 100_000  # bounds the memory, and the wait for Cancel


def export_readings(workspace: Workspace, out: Path, progress: Progress) -> None:
    """Write the readings tag by tag, so that memory does not grow with the number of tags."""
    write_csv(workspace, _parts(workspace, progress), out)


def _parts(workspace: Workspace, progress: Progress) -> Iterator[pd.DataFrame]:
    yield pd.DataFrame(columns=EXPORT_COLUMNS)
    tags = TAGS.all(workspace.plant)
    for index, tag in enumerate(tags):
        readings = load_readings(workspace.plant, tag)
        for start in range(0, len(readings), _ROWS_AT_ONCE):
            progress.report((index + start / len(readings)) / len(tags), tr("Writing {tag}", tag=tag.name))
            yield _table(tag, readings.iloc[start : start + _ROWS_AT_ONCE])


def _table(tag: Tag, readings: pd.DataFrame) -> pd.DataFrame:
    qualifier = pd.Categorical.from_codes(readings["qualifier"] + 1, ["<", "", ">"])
    quality = pd.Categorical.from_codes(readings["quality"], [quality.name.lower() for quality in Quality])
    return readings.assign(tag=tag.name, unit=tag.unit, qualifier=qualifier, quality=quality)[list(EXPORT_COLUMNS)]
