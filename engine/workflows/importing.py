"""Importing exports, and looking at one first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from engine.domain.errors import ClearwellError
from engine.domain.imports import Import, Source
from engine.domain.language import tr, translatable
from engine.domain.progress import Progress
from engine.domain.tags import Tag
from engine.importing.cells import column_letters
from engine.importing.files import EXTENSIONS, exports_in
from engine.importing.preview import Preview, SheetView, preview_file
from engine.importing.reader import ALL_SITES, SITE_SEPARATOR, LayoutError, Request, read_file
from engine.importing.skips import Skip
from engine.plant.imports import ANSWERS, SourceAnswers, load_imports
from engine.workflows.storing import CHANGED, Origin, TagChange, store, store_for_tag
from engine.workflows.workspace import Workspace

__all__ = [
    "ALL_SITES",
    "EXTENSIONS",
    "SITE_SEPARATOR",
    "LayoutError",
    "Preview",
    "SheetView",
    "Skip",
    "TagChange",
    "column_letters",
]

TYPED_IN = Source("typed", translatable("Typed in"))
"""No deliveries are expected from it."""


@dataclass(frozen=True)
class ImportOptions:
    answers: Mapping[str, str] = field(default_factory=dict)
    """By `Question.key`, for all the files."""
    answers_by_file: Mapping[Path, Mapping[str, str]] = field(default_factory=dict)
    folder: str = ""
    """The watched folder that the files came from."""
    ask_for_sites: bool = False
    """Whether the first file of a layout that has several sites gets a question, instead of keeping them all."""

    def answers_for(self, path: Path) -> dict[str, str]:
        return {**self.answers, **self.answers_by_file.get(path, {})}

    def answered(self, answers: Mapping[str, str], path: Path | None) -> "ImportOptions":
        """With more answers for one file, or for all."""
        if path is None:
            return replace(self, answers={**self.answers, **answers})
        return replace(self, answers_by_file={**self.answers_by_file, path: answers})


@dataclass(frozen=True)
class FileSummary:
    path: Path
    import_id: int | None
    """None if it brought nothing new."""
    tags: tuple[TagChange, ...]
    skips: tuple[Skip, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class ImportSummary:
    files: tuple[FileSummary, ...]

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
        """Each tag once, over all the files."""
        totals: dict[int, TagChange] = {}
        for change in (change for file in self.files for change in file.tags):
            totals[change.tag.id] = totals[change.tag.id].plus(change) if change.tag.id in totals else change
        return list(totals.values())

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
        if kept := sum(change.not_applied for change in self.tags):
            notes.append(tr("Readings that differ from stored ones, which were kept: {count:,}.", count=kept))
        return notes


def import_files(
    workspace: Workspace, paths: Sequence[Path], options: ImportOptions, progress: Progress
) -> ImportSummary:
    """All the files and folders, or nothing. Raises `NeedsAnswerError` where a file leaves something open."""
    files = expand_folders(paths)
    with workspace.plant.transaction():
        summaries = [
            _import_file(workspace, path, options, progress.share(index, len(files)))
            for index, path in enumerate(files)
        ]
        progress.check()
    return ImportSummary(tuple(summaries))


def preview_import(workspace: Workspace, path: Path, answers: Mapping[str, str], progress: Progress) -> Preview:
    return workspace.quick.run(preview_file, _request(workspace, path, answers), progress=progress)


def expand_folders(paths: Sequence[Path]) -> list[Path]:
    files = [file for path in paths for file in (exports_in(path) if path.is_dir() else [path])]
    if not files:
        raise ClearwellError(
            tr("{folder} holds no workbooks or text exports. Choose another.", folder=", ".join(map(str, paths)))
        )
    return list(dict.fromkeys(files))


def store_typed_readings(workspace: Workspace, tag: Tag, readings: pd.DataFrame) -> int | None:
    """As an import of their own, which can be undone. They replace stored readings of the same times."""
    return store_for_tag(workspace.plant, tag, readings, Origin("", "", TYPED_IN))


def list_imports(workspace: Workspace, limit: int = 1000) -> list[Import]:
    """Newest first, undone ones included."""
    return load_imports(workspace.plant, limit)


def _import_file(workspace: Workspace, path: Path, options: ImportOptions, progress: Progress) -> FileSummary:
    progress.report(0, tr("Reading {file}", file=path.name))
    answers = options.answers_for(path)
    request = _request(workspace, path, answers, options.ask_for_sites)
    read = workspace.quick.run(read_file, request, progress=progress.part(0, 0.7))
    progress.report(0.7, tr("Storing {file}", file=path.name))
    origin = Origin(str(path), options.folder, read.source)
    import_id, changes = store(workspace.plant, read.tags, origin, answers.get(CHANGED, ""), progress.part(0.7, 1))
    if read.answers != request.remembered.get(read.source.key, {}):
        ANSWERS.put(workspace.plant, read.source.key, SourceAnswers(read.source.key, read.answers))
    return FileSummary(path, import_id, tuple(changes), read.skips, read.notes)


def _request(workspace: Workspace, path: Path, answers: Mapping[str, str], ask_for_sites: bool = False) -> Request:
    remembered = {source.key: source.answers for source in ANSWERS.all(workspace.plant)}
    return Request(path, workspace.clock.zone, answers, remembered, ask_for_sites)
