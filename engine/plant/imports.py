"""Records what each import brought to which tags, and takes an import back.

A reading is stored once, with the first import that held it. `import_overlaps` notes the periods in which a later
import held every stored reading too, so that undoing the first hands those readings on instead of losing them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from engine.domain.imports import Coverage, FileVersion, HeldFile, Import, Source
from engine.domain.measurements.tags import Tag
from engine.plant.database.encoding import to_stored_time
from engine.plant.file import PlantFile
from engine.plant.records import Records, next_number

IMPORTS = "imports"
"""The topic of the cached rows that come from `imports` and `import_tags`."""
_COUNTER = "import"
# Only this many imports of a file or layout are recalled. It is a judgement that bounds a live folder's cost.
_LATEST_IMPORTS = 10_000


@dataclass(frozen=True)
class SourceAnswers:
    """Holds the answers that are remembered for one layout of file."""

    key: str
    answers: dict[str, str]


ANSWERS = Records("answers", SourceAnswers)
HELD_FILES = Records("held file", HeldFile)
"""By path, the files whose readings are not in the plant yet, since they wait on an answer or were refused."""
DEALT_WITH = Records("folder file", FileVersion)
"""By path, the version of each file in a watched folder that was last imported or set aside."""


@dataclass(frozen=True)
class Delivery:
    """Says what one import stored for one tag."""

    tag_id: int
    earliest: pd.Timestamp
    latest: pd.Timestamp
    added: int
    corrected: int


def begin_import(plant: PlantFile, file: str, folder: str, source: Source, *, is_poll: bool = False) -> int:
    """Record a new import, and return its id. A poll joins the day's first poll of the same file or database."""
    now, origin = plant.clock.now(), [file, folder, source.key]
    with plant.transaction(IMPORTS) as cursor:
        import_id, poll_of = next_number(plant, _COUNTER), None
        if is_poll:
            midnight = to_stored_time(plant.clock.parse(f"{now:%Y-%m-%d}"))
            poll_of = plant.rows(_FIRST_POLL, [*origin, midnight])[0][0] or import_id
        cursor.execute(
            "INSERT INTO imports VALUES (?, ?, ?, ?, ?, ?, false, ?)",
            [import_id, to_stored_time(now), *origin, source.label, poll_of],
        )
    return import_id


def record_deliveries(plant: PlantFile, import_id: int, deliveries: Sequence[Delivery]) -> None:
    _insert(plant, "import_tags", import_id, pd.DataFrame(map(vars, deliveries)))


def record_overlaps(plant: PlantFile, import_id: int, periods: pd.DataFrame) -> None:
    """Record the periods, as `tag_id`, `earliest` and `latest`, in which an import repeated every stored reading."""
    _insert(plant, "import_overlaps", import_id, periods)


def load_imports(plant: PlantFile, limit: int, import_ids: Sequence[int] | None = None) -> list[Import]:
    """Return the latest imports, or those with these ids, newest first. A day's polls count as their first."""
    rows = plant.rows(
        """
        WITH listed AS (
            FROM imports WHERE id = coalesce(poll_of, id) AND ($2::INTEGER[] IS NULL OR id IN $2::INTEGER[])
            ORDER BY id DESC LIMIT $1
        ), parts AS (SELECT coalesce(poll_of, id) AS id, id AS import_id, imported_at AS arrived FROM imports)
        SELECT id, max(arrived), file, folder, source, source_label, undone,
            list(DISTINCT tag_id ORDER BY tag_id) FILTER (tag_id IS NOT NULL),
            sum(added), sum(corrected), min(earliest), max(latest)
        FROM listed JOIN parts USING (id) LEFT JOIN import_tags USING (import_id) GROUP BY ALL ORDER BY id DESC
        """,
        [limit, None if import_ids is None else list(import_ids)],
    )
    return [
        Import(
            number,
            _aware(plant, at),
            file,
            folder,
            Source(key, label),
            undone,
            tuple(tag_ids or ()),
            added or 0,
            corrected or 0,
            earliest and _aware(plant, earliest),
            latest and _aware(plant, latest),
        )
        for number, at, file, folder, key, label, undone, tag_ids, added, corrected, earliest, latest in rows
    ]


def has_imported(plant: PlantFile, source: Source) -> bool:
    """Tell whether a file of this layout has been imported under this label."""
    query = "SELECT 1 FROM imports WHERE source = ? AND source_label = ? AND NOT undone LIMIT 1"
    return bool(plant.rows(query, [source.key, source.label]))


def imports_of_file(plant: PlantFile, file: str) -> set[int]:
    """Return the latest imports of the file at this path."""
    query = "SELECT id FROM imports WHERE file = ? ORDER BY id DESC LIMIT ?"
    return {number for (number,) in plant.rows(query, [file, _LATEST_IMPORTS])}


def imports_of_layout(plant: PlantFile, folder: str, source: Source) -> dict[int, str]:
    """Return the labels of the latest imports of this layout from a watched folder, by id."""
    query = "SELECT id, source_label FROM imports WHERE folder = ? AND source = ? ORDER BY id DESC LIMIT ?"
    return dict(plant.rows(query, [folder, source.key, _LATEST_IMPORTS]))


def load_coverage(plant: PlantFile, tags: Sequence[Tag]) -> dict[int, Coverage]:
    """Return the coverage of the tags that have readings, by id. Merged tags count a shared time twice."""
    query = "SELECT tag_id, min(earliest), max(latest), sum(added) FROM import_tags GROUP BY ALL"
    stored = {tag_id: rest for tag_id, *rest in plant.rows(query)}
    coverage = {}
    for tag in tags:
        if parts := [stored[tag_id] for tag_id in tag.stored_ids if tag_id in stored]:
            earliest, latest, counts = zip(*parts, strict=True)
            coverage[tag.id] = Coverage(_aware(plant, min(earliest)), _aware(plant, max(latest)), sum(counts))
    return coverage


def remove_import(plant: PlantFile, undone: Import) -> None:
    """Mark an import as undone and remove its readings, except those that a later import also held."""
    with plant.transaction(IMPORTS) as cursor:
        next_number(plant, _COUNTER)
        marked = cursor.execute("UPDATE imports SET undone = true WHERE ? IN (id, poll_of) RETURNING id", [undone.id])
        parts = [number for (number,) in marked.fetchall()]
        if undone.earliest is None or undone.latest is None:
            return
        cursor.execute("DELETE FROM import_overlaps WHERE import_id IN ?", [parts])
        for part in parts:
            cursor.execute(_HAND_ON, [part, to_stored_time(undone.earliest), to_stored_time(undone.latest)])
        for table in ("readings", "import_tags"):
            cursor.execute(f"DELETE FROM {table} WHERE import_id IN ?", [parts])
        for tag_id in undone.tag_ids:
            cursor.execute("DELETE FROM import_tags WHERE tag_id = ? AND import_id > ?", [tag_id, undone.id])
            cursor.execute(_RECOUNT, [tag_id, undone.id])


_FIRST_POLL = """
    SELECT max(poll_of) FROM imports WHERE file = ? AND folder = ? AND source = ? AND imported_at >= ? AND NOT undone
"""
# Each reading goes to the first later import that held it too, unless it had been corrected before that one.
_HAND_ON = """
    INSERT INTO readings
    SELECT mine.* EXCLUDE (import_id), min(heir.import_id)
    FROM readings mine
    JOIN import_overlaps heir
        ON heir.tag_id = mine.tag_id AND heir.import_id > $1 AND mine.time BETWEEN heir.earliest AND heir.latest
    LEFT JOIN (
        SELECT tag_id, time, min(import_id) AS import_id FROM readings
        WHERE import_id > $1 AND time BETWEEN $2 AND $3 GROUP BY ALL
    ) correction ON correction.tag_id = mine.tag_id AND correction.time = mine.time
    WHERE mine.import_id = $1 AND (correction.import_id IS NULL OR correction.import_id > heir.import_id)
    GROUP BY ALL ORDER BY mine.tag_id, mine.time
"""
_RECOUNT = """
    INSERT INTO import_tags
    SELECT import_id, $1, min(time), max(time), count_if(is_first), count_if(NOT is_first)
    FROM (SELECT import_id, time, import_id = min(import_id) OVER (PARTITION BY time) AS is_first
        FROM readings WHERE tag_id = $1)
    WHERE import_id > $2 GROUP BY import_id
"""


def _insert(plant: PlantFile, table: str, import_id: int, rows: pd.DataFrame) -> None:
    if rows.empty:
        return
    with plant.transaction(IMPORTS) as cursor:
        cursor.register("arriving", rows.assign(**{n: rows[n].dt.tz_convert(None) for n in ("earliest", "latest")}))
        cursor.execute(f"INSERT INTO {table} SELECT ?, * FROM arriving", [import_id])
        cursor.unregister("arriving")


def _aware(plant: PlantFile, stored: datetime) -> pd.Timestamp:
    return pd.Timestamp(stored, tz="UTC").tz_convert(plant.clock.tz)
