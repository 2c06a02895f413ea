"""What the record of imports says to the alarms: which readings are new, and how each source and tag is delivered."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from engine.alarms.faults.silence import Arrivals, SourceHistory
from engine.domain.imports import LAB_SHEET, TYPED_IN
from engine.plant.database.encoding import from_stored_times
from engine.plant.file import PlantFile
from engine.plant.imports import IMPORTS
from engine.plant.records import Records

FORGOTTEN_FOLDERS = Records("forgotten folder", int)
"""By the name of a live source that was removed, the last import before then."""

_RECENT_DELIVERIES = 400  # enough to hold twenty gaps, though files come in bursts


@dataclass(frozen=True)
class ImportMark:
    """A point in the plant's history of imports."""

    last: int
    undone: int


def import_mark(plant: PlantFile) -> ImportMark:
    [(last, undone)] = plant.rows("SELECT max(id), count_if(undone) FROM imports")
    return ImportMark(last or 0, undone or 0)


def earliest_since(plant: PlantFile, tag_ids: Sequence[int], mark: ImportMark) -> pd.Timestamp | None:
    """Find the earliest reading of these tags that has been added or corrected since the mark."""
    query = "SELECT min(earliest) FROM import_tags WHERE tag_id IN ? AND import_id > ?"
    [(time,)] = plant.rows(query, [list(tag_ids), mark.last])
    return time and from_stored_times([time], plant.clock.tz)[0]


def spans_since(plant: PlantFile, mark: ImportMark) -> dict[int, tuple[pd.Timestamp, pd.Timestamp]]:
    """Give, by stored id, the earliest and the latest reading that has been added or corrected since the mark."""
    query = "SELECT tag_id, min(earliest), max(latest) FROM import_tags WHERE import_id > ? GROUP BY tag_id"
    rows = plant.rows(query, [mark.last])
    earliest, latest = (from_stored_times([row[column] for row in rows], plant.clock.tz) for column in (1, 2))
    return {row[0]: span for row, span in zip(rows, zip(earliest, latest, strict=True), strict=True)}


def typed_times(plant: PlantFile, tag_ids: Sequence[int]) -> pd.DatetimeIndex:
    """Give the times of the results that were typed in for these tags, singly or on a lab sheet."""
    query = """
        SELECT id, earliest, latest FROM import_tags JOIN imports ON id = import_id
        WHERE tag_id IN ? AND source = ? AND (added = 1 AND corrected = 0 OR added > 0 AND source_label = ?)
    """
    rows = plant.rows(query, [list(tag_ids), TYPED_IN.key, LAB_SHEET.label])
    times = [earliest for _, earliest, latest in rows if earliest == latest]
    if sheets := [number for number, earliest, latest in rows if earliest != latest]:
        query = "SELECT time FROM readings WHERE tag_id IN ? AND import_id IN ?"
        times += [time for (time,) in plant.rows(query, [list(tag_ids), sheets])]
    return from_stored_times(times, plant.clock.tz)


def typed_tag_ids(plant: PlantFile) -> set[int]:
    query = "SELECT DISTINCT tag_id FROM import_tags JOIN imports ON id = import_id WHERE source = ?"
    return {number for (number,) in plant.rows(query, [TYPED_IN.key])}


def undone_among(plant: PlantFile, import_ids: Sequence[int]) -> set[int]:
    rows = plant.rows("SELECT id FROM imports WHERE undone AND id IN ?", [list(import_ids)]) if import_ids else []
    return {number for (number,) in rows}


def arrivals_of(plant: PlantFile, tag_ids: Sequence[int]) -> Arrivals | None:
    """Tell how one tag, under any of its ids, has been delivered lately. None if it never was."""
    rows = plant.rows(_ARRIVALS, [list(tag_ids), _RECENT_DELIVERIES])
    if not rows:
        return None
    ids, deliveries, newest, newest_of_any, keys, folders = zip(*rows, strict=True)
    parameters = [ids[-1], keys[-1], folders[-1], TYPED_IN.key]
    [reaches] = plant.cached_rows(IMPORTS, _OTHERS_REACH, parameters) if keys[-1] != TYPED_IN.key else [(None, None)]
    since, ever = (reach and from_stored_times([reach], plant.clock.tz)[0] for reach in reaches)
    imported, own, of_any = (from_stored_times(each, plant.clock.tz) for each in (deliveries, newest, newest_of_any))
    return Arrivals(imported, own, of_any, keys[-1], folders[-1], since, ever)


def sources(plant: PlantFile) -> list[SourceHistory]:
    """List each layout of export, by hand or from one folder, that has not given way to another."""
    rows = plant.cached_rows(IMPORTS, _SOURCES, [TYPED_IN.key, _RECENT_DELIVERIES])
    return [
        SourceHistory(key, label, folder, *(from_stored_times(each[::-1], plant.clock.tz) for each in times))
        for key, folder, label, last, *times in rows
        if not folder or last > (FORGOTTEN_FOLDERS.get(plant, folder) or 0)
    ]


# A reading that is dated after its import, as a tide table's are, says nothing about how far an export has come.
_ARRIVALS = """
    WITH own AS (
        SELECT id, imported_at, least(max(latest), imported_at) AS newest, source, folder
        FROM import_tags JOIN imports ON id = import_id WHERE tag_id IN $1 AND added > 0
        GROUP BY id, imported_at, source, folder
        QUALIFY newest >= max(newest) OVER (ORDER BY id) ORDER BY id DESC LIMIT $2
    )
    SELECT id, imported_at, newest, coalesce(max(latest) FILTER (latest <= imported_at), newest), source, folder
    FROM own JOIN import_tags ON id = import_id GROUP BY id, imported_at, newest, source, folder ORDER BY id
"""
# A layout has taken another's place if it first came later, or in the same batch, and brings any of the same tags.
_OTHERS_REACH = """
    WITH successors AS (
        SELECT source, folder FROM imports WHERE NOT undone AND source <> $4 GROUP BY ALL
        HAVING min(id) > $1 OR min(imported_at) > (SELECT imported_at - INTERVAL 1 MINUTE FROM imports WHERE id = $1)
    )
    SELECT max(latest) FILTER (import_id >= $1), max(latest) FROM import_tags JOIN imports ON id = import_id
    WHERE latest <= imported_at + INTERVAL 15 MINUTE AND (
        (source = $2 AND folder = $3)
        OR (
            (source, folder) IN (FROM successors)
            AND tag_id IN (SELECT tag_id FROM import_tags WHERE import_id = $1)
        )
    )
"""
# A source has given way once half or more of the tags in its last import have newer readings from elsewhere.
_SOURCES = """
    WITH newest AS (
        SELECT tag_id, arg_max(import_id, latest) AS import_id FROM import_tags
        WHERE import_id NOT IN (SELECT id FROM imports WHERE source = $1) GROUP BY tag_id
    ), reaches AS (
        SELECT import_id AS id, max(latest) AS reach FROM import_tags GROUP BY import_id
    ), each_source AS (
        SELECT source, folder, arg_max(source_label, id) AS label, max(id) AS last, list(id) AS ids,
            arg_max(imported_at, id, $2) AS deliveries, arg_max(coalesce(reach, imported_at), id, $2) AS reaches
        FROM imports LEFT JOIN reaches USING (id) WHERE NOT undone AND source <> $1 GROUP BY source, folder
    )
    SELECT source, folder, label, last, deliveries, reaches FROM each_source
    WHERE (
        SELECT avg(list_contains(ids, newest.import_id)::INTEGER)
        FROM import_tags JOIN newest USING (tag_id) WHERE import_tags.import_id = last
    ) > 0.5
    ORDER BY last
"""
