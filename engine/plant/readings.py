"""Readings, which are only ever appended. Where a time has several, the latest import's is the one that counts."""

import numpy as np
import pandas as pd

from engine.domain.readings import make_readings
from engine.domain.tags import Tag
from engine.plant.encoding import from_stored_times, to_stored_time
from engine.plant.file import PlantFile


def append_readings(plant: PlantFile, tag: Tag, readings: pd.DataFrame, import_id: int) -> None:
    with plant.transaction() as cursor:
        cursor.register("arriving", readings.assign(time=readings["time"].dt.tz_convert(None)))
        cursor.execute(
            "INSERT INTO readings SELECT ?, time, value, qualifier, quality, date_only, ? FROM arriving",
            [tag.id, import_id],
        )
        cursor.unregister("arriving")


def load_readings(
    plant: PlantFile, tag: Tag, start: pd.Timestamp | None = None, end: pd.Timestamp | None = None
) -> pd.DataFrame:
    """The tag's readings from `start` to `end`, both included."""
    query = "SELECT * EXCLUDE (tag_id) FROM readings WHERE tag_id IN ?"
    parameters: list[object] = [[tag.id, *tag.absorbed]]
    for comparison, bound in ((">=", start), ("<=", end)):
        if bound is not None:
            query += f" AND time {comparison} ?"
            parameters.append(to_stored_time(bound))
    with plant.cursor() as cursor:
        stored = cursor.execute(query, parameters).fetchnumpy()
    current = _current_rows(np.asarray(stored["time"]), np.asarray(stored["import_id"]))
    return make_readings(
        from_stored_times(np.asarray(stored["time"])[current], plant.clock.tz),
        *(np.asarray(stored[column])[current] for column in ("value", "qualifier", "quality", "date_only")),
    )


def _current_rows(times: np.ndarray, import_ids: np.ndarray) -> np.ndarray | slice:
    if np.all(times[1:] > times[:-1]):
        return slice(None)
    order = np.lexsort((import_ids, times))
    return order[np.append(times[order][1:] != times[order][:-1], True)]
