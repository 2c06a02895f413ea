"""The owner of an open plant, and the loop that keeps it current."""

import itertools
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self

import pandas as pd

from engine.domain.errors import CancelledError, PlantFileError
from engine.domain.progress import Progress, Update
from engine.runtime.process import switch_threads_often
from engine.runtime.runner import ChildRunner
from engine.runtime.wakefulness import Wakefulness
from engine.service.collector import Collector
from engine.service.events import Change, Listener, RefitStarted, ServiceEvent, SourceNews
from engine.service.jobs import CoalescingJob
from engine.service.outreach import Outreach
from engine.workflows.alarms.check_state import STALLED_SECONDS
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.forecasts.live import LiveForecasts
from engine.workflows.forecasts.updates import any_model_is_due, refit_models, renew_forecasts
from engine.workflows.plants.backups import back_up_if_due
from engine.workflows.plants.opening import create_plant, open_plant
from engine.workflows.plants.stopping import Signature, is_live, journal_stopping
from engine.workflows.plants.watch_log import WatchLog
from engine.workflows.workspace import Workspace

TICK_SECONDS = 1.0
"""The loop counts in ticks, not by the clock, so that a PC which has slept is not taken for a stalled check."""
# These are judgements. New readings are checked at once, so only silence waits for the next regular check.
_CHECK_TICKS = 15
_BACKUP_TICKS = 600
_CATCH_UP_TICKS = 10
_SEND_TICKS = 5
_PAGE_TICKS = 30
_REPORT_TICKS = 60
_RELEASE_TICKS = 47  # a prime, so that it seldom meets the queries of another step
_INPUTS = Change.READINGS | Change.TAGS | Change.WATCHES | Change.LIMITS


class PlantService:
    """Collects readings, checks alarms, forecasts, refits, sends and backs up, and announces what changed.

    Once started, each step has a thread of its own, so that an alarm never waits for training. A command instead calls
    `catch_up`, which takes the same steps in turn.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.sources = SourceNews()
        """How the live sources last stood."""
        self._collector = Collector(workspace, partial(self._set_off, Change.READINGS | Change.TAGS), self._tell)
        self._live_forecasts = LiveForecasts(workspace)
        self._listeners: list[Listener] = []
        self._is_checking = self._is_live = False
        self._stopped = threading.Event()
        self._loop = threading.Thread(target=self._tick_until_stopped, daemon=True)
        self._jobs: list[CoalescingJob] = []
        self.collecting, self.checking = self._job(self._collect), self._job(self._check_alarms)
        self._forecasting, self._reviewing = self._job(self._forecast), self._job(self._review_models)
        self.refitting, self._backing_up = self._job(self._refit), self._job(self._back_up)
        self._releasing = self._job(lambda _: workspace.release_memory())
        self._outreach = Outreach(workspace, self._recheck, self._tell)
        self._watch_log = WatchLog(workspace)
        self._refit_lock = threading.Lock()  # a command that is sent to the owner refits as well, on its own thread

    @classmethod
    def open(cls, path: Path) -> Self:
        """Open a plant, with child processes for its parsing and training."""
        return cls(open_plant(path, ChildRunner))

    @classmethod
    def create(cls, path: Path, zone: str | None = None) -> Self:
        return cls(create_plant(path, zone, ChildRunner))

    @property
    def busy(self) -> bool:
        return any(job.running for job in self._jobs)

    def listen(self, listener: Listener) -> None:
        self._listeners.append(listener)

    def start(self) -> None:
        if not self._stopped.is_set():
            switch_threads_often()
            self._loop.start()
            self.collecting.request()
            self._outreach.sending.request()

    def announce(self, change: Change) -> None:
        """Tell the listeners of a change, whoever made it, and set off the steps that depend on it."""
        if change & _INPUTS:
            self._live_forecasts.start_afresh()
        self._set_off(change)

    def send_messages(self, progress: Progress) -> None:
        """Send what is due, and wait for that. With no loop to send them later, a flood's alarms are not held back."""
        self._outreach.send_now(progress, is_last_chance=not self._loop.is_alive())

    def follow_change(self, progress: Progress) -> None:
        """Check the alarms and send them after a command's change. With no loop to do so later, renew the forecasts."""
        self._check_and_send(progress.part(0, 0.1))
        if not self._loop.is_alive():
            renew_forecasts(self.workspace, progress.part(0.1, 0.9))
            self._check_and_send(progress.part(0.9, 1))

    def catch_up(self, progress: Progress) -> None:
        """Check the readings, forecast, check the forecasts, send and back up, once and on this thread."""
        self._check_and_send(progress.part(0, 0.1))
        self._refit(progress.part(0.1, 0.9))
        self._check_and_send(progress.part(0.9, 1))
        self._back_up(progress)

    def close(self, signature: Signature | None = None) -> None:
        """Stop every step, end the child processes and close the plant. A `signature` goes in the journal."""
        was_watching = self._loop.is_alive()
        self._stopped.set()
        for job in self._jobs:
            job.cancel()
        for job in self._jobs:
            job.wait()
        self._collector.close()
        with self.workspace:
            if was_watching:
                self._loop.join()
                self._outreach.sign_off()
                with suppress(PlantFileError):  # the gap in the journal then begins a minute early
                    self._watch_log.save()
            if signature:
                journal_stopping(self.workspace, signature)

    def _set_off(self, change: Change) -> None:
        self._tell(change)
        if self._is_checking and change & (_INPUTS | Change.FORECASTS):
            self.checking.request()
        if self._is_checking and change & _INPUTS:
            self._forecasting.request()

    def _tick_until_stopped(self) -> None:
        run, ticks_running, wakefulness = 0, 0, Wakefulness()
        regular = (
            (self.collecting, 1),
            (self.checking, _CHECK_TICKS),
            (self._outreach.sending, _SEND_TICKS),
            (self._outreach.publishing, _PAGE_TICKS),
            (self._outreach.reporting, _REPORT_TICKS),
            (self._backing_up, _BACKUP_TICKS),
            (self._releasing, _RELEASE_TICKS),
        )
        for tick in itertools.count(1):
            if self._stopped.wait(TICK_SECONDS):
                wakefulness.keep(False)
                return
            wakefulness.keep(self._is_live)
            if tick >= _CATCH_UP_TICKS:
                self._begin_checking()
            for job, every in regular:
                if tick % every == 0 and not job.running:
                    job.request()
            ticks_running = ticks_running + 1 if self.checking.running and self.checking.runs == run else 0
            run = self.checking.runs
            if ticks_running == STALLED_SECONDS:
                self._note_stopped_checks()

    def _begin_checking(self) -> None:
        """Begin only after what arrived while the plant was closed, so that its source is not taken for silent."""
        if not self._is_checking:
            self._is_checking = True
            self.checking.request()
            self._forecasting.request()

    def _collect(self, _: Progress) -> None:
        earlier, self.sources = self.sources, self._collector.refresh()
        if self._collector.has_caught_up and self._loop.is_alive():
            self._begin_checking()
        if self.sources != earlier:
            self._tell(Change.ALARMS)
            self._tell(self.sources)

    def _check_alarms(self, progress: Progress) -> None:
        try:
            has_sounded = bool(self.workspace.checks.trouble_since)
            has_changed = evaluate_alarms(self.workspace, progress)
            if self._loop.is_alive():
                has_changed |= self._watch_log.note_check(pd.Timestamp.now("UTC"), has_sounded=has_sounded)
                self._is_live = is_live(self.workspace)
            if has_changed:
                self._tell(Change.ALARMS)
        except CancelledError:
            raise
        except Exception:
            self._note_stopped_checks()
            raise

    def _check_and_send(self, progress: Progress) -> None:
        self._check_alarms(progress)
        self.send_messages(progress)

    def _note_stopped_checks(self) -> None:
        self.workspace.checks.note_trouble(self.workspace.clock.now())
        self._tell(Change.ALARMS)

    def _forecast(self, progress: Progress) -> None:
        if self._live_forecasts.update(progress, is_refitting=self.refitting.running):
            self.announce(Change.FORECASTS)
            self._backing_up.request()
        if self._live_forecasts.claim_review():
            self._reviewing.request()

    def _review_models(self, progress: Progress) -> None:
        if any_model_is_due(self.workspace, progress):
            self.refitting.request()

    def _refit(self, progress: Progress) -> None:
        def announce_each_forecast(update: Update) -> None:
            progress.report(update.fraction, update.message)
            if update.partial is not None:
                self.announce(Change.FORECASTS)

        self._tell(RefitStarted())
        with self._refit_lock:
            refit_models(self.workspace, progress.relayed_to(announce_each_forecast))
        self.announce(Change.FORECASTS)

    def _back_up(self, _: Progress) -> None:
        back_up_if_due(self.workspace)

    def _recheck(self) -> None:
        if self._is_checking:
            self.checking.request()

    def _job(self, step: Callable[[Progress], None]) -> CoalescingJob:
        self._jobs.append(CoalescingJob(step, self._tell))
        return self._jobs[-1]

    def _tell(self, event: ServiceEvent) -> None:
        if self._is_checking and isinstance(event, Change) and event & Change.ALARMS:
            self._outreach.sending.request()
            self._outreach.publishing.request()
        for listener in self._listeners:
            listener(event)
