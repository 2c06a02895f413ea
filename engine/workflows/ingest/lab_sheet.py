"""Stores a whole sheet of typed lab results as one import, or none of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from engine.domain.errors import ClearwellError
from engine.domain.imports import LAB_SHEET
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import Event
from engine.plant.deliveries import typed_tag_ids
from engine.plant.imports import load_coverage
from engine.plant.tags import TAGS, get_tag
from engine.workflows.data.tags import create_tag
from engine.workflows.ingest.lab_results import (
    ParsedEntry,
    Result,
    ResultExistsError,
    as_correction,
    as_further_sample,
    as_readings,
    fit_entry,
    parse_entry,
    results_at,
)
from engine.workflows.ingest.storing import ImportOrigin, store_for_tags
from engine.workflows.signing import journal_change, signed
from engine.workflows.workspace import Workspace

MOST_RESULTS = 500  # a month of sixteen tags, by judgement; more is quicker and safer as a file
SECOND_SAMPLE = 0
_SAMPLED_EVERY = pd.Timedelta(hours=8)  # a tag that is read no more often than once a shift is likely a laboratory's


@dataclass(frozen=True)
class Entry:
    """One cell of the sheet."""

    tag: Tag
    """One with no id is created."""
    sampled: str
    result: str
    answer: int | None = None
    """Where its time has results already: `SECOND_SAMPLE`, or which of them it corrects, from 1."""


class SheetError(ClearwellError):
    """Says which entries kept a sheet from being stored. A `ResultExistsError` among them asks for an `answer`."""

    def __init__(self, faults: dict[int, ClearwellError]) -> None:
        super().__init__(tr("Nothing is stored yet. Results that need attention: {count}.", count=len(faults)))
        self.faults = faults
        """By the entry's position."""


def sheet_tags(workspace: Workspace) -> tuple[list[Tag], list[Tag]]:
    """Return the tags that can take a typed result, and those of them that seem to be a laboratory's."""
    tags = [tag for tag in TAGS.all(workspace.plant) if not tag.parts and not tag.known_ahead]
    coverage, typed = load_coverage(workspace.plant, tags), typed_tag_ids(workspace.plant)

    def is_sampled(tag: Tag) -> bool:
        found = coverage.get(tag.id)
        return (
            not found
            or tag.delay > pd.Timedelta(0)
            or found.latest - found.earliest >= (found.count - 1) * _SAMPLED_EVERY
        )

    return tags, [tag for tag in tags if not typed.isdisjoint(tag.stored_ids) or is_sampled(tag)]


def stored_results(workspace: Workspace, tags: Sequence[Tag], times: Iterable[str]) -> dict[tuple[str, Tag], str]:
    """Return what is stored already for these typed times, to show in the sheet's empty cells."""
    parsed = {}
    for sampled in set(times):
        with suppress(ClearwellError):  # it is refused when the sheet is saved
            parsed[sampled] = workspace.clock.parse(sampled)
    return {
        (sampled, tag): ", ".join(map(str, stored))
        for tag in tags
        if tag.id and parsed
        for sampled, stored in zip(parsed, results_at(workspace, tag, list(parsed.values())), strict=True)
        if stored
    }


def enter_sheet(workspace: Workspace, entries: Sequence[Entry], by: str, comment: str = "") -> int:
    """Store the sheet's new results and corrections, and return how many there were. Raise `SheetError` on any fault.

    A result that is stored already is passed over, so a week's sheet can be pasted again as it grows. Rows of the same
    time are separate samples.
    """
    if not entries:
        raise ClearwellError(tr("Type or paste at least one result."))
    if len(entries) > MOST_RESULTS:
        raise ClearwellError(tr("A sheet takes up to {count} results. Import more as a file.", count=MOST_RESULTS))
    sheet = _Sheet(workspace, entries, by, comment)
    with workspace.plant.transaction():
        return sheet.store()


@dataclass(frozen=True)
class _Typed:
    position: int
    entry: Entry
    result: Result


class _Sheet:
    """Parses the entries with no lock held, and then settles those of each tag and time against what is stored."""

    def __init__(self, workspace: Workspace, entries: Sequence[Entry], by: str, comment: str) -> None:
        self._workspace, self._entries, self._by, self._comment = workspace, entries, signed(by), comment
        self._parsed: dict[Tag, dict[int, ParsedEntry]] = defaultdict(dict)
        self._faults: dict[int, ClearwellError] = {}
        for position, entry in enumerate(entries):
            try:
                parsed = parse_entry(workspace.clock, entry.sampled, entry.result)
            except ClearwellError as fault:
                self._faults[position] = fault
            else:
                self._parsed[entry.tag][position] = parsed

    def store(self) -> int:
        columns = [self._column(tag, parsed) for tag, parsed in self._parsed.items()]
        if self._faults:
            raise SheetError(dict(sorted(self._faults.items())))
        arriving = [(tag, as_readings(results)) for tag, results in columns if results]
        if not arriving:
            raise ClearwellError(tr("All of these results are stored already."))
        number = store_for_tags(self._workspace.plant, arriving, ImportOrigin("", "", LAB_SHEET))
        subject = ", ".join(tag.name for tag, _ in arriving)
        journal_change(self._workspace, Event.RESULTS_ENTERED, subject, self._by, self._comment, f"#{number}")
        return sum(len(each) for _, each in arriving)

    def _column(self, tag: Tag, parsed: dict[int, ParsedEntry]) -> tuple[Tag, list[Result]]:
        """Return one tag as it now stands, and the results to store for it."""
        workspace, by_time = self._workspace, defaultdict(list)
        try:
            tag = get_tag(workspace.plant, tag.id) if tag.id else create_tag(workspace, tag.label)
        except ClearwellError as fault:
            self._faults |= dict.fromkeys(parsed, fault)
            return tag, []
        for position, entry in parsed.items():
            try:
                tag, result = fit_entry(workspace, tag, entry)
            except ClearwellError as fault:
                self._faults[position] = fault
            else:
                by_time[result.time].append(_Typed(position, self._entries[position], result))
        stored = results_at(workspace, tag, list(by_time)) if by_time else []
        groups = zip(by_time.values(), stored, strict=True)
        return tag, [result for group, old in groups for result in self._settle(tag, group, old)]

    def _settle(self, tag: Tag, group: Sequence[_Typed], stored: Sequence[Result]) -> list[Result]:
        """Return what to store for one time. A new result needs an answer unless each stored one is accounted for."""
        unmatched = dict(enumerate(map(str, stored), 1))
        corrections, new = [], []
        for typed in group:
            written, answer = str(typed.result), typed.entry.answer
            repeated = next((number for number, old in unmatched.items() if old == written and answer is None), None)
            if repeated:
                del unmatched[repeated]
            elif answer in unmatched:
                del unmatched[answer]
                old = stored[answer - 1]
                corrections.append(as_correction(self._workspace, tag, typed.result, old, self._by, self._comment))
            else:
                new.append(typed)
        added: list[Result] = []
        for typed in new:
            if typed.entry.answer == SECOND_SAMPLE or not (unmatched or (typed.entry.answer and stored)):
                added.append(as_further_sample(typed.result, added or stored))
            else:
                self._faults[typed.position] = ResultExistsError(tag, typed.entry.sampled, stored)
        return corrections + added
