"""Queries about many readings that the database answers without handing the readings over."""

from collections.abc import Sequence

import pandas as pd

from engine.domain.measurements.tags import Tag
from engine.plant.database.encoding import DATE_ONLY_BIT, from_stored_times, to_stored_time
from engine.plant.file import PlantFile

_MOST_COMPARED = 120_000  # readings sampled in the search for copies; a judgement that keeps it quick on a large plant
_SPARSE = 500  # a tag with no more readings than this is compared whole, since a sample would miss lab results
_JITTER = 0.02  # a judgement of how far a dead instrument's signal still wobbles, as a share of its level


def nth_reading_time(
    plant: PlantFile,
    tags: Sequence[Tag],
    count: int,
    start: pd.Timestamp | None = None,
    end: pd.Timestamp | None = None,
    *,
    backwards: bool = False,
) -> pd.Timestamp | None:
    """Find the time of these tags' `count`th reading in the range, or of the furthest if there are fewer."""
    if not tags:
        return None
    within, bounds = time_condition(start, end)
    order = "DESC" if backwards else "ASC"
    query = f"SELECT time FROM readings WHERE {tag_condition(tags)} AND {within} ORDER BY time {order}"
    rows = plant.rows(f"{query} LIMIT {int(count)}", bounds)
    return from_stored_times(rows[-1], plant.clock.tz)[0] if rows else None


def still_since(plant: PlantFile, tag: Tag, start: pd.Timestamp, end: pd.Timestamp) -> pd.Timestamp | None:
    """Find when a tag came to rest, if from `start` to `end` it moved by no more than an instrument's jitter."""
    own, (within, bounds) = f"FROM readings WHERE {tag_condition([tag])}", time_condition(start, end)
    [(lowest, highest)] = plant.rows(f"SELECT min(value), max(value) {own} AND {within}", bounds)
    if lowest is None or highest - lowest > _JITTER * abs(highest):
        return None
    query = f"SELECT coalesce(max(time) FILTER (value NOT BETWEEN ? AND ?), min(time)) {own} AND time <= ?"
    [row] = plant.rows(query, [lowest, highest, bounds[1]])
    return from_stored_times(row, start.tz)[0]


def count_readings(plant: PlantFile) -> int:
    """Count the readings of all tags, corrected values included."""
    return plant.rows("SELECT count(*) FROM readings")[0][0]


def has_date_only_results(plant: PlantFile) -> bool:
    return bool(plant.rows(f"SELECT 1 FROM readings WHERE marks >= {DATE_ONLY_BIT} LIMIT 1"))


def ids_with_zeros(plant: PlantFile, start: pd.Timestamp | None, end: pd.Timestamp | None) -> set[int]:
    within, bounds = time_condition(start, end)
    rows = plant.rows(f"SELECT DISTINCT tag_id FROM readings WHERE value = 0 AND {within}", bounds)
    return {number for (number,) in rows}


def lookalike_ids(plant: PlantFile, start: pd.Timestamp | None, end: pd.Timestamp | None) -> set[tuple[int, int]]:
    """Find pairs, both ways round, that may be copies: in a sample they share four changing values in a row."""
    within, bounds = time_condition(start, end)
    counts = dict[int, int](plant.rows(f"SELECT tag_id, count(*) FROM readings WHERE {within} GROUP BY ALL", bounds))
    query = f"""
        WITH marks AS (
            SELECT tag_id, hash(
                time, value, lag(value) OVER past, lag(value, 2) OVER past, lag(value, 3) OVER past
            ) AS mark
            FROM readings WHERE {within} AND hash(time) % ? = 0 AND tag_id IN ?
            WINDOW past AS (PARTITION BY tag_id ORDER BY time)
            QUALIFY value <> lag(value) OVER past AND value <> lag(value, 3) OVER past AND value <> 0
        )
        SELECT DISTINCT one.tag_id, other.tag_id FROM marks AS one JOIN marks AS other USING (mark)
        WHERE one.tag_id <> other.tag_id
    """
    sparse = [number for number, count in counts.items() if count <= _SPARSE]
    samples = (sum(counts.values()) // _MOST_COMPARED + 1, list(counts)), (1, sparse)
    return {pair for one_in, ids in samples if len(ids) > 1 for pair in plant.rows(query, [*bounds, one_in, ids])}


def tag_condition(tags: Sequence[Tag]) -> str:
    # The ids are written out, since only then does DuckDB skip the blocks that hold none of them.
    ids = ", ".join(f"{number:d}" for tag in tags for number in tag.stored_ids)
    return f"tag_id IN ({ids})"


def time_condition(start: pd.Timestamp | None, end: pd.Timestamp | None) -> tuple[str, list[object]]:
    given = {test: bound for test, bound in (("time >= ?", start), ("time <= ?", end)) if bound is not None}
    return " AND ".join(given) or "true", [to_stored_time(bound) for bound in given.values()]
