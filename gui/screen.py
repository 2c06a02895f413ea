"""Holds the base class of every screen and tab."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from engine.service.events import Change
from gui.jobs import Job
from gui.session import PlantSession

_LIVE_NEWS = Change.READINGS | Change.TAGS | Change.FORECASTS | Change.ALARMS


class Screen(QWidget):
    """A page that reloads when something that it `depends_on` has changed, and only while it is in view."""

    depends_on = Change.NOTHING

    def __init__(self, session: PlantSession) -> None:
        super().__init__()
        self.session = session
        self._outdated = True
        self._loads: set[Job] = set()
        self._held_back = Change.NOTHING
        session.changed.connect(self._follow)
        session.job_ended.connect(self._catch_up)

    def refresh(self) -> None:
        """Load what the screen shows, through `session.load`. One whose tabs load their own has nothing to do."""

    def show_tag(self, tag_id: int) -> None:
        """Turn to the tag that another screen sent the user to see. A screen with no choice of tag ignores it."""

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh_if_outdated()

    def note_change(self, change: Change) -> None:
        """Reload if the change concerns this screen: at once if it is in view, or else when it is next shown."""
        self._outdated |= bool(change & self.depends_on)
        if self.isVisible():
            self._refresh_if_outdated()

    def _refresh_if_outdated(self) -> None:
        if self._outdated:
            self._outdated = False
            earlier = self.session.awaited
            self.refresh()
            self._loads = self.session.awaited - earlier

    def _follow(self, change: Change) -> None:
        """Let a reload finish before live news starts the next, or a busy source could keep cancelling it."""
        if change in _LIVE_NEWS and self._loads & self.session.awaited:
            self._held_back |= change
        else:
            self.note_change(change)

    def _catch_up(self) -> None:
        self._loads &= self.session.awaited
        if self._held_back and not self._loads:
            change, self._held_back = self._held_back, Change.NOTHING
            self.note_change(change)
