"""Watched folders: each new or grown export is imported once it has stopped changing.

Folders are polled, since network shares often send no word of changes.
"""

import os
import threading
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.importing.files import exports_in
from engine.plant.connection import PlantFileError
from engine.plant.records import Records
from engine.workflows.alarms import forget_folder, report_folder
from engine.workflows.importing import ImportOptions, import_files
from engine.workflows.workspace import Workspace

SETTLE_SECONDS = 0.9
UNFINISHED_LINE_SECONDS = 30
"""Text that ends in mid-line may end in mid-number, so it has to rest for longer."""
RETRY_SECONDS = 60
_SCAN_PATIENCE_SECONDS = 10
_BATCH_SECONDS = 3
_TEXT_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".log"}


@dataclass(frozen=True)
class FileVersion:
    path: str
    folder: str
    size: int
    modified: int


@dataclass(frozen=True)
class WaitingFile:
    file: FileVersion
    reason: str


@dataclass(frozen=True)
class FolderNews:
    folders: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()
    waiting: tuple[WaitingFile, ...] = ()
    imported: bool = False
    arriving: bool = False
    """Some files have yet to be tried."""


_FOLDERS = Records("folder", str)
_DEALT_WITH = Records("folder file", FileVersion)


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


class FolderWatcher:
    """Remembers between polls what it saw. What it has imported is in the plant file, so a restart catches up."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._first_seen: dict[FileVersion, float] = {}
        self._refused: dict[FileVersion, tuple[str, float]] = {}
        self._scans: dict[str, Future[list[FileVersion]]] = {}
        self._reachable: dict[str, bool] = {}
        self._retry_all = False

    @cached_property
    def _dealt_with(self) -> dict[str, FileVersion]:
        return {file.path: file for file in _DEALT_WITH.all(self._workspace.plant)}

    def poll(self, progress: Progress) -> FolderNews:
        folders = _FOLDERS.all(self._workspace.plant)
        found = {folder: self._scan(folder, progress) for folder in folders}
        reachable = {folder: files is not None for folder, files in found.items()}
        for folder, state in reachable.items() - self._reachable.items():
            report_folder(self._workspace, folder, state)
        self._reachable = reachable
        fresh = self._fresh([file for files in found.values() for file in files or ()])
        imported = self._import_ready(fresh, progress)
        waiting = tuple(WaitingFile(file, self._refused[file][0]) for file in fresh if file in self._refused)
        lost = tuple(folder for folder in folders if not reachable[folder])
        return FolderNews(tuple(folders), lost, waiting, imported, arriving=len(self._fresh(fresh)) > len(waiting))

    def set_aside(self, file: FileVersion) -> None:
        """Leave a file alone until it changes. An answer given for it may free others, so they are retried."""
        self._mark_dealt_with(file)
        self._retry_all = True

    def _scan(self, folder: str, progress: Progress) -> list[FileVersion] | None:
        """None if it cannot be read. A dead share may never answer, so the listing has a thread of its own."""
        was_hanging = folder in self._scans
        scan = self._scans[folder] = self._scans.get(folder) or _start_scan(folder)
        give_up = time.monotonic() + (0 if was_hanging else _SCAN_PATIENCE_SECONDS)
        while not wait([scan], timeout=0.05).done:
            progress.check()
            if time.monotonic() > give_up:
                return None
        del self._scans[folder]
        return None if scan.exception() else scan.result()

    def _fresh(self, files: list[FileVersion]) -> list[FileVersion]:
        """Those not dealt with in their present state, oldest first."""
        fresh = sorted((file for file in files if file != self._dealt_with.get(file.path)), key=attrgetter("modified"))
        self._first_seen = {file: self._first_seen.get(file, time.monotonic()) for file in fresh}
        self._refused = {file: self._refused[file] for file in fresh if file in self._refused}
        return fresh

    def _import_ready(self, fresh: list[FileVersion], progress: Progress) -> bool:
        """A long backlog goes in batches, so that alarms follow as it does."""
        if self._retry_all:
            self._retry_all, self._refused = False, {file: (why, 0.0) for file, (why, _) in self._refused.items()}
        imported, stop_at = False, time.monotonic() + _BATCH_SECONDS
        for file in filter(self._is_ready, sorted(fresh, key=self._refused.__contains__)):
            try:
                summary = import_files(self._workspace, [Path(file.path)], ImportOptions(folder=file.folder), progress)
            except PlantFileError:
                raise
            except ClearwellError as refusal:
                self._refused[file] = str(refusal), time.monotonic() + RETRY_SECONDS
            else:
                self._refused.pop(file, None)
                self._mark_dealt_with(file)
                imported |= bool(summary.import_ids)
            if time.monotonic() > stop_at:
                break
        return imported

    def _is_ready(self, file: FileVersion) -> bool:
        if file in self._refused:
            return time.monotonic() >= self._refused[file][1]
        rested = time.monotonic() - self._first_seen[file]
        if rested < SETTLE_SECONDS or _version_of(Path(file.path), file.folder) != file:
            return False
        return rested >= UNFINISHED_LINE_SECONDS or not _looks_unfinished(file)

    def _mark_dealt_with(self, file: FileVersion) -> None:
        _DEALT_WITH.put(self._workspace.plant, file.path, file)
        self._dealt_with[file.path] = file


def _start_scan(folder: str) -> Future[list[FileVersion]]:
    scan: Future[list[FileVersion]] = Future()

    def list_files() -> None:
        try:
            os.scandir(folder).close()  # raises where a recursive listing would just come back empty
            scan.set_result([file for path in exports_in(Path(folder)) if (file := _version_of(path, folder))])
        except (OSError, ClearwellError) as failure:
            scan.set_exception(failure)

    threading.Thread(target=list_files, daemon=True).start()  # a pool's thread would keep the program from exiting
    return scan


def _version_of(path: Path, folder: str) -> FileVersion | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return FileVersion(str(path), folder, status.st_size, status.st_mtime_ns)


def _looks_unfinished(file: FileVersion) -> bool:
    if not file.size or Path(file.path).suffix.lower() not in _TEXT_SUFFIXES:
        return not file.size
    try:
        with Path(file.path).open("rb") as text:
            text.seek(-min(file.size, 2), os.SEEK_END)
            return not text.read().rstrip(b"\0").endswith((b"\n", b"\r"))
    except OSError:
        return True
