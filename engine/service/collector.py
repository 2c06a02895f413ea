"""Gives each source that is turned on a thread of its own, so that a slow or frozen one holds up nothing else."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from engine.domain.errors import CancelledError, PlantFileError
from engine.domain.links import Link, LinkHealth, LinkState
from engine.domain.progress import Progress
from engine.service.events import SourceNews
from engine.service.jobs import CoalescingJob
from engine.workflows.ingest.waiting import release_gone_files, waiting_files
from engine.workflows.sources.links import adopt_old_folders, consent_to, list_links
from engine.workflows.workspace import Workspace

if TYPE_CHECKING:
    pass

_AFTER_FAILURE_SECONDS = 5  # a judgement of how soon to try a plant file again that could not be written
_CLOSING_SECONDS = 10  # a poll notices Cancel far sooner, unless it is stuck in a call to a dead share


class _Poller:
    """Polls one link at its interval, until it is stopped."""

    def __init__(
        self,
        workspace: Workspace,
        link: Link,
        on_readings: Callable[[], object],
        on_failure: Callable[[Exception], object],
    ) -> None:
        from engine.workflows.sources.reader import LinkReader  # with the whole importer, which would slow every start

        self.link, self.given_at = link, consent_to(workspace, link).given_at
        self.reader: LinkReader | None = None
        self._open = partial(LinkReader, workspace, link, on_readings)
        self._on_failure, self._stopped = on_failure, threading.Event()
        self.thread = threading.Thread(target=self._run, daemon=True)
        self.thread.start()

    @property
    def health(self) -> LinkHealth:
        return self.reader.health if self.reader else LinkHealth(LinkState.CONNECTING)

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        pause, reported = 0.0, ""
        while not self._stopped.wait(pause):
            try:
                self.reader = self.reader or self._open()
                pause, reported = self.reader.poll(Progress(cancelled=self._stopped)), ""
            except CancelledError:
                pause = _AFTER_FAILURE_SECONDS
            except Exception as failure:
                if repr(failure) != reported and not self._stopped.is_set():
                    self._on_failure(failure)
                pause, reported = _AFTER_FAILURE_SECONDS, repr(failure)
        if self.reader:
            self.reader.close()


class Collector:
    """Keeps one poller going for each link that is turned on, however and wherever that was changed."""

    def __init__(
        self, workspace: Workspace, on_readings: Callable[[], object], on_failure: Callable[[Exception], object]
    ) -> None:
        self._workspace = workspace
        self._start = partial(_Poller, workspace, on_readings=on_readings, on_failure=on_failure)
        self._pollers: dict[str, _Poller] = {}
        self._stopping: list[_Poller] = []
        self._tidying = CoalescingJob(lambda _: release_gone_files(workspace), on_failure)
        with suppress(PlantFileError):  # which the first refresh reports
            adopt_old_folders(workspace)  # before the window has put this plant among the recent ones

    @property
    def has_caught_up(self) -> bool:
        return all(poller.reader and poller.reader.has_caught_up for poller in self._pollers.values())

    def refresh(self) -> SourceNews:
        """Start and stop pollers to match the links, and say how they stand. It waits for no source."""
        links = list_links(self._workspace)
        wanted = {link.name: (link, at) for link in links if (at := consent_to(self._workspace, link).given_at)}
        for name, poller in list(self._pollers.items()):
            if wanted.get(name) != (poller.link, poller.given_at):
                poller.stop()
                self._stopping.append(self._pollers.pop(name))
        self._stopping = [poller for poller in self._stopping if poller.thread.is_alive()]
        self._pollers |= {name: self._start(link) for name, (link, _) in wanted.items() if name not in self._pollers}
        health = self._workspace.link_health
        health.update({name: poller.health for name, poller in self._pollers.items()})
        for name in health.keys() - self._pollers.keys():
            del health[name]
        waiting = tuple(waiting_files(self._workspace))
        if any(not held.folder for held in waiting):
            self._tidying.request()
        return SourceNews(tuple((link, health.get(link.name, LinkHealth(LinkState.OFF))) for link in links), waiting)

    def close(self) -> None:
        self._tidying.cancel()
        pollers, self._pollers = [*self._pollers.values(), *self._stopping], {}
        for poller in pollers:
            poller.stop()
        for poller in pollers:
            poller.thread.join(_CLOSING_SECONDS)
        self._workspace.link_health.clear()
