"""The base of this screen's tabs, and the choices that they share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.tags import Tag
from gui.screen import Screen
from gui.session import Change, PlantSession
from gui.widgets.basics import button
from gui.widgets.empty_state import EmptyStateStack

T = TypeVar("T")


@dataclass(frozen=True)
class DataSelection:
    tags: Sequence[Tag]
    tag: Tag
    length: pd.Timedelta | None
    """Of the period, which ends at the newest reading. None for all of history."""


class DataTab(Screen):
    depends_on = Change.READINGS
    about_one_tag = False
    about_a_period = False
    tag_wanted = Signal(int, object)
    """The id of a tag whose flags the user wants to see, and a finding to zoom to, or None."""

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._scope: DataSelection | None = None
        self._filling = False
        self.content = QWidget()
        self._again = button(tr("Try again"), self.refresh)
        self._again.hide()
        self.pages = EmptyStateStack(self.content, self._again)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.pages)

    @property
    def scope(self) -> DataSelection:
        assert self._scope is not None
        return self._scope

    @property
    def has_content(self) -> bool:
        return self.content.isVisibleTo(self.pages)

    def set_scope(self, scope: DataSelection) -> None:
        before, self._scope = self._scope, scope
        if before is None or self._subject(before) != self._subject(scope):
            self.session.abandon(self)
            self.show_advice(tr("Reading the data…"))
            self._note_change(self.depends_on)

    def show_advice(self, text: str, *, can_retry: bool = False) -> None:
        self._again.setVisible(can_retry)
        self.pages.show_advice(text)

    def calculate(
        self,
        title: str,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object],
        on_partial: Callable[[T], object] | None = None,
    ) -> None:
        """What is shown stays in view until the new result replaces it."""

        def show(result: T) -> None:
            self.pages.show_content()
            on_done(result)

        self._filling = not self.has_content
        self.session.run(
            title,
            work,
            show,
            key=self,
            on_partial=on_partial,
            on_error=self._show_failure,
            on_end=self._offer_retry,
        )

    def _subject(self, scope: DataSelection) -> object:
        """The part of the scope whose change calls for a reload."""
        return scope.tags, self.about_one_tag and scope.tag, self.about_a_period and scope.length

    def _offer_retry(self) -> None:
        """What stands unless a result or a failure follows."""
        if self._filling:
            self.show_advice(tr("Stopped before it was done."), can_retry=True)

    def _show_failure(self, failure: Exception) -> None:
        if isinstance(failure, ClearwellError):
            self.show_advice(str(failure), can_retry=True)
        else:
            self.session.failed.emit(failure)
