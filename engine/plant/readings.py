"""Appends and loads readings. Where a time has several, the latest import's is the one that counts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.domain.measurements.flags import Exclusion
from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.tag_units import merged_factors
from engine.plant.database.encoding import from_marks, from_stored_times, to_marks, to_stored_time
from engine.plant.file import PlantFile
from engine.plant.queries import tag_condition, time_condition

_MILLISECOND = pd.Timedelta(milliseconds=1)


def append_readings(plant: PlantFile, arriving: Sequence[tuple[Tag, pd.DataFrame]], import_id: int) -> None:
    """Append the readings of all these tags in one statement, which costs as much as thousands of readings."""
    frames = [readings for _, readings in arriving]
    columns = {
        "tag_id": np.repeat(np.array([tag.id for tag, _ in arriving], np.int32), [len(frame) for frame in frames]),
        "time": np.concatenate([frame["time"].to_numpy("datetime64[us]") for frame in frames]),
        "value": np.concatenate([frame["value"].to_numpy() for frame in frames]),
        "marks": np.concatenate([to_marks(frame) for frame in frames]),
    }
    with plant.transaction() as cursor:
        cursor.execute("SET SESSION preserve_insertion_order = false")  # twice as fast; readers sort for themselves
        # Not through a registered view, whose frame would stay in memory until the transaction ends.
        cursor.from_df(pd.DataFrame(columns, copy=False)).project(f"*, {import_id:d}").insert_into("readings")
        cursor.execute("RESET SESSION preserve_insertion_order")


def load_readings(
    plant: PlantFile,
    tag: Tag,
    start: pd.Timestamp | None = None,
    end: pd.Timestamp | None = None,
    up_to_import: int | None = None,
) -> pd.DataFrame:
    """Return a tag's readings from `start` to `end` inclusive; with `up_to_import`, as they stood after that one."""
    stored = _select(plant, [tag], start, end, up_to_import, "* EXCLUDE (tag_id)")
    current = _current_rows(stored["time"], stored["import_id"])
    time = from_stored_times(stored["time"][current], plant.clock.tz)
    return make_readings(time, stored["value"][current], **from_marks(stored["marks"][current]))


def load_versions(plant: PlantFile, tags: Sequence[Tag], start: pd.Timestamp, end: pd.Timestamp) -> list[pd.DataFrame]:
    """Return each tag's readings, replaced ones included, in order of time and then of import."""
    owners = {tag_id: index for index, tag in enumerate(tags) for tag_id in tag.stored_ids}
    stored = _select(plant, tags, start, end, None, "*")
    stored |= from_marks(stored.pop("marks"))
    owner = pd.Series(owners).reindex(stored.pop("tag_id")).to_numpy()
    order = np.lexsort((stored["import_id"], stored["time"], owner))
    versions = pd.DataFrame({name: column[order] for name, column in stored.items()}, copy=False)
    versions["time"] = from_stored_times(versions["time"].to_numpy(), plant.clock.tz)
    edges = np.searchsorted(owner[order], np.arange(len(tags) + 1))
    return [versions.iloc[edges[index] : edges[index + 1]] for index in range(len(tags))]


def load_revised(plant: PlantFile, tag: Tag, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
    """Return the tag's versions, each with when it `arrived`. That is NaT for the first value stored for a time."""
    [versions] = load_versions(plant, [tag], start, end)
    is_revision = versions["time"].duplicated()
    numbers = versions.loc[is_revision, "import_id"].unique().tolist()
    found = plant.rows("SELECT id, imported_at FROM imports WHERE id IN ?::INTEGER[]", [numbers])
    times = from_stored_times(np.array([time for _, time in found], "datetime64[us]"), plant.clock.tz)
    arrivals = pd.Series(times, [number for number, _ in found]).reindex(versions["import_id"])
    return versions.assign(arrived=arrivals.set_axis(versions.index).where(is_revision))


def load_step_means(
    plant: PlantFile, tag: Tag, edges: pd.DatetimeIndex, possible: tuple[float, float], excluded: Sequence[Exclusion]
) -> np.ndarray:
    """Average what became known after each of these evenly spaced edges, up to and at the next, in the database.

    Replaced, bad, impossible and excluded readings are left out, and a result below the detection limit is halved.
    """
    own, step = tag_condition([tag]), (edges[1] - edges[0]) // _MILLISECOND
    corrections = plant.rows(f"SELECT DISTINCT import_id FROM import_tags WHERE {own} AND corrected > 0")
    replaced = f"""
        ANTI JOIN (FROM readings WHERE {own} AND import_id IN ({", ".join(f"{n:d}" for (n,) in corrections)})) AS later
        ON later.time = stored.time AND later.import_id > stored.import_id
    """
    query = f"""
        SELECT back, avg(value) AS mean FROM (
            SELECT
                ({(edges[-1] - tag.delay).value // 1_000_000:d} - epoch_ms(time) - marks // 16 * 86400000) AS age,
                age // {step:d} AS back,
                CASE WHEN marks & 3 = 3 THEN value / 2 ELSE value END AS value
            FROM {_in_own_species([tag])} AS stored {replaced if corrections else ""}
            WHERE {own} AND marks & 8 = 0 AND value BETWEEN ? AND ? {"AND time NOT BETWEEN ? AND ? " * len(excluded)}
        ) WHERE age BETWEEN 0 AND {(len(edges) - 1) * step - 1:d} GROUP BY back
    """
    spans = [to_stored_time(time) for each in excluded for time in (each.start, each.end)]
    with plant.cursor() as cursor:
        found = cursor.sql(query, params=[*possible, *spans]).fetchnumpy()
    means = np.full(len(edges) - 1, np.nan)
    means[-1 - found["back"]] = found["mean"]
    return means


def _select(
    plant: PlantFile,
    tags: Sequence[Tag],
    start: pd.Timestamp | None,
    end: pd.Timestamp | None,
    up_to_import: int | None,
    columns: str,
) -> dict[str, np.ndarray]:
    within, parameters = time_condition(start, end)
    query = f"SELECT {columns} FROM {_in_own_species(tags)} WHERE {tag_condition(tags)} AND {within}"
    if up_to_import is not None:
        query += f" AND import_id <= {up_to_import:d}"
    with plant.cursor() as cursor:
        found = cursor.sql(query, params=parameters)  # `execute` would hold up every other thread while it fetches
        return {name: np.asarray(column) for name, column in found.fetchnumpy().items()}


def _in_own_species(tags: Sequence[Tag]) -> str:
    """Return the table of readings, with those of a tag that was merged in as another species converted."""
    factors = [item for tag in tags for item in merged_factors(tag).items()]
    cases = " ".join(f"WHEN {tag_id:d} THEN round(value * {factor:.17e}, 12)" for tag_id, factor in factors)
    return f"(SELECT * REPLACE (CASE tag_id {cases} ELSE value END AS value) FROM readings)" if cases else "readings"


def _current_rows(times: np.ndarray, import_ids: np.ndarray) -> np.ndarray | slice:
    if np.all(times[1:] > times[:-1]):
        return slice(None)
    order = np.lexsort((import_ids, times))
    return order[np.append(times[order][1:] != times[order][:-1], True)]
