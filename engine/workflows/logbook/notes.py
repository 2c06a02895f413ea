"""Writing, changing and finding the logbook's notes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.logbook.notes import Note
from engine.domain.measurements.tags import Tag
from engine.plant.logbook import NOTES, notes_between
from engine.plant.records import next_number
from engine.plant.tags import TAGS, get_tag
from engine.workflows.signing import signed
from engine.workflows.workspace import Workspace

LONGEST_NOTE = 5_000  # characters: two printed pages, which is more than a logbook's reader will take in
_YEARS = range(1950, 2150)  # anything else is a slip of the finger


def add_note(
    workspace: Workspace,
    text: str,
    by: str,
    start: pd.Timestamp | None = None,
    end: pd.Timestamp | None = None,
    tag_ids: Sequence[int] = (),
) -> Note:
    """Write a note about now, another moment or a span. With no tags it is about the whole plant."""
    now = workspace.clock.now()
    note = _checked(workspace, Note(text, start or now, end, tuple(tag_ids), by, now))
    with workspace.plant.transaction():
        note = replace(note, id=next_number(workspace.plant, "note"))
        NOTES.put(workspace.plant, note.id, note)
    return note


def edit_note(workspace: Workspace, edited: Note, by: str) -> Note:
    """Store a note's new text, times and tags, or that it is `withdrawn`, and keep the version before."""
    with workspace.plant.transaction():
        stored = get_note(workspace, edited.id)
        if len(stored.earlier) != len(edited.earlier):
            raise ClearwellError(tr("{name} has changed this note meanwhile. Open it again.", name=stored.by))
        note = _checked(workspace, replace(edited, by=by, written_at=workspace.clock.now()), stored.tag_ids)
        if replace(note, by=stored.by, written_at=stored.written_at) == stored:
            return stored
        note = replace(note, earlier=(*stored.earlier, replace(stored, earlier=())))
        NOTES.put(workspace.plant, note.id, note)
    return note


def get_note(workspace: Workspace, number: int) -> Note:
    if note := NOTES.get(workspace.plant, number):
        return note
    raise ClearwellError(tr("There is no note {number}. `notes list` shows them.", number=number))


def list_notes(
    workspace: Workspace,
    start: pd.Timestamp | None = None,
    end: pd.Timestamp | None = None,
    tag_id: int | None = None,
    *,
    withdrawn: bool = False,
) -> list[Note]:
    """List the notes that touch a period, the earliest first, and with `withdrawn` also those that were struck out.

    A tag's notes are its own, those of the tags that it is derived from, and those about the whole plant.
    """
    notes = [note for note in notes_between(workspace.plant, start, end) if withdrawn or not note.withdrawn]
    if tag_id is None or not notes:
        return notes
    ids = _ids_behind(tag_id, {tag.id: tag for tag in TAGS.all(workspace.plant)})
    return [note for note in notes if not note.tag_ids or not ids.isdisjoint(note.tag_ids)]


def search_notes(notes: Iterable[Note], tags: Sequence[Tag], words: str) -> list[Note]:
    """Keep the notes that hold all the words, in any version's text or signature, or in their tags' names or time."""
    wanted = words.casefold().split()

    def matches(note: Note) -> bool:
        versions = (f"{each.text} {each.by}" for each in (*note.earlier, note))
        text = " ".join((*versions, tag_names(note, tags), note.when)).casefold()
        return all(word in text for word in wanted)

    return [note for note in notes if not wanted or matches(note)]


def tags_of(note: Note, tags: Sequence[Tag]) -> list[Tag]:
    """Return those of the plant's tags that a note is about, following merges."""
    return [tag for tag in tags if any(number in note.tag_ids for number in tag.stored_ids)]


def tag_names(note: Note, tags: Sequence[Tag]) -> str:
    return ", ".join(tag.name for tag in tags_of(note, tags))


def checked_text(text: str) -> str:
    """Return typed text as it is stored, and refuse more than the logbook takes."""
    if len(text := text.strip()) > LONGEST_NOTE:
        raise ClearwellError(tr("A note can have up to {count} characters. Shorten it.", count=LONGEST_NOTE))
    return "\n".join(text.encode(errors="replace").decode().splitlines())


def _checked(workspace: Workspace, note: Note, known_ids: Sequence[int] = ()) -> Note:
    if not (text := checked_text(note.text)):
        raise ClearwellError(tr("Write what happened, or what was done."))
    end = note.end or note.start
    if note.start.year not in _YEARS or end.year not in _YEARS:
        raise ClearwellError(tr("The year cannot be right. Check the time."))
    if end < note.start:
        raise ClearwellError(tr("The period ends before it starts. Check the two times."))
    for number in set(note.tag_ids).difference(known_ids):
        get_tag(workspace.plant, number)
    start, end = (time.tz_convert("UTC").floor("s").tz_convert(workspace.clock.tz) for time in (note.start, end))
    ids = tuple(sorted(set(note.tag_ids)))
    return replace(note, text=text, start=start, end=end if end > start else None, tag_ids=ids, by=signed(note.by))


def _ids_behind(tag_id: int, tags: dict[int, Tag]) -> set[int]:
    tag = tags.get(tag_id)
    return set(tag.stored_ids).union(*(_ids_behind(part, tags) for part in tag.parts)) if tag else set()
