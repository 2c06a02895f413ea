"""A workflow running on its own thread, reporting to the GUI thread."""

import threading
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from engine.domain.progress import Progress


class Job(QObject):
    """Not pooled: threads here mostly wait for a child process, and an alarm must never wait for a free one."""

    updated = Signal(object)
    ended = Signal(object, object)
    """The result and the exception, of which at least one is None."""

    def __init__(self, title: str, work: Callable[[Progress], object]) -> None:
        super().__init__()
        self.title = title
        self._progress = Progress(self.updated.emit)
        self._thread = threading.Thread(target=self._run, args=(work,), name=title or "load", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def cancel(self) -> None:
        self._progress.cancel()

    def wait(self) -> None:
        self._thread.join()

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            result = work(self._progress)
        except Exception as failure:
            self.ended.emit(None, failure)
        else:
            self.ended.emit(result, None)
