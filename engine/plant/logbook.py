"""Keeps the logbook's notes and handovers, and finds those of a period without reading the rest."""

from collections.abc import Sequence

import pandas as pd

from engine.domain.logbook.handovers import Handover
from engine.domain.logbook.notes import Note
from engine.plant.database.encoding import from_json, to_stored_time
from engine.plant.file import PlantFile
from engine.plant.records import Records

NOTES = Records("note", Note)
HANDOVERS = Records("handover", Handover)


def notes_between(plant: PlantFile, start: pd.Timestamp | None, end: pd.Timestamp | None) -> list[Note]:
    """Return the notes that touch the time from `start` to `end`, both included, the earliest first."""
    touches = "ends >= coalesce($2, '-infinity'::TIMESTAMP) AND starts <= coalesce($3, 'infinity'::TIMESTAMP)"
    return _notes(plant, touches, (start, end))


def notes_since(plant: PlantFile, start: pd.Timestamp) -> list[Note]:
    """Return the notes that are about `start` or later, or that were written or changed since."""
    return _notes(plant, "ends >= $2 OR (body->>'written_at')::TIMESTAMP >= $2", (start,))


def latest_handovers(plant: PlantFile, count: int) -> list[Handover]:
    query = "SELECT body FROM records WHERE kind = ? ORDER BY try_cast(key AS BIGINT) DESC LIMIT ?"
    return [from_json(body, Handover, plant.clock.tz) for (body,) in plant.rows(query, [HANDOVERS.kind, count])]


def _notes(plant: PlantFile, condition: str, times: Sequence[pd.Timestamp | None]) -> list[Note]:
    query = f"""
        WITH own AS MATERIALIZED (SELECT key, body FROM records WHERE kind = $1)
        SELECT body, (body->>'start')::TIMESTAMP AS starts, coalesce((body->>'end')::TIMESTAMP, starts) AS ends
        FROM own WHERE {condition} ORDER BY starts, key::BIGINT
    """
    rows = plant.rows(query, [NOTES.kind, *map(to_stored_time, times)])
    return [from_json(body, Note, plant.clock.tz) for body, *_ in rows]
