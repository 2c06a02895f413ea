"""Delivers each new or changed export in a folder, and the whole new lines of each log that grows there."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from engine.domain.errors import CancelledError, ClearwellError
from engine.domain.imports import FileVersion, LogMark
from engine.domain.language import tr
from engine.domain.links import Link
from engine.domain.progress import Progress
from engine.importing import size_limits
from engine.importing.reader import ReadRequest, open_file
from engine.importing.results import FileReadings
from engine.sources.folder import logs
from engine.sources.folder.index import FolderIndex
from engine.sources.folder.logs import Text
from engine.sources.patience import Patience
from engine.sources.protocol import Batch, Sample, SourceContext, SourceError
from engine.sources.repeats import Repeats

T = TypeVar("T")

# These times are judgements. A changed file is left alone for this long, in case it is still being written.
SETTLE_SECONDS = 0.9
# A last line with no line end is taken after this rest if it looks whole. If it does not, it is reported much later.
UNFINISHED_LINE_SECONDS = 30
BROKEN_LINE_SECONDS = 600
# A logger that has been seen to pause in mid-line, as one that writes whole blocks does, is given this long instead.
_PAUSED_LINE_SECONDS = 86_400
# A file that is locked or empty is reported after this long. One that waits is tried again after as long as it
# has waited, within these bounds, since another file may have settled its question.
RETRY_SECONDS, _LATEST_RETRY_SECONDS = 60, 6 * 3600
ANSWER_SECONDS = 20
# One poll imports for about this long before it looks again, so that a backlog does not hide a new file.
_BATCH_SECONDS = 1
# With more files than this to import, those that arrive meanwhile go first. Otherwise the oldest do.
_BACKLOG = 20
# A file that grows by more bytes between two looks is being copied, and is waited for.
_COPIED_BYTES = 1_000_000
# A file that is written again within this time is being kept up by a program, so its imports are polls.
_REWRITTEN_SECONDS = 900
_LOGS_KEPT_IN_MIND = 250
_NOTHING_YET = Batch(ClearwellError())
"""Stands for a file that was read and had no whole line to give."""


@dataclass
class _Pending:
    """Follows a file that has not been dealt with in its present state."""

    version: FileVersion
    is_backlog: bool
    noticed: float = field(default_factory=time.monotonic)
    changed: float = field(default_factory=time.monotonic)
    growth: int = 0
    retry_at: float | None = None
    """Set once this version has been tried."""

    @property
    def rest(self) -> float:
        return time.monotonic() - self.changed


class FolderSource:
    remark = ""

    def __init__(self, link: Link, context: SourceContext) -> None:
        self._link, self._context, self._ledger = link, context, context.ledger
        self._index, self._patience = FolderIndex(link.address), Patience()
        self._pending: dict[str, _Pending] = {}
        self._repeats: dict[str, Repeats] = {}
        self._waiting, self._has_listed = self._ledger.waiting, False
        self.is_arriving = False

    def poll(self, progress: Progress) -> Iterator[Batch]:
        self._look(progress)
        stop_at = time.monotonic() + _BATCH_SECONDS
        for pending in filter(self._is_ready, self._in_order()):
            yield from self._deliver(pending, progress)
            if time.monotonic() > stop_at:
                break
        self._follow_ledger()
        self.is_arriving = any(pending.retry_at is None for pending in self._pending.values())

    def sample(self, progress: Progress) -> Sample:
        self._look(progress)
        files = self._index.files.values()
        if (newest := max(files, key=lambda file: file.modified, default=None)) is None:
            return Sample(self._link, None, (tr("It holds no exports yet."),))
        note = tr("Exports in it: {count:,}. The newest is {file}.", count=len(files), file=Path(newest.path).name)
        try:
            read = self._parse(newest.path, self._read_whole(newest, progress).lines, progress)
        except (ClearwellError, OSError) as problem:
            return Sample(self._link, None, (note, tr("It will wait until it is dealt with: {why}", why=problem)))
        return Sample(self._link, read, (note, *read.notes))

    def close(self) -> None:
        """There is no connection to close."""

    def _look(self, progress: Progress) -> None:
        """Learn which files are pending. Those that were just noticed are looked at again, to see whether they rest."""
        unsettled = frozenset(
            path for path, each in self._pending.items() if not each.is_backlog or each.rest < 2 * SETTLE_SECONDS
        )
        try:
            self._patiently(partial(self._index.refresh, also=unsettled), progress)
        except OSError as failure:
            raise SourceError(
                tr(
                    "{folder} cannot be read ({why}). Check its name, the drive and the network.",
                    folder=self._link.address,
                    why=failure.strerror,
                )
            ) from None
        changed, self._index.changed = self._index.changed, set()
        for path in changed:
            version, earlier = self._index.files.get(path), self._pending.pop(path, None)
            if version:
                self._pending[path] = pending = _Pending(version, is_backlog=not self._has_listed)
                if earlier:
                    pending.growth = version.size - earlier.version.size
                    pending.noticed = earlier.noticed if earlier.retry_at is None else pending.noticed
        self._has_listed = True
        self._follow_ledger()

    def _follow_ledger(self) -> None:
        """Let go of the files that are dealt with. An answer about one may free others, so they are tried again."""
        dealt_with = self._ledger.files
        self._pending = {path: each for path, each in self._pending.items() if each.version != dealt_with.get(path)}
        for path in self._ledger.waiting & self._pending.keys() if self._waiting - self._ledger.waiting else ():
            self._pending[path].retry_at = 0
        self._waiting = self._ledger.waiting

    def _in_order(self) -> list[_Pending]:
        is_behind = len(self._pending) > _BACKLOG
        return sorted(
            self._pending.values(),
            key=lambda each: (each.retry_at is not None, is_behind and each.is_backlog, each.version.modified),
        )

    def _is_ready(self, pending: _Pending) -> bool:
        path, now = pending.version.path, time.monotonic()
        if pending.version == self._ledger.files.get(path):  # a file just before it has superseded it
            return False
        if pending.retry_at is not None:
            return now >= pending.retry_at
        return self._has_settled(pending) or self._mark_of(path) is not None

    def _has_settled(self, pending: _Pending) -> bool:
        """Tell whether a file has rested. A log never may, so text that grows slowly is not waited for."""
        grows_slowly = logs.may_be_log(pending.version.path) and 0 <= pending.growth < _COPIED_BYTES
        return (time.monotonic() - pending.noticed if grows_slowly else pending.rest) >= SETTLE_SECONDS

    def _deliver(self, pending: _Pending, progress: Progress) -> Iterator[Batch]:
        version, path = pending.version, pending.version.path
        try:
            batch = self._read_growth(pending, progress)
            if batch is None and not self._has_settled(pending):
                return
            batch = batch or self._read_file(pending, progress)
        except (SourceError, CancelledError):
            raise
        except OSError as failure:  # it was locked or deleted just now, or its folder was lost
            pending.retry_at = time.monotonic() + (RETRY_SECONDS if path in self._waiting else 0)
            if pending.rest < RETRY_SECONDS:
                return
            why = tr("It cannot be read ({cause}). Import a copy of it.", cause=failure.strerror)
            batch = Batch(ClearwellError(tr("{file}: {problem}", file=path, problem=why)), version)
        except ClearwellError as problem:
            batch = Batch(problem, version)
        except Exception:  # or this file, which stays first in line, would keep every later one out
            logging.getLogger(__name__).exception("%s could not be read", path)
            why = tr("Reading it failed unexpectedly. The log says why.")
            batch = Batch(ClearwellError(tr("{file}: {problem}", file=path, problem=why)), version)
        if batch is not _NOTHING_YET:
            yield batch
        if path in self._repeats and self._ledger.files.get(path) is batch.file:
            self._repeats[path].note_stored()
        retry = min(max(pending.rest, RETRY_SECONDS), _LATEST_RETRY_SECONDS)
        pending.retry_at = time.monotonic() + (retry if path in self._ledger.waiting else UNFINISHED_LINE_SECONDS)

    def _read_growth(self, pending: _Pending, progress: Progress) -> Batch | None:
        """Read what a log has gained. None if it is no such log, and has to be read whole."""
        path = pending.version.path
        mark = self._mark_of(path)
        found = mark and self._patiently(partial(logs.read_growth, path, mark), progress)
        if not mark or not found:
            return None
        beginning, text = found
        mark = replace(mark, breaks_lines=mark.breaks_lines or _has_gone_on_in_line(mark, text))
        rest = self._rest_to_take(pending, text, mark)
        if text.end == mark.end and not rest:
            return _NOTHING_YET
        try:
            mark = replace(mark, header=mark.header or self._header_length(path, beginning, progress))
            start = text.end - len(text.lines)
            content = beginning[: mark.header] + text.lines[max(mark.header - start, 0) :] + rest
            read = self._parse(path, content, progress)
        except ClearwellError:
            return None
        if not logs.carries_on(read, mark):
            return None
        repeats = self._repeats[path] = self._repeats.pop(path, Repeats())
        if len(self._repeats) > _LOGS_KEPT_IN_MIND:
            del self._repeats[next(iter(self._repeats))]
        return Batch(repeats.without_repeats(read), _as_read(pending.version, text, rest, read, mark))

    def _read_file(self, pending: _Pending, progress: Progress) -> Batch:
        version, earlier = pending.version, self._ledger.files.get(pending.version.path)
        self._repeats.pop(version.path, None)
        text = self._read_whole(version, progress)
        if not version.size and pending.rest < RETRY_SECONDS:
            return _NOTHING_YET
        mark = LogMark(breaks_lines=bool(earlier and earlier.log and earlier.log.breaks_lines))
        rest = self._rest_to_take(pending, text, mark)
        try:
            read = self._parse(version.path, text.lines + rest, progress)
        except ClearwellError:
            if rest != text.rest and pending.rest < UNFINISHED_LINE_SECONDS:  # its only row may be the unfinished one
                return _NOTHING_YET
            raise
        is_kept_up = earlier is not None and abs(version.modified - earlier.modified) < _REWRITTEN_SECONDS * 1e9
        return Batch(read, _as_read(version, text, rest, read, mark), is_poll=is_kept_up)

    def _rest_to_take(self, pending: _Pending, text: Text, mark: LogMark) -> bytes:
        """Return the last line if it has no line end and is whole all the same. Half a number is never a reading."""
        if not text.rest or pending.rest < (_PAUSED_LINE_SECONDS if mark.breaks_lines else UNFINISHED_LINE_SECONDS):
            return b""
        if text.rest_looks_whole:
            return text.rest
        if pending.rest >= BROKEN_LINE_SECONDS and text.end == mark.end:
            why = tr("Its last line may be only half written. If it is whole, import the file by hand.")
            raise ClearwellError(tr("{file}: {problem}", file=pending.version.path, problem=why))
        return b""

    def _read_whole(self, version: FileVersion, progress: Progress) -> Text:
        if version.size > size_limits.FILE_BYTES:
            return Text(b"")  # the importer then looks at the file itself, and words the refusal
        return self._patiently(partial(logs.read_whole, version.path), progress)

    def _header_length(self, path: str, beginning: bytes, progress: Progress) -> int:
        tables = open_file(self._request(path, beginning), progress).tables
        return logs.length_of_lines(beginning, tables[0].start) if tables else 0

    def _mark_of(self, path: str) -> LogMark | None:
        return self._ledger.files[path].log if path in self._ledger.files else None

    def _parse(self, path: str, content: bytes, progress: Progress) -> FileReadings:
        return self._context.parse(self._request(path, content), progress)

    def _request(self, path: str, content: bytes) -> ReadRequest:
        return ReadRequest(Path(path), self._context.clock.zone, self._link.answers, content=content)

    def _patiently(self, work: Callable[[Progress], T], progress: Progress) -> T:
        return self._patience.call(work, ANSWER_SECONDS, progress)


def _has_gone_on_in_line(mark: LogMark, text: Text) -> bool:
    """Tell whether the line that had no end last time has grown since, and so was not whole."""
    new = (text.lines + text.rest)[len(text.lines) - (text.end - mark.end) :]
    return bool(mark.unfinished) and new[mark.unfinished : mark.unfinished + 1] not in (b"", b"\r", b"\n")


def _as_read(version: FileVersion, text: Text, rest: bytes, read: FileReadings, mark: LogMark) -> FileVersion:
    """Return the version to put on record. While a line is left over, its size falls short of the file's."""
    if not text.end:
        return version
    mark = replace(mark, end=text.end, checksum=text.checksum, unfinished=len(text.rest))
    mark = replace(mark, layout=read.source.key, anchors=logs.anchors_of(read))
    return replace(version, size=text.end + len(rest), log=mark)
