"""Storing one file's readings as one import: what is new is added, and what differs is a correction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from engine.domain.clock import format_time
from engine.domain.errors import NeedsAnswerError, Question
from engine.domain.imports import Source
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.tags import Tag
from engine.importing.merging import Comparison, compare, in_unit_of, match_tags
from engine.importing.results import TagReadings
from engine.plant.file import PlantFile
from engine.plant.imports import Delivery, begin_import, has_imported, load_coverage, record_deliveries, record_overlaps
from engine.plant.readings import append_readings, load_versions
from engine.plant.tags import TAGS, add_tags

CHANGED = "changed"
REPLACE, KEEP, SEPARATE = "replace", "keep", "separate"
FEW_CORRECTIONS = 5
_BATCH_READINGS = 1_500_000


@dataclass(frozen=True)
class TagChange:
    tag: Tag
    is_new: bool
    earliest: pd.Timestamp
    latest: pd.Timestamp
    """Of all that the file holds for it, new or not."""
    added: int
    corrected: int
    known: int
    not_applied: int
    """Readings that differ from the stored ones, which were kept."""

    def plus(self, later: "TagChange") -> "TagChange":
        counts = {name: vars(self)[name] + vars(later)[name] for name in ("added", "corrected", "known", "not_applied")}
        earliest, latest = min(self.earliest, later.earliest), max(self.latest, later.latest)
        return TagChange(later.tag, self.is_new, earliest, latest, **counts)


@dataclass(frozen=True)
class Origin:
    file: str
    folder: str
    source: Source


@dataclass(frozen=True, eq=False)
class _Arrival:
    tag: Tag
    readings: pd.DataFrame
    comparison: Comparison | None = None
    """None where the plant has nothing for that period."""

    @property
    def changed(self) -> int:
        return int(self.comparison.is_changed.sum()) if self.comparison else 0


def store(
    plant: PlantFile, found: Sequence[TagReadings], origin: Origin, on_change: str, progress: Progress
) -> tuple[int | None, list[TagChange]]:
    """The import's id, or None if it brought nothing, and what became of each tag's readings."""
    with plant.transaction():
        tags, stem = TAGS.all(plant), Path(origin.file).stem
        aliases = {alias for tag in tags for alias in tag.imported_as}
        for prefix in (stem, origin.source.label):  # a file that was named apart once stays so
            if any(_apart_name(one.tag, prefix) in aliases for one in found):
                found = [_named_apart(one, prefix) for one in found]
                break
        arrivals = _meet(plant, found, tags)
        if on_change == SEPARATE and any(arrival.changed for arrival in arrivals):
            prefix = stem if has_imported(plant, origin.source) else origin.source.label
            arrivals = _meet(plant, [_named_apart(one, prefix) for one in found], tags)
        if on_change not in (REPLACE, KEEP):
            _ask_if_many_change(arrivals, origin.file)
        return _write(plant, arrivals, origin, on_change, progress)


def store_for_tag(plant: PlantFile, tag: Tag, readings: pd.DataFrame, origin: Origin) -> int | None:
    with plant.transaction():
        return _write(plant, _compared(plant, [_Arrival(tag, readings)]), origin, REPLACE, Progress())[0]


def _meet(plant: PlantFile, found: Sequence[TagReadings], stored: list[Tag]) -> list[_Arrival]:
    matched = match_tags([one.tag for one in found], stored)
    arrivals: dict[object, _Arrival] = {}
    for one, tag in zip(found, matched, strict=True):
        readings = in_unit_of(one.readings, one.tag, tag)
        if earlier := arrivals.get(tag.id or tag.name):  # two columns that the operator has merged
            readings = pd.concat([earlier.readings, readings]).drop_duplicates("time").sort_values("time")
        aliases = tuple(dict.fromkeys((*tag.imported_as, *one.tag.imported_as)))
        learnt = replace(tag, imported_as=aliases, unit=tag.unit or one.tag.unit, site=tag.site or one.tag.site)
        if tag.id and learnt != tag:
            TAGS.put(plant, tag.id, learnt)
        arrivals[tag.id or tag.name] = _Arrival(learnt, readings)
    return _compared(plant, list(arrivals.values()))


def _compared(plant: PlantFile, arrivals: list[_Arrival]) -> list[_Arrival]:
    """Only the period that arrives is read, so a day's import costs the same however long the plant's history."""
    coverage = load_coverage(plant, [arrival.tag for arrival in arrivals])
    overlapping = [
        arrival
        for arrival in arrivals
        if (stored := coverage.get(arrival.tag.id))
        and arrival.readings["time"].iloc[0] <= stored.latest
        and arrival.readings["time"].iloc[-1] >= stored.earliest
    ]
    compared = {}
    for batch in _batches(overlapping):
        start = min(arrival.readings["time"].iloc[0] for arrival in batch)
        end = max(arrival.readings["time"].iloc[-1] for arrival in batch)
        for arrival, versions in zip(batch, load_versions(plant, [a.tag for a in batch], start, end), strict=True):
            compared[arrival] = replace(arrival, comparison=compare(arrival.readings, versions))
    return [compared.get(arrival, arrival) for arrival in arrivals]


def _ask_if_many_change(arrivals: list[_Arrival], file: str) -> None:
    """Many differences, or none but differences, more likely mean another place than corrections."""
    changed = sum(arrival.changed for arrival in arrivals)
    shared = sum(int((~arrival.comparison.is_new).sum()) for arrival in arrivals if arrival.comparison)
    worst = max(arrivals, key=lambda arrival: arrival.changed)
    if worst.comparison is None or (changed <= FEW_CORRECTIONS and not changed == shared > 2):
        return
    text = tr(
        "It would change {count:,} stored readings, such as that of {tag} at {time}. Should its values replace "
        "them, should the stored ones be kept, or is it from another place, with tags of its own?",
        count=changed,
        tag=worst.tag.name,
        time=format_time(worst.readings["time"].iloc[int(np.argmax(worst.comparison.is_changed))]),
    )
    raise NeedsAnswerError(Question(CHANGED, text, (REPLACE, KEEP, SEPARATE), file))


def _named_apart(found: TagReadings, prefix: str) -> TagReadings:
    tag = found.tag
    return replace(found, tag=replace(tag, name=f"{prefix} {tag.name}", imported_as=(_apart_name(tag, prefix),)))


def _apart_name(tag: Tag, prefix: str) -> str:
    return f"{prefix}: {tag.imported_as[0]}"


def _write(
    plant: PlantFile, arrivals: list[_Arrival], origin: Origin, on_change: str, progress: Progress
) -> tuple[int | None, list[TagChange]]:
    numbered = iter(add_tags(plant, [arrival.tag for arrival in arrivals if not arrival.tag.id]))
    changes, deliveries, to_store = [], [], []
    for arrival in arrivals:
        tag = arrival.tag if arrival.tag.id else next(numbered)
        readings, change = _select(arrival, tag, on_change)
        changes.append(change)
        if len(readings):
            to_store.append(_Arrival(tag, readings))
            times = readings["time"].array
            deliveries.append(Delivery(tag.id, times[0], times[-1], change.added, change.corrected))
    if not to_store:
        return None, changes
    import_id = begin_import(plant, origin.file, origin.folder, origin.source)
    batches = list(_batches(to_store))
    for index, batch in enumerate(batches):
        progress.report(index / len(batches))
        append_readings(plant, [(arrival.tag, arrival.readings) for arrival in batch], import_id)
    record_deliveries(plant, import_id, deliveries)
    if overlaps := [
        arrival.comparison.overlaps.assign(tag_id=tag_id)[["tag_id", "earliest", "latest"]]
        for arrival in arrivals
        if arrival.comparison
        for tag_id in (arrival.tag.id, *arrival.tag.absorbed)
    ]:
        record_overlaps(plant, import_id, pd.concat(overlaps))
    return import_id, changes


def _select(arrival: _Arrival, tag: Tag, on_change: str) -> tuple[pd.DataFrame, TagChange]:
    """An old export that comes again does not take back a correction, unless the operator says so."""
    readings, seen = arrival.readings, arrival.comparison
    times = readings["time"].array
    if seen is None:
        return readings, TagChange(tag, not arrival.tag.id, times[0], times[-1], len(readings), 0, 0, 0)
    differs = seen.is_changed | seen.is_outdated
    applies = {REPLACE: differs, KEEP: np.zeros_like(differs)}.get(on_change, seen.is_changed)
    added, corrected, different = (int(mask.sum()) for mask in (seen.is_new, applies, differs))
    known = len(readings) - added - different
    change = TagChange(tag, False, times[0], times[-1], added, corrected, known, different - corrected)
    return readings[seen.is_new | applies], change


def _batches(arrivals: list[_Arrival]) -> Iterator[list[_Arrival]]:
    batch: list[_Arrival] = []
    size = 0
    for arrival in arrivals:
        batch.append(arrival)
        size += len(arrival.readings)
        if size >= _BATCH_READINGS or arrival is arrivals[-1]:
            yield batch
            batch, size = [], 0
