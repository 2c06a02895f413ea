"""Runs a slow calculation, and shows its result or the reason why there is none."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.progress import Progress
from gui.session import PlantSession
from gui.widgets.basics import button
from gui.widgets.empty_state import EmptyStateStack

T = TypeVar("T")


def refusal_handler(session: PlantSession, show: Callable[[str], object]) -> Callable[[Exception], object]:
    """Return an `on_error` handler that passes a refusal's message to `show`, and any other error to the window."""
    return lambda failure: show(str(failure)) if isinstance(failure, ClearwellError) else session.failed.emit(failure)


class ResultPane(EmptyStateStack):
    """Shows `content` once it is calculated, and offers to `retry` a calculation that was refused or cancelled."""

    def __init__(self, session: PlantSession, content: QWidget, retry: Callable[[], object]) -> None:
        retry_button = button(tr("Try again"), retry)
        retry_button.hide()
        super().__init__(content, retry_button)
        self._session, self._retry_button = session, retry_button
        self.calculating = False
        self.began_empty = False
        """Whether there was no earlier result in view when the latest calculation began."""

    def show_advice(self, text: str, *, can_retry: bool = False) -> None:
        self._retry_button.setVisible(can_retry)
        super().show_advice(text)

    def calculate(
        self,
        title: str,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object],
        on_partial: Callable[[T], object] | None = None,
    ) -> None:
        """Run `work` as a job in place of any earlier one. What is in view stays until the result comes."""

        def show(result: T) -> None:
            self.show_content()
            on_done(result)

        self.calculating, self.began_empty = True, not self.has_content
        on_error = refusal_handler(self._session, lambda text: self.show_advice(text, can_retry=True))
        self._session.run(title, work, show, key=self, on_partial=on_partial, on_error=on_error, on_end=self._end)

    def abandon(self) -> None:
        """Cancel the calculation, and drop its result."""
        self._session.abandon(self)
        self.calculating = False

    def _end(self) -> None:
        self.calculating = False
        if self.began_empty:  # a result or a refusal, if one follows, replaces this
            self.show_advice(tr("Stopped before it was done."), can_retry=True)
