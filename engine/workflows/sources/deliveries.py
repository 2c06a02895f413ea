"""Stores what a live source delivers, each batch in one transaction with the record of how far it has been read."""

from dataclasses import replace
from pathlib import Path

from engine.domain.errors import CancelledError, ClearwellError, NeedsAnswerError, Question
from engine.domain.imports import FileVersion, HeldFile
from engine.domain.language import tr
from engine.domain.links import Link, LinkKind
from engine.domain.progress import Progress
from engine.importing.answers import Answers
from engine.importing.results import FileReadings
from engine.importing.tags.changes import CHANGED, SEPARATE
from engine.importing.tags.merging import match_tags
from engine.plant.imports import DEALT_WITH, HELD_FILES
from engine.plant.links import LINKS, REACHED, links_that_brought
from engine.plant.polls import pack_polls
from engine.plant.tags import TAGS
from engine.sources.protocol import Batch, Ledger
from engine.workflows.alarms.tag_checks import BOOKMARKS
from engine.workflows.ingest.importing import remember_answers, store_from_folder
from engine.workflows.ingest.storing import ImportOrigin, StoredFile, named_apart, store_file
from engine.workflows.ingest.waiting import hold, release
from engine.workflows.workspace import Workspace


class Deliveries:
    """Stores one link's batches, and keeps its source's ledger."""

    def __init__(self, workspace: Workspace, link: Link) -> None:
        self._workspace, self._plant, self._link = workspace, workspace.plant, link
        files = {file.path: file for file in DEALT_WITH.all(self._plant, link.name)}
        self.ledger = Ledger(REACHED.get(self._plant, link.name), files)
        self.waiting: list[HeldFile] = []
        self._headings_met: set[tuple[str, ...]] = set()
        self.follow_waiting()

    def follow_waiting(self) -> None:
        """Learn which files wait, and which were answered or set aside meanwhile."""
        self.waiting = [held for held in HELD_FILES.all(self._plant, self._link.name) if held.folder == self._link.name]
        paths = frozenset(held.path for held in self.waiting)
        for path in self.ledger.waiting - paths:
            if version := DEALT_WITH.get(self._plant, path):
                self.ledger.files[path] = version
        self.ledger.waiting = paths

    def store(self, batch: Batch, progress: Progress) -> bool:
        """Store a batch, and tell whether it had anything new."""
        with self._plant.transaction(routine=batch.is_poll):
            self._check_link_stands()
            if batch.file:
                is_new, is_dealt_with = self._store_file(batch, batch.file, progress)
            else:
                assert isinstance(batch.readings, FileReadings)
                is_new, is_dealt_with = self._store_rows(batch.readings, progress), False
            if batch.reached and batch.reached != self.ledger.reached:
                REACHED.put(self._plant, self._link.name, batch.reached)
        self.follow_waiting()
        self.ledger.reached = batch.reached or self.ledger.reached
        if batch.file and is_dealt_with:
            self.ledger.files[batch.file.path] = batch.file
        return is_new

    def hold_all(self, question: Question) -> None:
        """Record that nothing of a database or a server can be read until the question is answered."""
        with self._plant.transaction():
            self._check_link_stands()
            earlier = HELD_FILES.get(self._plant, self._link.name)
            if not (earlier and earlier.withheld):  # which must go on waiting, whatever else is asked
                hold(self._plant, self._held(question))
        self.follow_waiting()

    def pack(self) -> None:
        """Pack the older polls, but none together with one that a tag's alarms have yet to be checked on."""
        checked = {bookmark.imports.last for bookmark in BOOKMARKS.all(self._plant)}
        pack_polls(self._plant, self._link.name, checked)

    def _check_link_stands(self) -> None:
        """Stop a poll that was under way when its link was changed or removed."""
        if LINKS.get(self._plant, self._link.name) != self._link:
            raise CancelledError

    def _store_file(self, batch: Batch, file: FileVersion, progress: Progress) -> tuple[bool, bool]:
        if isinstance(batch.readings, ClearwellError):
            hold(self._plant, HeldFile(file.path, self._plant.clock.now(), file.folder, (), _why(batch.readings), file))
            return False, False
        summary = store_from_folder(self._workspace, file, batch.readings, self._link.answers, batch.is_poll, progress)
        if not summary.question:
            DEALT_WITH.put(self._plant, file.path, file)
        return summary.import_id is not None, not summary.question

    def _store_rows(self, read: FileReadings, progress: Progress) -> bool:
        plant, name, given = self._plant, self._link.name, dict(self._link.answers)
        earlier = HELD_FILES.get(plant, name)
        if given.get(CHANGED) == SEPARATE:  # from then on, what it changes is its own
            read = replace(read, tags=tuple(named_apart(one, name) for one in read.tags))
            del given[CHANGED]
        if earlier and earlier.withheld:
            tags = match_tags([one.tag for one in read.tags], TAGS.all(plant))
            free = (one for one, tag in zip(read.tags, tags, strict=True) if tag.id not in earlier.withheld)
            read = replace(read, tags=tuple(free))
        answers = Answers(given)
        answers.recall(read.answers)
        origin = ImportOrigin(name, name, read.source, is_poll=True, rivals=self._rivals(read))
        stored = store_file(plant, read, origin, answers, progress)
        self._headings_met |= {one.tag.imported_as for one in read.tags}
        remember_answers(plant, read)
        if stored.question:
            hold(plant, self._held_part(stored, stored.question, earlier))
        elif earlier and not earlier.tag_ids:
            release(plant, earlier)
        return stored.import_id is not None

    def _rivals(self, read: FileReadings) -> dict[int, str]:
        """Find, by tag id, the other database or server that brings each tag which this one has never brought."""
        plant, own = self._plant, self._link.name
        others = {link.name for link in LINKS.all(plant) if link.kind is not LinkKind.FOLDER} - {own}
        unmet = [one.tag for one in read.tags if one.tag.imported_as not in self._headings_met]
        if not (others and unmet):
            return {}
        owners = {number: tag.id for tag in match_tags(unmet, TAGS.all(plant)) if tag.id for number in tag.stored_ids}
        brought = {(owners[number], name) for number, name in links_that_brought(plant, list(owners))}
        return {tag_id: name for tag_id, name in sorted(brought) if name in others and (tag_id, own) not in brought}

    def _held_part(self, stored: StoredFile, question: Question, earlier: HeldFile | None) -> HeldFile:
        """Record the tags in question. One of which nothing agrees may be of another place, so all of it waits."""
        strangers = {each.tag.id for each in stored.changes if each.held and not (each.added or each.known)}
        tag_ids, withheld = (earlier.tag_ids, earlier.withheld) if earlier else ((), ())
        return replace(
            self._held(question),
            tag_ids=tuple(sorted({*tag_ids, *stored.held})),
            withheld=tuple(sorted({*withheld, *strangers})),
        )

    def _held(self, question: Question) -> HeldFile:
        name = self._link.name
        reason = tr("{file}: {problem}", file=name, problem=question.text)
        return HeldFile(name, self._plant.clock.now(), name, reason=reason, question=replace(question, file=name))


def _why(problem: ClearwellError) -> str:
    if isinstance(problem, NeedsAnswerError):
        return tr("{file}: {problem}", file=Path(problem.question.file).name, problem=problem.question.text)
    return str(problem)
