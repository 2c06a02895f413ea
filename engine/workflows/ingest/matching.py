"""Compares a file's readings with those that the plant has for the same times."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from engine.domain.measurements.readings import in_microseconds
from engine.importing.tags.changes import Arrival
from engine.importing.tags.comparing import compare
from engine.importing.times.repeated_hour import keep_second_pass, move_second_pass, repeated_hours
from engine.plant.file import PlantFile
from engine.plant.imports import load_coverage
from engine.plant.readings import load_versions

# One statement handles about this many readings. It is a judgement between a statement's fixed cost and its memory.
_BATCH_READINGS = 1_500_000
# Stored readings are loaded this far around a file's period: far enough for the further samples of its last time, and
# in the autumn hour for both passes.
_SAME_TIME = pd.Timedelta(milliseconds=1)
_SAME_NIGHT = pd.Timedelta(hours=4)


def compare_with_stored(
    plant: PlantFile, arrivals: Sequence[Arrival], same_file: Collection[int], *, by_wall_clock: bool
) -> list[Arrival]:
    """Return the arrivals with their comparisons. `by_wall_clock` lets the plant settle the autumn hour's passes.

    Only the period that arrives is read, so a day's import costs the same however long the plant's history.
    """
    coverage, zone = load_coverage(plant, [arrival.tag for arrival in arrivals]), plant.clock.zone
    in_autumn_hour = {
        arrival
        for arrival in (arrivals if zone and by_wall_clock else ())
        if repeated_hours(in_microseconds(arrival.readings["time"]), zone)
    }
    margin = _SAME_NIGHT if in_autumn_hour else _SAME_TIME
    overlapping = [
        arrival
        for arrival in arrivals
        if (
            (stored := coverage.get(arrival.tag.id))
            and arrival.readings["time"].iloc[0] - margin < stored.latest
            and arrival.readings["time"].iloc[-1] + margin > stored.earliest
        )
        or arrival in in_autumn_hour
    ]
    compared = {}
    for batch in batches(overlapping):
        start = min(arrival.readings["time"].iloc[0] for arrival in batch) - margin
        end = max(arrival.readings["time"].iloc[-1] for arrival in batch) + margin
        tags = [arrival.tag for arrival in batch if arrival.tag.id in coverage]
        on_record = dict(zip(tags, load_versions(plant, tags, start, end), strict=True)) if tags else {}
        for arrival in batch:
            readings, stored = arrival.readings, coverage.get(arrival.tag.id)
            versions = on_record[arrival.tag] if stored else readings[:0].assign(import_id=0)
            if zone and arrival in in_autumn_hour:
                readings = move_second_pass(readings, versions, zone, plant.clock.now())
            comparison = compare(readings, versions, same_file) if stored else None
            if comparison and not zone and not arrival.tag.known_ahead:
                comparison = keep_second_pass(readings, comparison)
            compared[arrival] = replace(
                arrival, readings=readings, comparison=comparison, stored_until=stored and stored.latest
            )
    return [compared.get(arrival, arrival) for arrival in arrivals]


def batches(arrivals: Sequence[Arrival]) -> Iterator[list[Arrival]]:
    """Group arrivals so that each group is read or written in one statement, within bounded memory."""
    batch: list[Arrival] = []
    size = 0
    for arrival in arrivals:
        batch.append(arrival)
        size += len(arrival.readings)
        if size >= _BATCH_READINGS or arrival is arrivals[-1]:
            yield batch
            batch, size = [], 0
