"""Holds the base class of every screen and tab."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from engine.service.events import Change
from gui.session import PlantSession


class Screen(QWidget):
    """A page that reloads when something that it `depends_on` has changed, and only while it is in view."""

    depends_on = Change.NOTHING

    def __init__(self, session: PlantSession) -> None:
        super().__init__()
        self.session = session
        self._outdated = True
        session.changed.connect(self.note_change)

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
            self.refresh()
