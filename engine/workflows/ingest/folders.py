"""Watches folders, and imports each new or grown export once it has stopped changing.

Folders are polled, since network shares often send no word of changes.
"""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import cached_property, partial
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

from engine.domain.errors import ClearwellError, PlantFileError
from engine.domain.imports import FileVersion, HeldFile
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.importing.formats.files import exports_in
from engine.plant.imports import DEALT_WITH
from engine.plant.records import Records
from engine.workflows.alarms.checks import forget_folder, report_folder
from engine.workflows.ingest.importing import HeldBackError, ImportOptions, import_files
from engine.workflows.ingest.waiting import gone_files, hold, release, version_of, waiting_files
from engine.workflows.workspace import Workspace

# These times are judgements. A file must rest this long unchanged, so that two polls a second apart are enough.
SETTLE_SECONDS = 0.9
# Text that ends in mid-line may end in mid-number, so it has to rest for longer.
UNFINISHED_LINE_SECONDS = 30
# A file that waits or was refused is tried again this often, in case it was only locked.
RETRY_SECONDS = 60
# A folder that takes longer to list is out of reach. This allows for a slow network share.
_SCAN_TIMEOUT_SECONDS = 10
# One poll imports for about this long, so that a backlog does not hold up the alarms.
_BATCH_SECONDS = 3
_TEXT_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".log"}


T = TypeVar("T")


@dataclass(frozen=True)
class FolderNews:
    """Says what a poll of the watched folders found."""

    folders: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()
    waiting: tuple[HeldFile, ...] = ()
    """Those imported by hand too."""
    imported: bool = False
    arriving: bool = False
    """Some files have yet to be tried."""


_FOLDERS = Records("folder", str)


def watched_folders(workspace: Workspace) -> list[str]:
    return _FOLDERS.all(workspace.plant)


def watch_folder(workspace: Workspace, folder: Path) -> None:
    name = str(folder.absolute())
    if not folder.is_dir():
        raise ClearwellError(tr("The folder {folder} does not exist.", folder=folder))
    if _FOLDERS.get(workspace.plant, name) is None:
        _FOLDERS.put(workspace.plant, name, name)


def stop_watching_folder(workspace: Workspace, folder: Path) -> None:
    with workspace.plant.transaction():
        _FOLDERS.remove(workspace.plant, str(folder.absolute()))
        forget_folder(workspace, folder.absolute())
        for held in waiting_files(workspace):
            if held.folder == str(folder.absolute()):
                release(workspace.plant, held)


class FolderWatcher:
    """Polls the watched folders. What it has imported is in the plant file, so a restart catches up."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._plant = workspace, workspace.plant
        self._first_seen: dict[FileVersion, float] = {}
        self._retry_at: dict[FileVersion, float] = {}
        self._scans: dict[str, Future[Any]] = {}
        self._reachable: dict[str, bool] = {}
        self._waiting: list[HeldFile] = []

    @cached_property
    def _dealt_with(self) -> dict[str, FileVersion]:
        return {file.path: file for file in DEALT_WITH.all(self._plant)}

    def poll(self, progress: Progress) -> FolderNews:
        """List the folders, report any that was lost or found again, and import the files that are ready."""
        folders = _FOLDERS.all(self._plant)
        found = {folder: self._scan(folder, partial(_list_files, folder), progress) for folder in folders}
        reachable = {folder: files is not None for folder, files in found.items()}
        for folder, state in reachable.items() - self._reachable.items():
            report_folder(self._workspace, folder, state)
        self._reachable = reachable
        self._follow_waiting()
        self._release_gone(found, progress)
        fresh = self._fresh([file for files in found.values() for file in files or ()])
        imported = self._import_ready(fresh, progress)
        lost = tuple(folder for folder in folders if not reachable[folder])
        arriving = any(file not in self._retry_at for file in self._fresh(fresh))
        return FolderNews(tuple(folders), lost, tuple(self._waiting), imported, arriving)

    def _scan(self, name: str, look: Callable[[], T], progress: Progress) -> T | None:
        """Return a listing, or None if it fails. It has a thread of its own, since a dead share may never answer."""
        was_hanging = name in self._scans
        scan = self._scans[name] = self._scans.get(name) or _start_scan(look)
        give_up = time.monotonic() + (0 if was_hanging else _SCAN_TIMEOUT_SECONDS)
        while not wait([scan], timeout=0.05).done:
            progress.check()
            if time.monotonic() > give_up:
                return None
        del self._scans[name]
        return None if scan.exception() else scan.result()

    def _follow_waiting(self) -> None:
        """Learn which files were answered or set aside meanwhile. An answer may free others, so they are retried."""
        earlier, self._waiting = self._waiting, waiting_files(self._workspace)
        for path in {held.path for held in earlier} - {held.path for held in self._waiting}:
            self._retry_at = dict.fromkeys(self._retry_at, 0.0)
            if version := DEALT_WITH.get(self._plant, path):
                self._dealt_with[path] = version

    def _release_gone(self, found: dict[str, list[FileVersion] | None], progress: Progress) -> None:
        """Release the files that are no longer there. Those of a folder that is out of reach still wait."""
        if not self._waiting:
            return
        listed = {file.path for files in found.values() for file in files or ()}
        by_hand = [held for held in self._waiting if not held.folder]
        gone = self._scan("", partial(gone_files, by_hand), progress) if by_hand else None
        unlisted = [held for held in self._waiting if held.folder and held.path not in listed]
        for held in [*(gone or ()), *(held for held in unlisted if found.get(held.folder, []) is not None)]:
            release(self._plant, held)
            self._follow_waiting()

    def _fresh(self, files: list[FileVersion]) -> list[FileVersion]:
        """Return the files that have not been dealt with in their present state, oldest first."""
        fresh = sorted((file for file in files if file != self._dealt_with.get(file.path)), key=attrgetter("modified"))
        self._first_seen = {file: self._first_seen.get(file, time.monotonic()) for file in fresh}
        self._retry_at = {file: self._retry_at[file] for file in fresh if file in self._retry_at}
        return fresh

    def _import_ready(self, fresh: list[FileVersion], progress: Progress) -> bool:
        """Import one batch of the files that are ready, and tell whether any readings were stored."""
        imported, stop_at = False, time.monotonic() + _BATCH_SECONDS
        for file in filter(self._is_ready, sorted(fresh, key=self._retry_at.__contains__)):
            imported |= self._import(file, progress)
            self._follow_waiting()
            if time.monotonic() > stop_at:
                break
        return imported

    def _import(self, file: FileVersion, progress: Progress) -> bool:
        """Try one file, and tell whether any readings were stored."""
        try:
            summary = import_files(self._workspace, [Path(file.path)], ImportOptions(folder=file.folder), progress)
        except HeldBackError as asked:
            self._retry_at[file] = time.monotonic() + RETRY_SECONDS
            return bool(asked.summary.import_ids)
        except PlantFileError:
            raise
        except ClearwellError as refusal:
            self._retry_at[file] = time.monotonic() + RETRY_SECONDS
            hold(self._plant, HeldFile(file.path, self._plant.clock.now(), file.folder, (), str(refusal), file))
            return False
        DEALT_WITH.put(self._plant, file.path, file)
        self._dealt_with[file.path] = file
        return bool(summary.import_ids)

    def _is_ready(self, file: FileVersion) -> bool:
        if file == self._dealt_with.get(file.path):  # a file just before it has superseded it
            return False
        if file in self._retry_at:
            return time.monotonic() >= self._retry_at[file]
        rested = time.monotonic() - self._first_seen[file]
        if rested < SETTLE_SECONDS or version_of(Path(file.path), file.folder) != file:
            return False
        return rested >= UNFINISHED_LINE_SECONDS or not _looks_unfinished(file)


def _list_files(folder: str) -> list[FileVersion]:
    os.scandir(folder).close()  # raises where a recursive listing would just come back empty
    return [file for path in exports_in(Path(folder)) if (file := version_of(path, folder))]


def _start_scan(look: Callable[[], T]) -> Future[T]:
    scan: Future[T] = Future()

    def run() -> None:
        try:
            scan.set_result(look())
        except (OSError, ClearwellError) as failure:
            scan.set_exception(failure)

    threading.Thread(target=run, daemon=True).start()  # a pool's thread would keep the program from exiting
    return scan


def _looks_unfinished(file: FileVersion) -> bool:
    if not file.size or Path(file.path).suffix.lower() not in _TEXT_SUFFIXES:
        return not file.size
    try:
        with Path(file.path).open("rb") as text:
            text.seek(-min(file.size, 2), os.SEEK_END)
            return not text.read().rstrip(b"\0").endswith((b"\n", b"\r"))
    except OSError:
        return True
