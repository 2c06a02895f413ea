"""Background work that is asked for often, and must never pile up."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer

from engine.domain.progress import Progress
from gui.desk import Desk


class Chore:
    """However often it is requested while running, it runs once more afterwards. It reports a lasting failure once."""

    def __init__(
        self,
        desk: Desk,
        work: Callable[[Progress], Any],
        on_done: Callable[[Any], object],
        title: str = "",
        on_partial: Callable[[Any], object] | None = None,
    ) -> None:
        self._on_partial = on_partial
        self._desk, self._work, self._on_done, self._title = desk, work, on_done, title
        self.running = False
        self._wanted_again = False
        self._last_failure = ""

    def request(self) -> None:
        self._wanted_again = self.running
        if not self.running:
            self.running = True
            self._desk.run(
                self._title,
                self._work,
                self._succeed,
                on_partial=self._on_partial,
                on_error=self._fail,
                on_end=self._end,
            )

    def repeat_every(self, seconds: float) -> None:
        """A turn that comes while it is running is skipped."""
        timer = QTimer(self._desk, interval=round(seconds * 1000))
        timer.timeout.connect(lambda: None if self.running else self.request())
        timer.start()

    def _succeed(self, result: object) -> None:
        self._last_failure = ""
        self._on_done(result)

    def _fail(self, failure: Exception) -> None:
        if str(failure) != self._last_failure:
            self._last_failure = str(failure)
            self._desk.failed.emit(failure)

    def _end(self) -> None:
        self.running = False
        if self._wanted_again:
            self.request()
