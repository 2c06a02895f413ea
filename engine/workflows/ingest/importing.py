"""Imports exports into a plant, and previews them."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine.domain.errors import ClearwellError, NeedsAnswerError, Question
from engine.domain.imports import FileVersion, HeldFile
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.importing.answer_use import AnswerUse
from engine.importing.answers import Answers
from engine.importing.formats.files import exports_in
from engine.importing.preview import FilePreview, preview_file
from engine.importing.reader import ReadRequest, read_file
from engine.importing.results import FileReadings
from engine.importing.tags.changes import CHANGED, SEPARATE
from engine.plant.file import PlantFile
from engine.plant.imports import ANSWERS, HELD_FILES, SourceAnswers, load_imports, remove_import
from engine.workflows.ingest.history import remove_emptied_tags
from engine.workflows.ingest.spool import Spool
from engine.workflows.ingest.storing import ImportOrigin, store_file
from engine.workflows.ingest.summary import FileSummary, ImportSummary
from engine.workflows.ingest.waiting import gone_files, hold, note_readings, release, version_of
from engine.workflows.workspace import Workspace


@dataclass(frozen=True)
class ImportOptions:
    answers: Mapping[str, str] = field(default_factory=dict)
    """By `Question.key`, for all the files."""
    answers_by_file: Mapping[Path, Mapping[str, str]] = field(default_factory=dict)
    folder: str = ""
    """The watched folder that the files came from."""
    ask_for_sites: bool = False
    """Whether the first file of a layout that has several sites gets a question, instead of keeping them all."""
    refuses_unused_answers: bool = False
    """Whether an answer that no file takes is an error, if a file goes against it or it names what none has."""

    def answers_for(self, path: Path) -> dict[str, str]:
        return {**self.answers, **self.answers_by_file.get(path, {})}

    def answered(self, answers: Mapping[str, str], path: Path, *, for_all: bool) -> "ImportOptions":
        """Return the options with answers for one file, in which they count in full, and perhaps for the others too."""
        shared = {**self.answers, **answers} if for_all else self.answers
        return replace(self, answers=shared, answers_by_file={**self.answers_by_file, path: answers})


class HeldBackError(NeedsAnswerError):
    """Says that some readings wait on the question. All others were stored, as `summary` tells."""

    def __init__(self, question: Question, summary: ImportSummary) -> None:
        super().__init__(question)
        self.summary = summary


@dataclass(frozen=True)
class _File:
    path: Path
    """As it was given."""
    folder: str
    version: FileVersion | None
    answers: Mapping[str, str]
    is_poll: bool = False

    @property
    def key(self) -> str:
        return str(self.path.absolute())


def import_files(
    workspace: Workspace, paths: Sequence[Path], options: ImportOptions, progress: Progress
) -> ImportSummary:
    """Import files and folders. After an error the plant is unchanged.

    Where a file leaves something open, what the question is about is recorded as waiting, the rest is stored, and
    `HeldBackError` is raised. The plant is locked only once every file has been parsed.
    """
    plant, found = workspace.plant, expand_folders(paths)
    waiting = HELD_FILES.all(plant)
    folders = {held.path: held.folder for held in waiting}
    files = [_describe(path, options, folders) for path in found]
    gone = gone_files(held for held in waiting if not held.folder)
    with closing(Spool()) as spool:
        questions, use = _parse(workspace, files, options, spool, progress.part(0, 0.7))
        if options.refuses_unused_answers and not any(questions):  # a file that is still unread may need any of them
            use.refuse_mistaken()
        parsed, storing, summaries = spool.drain(), progress.part(0.7, 1), []
        with plant.transaction():
            for held in gone:
                release(plant, held)
            for index, (file, question) in enumerate(zip(files, questions, strict=True)):
                summaries.append(
                    _hold_unread(plant, file, question)
                    if question
                    else _store(workspace, file, next(parsed), storing.share(index, len(files)))
                )
            progress.check()
    summary = ImportSummary(tuple(summaries), () if any(questions) else use.describe_needless())
    if first := next((file.question for file in summary.files if file.question), None):
        raise HeldBackError(first, summary)
    return summary


def store_from_folder(
    workspace: Workspace,
    version: FileVersion,
    read: FileReadings,
    answers: Mapping[str, str],
    is_poll: bool,
    progress: Progress,
) -> FileSummary:
    """Store what a watched folder has read of a file, and record any part that waits on a question."""
    return _store(workspace, _File(Path(version.path), version.folder, version, answers, is_poll), read, progress)


def preview_import(workspace: Workspace, path: Path, answers: Mapping[str, str], progress: Progress) -> FilePreview:
    request = ReadRequest(path, workspace.clock.zone, answers, remembered_answers(workspace))
    return workspace.quick.run(preview_file, request, progress=progress)


def expand_folders(paths: Sequence[Path]) -> list[Path]:
    """Return the files, with each folder replaced by the exports in it."""
    files = [file for path in paths for file in (exports_in(path) if path.is_dir() else [path])]
    if not files:
        raise ClearwellError(
            tr("{folder} holds no workbooks or text exports. Choose another.", folder=", ".join(map(str, paths)))
        )
    return list(dict.fromkeys(files))


def _describe(path: Path, options: ImportOptions, folders: Mapping[str, str]) -> _File:
    """Note a file's folder and version. One that waits in a watched folder stays that folder's if imported by hand."""
    folder = options.folder or folders.get(str(path.absolute()), "")
    return _File(path, folder, version_of(path.absolute(), folder), options.answers_for(path))


def _parse(
    workspace: Workspace, files: list[_File], options: ImportOptions, spool: Spool, progress: Progress
) -> tuple[list[Question | None], AnswerUse]:
    """Parse the files into the spool. Return the question, if any, that kept each out, and the use of the answers."""
    remembered = remembered_answers(workspace)
    questions: list[Question | None] = []
    use = AnswerUse()
    for index, file in enumerate(files):
        part = progress.share(index, len(files))
        part.report(0, tr("Reading {file}", file=file.path.name))
        spool.make_room()
        request = ReadRequest(file.path, workspace.clock.zone, file.answers, remembered, options.ask_for_sites)
        if len(files) > 1:
            own = options.answers_by_file.get(file.path, {})
            request = replace(request, shared_answers=frozenset(options.answers.keys() - own.keys()))
        try:
            read = workspace.quick.run(read_file, request, progress=part)
        except NeedsAnswerError as asked:
            questions.append(asked.question)
        else:
            questions.append(None)
            remembered[read.source.key] = read.answers
            use.add(file.path, file.answers, read)
            spool.add(read)
            del read  # or it would stay in memory through the next parse
    return questions, use


def _store(workspace: Workspace, file: _File, read: FileReadings, progress: Progress) -> FileSummary:
    progress.report(0, tr("Storing {file}", file=file.path.name))
    plant, answers = workspace.plant, Answers(file.answers)
    answers.recall(read.answers)
    earlier = HELD_FILES.get(plant, file.key)
    is_other_place = earlier and earlier.version == file.version and answers.given(CHANGED) == SEPARATE
    taken_back = _take_back(workspace, earlier.import_id) if earlier and is_other_place else None
    stored = store_file(plant, read, ImportOrigin(file.key, file.folder, read.source, file.is_poll), answers, progress)
    remember_answers(plant, read, answers.given("encoding"))
    question = stored.question and replace(stored.question, file=str(file.path))
    if question:
        held = replace(_held(plant, file, question), tag_ids=tuple(stored.held), import_id=stored.import_id)
        hold(plant, replace(held, readings=note_readings(stored.held)))
    elif earlier:
        release(plant, earlier, file.version)
    return FileSummary(file.path, stored.import_id, stored.changes, read.skips, read.notes, question, taken_back)


def _take_back(workspace: Workspace, import_id: int | None) -> int | None:
    """Remove what was stored of a file before it proved to be from another place, and return that import."""
    for partial in load_imports(workspace.plant, 1, [import_id]) if import_id else ():
        if not partial.undone:
            remove_import(workspace.plant, partial)
            remove_emptied_tags(workspace, set(partial.tag_ids))
    return import_id


def _hold_unread(plant: PlantFile, file: _File, question: Question) -> FileSummary:
    hold(plant, _held(plant, file, question))
    return FileSummary(file.path, None, (), (), (), question)


def _held(plant: PlantFile, file: _File, question: Question) -> HeldFile:
    reason = tr("{file}: {problem}", file=file.path.name, problem=question.text)
    return HeldFile(file.key, plant.clock.now(), file.folder, reason=reason, version=file.version)


def remember_answers(plant: PlantFile, read: FileReadings, chosen_encoding: str = "") -> None:
    """Store the answers for the file's layout. An encoding holds for the whole plant, so it replaces earlier ones."""
    for earlier in ANSWERS.all(plant) if chosen_encoding else ():
        if earlier.answers.pop("encoding", chosen_encoding) != chosen_encoding:
            ANSWERS.put(plant, earlier.key, earlier)
    known = ANSWERS.get(plant, read.source.key)
    if read.answers != (known.answers if known else {}):
        ANSWERS.put(plant, read.source.key, SourceAnswers(read.source.key, read.answers))


def remembered_answers(workspace: Workspace) -> dict[str, dict[str, str]]:
    """Return the answers that the plant remembers, by the key of their layout."""
    return {source.key: source.answers for source in ANSWERS.all(workspace.plant)}
