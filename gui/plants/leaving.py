"""Asks for a signature before a watched plant is left."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from engine.workflows.plants.stopping import Signature, describe_stopping
from gui.dialogs.signing import StopWatchingDialog
from gui.plant_view import PlantView


class LeavingGuard:
    def __init__(self, window: QWidget) -> None:
        self._window = window
        self.signature: Signature | None = None
        """Of whoever is leaving the plant just now."""

    def may_leave(self, view: PlantView | None, retry: Callable[[], object], *, is_closing: bool = False) -> bool:
        """Tell whether the plant may be left now. If not, ask for a signature, and `retry` once it is given."""
        if not view or self.signature or not (about := describe_stopping(view.session.workspace)):
            return True
        for earlier in self._window.findChildren(StopWatchingDialog):
            earlier.reject()
        dialog = StopWatchingDialog(view.session, self._window, about)
        if is_closing:
            dialog.offer_to_minimise(self._window)
        # Later, since the session that is about to close is still delivering the dialog's result.
        dialog.accepted.connect(lambda: QTimer.singleShot(0, view, partial(self._leave, dialog.signature, retry)))
        dialog.open()
        return False

    def _leave(self, signature: Signature | None, retry: Callable[[], object]) -> None:
        self.signature = signature
        try:
            retry()
        finally:
            self.signature = None  # a plant that stayed open, as the other would not open, is asked for again
