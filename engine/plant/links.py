"""Keeps the plant's links to live sources, and how far each has been read."""

from collections.abc import Sequence

import pandas as pd

from engine.domain.links import Link
from engine.plant.database.encoding import from_stored_times, to_stored_time
from engine.plant.file import PlantFile
from engine.plant.records import Records

LINKS = Records("link", Link)
REACHED = Records("link reached", pd.Timestamp)
"""By a link's name, its newest reading when a poll was last stored whole."""
OLD_FOLDERS = Records("folder", str)
"""The watched folders as releases up to 0.3 kept them, until they have been turned into links."""


def links_that_brought(plant: PlantFile, tag_ids: Sequence[int]) -> list[tuple[int, str]]:
    """List each of these stored ids with the name of every live source that has brought readings for it."""
    query = "SELECT DISTINCT tag_id, folder FROM imports JOIN import_tags ON import_id = id WHERE tag_id IN ?"
    return [(tag_id, name) for tag_id, name in plant.rows(query, [list(tag_ids)]) if name] if tag_ids else []


def last_readings(plant: PlantFile) -> dict[str, pd.Timestamp]:
    """Return the time of each live source's newest reading, by its name. One that is dated ahead counts as of now."""
    query = """
        SELECT folder, least(max(latest), ?) FROM imports JOIN import_tags ON import_id = id
        WHERE folder <> '' GROUP BY folder
    """
    rows = plant.rows(query, [to_stored_time(plant.clock.now())])
    return {name: from_stored_times([time], plant.clock.tz)[0] for name, time in rows}
