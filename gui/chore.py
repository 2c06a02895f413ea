"""Background work that is asked for often, and must never pile up."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer

from engine.domain.progress import Progress
from gui.session import PlantSession

_STALLED_AFTER_TURNS = 8


class Chore:
    """However often it is requested while running, it runs once more afterwards. It reports a lasting failure once."""

    def __init__(
        self,
        session: PlantSession,
        work: Callable[[Progress], Any],
        on_done: Callable[[Any], object],
        title: str = "",
        on_partial: Callable[[Any], object] | None = None,
        on_trouble: Callable[[], object] = lambda: None,
    ) -> None:
        """`on_trouble` is called whenever the work fails, and at each turn of `repeat_every` once it has stalled."""
        self._on_trouble = on_trouble
        self._turns_skipped = 0
        self._on_partial = on_partial
        self._session, self._work, self._on_done, self._title = session, work, on_done, title
        self.running = False
        self._wanted_again = False
        self._last_failure = ""

    def request(self) -> None:
        self._wanted_again = self.running
        if not self.running:
            self.running, self._turns_skipped = True, 0
            self._session.run(
                self._title,
                self._work,
                self._succeed,
                on_partial=self._on_partial,
                on_error=self._fail,
                on_end=self._end,
            )

    def repeat_every(self, seconds: float) -> None:
        """A turn that comes while it is running is skipped."""
        timer = QTimer(self._session, interval=round(seconds * 1000))
        timer.timeout.connect(self._take_turn)
        timer.start()

    def _take_turn(self) -> None:
        """A stall is counted in turns, not by the clock, so that a PC which has slept is not taken for one."""
        if not self.running:
            self.request()
            return
        self._turns_skipped += 1
        if self._turns_skipped >= _STALLED_AFTER_TURNS:
            self._on_trouble()

    def _succeed(self, result: object) -> None:
        self._last_failure = ""
        self._on_done(result)

    def _fail(self, failure: Exception) -> None:
        self._on_trouble()
        if str(failure) != self._last_failure:
            self._last_failure = str(failure)
            self._session.failed.emit(failure)

    def _end(self) -> None:
        self.running = False
        if self._wanted_again:
            self.request()
