"""Sums up what an import did, by tag and by file, and words that for the operator."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from engine.domain.errors import Question
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.importing.rows.skips import Skip

# A note names this many waiting files, which keeps it to about one line.
_FILES_NAMED = 5


@dataclass(frozen=True)
class TagChange:
    """Counts what became of the readings that an import brought for one tag."""

    tag: Tag
    is_new: bool
    earliest: pd.Timestamp
    latest: pd.Timestamp
    """Of all that the file holds for it, new or not."""
    added: int = 0
    corrected: int = 0
    known: int = 0
    not_applied: int = 0
    """Readings that differ from the stored ones, which were kept."""
    held: int = 0
    """Readings that wait on a question."""

    def plus(self, later: "TagChange") -> "TagChange":
        names = ("added", "corrected", "known", "not_applied", "held")
        counts = {name: getattr(self, name) + getattr(later, name) for name in names}
        earliest, latest = min(self.earliest, later.earliest), max(self.latest, later.latest)
        return TagChange(later.tag, self.is_new, earliest, latest, **counts)

    def only_stored(self) -> "TagChange":
        return replace(self, known=0, not_applied=0, held=0)


@dataclass(frozen=True)
class FileSummary:
    path: Path
    import_id: int | None
    """None if it brought nothing new."""
    tags: tuple[TagChange, ...]
    skips: tuple[Skip, ...]
    notes: tuple[str, ...]
    question: Question | None = None
    """What some or all of its readings wait on."""
    taken_back: int | None = None
    """An earlier import of part of the file, which this one took the place of."""


@dataclass(frozen=True)
class ImportSummary:
    files: tuple[FileSummary, ...]
    needless_answers: tuple[str, ...] = ()
    """A sentence for each answer that no file had any use for."""

    @property
    def import_ids(self) -> list[int]:
        return [file.import_id for file in self.files if file.import_id is not None]

    @property
    def added(self) -> int:
        return sum(change.added for file in self.files for change in file.tags)

    @property
    def corrected(self) -> int:
        return sum(change.corrected for file in self.files for change in file.tags)

    @property
    def tags(self) -> list[TagChange]:
        """Return each tag's change, summed over all the files."""
        totals: dict[int, TagChange] = {}
        for change in (change for file in self.files for change in file.tags):
            totals[change.tag.id] = totals[change.tag.id].plus(change) if change.tag.id in totals else change
        return list(totals.values())

    @property
    def waiting(self) -> list[Path]:
        return [file.path for file in self.files if file.question]

    def then(self, later: "ImportSummary") -> "ImportSummary":
        """Return the summary of both, where `later` tried again the files that waited."""
        taken_back = {file.taken_back for file in later.files}
        settled = [file for file in self.files if not file.question]
        begun = [
            FileSummary(file.path, file.import_id, tuple(change.only_stored() for change in file.tags), (), ())
            for file in self.files
            if file.question and file.import_id and file.import_id not in taken_back
        ]
        return ImportSummary((*settled, *begun, *later.files), later.needless_answers)

    def headline(self) -> str:
        if not self.import_ids:
            return tr("Nothing new: the plant is unchanged.")
        changed = [change for change in self.tags if change.added or change.corrected]
        return tr(
            "Readings added: {added:,}. Corrected: {corrected:,}. Tags: {tags}, of which new: {new}.",
            added=self.added,
            corrected=self.corrected,
            tags=len(changed),
            new=sum(change.is_new for change in changed),
        )

    def notes(self) -> list[str]:
        notes = [tr("{file}: {note}", file=file.path.name, note=note) for file in self.files for note in file.notes]
        notes += self.needless_answers
        if kept := sum(change.not_applied for change in self.tags):
            notes.append(tr("Readings that differ from stored ones, which were kept: {count:,}.", count=kept))
        if self.waiting:
            names = ", ".join(path.name for path in self.waiting[:_FILES_NAMED])
            notes.append(tr("Files that wait on an answer: {count} ({names}).", count=len(self.waiting), names=names))
        return notes
