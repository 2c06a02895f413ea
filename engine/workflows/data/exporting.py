"""Exports all the plant's readings as one CSV file, as they were imported."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from engine.domain.clock import PlantClock
from engine.domain.language import tr
from engine.domain.measurements.readings import DATE_ONLY_COLUMN, DATE_ONLY_MARK, EXPORT_COLUMNS, Qualifier, Quality
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.plant.queries import has_date_only_results
from engine.plant.readings import load_readings
from engine.plant.tags import TAGS
from engine.workflows.reports.csv_output import csv_line, iso_times, write_csv_text
from engine.workflows.workspace import Workspace

_ROWS_AT_ONCE = 200_000  # bounds the memory, and the wait for Cancel


def export_readings(workspace: Workspace, out: Path, progress: Progress) -> None:
    """Write the readings tag by tag, so that memory does not grow with the number of tags.

    If any result has a date but no time, a further column marks those, so that an import gives the same readings.
    """
    write_csv_text(workspace, _pieces(workspace, progress), out)


def _pieces(workspace: Workspace, progress: Progress) -> Iterator[str]:
    marks_dates = has_date_only_results(workspace.plant)
    yield csv_line([*EXPORT_COLUMNS, *[DATE_ONLY_COLUMN] * marks_dates]) + "\n"
    tags = TAGS.all(workspace.plant)
    for index, tag in enumerate(tags):
        readings = load_readings(workspace.plant, tag)
        for start in range(0, len(readings), _ROWS_AT_ONCE):
            progress.report((index + start / len(readings)) / len(tags), tr("Writing {tag}", tag=tag.name))
            yield _lines(tag, readings.iloc[start : start + _ROWS_AT_ONCE], workspace.clock, marks_dates)


def _lines(tag: Tag, readings: pd.DataFrame, clock: PlantClock, marks_dates: bool) -> str:
    """Join each line from pieces that are written only once, which is many times faster than `to_csv`."""
    endings = [
        csv_line(["", tag.unit, qualifier.mark.strip(), quality.name.lower(), *[mark] * marks_dates]) + "\n"
        for qualifier, quality, mark in product(Qualifier, Quality, ("", DATE_ONLY_MARK))
    ]
    ending = ((readings["qualifier"] - min(Qualifier)) * len(Quality) + readings["quality"]) * 2 + readings["date_only"]
    codes, values = pd.factorize(readings["value"].to_numpy())
    pieces = np.empty((len(readings), 4), object)
    pieces[:, 0] = iso_times(readings["time"], clock)
    pieces[:, 1] = csv_line(["", tag.name, ""])
    pieces[:, 2] = np.array(list(map(repr, values.tolist())), object)[codes]
    pieces[:, 3] = np.array(endings, object)[ending]
    return "".join(pieces.ravel().tolist())
