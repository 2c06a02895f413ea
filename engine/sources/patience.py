"""Gives up on calls that may never return, as those to a dead share or a frozen server do."""

import threading
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, wait
from typing import TypeVar

from engine.domain.language import tr
from engine.domain.progress import Progress, Update
from engine.sources.protocol import SourceError

T = TypeVar("T")
Y = TypeVar("Y")

_LOOK_SECONDS = 0.1  # how soon Cancel is noticed
# A thread cannot be killed. This many let a source recover past a call that is stuck for good, and no more pile up.
_MOST_ABANDONED = 3


class Patience:
    """Makes each call on a thread of its own, which is abandoned if it shows no progress for too long."""

    def __init__(self) -> None:
        self._abandoned: list[threading.Thread] = []

    def call(self, work: Callable[[Progress], T], seconds: float, progress: Progress) -> T:
        """Return what `work` returns. Each of its reports of progress gives it `seconds` more."""
        waiting: Generator[object, None, T] = self.call_while(work, seconds, progress, meanwhile=tuple)
        try:
            while True:
                next(waiting)
        except StopIteration as end:
            return end.value

    def call_while(
        self, work: Callable[[Progress], T], seconds: float, progress: Progress, meanwhile: Callable[[], Iterable[Y]]
    ) -> Generator[Y, None, T]:
        """Do the same, and while waiting for it yield again and again what `meanwhile` gives."""
        self._abandoned = [thread for thread in self._abandoned if thread.is_alive()]
        if len(self._abandoned) >= _MOST_ABANDONED:
            raise no_answer_error()
        heard = time.monotonic()

        def hear(_: Update) -> None:
            nonlocal heard
            heard = time.monotonic()

        own, outcome = Progress(hear), Future[T]()

        def run() -> None:
            try:
                outcome.set_result(work(own))
            except Exception as failure:
                outcome.set_exception(failure)

        thread = threading.Thread(target=run, daemon=True)  # a pool's thread would keep the program from exiting
        thread.start()
        try:
            while not wait([outcome], _LOOK_SECONDS).done:
                progress.check()
                if time.monotonic() > heard + seconds:
                    raise no_answer_error()
                yield from meanwhile()
        finally:
            if not outcome.done():
                own.cancel()
                self._abandoned.append(thread)
        return outcome.result()


def no_answer_error() -> SourceError:
    return SourceError(tr("It does not answer. Check the network, and that it is running."))
