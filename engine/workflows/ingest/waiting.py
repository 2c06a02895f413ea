"""Keeps the record of files that wait. Each stays on it until it is imported, set aside, superseded or gone."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from engine.domain.errors import ClearwellError
from engine.domain.imports import FileVersion, HeldFile, HeldReading
from engine.domain.language import tr
from engine.domain.measurements.readings import stated_times
from engine.importing.tags.series import same_values
from engine.plant.file import PlantFile
from engine.plant.imports import DEALT_WITH, HELD_FILES
from engine.workflows.workspace import Workspace

# About this many of a file's waiting readings are recorded. It is a judgement: enough to know them again, in a small
# record.
_READINGS_NOTED = 50


def waiting_files(workspace: Workspace) -> list[HeldFile]:
    """List the files that wait, the one that has waited longest first."""
    return sorted(HELD_FILES.all(workspace.plant), key=lambda held: held.since)


def set_aside(workspace: Workspace, path: Path) -> None:
    """Stop waiting for a file's readings. In a watched folder it is left alone until it changes."""
    with workspace.plant.transaction():
        held = HELD_FILES.get(workspace.plant, str(path.absolute())) or HELD_FILES.get(workspace.plant, path.name)
        if held is None:
            raise ClearwellError(tr("{file} is not one of the files that wait to be imported.", file=path))
        release(workspace.plant, held, held.version)


def hold(plant: PlantFile, held: HeldFile) -> None:
    """Record that a file waits. One that was waiting already keeps its place."""
    earlier = HELD_FILES.get(plant, held.path)
    if earlier:
        stored_before = earlier.import_id if earlier.version == held.version else None
        held = replace(held, since=earlier.since, import_id=held.import_id or stored_before)
    if held != earlier:
        HELD_FILES.put(plant, held.path, held)


def release(plant: PlantFile, held: HeldFile, dealt_with: FileVersion | None = None) -> None:
    """Take a file off the record, and keep its watched folder from trying the version `dealt_with` again."""
    with plant.transaction():
        HELD_FILES.remove(plant, held.path)
        if held.folder and dealt_with:
            DEALT_WITH.put(plant, held.path, dealt_with)


def release_superseded(plant: PlantFile, others: Iterable[HeldFile], brought: Mapping[int, pd.DataFrame]) -> None:
    """Release each file whose waiting readings are all among those that another has `brought`, by tag id."""
    for held in others:
        if held.readings and all(_is_among(reading, brought) for reading in held.readings):
            release(plant, held, held.version)


def gone_files(files: Iterable[HeldFile]) -> list[HeldFile]:
    """List those that were deleted or moved. A file on a share or a drive that is out of reach may still be there."""
    return [held for held in files if _is_gone(Path(held.path))]


def release_gone_files(workspace: Workspace) -> None:
    """Stop waiting for the files that were imported by hand and have since gone."""
    for held in gone_files(held for held in waiting_files(workspace) if not held.folder):
        release(workspace.plant, held)


def note_readings(held: Mapping[int, pd.DataFrame]) -> tuple[HeldReading, ...]:
    """Pick the readings to record of those that wait, by tag id: all of a few, or else an even spread."""
    noted = []
    for tag_id, readings in held.items():
        count = min(len(readings), max(2, _READINGS_NOTED // len(held)))
        spread = readings.iloc[np.linspace(0, len(readings) - 1, count).astype(int)]
        noted += [
            HeldReading(tag_id, *pair) for pair in zip(stated_times(spread["time"]), spread["value"], strict=True)
        ]
    return tuple(noted)


def version_of(path: Path, folder: str) -> FileVersion | None:
    """Return the file's present version, or None if it cannot be reached."""
    try:
        status = path.stat()
    except OSError:
        return None
    return FileVersion(str(path), folder, status.st_size, status.st_mtime_ns)


def _is_among(reading: HeldReading, brought: Mapping[int, pd.DataFrame]) -> bool:
    if (readings := brought.get(reading.tag_id)) is None:
        return False
    first, last = readings["time"].searchsorted([reading.time, reading.time + pd.Timedelta(milliseconds=1)])
    return bool(same_values(readings["value"].to_numpy()[first:last], reading.value).any())


def _is_gone(path: Path) -> bool:
    try:
        return not path.exists() and Path(path.anchor).exists()
    except OSError:
        return False
