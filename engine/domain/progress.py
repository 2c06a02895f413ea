"""The one object through which long work reports, and learns that it was cancelled."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Event

from engine.domain.errors import CancelledError


@dataclass(frozen=True)
class Update:
    fraction: float
    message: str = ""
    partial: object = None
    """A result so far, such as one epoch's loss or one finished score, for a screen that fills in live."""


class Progress:
    def __init__(
        self, listener: Callable[[Update], None] = lambda update: None, cancelled: Event | None = None
    ) -> None:
        self._listener = listener
        self._cancelled = cancelled or Event()

    def report(self, fraction: float, message: str = "", partial: object = None) -> None:
        """Say how far the work is, from 0 to 1. Raises `CancelledError` once the user has cancelled."""
        self._listener(Update(fraction, message, partial))
        self.check()

    def check(self) -> None:
        if self.cancelled:
            raise CancelledError

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def part(self, start: float, end: float) -> "Progress":
        """Return the progress object of one stage, whose 0 to 1 is `start` to `end` of this one."""

        def relay(update: Update) -> None:
            self._listener(Update(start + (end - start) * update.fraction, update.message, update.partial))

        return self.relayed_to(relay)

    def relayed_to(self, listener: Callable[[Update], None]) -> "Progress":
        """Return a progress object that is cancelled with this one, but reports to another listener."""
        return Progress(listener, self._cancelled)

    def share(self, index: int, count: int) -> "Progress":
        """Return the part for item `index` of `count` equal ones."""
        return self.part(index / count, (index + 1) / count)
