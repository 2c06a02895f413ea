"""Says on every screen that the plant has sources which are off on this PC."""

from engine.domain.display.style import SYMBOLS
from engine.domain.language import tr
from engine.domain.links import LinkState
from engine.domain.watching.alarms import AlarmKind
from engine.service.events import SourceNews
from gui.live.opening import open_sources
from gui.session import PlantSession
from gui.widgets.basics import Card, button, row
from gui.widgets.elided_label import ElidedLabel


class SourcesOff(Card):
    def __init__(self, session: PlantSession) -> None:
        super().__init__()
        self._names: list[str] = []
        self.text = ElidedLabel("", "fault")
        self.open = button(tr("Sources…"), lambda: open_sources(self.window(), session, self._names[0]))
        self.setLayout(row(self.text, self.open, grow=self.text))
        self.hide()
        session.sources_changed.connect(self._show)

    def _show(self, news: SourceNews) -> None:
        self._names = [link.name for link, health in news.links if health.state is LinkState.OFF]
        text = tr("Off on this PC, so nothing is read from: {names}.", names=", ".join(self._names))
        self.text.setText(f"{SYMBOLS[AlarmKind.FAULT]} {text}")
        self.setVisible(bool(self._names))
