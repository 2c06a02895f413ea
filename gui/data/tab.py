"""Holds the base class of the Data screen's tabs, and the selection that they share."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.service.events import Change
from gui.screen import Screen
from gui.session import PlantSession
from gui.widgets.basics import column
from gui.widgets.result_pane import ResultPane


@dataclass(frozen=True)
class DataSelection:
    """The plant's tags, with the tag and the period that are chosen at the top of the screen."""

    tags: Sequence[Tag]
    tag: Tag
    length: pd.Timedelta | None
    """The length of the period, which ends at the newest reading, or None for all of history."""


class DataTab(Screen):
    """A tab that reloads for new readings, and when the tag or the period changes if it uses that."""

    depends_on = Change.READINGS
    uses_tag = False
    uses_period = False
    tag_wanted = Signal(int, object)
    """The id of a tag whose flags the user wants to see, and a finding to zoom to, or None."""

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._selection: DataSelection | None = None
        self._drawn_subject: object = None
        self.content = QWidget()
        self.pages = ResultPane(session, self.content, self.refresh)
        self.setLayout(column(self.pages, margins=False))

    @property
    def selection(self) -> DataSelection:
        assert self._selection is not None
        return self._selection

    def set_selection(self, selection: DataSelection) -> None:
        before, self._selection = self._selection, selection
        if before is None or self._subject(before) != self._subject(selection):
            self.pages.abandon()
            self.pages.show_advice(tr("Reading the data…"))
            self.note_change(self.depends_on)

    def note_drawn(self) -> bool:
        """Note that the selection has been drawn, and return whether it is new, so that the zoom should be reset."""
        before, self._drawn_subject = self._drawn_subject, self._subject(self.selection)
        return before != self._drawn_subject

    def _subject(self, selection: DataSelection) -> object:
        """Return the part of the selection whose change calls for a reload."""
        return selection.tags, self.uses_tag and selection.tag, self.uses_period and selection.length
