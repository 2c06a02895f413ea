"""Every version of a tag's readings, each with the time at which it reached the plant."""

import numpy as np
import pandas as pd

from engine.domain.tags import Tag
from engine.plant.encoding import from_stored_times
from engine.plant.file import PlantFile
from engine.plant.readings import load_versions


def load_revised(plant: PlantFile, tag: Tag, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
    """Return the readings in order of time and import. `arrived` is NaT for the first value stored for a time."""
    [versions] = load_versions(plant, [tag], start, end)
    is_revision = versions["time"].duplicated()
    numbers = versions.loc[is_revision, "import_id"].unique().tolist()
    found = plant.rows("SELECT id, imported_at FROM imports WHERE id IN ?::INTEGER[]", [numbers])
    times = from_stored_times(np.array([time for _, time in found], "datetime64[us]"), plant.clock.tz)
    arrivals = pd.Series(times, [number for number, _ in found]).reindex(versions["import_id"])
    return versions.assign(arrived=arrivals.set_axis(versions.index).where(is_revision))
