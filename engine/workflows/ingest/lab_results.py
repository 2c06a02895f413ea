"""Stores lab results that are typed in, each as an import of its own, so that it can be undone like any other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import isfinite

import numpy as np
import pandas as pd

from engine.cleaning.flags import are_impossible
from engine.domain.clock import PlantClock, format_time
from engine.domain.errors import ClearwellError
from engine.domain.imports import TYPED_IN
from engine.domain.language import tr
from engine.domain.measurements.readings import SAMPLES_PER_TIME, Qualifier, Quality, make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.tag_units import FullUnit, new_tag, unit_of
from engine.domain.watching.alarms import Event
from engine.importing.cells.number_text import read_numbers
from engine.importing.cells.shapes import Shapes
from engine.plant.imports import load_coverage
from engine.plant.readings import load_readings
from engine.plant.tags import TAGS, get_tag
from engine.workflows.alarms.limits import limits_of
from engine.workflows.data.tags import create_tag
from engine.workflows.ingest.storing import ImportOrigin, store_for_tags
from engine.workflows.signing import journal_change
from engine.workflows.workspace import Workspace


@dataclass(frozen=True)
class Result:
    """One reading, typed or stored."""

    time: pd.Timestamp
    value: float
    qualifier: Qualifier
    quality: Quality
    date_only: bool

    def __str__(self) -> str:
        return self.qualifier.marking(self.value, f"{self.value:.10g}").replace(" ", "")


@dataclass(frozen=True)
class ParsedEntry:
    """A typed result that has been read, but not yet fitted to its tag."""

    text: str
    result: Result
    unit: str


class ResultExistsError(ClearwellError):
    """Says that the tag has a result for that time, so the typed one may be a correction or a second sample."""

    def __init__(self, tag: Tag, sampled: str, stored: Sequence[Result]) -> None:
        results = [f"{result} {tag.unit}".strip() for result in stored]
        words = {"tag": tag.name, "time": sampled.strip(), "results": ", ".join(results)}
        super().__init__(
            tr("{tag} has a result for {time} already: {results}. Is this a correction or a second sample?", **words)
        )
        self.stored = results
        """Each result of that time, as text."""


def enter_result(
    workspace: Workspace, tag_id_or_new_name: int | str, sampled: str, result: str, *, further_sample: bool = False
) -> None:
    """Store a result. Where its time has one already, raise `ResultExistsError` unless it is a `further_sample`.

    `sampled` is a time or just a date; `result` is written as in an export, such as 1.8 or <0.05.
    """
    entry = parse_entry(workspace.clock, sampled, result)
    with workspace.plant.transaction():
        if isinstance(tag_id_or_new_name, str):
            tag = create_tag(workspace, tag_id_or_new_name)
        else:
            tag = get_tag(workspace.plant, tag_id_or_new_name)
        tag, typed = fit_entry(workspace, tag, entry)
        [stored] = results_at(workspace, tag, [typed.time])
        if stored and not further_sample:
            raise ResultExistsError(tag, sampled, stored)
        store_typed_readings(workspace, tag, as_readings([as_further_sample(typed, stored)]))


def correct_result(
    workspace: Workspace, tag_id: int, sampled: str, result: str, by: str, comment: str = "", sample: int = 0
) -> None:
    """Replace a stored result, and say so in the journal. `sample` counts from 0 among the results of that time."""
    entry = parse_entry(workspace.clock, sampled, result)
    with workspace.plant.transaction():
        tag, typed = fit_entry(workspace, get_tag(workspace.plant, tag_id), entry)
        [stored] = results_at(workspace, tag, [typed.time])
        if sample >= len(stored):
            raise ClearwellError(tr("{tag} has no such result for {time} any more.", tag=tag.name, time=sampled))
        correction = as_correction(workspace, tag, typed, stored[sample], by, comment)
        store_typed_readings(workspace, tag, as_readings([correction]))


def as_correction(workspace: Workspace, tag: Tag, typed: Result, old: Result, by: str, comment: str) -> Result:
    """Put a correction in the journal, and return the typed result at the very time of the one that it replaces."""
    when = f"{old.time:%Y-%m-%d}" if old.date_only else format_time(old.time)
    detail = f"{old} → {typed} {tag.unit}".strip()
    journal_change(workspace, Event.RESULT_CHANGED, f"{tag.name}, {when}", by, comment, detail)
    return replace(typed, time=old.time, date_only=old.date_only)


def as_further_sample(typed: Result, earlier: Sequence[Result]) -> Result:
    """Return the typed result just after the other samples of its time."""
    return replace(typed, time=earlier[-1].time + pd.Timedelta(microseconds=1)) if earlier else typed


def as_readings(results: Sequence[Result]) -> pd.DataFrame:
    columns = pd.DataFrame(map(vars, results)).sort_values("time", ignore_index=True)
    return make_readings(**{name: columns[name] for name in columns})


def store_typed_readings(workspace: Workspace, tag: Tag, readings: pd.DataFrame) -> int | None:
    """Store readings as an import of their own, in place of any at the same times, and return that import's id."""
    return store_for_tags(workspace.plant, [(tag, readings)], ImportOrigin("", "", TYPED_IN))


def parse_entry(clock: PlantClock, sampled: str, result: str) -> ParsedEntry:
    """Read a typed time and result. It needs nothing of the plant, so it is done before the write lock is taken."""
    time, text = clock.parse(sampled), result.strip()
    if time > clock.now():
        raise ClearwellError(tr("{time} is in the future. Give the time when the sample was taken.", time=sampled))
    read = read_numbers(Shapes.of([text.replace("\0", " ")]))
    value = float(read.value[0])
    if not isfinite(value) or read.bracketed[0] or (read.ambiguous[0] and read.mark[0] == ","):
        raise ClearwellError(tr('"{text}" is not a clear result. Write it like 1.8, 1200 or <0.05.', text=text))
    typed = Result(time, value, Qualifier(read.qualifier[0]), Quality(read.quality[0]), date_only=":" not in sampled)
    return ParsedEntry(text, typed, read.unit[0])


def fit_entry(workspace: Workspace, tag: Tag, entry: ParsedEntry) -> tuple[Tag, Result]:
    """Check a typed result against its tag. Return the tag as it now stands, and the result in that tag's unit."""
    if tag.parts:
        raise ClearwellError(tr("{tag} is worked out from other tags. Type in their results.", tag=tag.name))
    typed = entry.result
    if entry.unit:
        tag = _with_unit(workspace, tag, entry.unit)
        typed = replace(typed, value=float(FullUnit.read(entry.unit).convert(typed.value, unit_of(tag))))
    if are_impossible(np.array(typed.value), np.array(typed.qualifier == Qualifier.EXACT), tag):
        raise ClearwellError(tr("{tag} cannot be {result}. Check the number.", tag=tag.label, result=entry.text))
    return tag, typed


def results_at(workspace: Workspace, tag: Tag, times: Sequence[pd.Timestamp]) -> list[list[Result]]:
    """Load all the samples that are stored for each of these times, in one query."""
    width, starts = pd.Timedelta(microseconds=SAMPLES_PER_TIME - 1), pd.DatetimeIndex(times).as_unit("us")
    stored = load_readings(workspace.plant, tag, starts.min(), starts.max() + width)
    firsts, stops = stored["time"].searchsorted(starts), stored["time"].searchsorted(starts + width, "right")
    rows = stored.iloc[[row for first, stop in zip(firsts, stops, strict=True) for row in range(first, stop)]]
    results = (
        Result(row["time"], row["value"], Qualifier(row["qualifier"]), Quality(row["quality"]), row["date_only"])
        for row in rows.to_dict("records")
    )
    return [list(islice(results, count)) for count in stops - firsts]


def _with_unit(workspace: Workspace, tag: Tag, unit: str) -> Tag:
    """Return the tag with a unit to which `unit` converts. Only one that is not in use yet takes it from a result."""
    if not tag.unit:
        if load_coverage(workspace.plant, [tag]) or limits_of(workspace, tag.id):
            raise ClearwellError(
                tr("{tag} has no unit. Edit the tag to give it one, or type only the number.", tag=tag.name)
            )
        described = new_tag(tag.name, unit)
        tag = replace(tag, unit=described.unit, species=tag.species or described.species)
        TAGS.put(workspace.plant, tag.id, tag)
    if not FullUnit.read(unit).converts_to(unit_of(tag)):
        raise ClearwellError(tr("A result in {unit} does not fit {tag}.", unit=unit, tag=tag.label))
    return tag
