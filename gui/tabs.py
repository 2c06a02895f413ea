"""The bases of this screen's tabs."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.watches import Watch
from engine.workflows.data.watches import watch_of
from gui.screen import Screen
from gui.session import Change, PlantSession
from gui.widgets.basics import button
from gui.widgets.empty_state import EmptyStateStack

T = TypeVar("T")


class TagTab(Screen):
    """About the tag chosen at the top of the screen."""

    depends_on = Change.TAGS | Change.WATCHES
    tag_id = 0

    def show_tag(self, tag_id: int) -> None:
        if tag_id != self.tag_id:
            self.tag_id = tag_id
            self.abandon()
            self._note_change(self.depends_on)

    def abandon(self) -> None:
        """Drop what is still being loaded or worked out."""
        self.session.abandon(self)


class CalculatedTab(TagTab):
    """Its content takes seconds to work out, so new readings do not disturb it."""

    depends_on = Change.WATCHES
    calculating = False

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.content = QWidget()
        self._again = button(tr("Try again"), self.refresh)
        self.pages = EmptyStateStack(self.content, self._again)
        self.column = QVBoxLayout(self)
        self.column.addWidget(self.pages)

    def calculate(
        self,
        title: str,
        work: Callable[[Watch, Progress], T],
        on_done: Callable[[T], object],
        on_partial: Callable[[T], object] | None = None,
    ) -> None:
        workspace, tag_id = self.session.workspace, self.tag_id
        self.calculating = True
        self._again.hide()
        self.pages.show_advice(tr("Working it out. The first time can take a minute."))
        self.session.run(
            title,
            lambda progress: work(watch_of(workspace, tag_id), progress),
            on_done,
            key=self,
            on_partial=on_partial,
            on_error=self._show_failure,
            on_end=self._show_stopped,
        )

    def abandon(self) -> None:
        super().abandon()
        self.calculating = False

    def _show_stopped(self) -> None:
        """What stands unless a result or a failure follows."""
        self.calculating = False
        self._again.show()
        self.pages.show_advice(tr("Stopped before it was done."))

    def _show_failure(self, failure: Exception) -> None:
        if isinstance(failure, ClearwellError):
            self.pages.show_advice(str(failure))
        else:
            self.session.failed.emit(failure)
