"""What the record of imports says to the alarms: which readings are new, and how each source delivers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.alarms.faults import Source
from engine.plant.encoding import from_stored_times
from engine.plant.file import PlantFile
from engine.plant.records import Records

FORGOTTEN_FOLDERS = Records("forgotten folder", int)
"""By path, the last import before the plant stopped watching it."""

_TYPED = "typed"
_RECENT_DELIVERIES = 400


@dataclass(frozen=True)
class ImportMark:
    """A point in the plant's history of imports."""

    last: int
    undone: int


def import_mark(plant: PlantFile) -> ImportMark:
    [(last, undone)] = plant.rows("SELECT max(id), count_if(undone) FROM imports")
    return ImportMark(last or 0, undone or 0)


def earliest_since(plant: PlantFile, tag_ids: Sequence[int], mark: ImportMark) -> pd.Timestamp | None:
    """The earliest reading of these tags that has been added or corrected since the mark."""
    query = "SELECT min(earliest) FROM import_tags WHERE tag_id IN ? AND import_id > ?"
    return _time(plant, query, [list(tag_ids), mark.last])


def undone_among(plant: PlantFile, import_ids: Sequence[int]) -> set[int]:
    rows = plant.rows("SELECT id FROM imports WHERE undone AND id IN ?", [list(import_ids)]) if import_ids else []
    return {number for (number,) in rows}


def source_reaches(plant: PlantFile, tag_ids: Sequence[int]) -> pd.Timestamp | None:
    """The newest reading, of any tag, from the source that last brought these tags something."""
    query = """
        SELECT max(latest) FROM import_tags JOIN imports ON id = import_id
        WHERE source <> $2 AND latest <= imported_at + INTERVAL 1 DAY
            AND source = (SELECT arg_max(source, id) FROM imports JOIN import_tags ON id = import_id WHERE tag_id IN $1)
    """
    return _time(plant, query, [list(tag_ids), _TYPED])


def sources(plant: PlantFile) -> list[Source]:
    """Each layout of export, by hand or from one folder, that some tag's newest readings still come from."""
    rows = plant.rows(
        """
        WITH newest AS (
            SELECT arg_max(import_id, latest) AS id FROM import_tags
            WHERE import_id NOT IN (SELECT id FROM imports WHERE source = $1) GROUP BY tag_id
        )
        SELECT folder, arg_max(source_label, id), max(id), arg_max(imported_at, id, $2)
        FROM imports WHERE NOT undone
        GROUP BY folder, source HAVING bool_or(id IN (FROM newest)) ORDER BY max(id)
        """,
        [_TYPED, _RECENT_DELIVERIES],
    )
    return [
        Source(label, folder, list(from_stored_times(np.array(times[::-1], "datetime64[us]"), plant.clock.tz)))
        for folder, label, last, times in rows
        if not folder or last > (FORGOTTEN_FOLDERS.get(plant, folder) or 0)
    ]


def _time(plant: PlantFile, query: str, parameters: Sequence[object]) -> pd.Timestamp | None:
    [(time,)] = plant.rows(query, parameters)
    return time and from_stored_times(np.array([time], "datetime64[us]"), plant.clock.tz)[0]
