"""Signing for leaving a plant that is being watched."""

from PySide6.QtWidgets import QWidget

from engine.domain.language import tr
from engine.service.events import Change
from engine.workflows.plants.stopping import Signature
from gui.dialogs.signing import SigningDialog
from gui.session import PlantSession


class StopWatchingDialog(SigningDialog):
    """It only takes the `signature`, which goes in the journal once the plant has really been left."""

    def __init__(self, session: PlantSession, parent: QWidget, about: str) -> None:
        super().__init__(session, parent, tr("Stop monitoring"), about, self._sign, Change.NOTHING)
        self.signature: Signature | None = None

    def _sign(self, by: str, comment: str) -> None:
        self.signature = Signature(by, comment)
