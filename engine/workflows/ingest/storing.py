"""Stores one file's readings as one import: what is new is added, and what is in question is held back."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from engine.domain.errors import NeedsAnswerError, Question
from engine.domain.imports import HeldFile, Source
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.importing.answers import Answers
from engine.importing.results import FileReadings, TagReadings
from engine.importing.tags.changes import CHANGED, SEPARATE, Arrival, Provenance, Resolution, resolve_changes
from engine.importing.tags.merging import as_new_tag, in_unit_of, match_tags
from engine.plant.file import PlantFile
from engine.plant.imports import (
    HELD_FILES,
    Delivery,
    begin_import,
    has_imported,
    imports_of_file,
    imports_of_layout,
    record_deliveries,
    record_overlaps,
)
from engine.plant.readings import append_readings, load_readings
from engine.plant.tags import TAGS, add_tags
from engine.workflows.ingest.matching import batches, compare_with_stored
from engine.workflows.ingest.missing_units import MissingUnits
from engine.workflows.ingest.other_places import ask_about_place, ask_about_rivals
from engine.workflows.ingest.summary import TagChange
from engine.workflows.ingest.waiting import release_superseded


@dataclass(frozen=True)
class ImportOrigin:
    file: str
    folder: str
    source: Source
    is_poll: bool = False
    rivals: Mapping[int, str] = field(default_factory=dict)
    """By tag id, the other database or server that brings a tag which this one has not brought before."""


@dataclass(frozen=True, eq=False)
class StoredFile:
    """Says what became of a file's readings."""

    import_id: int | None
    """None if it brought nothing."""
    changes: tuple[TagChange, ...]
    question: Question | None
    held: dict[int, pd.DataFrame]
    """By tag id, the readings that wait on that question or on one that will follow it."""


@dataclass(frozen=True, eq=False)
class _Matched:
    arrivals: list[Arrival]
    unitless: set[str]
    """The names of the tags whose numbers the file gives as they are stored, with no unit."""
    unit_questions: dict[Arrival, Question]

    @property
    def changes_readings(self) -> bool:
        return any(arrival.comparison.is_changed.any() for arrival in self.arrivals if arrival.comparison)


def store_file(
    plant: PlantFile, file: FileReadings, origin: ImportOrigin, answers: Answers, progress: Progress
) -> StoredFile:
    """Store all of a file that no question is about."""
    with plant.transaction():
        tags, units = TAGS.all(plant), MissingUnits(plant, origin.source, answers)
        other_files = [held for held in HELD_FILES.all(plant) if held.path != origin.file]
        known = _provenance(plant, origin, other_files)

        def match_and_compare(found: Sequence[TagReadings]) -> _Matched:
            matched = _match(found, tags, units)
            arrivals = compare_with_stored(plant, matched.arrivals, known.same_file, by_wall_clock=file.by_wall_clock)
            return replace(matched, arrivals=arrivals)

        found = _as_named_before(file.tags, tags, origin)
        matched = match_and_compare(found)
        elsewhere = ask_about_place(plant, matched.arrivals, known)
        if answers.given(CHANGED) == SEPARATE and (matched.changes_readings or elsewhere):
            prefix = Path(origin.file).stem if has_imported(plant, origin.source) else origin.source.label
            matched = match_and_compare([named_apart(one, prefix) for one in found])
        resolutions, question = resolve_changes(matched.arrivals, known, answers.given(CHANGED))
        if elsewhere and not answers.given(CHANGED):
            resolutions, question = [_held_whole(arrival) for arrival in matched.arrivals if arrival.tag.id], elsewhere
        contested, about_rival = ask_about_rivals(matched.arrivals, origin.rivals)
        if about_rival and not (elsewhere or answers.given(CHANGED)):
            resolutions = [_held_whole(one.arrival) if one.arrival in contested else one for one in resolutions]
            question = question or about_rival
        resolutions += map(_held_whole, matched.unit_questions)

        _save_what_was_learnt(plant, resolutions, tags)
        import_id, changes = _write(plant, resolutions, origin, progress)
        units.remember_unitless(
            change.tag for change in changes if change.tag.name in matched.unitless and not change.held
        )
        release_superseded(plant, other_files, {one.arrival.tag.id: one.arrival.readings for one in resolutions})
    held = {one.arrival.tag.id: one.arrival.readings[one.held] for one in resolutions if one.held.any()}
    return StoredFile(import_id, changes, next(iter(matched.unit_questions.values()), question), held)


def store_for_tags(plant: PlantFile, arriving: Sequence[tuple[Tag, pd.DataFrame]], origin: ImportOrigin) -> int | None:
    """Store readings as one import, under exactly their own times and in place of any that are there."""
    with plant.transaction():
        resolutions = []
        for tag, readings in arriving:
            stored = load_readings(plant, tag, readings["time"].iloc[0], readings["time"].iloc[-1])
            replaces, none = readings["time"].isin(stored["time"]).to_numpy(), np.zeros(len(readings), bool)
            resolutions.append(
                Resolution(Arrival(tag, readings), added=~replaces, corrected=replaces, held=none, not_applied=none)
            )
        return _write(plant, resolutions, origin, Progress())[0]


def _match(found: Sequence[TagReadings], stored: list[Tag], units: MissingUnits) -> _Matched:
    """Find the tag that each of the file's continues, and bring its readings to that tag's unit."""
    tags = match_tags([one.tag for one in found], stored)
    arrivals: dict[object, Arrival] = {}
    unitless, questions = set(), {}
    for one, matched in zip(found, tags, strict=True):
        try:
            settled = units.settle(one, matched)
        except NeedsAnswerError as asked:
            questions[Arrival(matched, one.readings)] = asked.question
            continue
        others = [*stored, *tags, *(arrival.tag for arrival in arrivals.values())] if settled is None else []
        tag, unit = settled or (as_new_tag(one.tag, others), one.tag.unit)
        readings = in_unit_of(one.readings, replace(one.tag, unit=unit), tag)
        if earlier := arrivals.get(tag.id or tag.name):  # two columns that the operator has merged
            readings = pd.concat([earlier.readings, readings]).drop_duplicates("time").sort_values("time")
            tag = replace(earlier.tag, unit=tag.unit or earlier.tag.unit)
        aliases = tuple(dict.fromkeys((*tag.imported_as, *one.tag.imported_as)))
        tag = replace(tag, imported_as=aliases, site=tag.site or one.tag.site)
        arrivals[tag.id or tag.name] = Arrival(tag, readings)
        if not one.tag.unit and unit == tag.unit and (not tag.unit or readings["value"].any()):
            unitless.add(tag.name)
    return _Matched(list(arrivals.values()), unitless, questions)


def _held_whole(arrival: Arrival) -> Resolution:
    held = np.ones(len(arrival.readings), bool)
    return Resolution(arrival, added=~held, corrected=~held, held=held, not_applied=~held)


def _provenance(plant: PlantFile, origin: ImportOrigin, other_files: Iterable[HeldFile]) -> Provenance:
    in_question = defaultdict(list)
    for reading in (reading for file in other_files for reading in file.readings):
        in_question[reading.tag_id].append(reading.time)
    same_file = imports_of_file(plant, origin.file)
    if not origin.folder:
        return Provenance(same_file, in_question=in_question)
    labels = imports_of_layout(plant, origin.folder, origin.source)
    same_feed = same_file | {number for number, label in labels.items() if label == origin.source.label}
    return Provenance(same_file, labels.keys(), same_feed, in_question)


def _as_named_before(found: Sequence[TagReadings], stored: list[Tag], origin: ImportOrigin) -> Sequence[TagReadings]:
    """Name a file's tags apart again, if an earlier import of it was from another place."""
    aliases = {alias for tag in stored for alias in tag.imported_as}
    for prefix in (Path(origin.file).stem, origin.source.label):
        if any(_apart_name(one.tag, prefix) in aliases for one in found):
            return [named_apart(one, prefix) for one in found]
    return found


def named_apart(found: TagReadings, prefix: str) -> TagReadings:
    """Name a tag as one of another place."""
    tag = found.tag
    return replace(found, tag=replace(tag, name=f"{prefix} {tag.name}", imported_as=(_apart_name(tag, prefix),)))


def _apart_name(tag: Tag, prefix: str) -> str:
    return f"{prefix}: {tag.imported_as[0]}"


def _save_what_was_learnt(plant: PlantFile, resolutions: list[Resolution], stored: list[Tag]) -> None:
    """Store the names, sites and units that the file gives to stored tags, but for those that wait as a whole."""
    tags = {
        resolution.arrival.tag for resolution in resolutions if resolution.arrival.tag.id and not resolution.held.all()
    }
    TAGS.put_many(plant, {str(tag.id): tag for tag in tags.difference(stored)})


def _write(
    plant: PlantFile, resolutions: list[Resolution], origin: ImportOrigin, progress: Progress
) -> tuple[int | None, tuple[TagChange, ...]]:
    """Store the new tags and the readings, and return the import's id, if there is one, and each tag's change."""
    arrivals = [resolution.arrival for resolution in resolutions]
    numbered = iter(add_tags(plant, [arrival.tag for arrival in arrivals if not arrival.tag.id]))
    changes = tuple(
        _change(resolution, resolution.arrival.tag if resolution.arrival.tag.id else next(numbered))
        for resolution in resolutions
    )
    deliveries, to_store = [], []
    for resolution, change in zip(resolutions, changes, strict=True):
        if change.added or change.corrected:
            to_store.append(Arrival(change.tag, resolution.to_store))
            times = to_store[-1].readings["time"].array
            deliveries.append(Delivery(change.tag.id, times[0], times[-1], change.added, change.corrected))
    if not to_store:
        return None, changes
    import_id = begin_import(plant, origin.file, origin.folder, origin.source, is_poll=origin.is_poll)
    parts = list(batches(to_store))
    for index, batch in enumerate(parts):
        progress.report(index / len(parts))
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


def _change(resolution: Resolution, tag: Tag) -> TagChange:
    times = resolution.arrival.readings["time"].array
    masks = ("added", "corrected", "not_applied", "held")
    counts = {name: int(np.count_nonzero(getattr(resolution, name))) for name in masks}
    known = len(times) - sum(counts.values())
    return TagChange(tag, not resolution.arrival.tag.id, times[0], times[-1], known=known, **counts)
