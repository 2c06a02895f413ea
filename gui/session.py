"""What screens share: the open plant's service, the way to run a workflow, and word of what has changed."""

import queue
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

from engine.domain.errors import CancelledError
from engine.domain.language import tr
from engine.domain.progress import Progress, Update
from engine.service.events import Change, RefitStarted, ServiceEvent, SourceNews
from engine.service.jobs import CoalescingJob
from engine.service.plant_service import PlantService
from engine.service.server import RequestServer, RunCommand
from engine.workflows.plants.stopping import Signature
from gui.jobs import Job

T = TypeVar("T")


@dataclass(frozen=True)
class _Handlers:
    key: Hashable
    changes: Change
    on_done: Callable[[Any], object] | None
    on_partial: Callable[[Any], object] | None
    on_error: Callable[[Exception], object] | None
    on_end: Callable[[], object] | None


class Dispatcher(QObject):
    """Starts jobs, and brings their outcomes back to the GUI thread."""

    changed = Signal(object)
    job_started = Signal(object)
    job_ended = Signal()
    failed = Signal(object)
    """An exception that no caller handled, for the window to show."""

    def __init__(self) -> None:
        super().__init__()
        self._jobs: dict[Job, _Handlers | None] = {}
        self._closed = False

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    @property
    def awaited(self) -> set[Job]:
        """The running jobs that have not been abandoned."""
        return {job for job, handlers in self._jobs.items() if handlers}

    def run(
        self,
        title: str,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object] | None = None,
        *,
        changes: Change = Change.NOTHING,
        key: Hashable = None,
        on_partial: Callable[[Any], object] | None = None,
        on_error: Callable[[Exception], object] | None = None,
        on_end: Callable[[], object] | None = None,
    ) -> Job:
        """Run `work` off the GUI thread; the handlers run on it. A job with a title shows progress and Cancel.

        `changes` is announced on success. `on_end` runs however the job ends. A job cancels an earlier one with the
        same `key`, whose handlers then never run, so that a stale result cannot land.
        """
        job = Job(title, work)
        if self._closed:
            return job
        if key is not None:
            self.abandon(key)
        self._jobs[job] = _Handlers(key, changes, on_done, on_partial, on_error, on_end)
        job.updated.connect(self._relay, Qt.ConnectionType.QueuedConnection)
        job.ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        if title:
            self.job_started.emit(job)
        job.start()
        return job

    def load(self, key: Hashable, work: Callable[[], T], on_done: Callable[[T], object]) -> None:
        """Run a quick read for a screen, with no progress shown."""
        self.run("", lambda _: work(), on_done, key=key)

    def save(self, work: Callable[[], object], changes: Change) -> None:
        """Run a quick write, with no progress shown."""
        self.run("", lambda _: work(), changes=changes)

    def announce(self, change: Change) -> None:
        self.changed.emit(change)

    def abandon(self, key: Hashable) -> None:
        """Cancel the jobs with this key, and drop their results."""
        for job, handlers in self._jobs.items():
            if handlers and handlers.key == key:
                job.cancel()
                self._jobs[job] = None

    def close(self) -> None:
        """Stop every job, and start no more."""
        self._closed = True
        jobs, self._jobs = self._jobs, {}
        for job in jobs:
            job.cancel()
        for job in jobs:
            job.wait()

    @Slot(object)
    def _relay(self, update: Update) -> None:
        job = self.sender()
        handlers = self._jobs.get(job) if isinstance(job, Job) else None
        if handlers and handlers.on_partial and update.partial is not None:
            handlers.on_partial(update.partial)

    @Slot(object, object)
    def _finish(self, result: object, failure: Exception | None) -> None:
        job = self.sender()
        if not isinstance(job, Job) or job not in self._jobs:
            return
        job.wait()  # its thread must let go first, or the job would be destroyed there
        if handlers := self._jobs.pop(job):
            self._handle(handlers, result, failure)
        self.job_ended.emit()

    def _handle(self, handlers: _Handlers, result: object, failure: Exception | None) -> None:
        if handlers.on_end:
            handlers.on_end()
        if failure is None:
            if handlers.changes:
                self.announce(handlers.changes)
            if handlers.on_done:
                handlers.on_done(result)
        elif not isinstance(failure, CancelledError):
            (handlers.on_error or self.failed.emit)(failure)


class PlantSession(Dispatcher):
    """The window's side of an open plant. It turns the service's events into signals on the GUI thread."""

    screen_wanted = Signal(str, object)
    """A screen's name, and the id of a tag for it to show, or None."""
    sources_changed = Signal(object)
    window_wanted = Signal()
    """Clearwell was started again for this plant."""
    _posted = Signal()

    def __init__(self, service: PlantService) -> None:
        super().__init__()
        self.service, self.workspace = service, service.workspace
        self._server: RequestServer | None = None
        self._reloads: list[CoalescingJob] = []
        self._inbox: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._posted.connect(self._deliver)
        service.listen(lambda event: self._post(self._relay_event, event))

    @property
    def busy(self) -> bool:
        working = self.service.busy or any(job.running for job in self._reloads)
        return working or not self._inbox.empty() or super().busy

    def announce(self, change: Change) -> None:
        self.service.announce(change)

    def reloader(self, work: Callable[[Progress], T], on_done: Callable[[T], object]) -> CoalescingJob:
        """Make a job for a screen that reloads often. Unlike `load`, a new request lets the running one finish."""
        job = CoalescingJob(lambda progress: self._post(on_done, work(progress)), partial(self._post, self.failed.emit))
        self._reloads.append(job)
        return job

    def serve(self, run_command: RunCommand) -> None:
        """Answer for the plant to commands, and to further starts of the program."""
        self._server = RequestServer(self.service, run_command, show=self.window_wanted.emit)

    def close(self, signature: Signature | None = None) -> None:
        """Stop every job and close the plant. A `signature` goes in the journal."""
        if self._server:
            self._server.close()
        for job in self._reloads:
            job.cancel()
        super().close()
        for job in self._reloads:
            job.wait()
        self.service.close(signature)

    def _post(self, handle: Callable[[T], object], value: T) -> None:
        self._inbox.put(partial(handle, value))
        self._posted.emit()

    @Slot()
    def _deliver(self) -> None:
        while not self._inbox.empty():
            handle = self._inbox.get()
            if not self._closed:
                handle()

    def _relay_event(self, event: ServiceEvent) -> None:
        match event:
            case Change():
                self.changed.emit(event)
            case SourceNews():
                self.sources_changed.emit(event)
            case RefitStarted():
                self.run(tr("Preparing forecasts"), self.service.refitting.follow)
            case _:
                self.failed.emit(event)
