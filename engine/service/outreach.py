"""The steps that reach people away from the screen: messages, the status page and scheduled reports."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from engine.domain.errors import PlantFileError
from engine.domain.progress import Progress
from engine.domain.watching.messages import Recipient
from engine.service.jobs import CoalescingJob
from engine.workflows.messages.recipients import list_recipients
from engine.workflows.messages.sending import Courier
from engine.workflows.reports.publishing import publish_page, publish_reports
from engine.workflows.workspace import Workspace

_PATIENCE_SECONDS = 2  # how long closing waits for a mail server or a network share, which may never answer


class Outreach:
    """Gives each step and each recipient a thread of its own, so that a server which hangs delays nothing else.

    It calls `on_fault` when a step begins or ceases to fail.
    """

    def __init__(
        self, workspace: Workspace, on_fault: Callable[[], object], on_failure: Callable[[Exception], object]
    ) -> None:
        self._workspace, self._on_fault, self._on_failure = workspace, on_fault, on_failure
        self._jobs: list[CoalescingJob] = []
        self._couriers: dict[int, tuple[Courier, CoalescingJob]] = {}
        self._couriers_lock = threading.Lock()
        self._is_watched = True
        self.sending, self.publishing = self._job(self._set_couriers_off), self._job(self._publish_page)
        self.reporting = self._job(self._publish_reports)

    def send_now(self, progress: Progress, *, is_last_chance: bool) -> None:
        """Serve all the recipients side by side, and wait for them."""
        couriers = [courier for courier, _ in self._present_couriers()]
        with ThreadPoolExecutor(max(len(couriers), 1)) as pool:
            list(pool.map(lambda courier: courier.deliver(progress, is_last_chance=is_last_chance), couriers))

    def sign_off(self) -> None:
        """Have the status page say that the watch has ended, and let the messages that are under way finish."""
        self._is_watched = False
        self.publishing.request()
        self.reporting.cancel()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for job in self._jobs:
            job.wait(max(deadline - time.monotonic(), 0))
            job.cancel()

    def _set_couriers_off(self, _: Progress) -> None:
        for _courier, job in self._present_couriers():
            job.request()

    def _present_couriers(self) -> list[tuple[Courier, CoalescingJob]]:
        with self._couriers_lock:
            with suppress(PlantFileError):  # those who are known must still hear that checks have stopped
                recipients = list_recipients(self._workspace)
                self._couriers = {each.id: self._couriers.get(each.id) or self._hire(each) for each in recipients}
            return list(self._couriers.values())

    def _hire(self, recipient: Recipient) -> tuple[Courier, CoalescingJob]:
        courier = Courier(self._workspace, recipient, self._on_fault)
        return courier, self._job(courier.deliver)

    def _publish_page(self, _: Progress) -> None:
        if publish_page(self._workspace, is_watched=self._is_watched):
            self._on_fault()

    def _publish_reports(self, progress: Progress) -> None:
        if publish_reports(self._workspace, progress):
            self._on_fault()

    def _job(self, step: Callable[[Progress], None]) -> CoalescingJob:
        self._jobs.append(CoalescingJob(step, self._on_failure))
        return self._jobs[-1]
