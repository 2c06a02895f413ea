"""Reads the logbook's notes for a report."""

from collections.abc import Iterable

from engine.domain.measurements.tags import Tag
from engine.reports.notes import ReportedNote
from engine.reports.periods import ReportPeriod
from engine.workflows.data.watches import list_tags
from engine.workflows.logbook.notes import list_notes, tag_names
from engine.workflows.workspace import Workspace


def reported_notes(
    workspace: Workspace, period: ReportPeriod, tags: Iterable[Tag] | None = None
) -> tuple[ReportedNote, ...]:
    """List the period's notes, earliest first: all of them, or those about the whole plant and about these tags."""
    tag_ids = [None] if tags is None else {tag.id for tag in tags}
    notes = {note.id: note for tag_id in tag_ids for note in list_notes(workspace, period.start, period.end, tag_id)}
    in_order = sorted((note for note in notes.values() if note.start < period.end), key=lambda note: note.start)
    every_tag = list_tags(workspace)
    return tuple(ReportedNote(note, tag_names(note, every_tag)) for note in in_order)
