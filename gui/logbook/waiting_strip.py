"""Says on every screen that a handover waits to be signed for."""

from functools import partial

from engine.domain.language import tr
from engine.domain.logbook.handovers import Handover
from engine.service.events import Change
from engine.workflows.logbook.handovers import waiting_handover
from gui.session import PlantSession
from gui.widgets.basics import Card, button, row
from gui.widgets.elided_label import ElidedLabel


class WaitingHandover(Card):
    def __init__(self, session: PlantSession) -> None:
        super().__init__()
        self._session = session
        self.text = ElidedLabel(variant="strong")
        self.read = button(tr("Read the handover"), lambda: session.screen_wanted.emit("logbook", None), quiet=True)
        layout = row(self.text, self.read, grow=self.text)
        layout.setContentsMargins(10, 2, 10, 2)
        self.setLayout(layout)
        self.hide()
        session.changed.connect(self._reload)
        self._reload(Change.NOTES)

    def _reload(self, change: Change) -> None:
        if change & Change.NOTES:
            self._session.load(self, partial(waiting_handover, self._session.workspace), self._show)

    def _show(self, handover: Handover | None) -> None:
        self.setVisible(handover is not None)
        if handover:
            self.text.setText(tr("{signature}. Nobody has signed for it yet.", signature=handover.signatures[0][0]))
