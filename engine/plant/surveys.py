"""Questions about many readings that the database answers without handing the readings over."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.domain.tags import Tag
from engine.plant.encoding import from_stored_times, to_stored_time
from engine.plant.file import PlantFile

_MOST_COMPARED = 400_000


def nth_time(
    plant: PlantFile,
    tags: Sequence[Tag],
    count: int,
    start: pd.Timestamp | None = None,
    end: pd.Timestamp | None = None,
    *,
    backwards: bool = False,
) -> pd.Timestamp | None:
    """The time of these tags' `count`th reading in the range, or of the furthest if there are fewer."""
    ids = ", ".join(str(int(number)) for tag in tags for number in (tag.id, *tag.absorbed))
    if not ids:
        return None
    within, bounds = _within(start, end)
    order = "DESC" if backwards else "ASC"
    query = f"SELECT time FROM readings WHERE tag_id IN ({ids}) AND {within} ORDER BY time {order} LIMIT {int(count)}"
    rows = plant.rows(query, bounds)
    return from_stored_times(np.array(rows[-1], "datetime64[us]"), plant.clock.tz)[0] if rows else None


def count_readings(plant: PlantFile, start: pd.Timestamp | None = None, end: pd.Timestamp | None = None) -> int:
    """Of all tags, corrected values included."""
    within, bounds = _within(start, end)
    return plant.rows(f"SELECT count(*) FROM readings WHERE {within}", bounds)[0][0]


def ids_with_zeros(plant: PlantFile, start: pd.Timestamp | None, end: pd.Timestamp | None) -> set[int]:
    within, bounds = _within(start, end)
    return {
        number for (number,) in plant.rows(f"SELECT DISTINCT tag_id FROM readings WHERE value = 0 AND {within}", bounds)
    }


def lookalike_ids(plant: PlantFile, start: pd.Timestamp | None, end: pd.Timestamp | None) -> set[tuple[int, int]]:
    """Pairs, both ways round, that share four changing values in a row at a sample of times: perhaps copies."""
    within, bounds = _within(start, end)
    query = f"""
        WITH marks AS (
            SELECT tag_id, hash(time, list(value) OVER (past ROWS 3 PRECEDING)) AS mark
            FROM readings WHERE {within} AND hash(time) % ? = 0
            WINDOW past AS (PARTITION BY tag_id ORDER BY time)
            QUALIFY value <> lag(value, 1) OVER past AND value <> lag(value, 3) OVER past AND value <> 0
        )
        SELECT DISTINCT one.tag_id, other.tag_id FROM marks AS one JOIN marks AS other USING (mark)
        WHERE one.tag_id <> other.tag_id
    """
    return set(plant.rows(query, [*bounds, count_readings(plant, start, end) // _MOST_COMPARED + 1]))


def _within(start: pd.Timestamp | None, end: pd.Timestamp | None) -> tuple[str, list[object]]:
    given = {test: bound for test, bound in (("time >= ?", start), ("time <= ?", end)) if bound is not None}
    return " AND ".join(given) or "true", [to_stored_time(bound) for bound in given.values()]
