"""Lays out the logbook's notes on a report's period."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.domain.language import tr
from engine.domain.logbook.notes import Note
from engine.reports.document import ReportColumn, ReportTable


@dataclass(frozen=True)
class ReportedNote:
    note: Note
    tags: str
    """The names of the tags that it is about; empty for the whole plant."""


def notes_table(notes: Sequence[ReportedNote]) -> ReportTable:
    columns = (
        ReportColumn(tr("When"), 22),
        ReportColumn(tr("Tags"), 16),
        ReportColumn(tr("Note"), 50),
        ReportColumn(tr("By"), 12),
    )
    return ReportTable(
        "", columns, tuple((each.note.when, each.tags, each.note.text, each.note.signers) for each in notes)
    )
