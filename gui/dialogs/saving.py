"""Holds the base classes of the dialogs that save through a workflow."""

from collections.abc import Callable

from PySide6.QtWidgets import QFormLayout, QLayout, QWidget

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.runtime.failures import describe_failure
from engine.service.events import Change
from gui.dialogs.base import Dialog
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, label, row


class SavingDialog(Dialog):
    """A dialog that closes once its work is saved. After a refusal it stays open and says why, so no typing is lost.

    Any job whose key is the dialog is abandoned when the dialog closes.
    """

    changes = Change.NOTHING
    """What is announced once the work is saved."""
    is_form = True

    def __init__(self, session: PlantSession, parent: QWidget, title: str, action: str) -> None:
        super().__init__(parent, title)
        self.session = session
        self.problem = label(variant="alarm", wrap=True)
        self.save_button = button(action, self._save, primary=True)
        self.finished.connect(lambda: session.abandon(self))

    def work(self) -> Callable[[], object]:
        """Read the fields, and return the function that saves them off the GUI thread."""
        raise NotImplementedError

    def show_failure(self, failure: Exception) -> None:
        self.problem.setText(describe_failure(failure))

    def lay_out(self, body: QLayout, *foot: QWidget | QLayout) -> None:
        """Put `body` above what never scrolls away: the `foot`, the problem and the buttons."""
        self.arrange(body, *foot, self.problem, row(STRETCH, button(tr("Cancel"), self.reject), self.save_button))
        self.save_button.setDefault(True)

    def reject(self) -> None:
        if self.isEnabled():  # a save that is under way cannot be taken back
            super().reject()

    def _save(self) -> None:
        try:
            work = self.work()
        except ClearwellError as refusal:
            self.show_failure(refusal)
            return
        focused = self.focusWidget()

        def enable_again() -> None:
            self.setEnabled(True)
            if focused:  # disabling took the focus away
                focused.setFocus()

        self.setEnabled(False)
        self.session.run(
            "",
            lambda _: work(),
            lambda _: self.accept(),
            changes=self.changes,
            on_error=self.show_failure,
            on_end=enable_again,
        )


class FormDialog(SavingDialog):
    """A saving dialog made of one `form` of labelled rows. Unless `changes` says otherwise, it changes the data."""

    changes = Change.TAGS | Change.READINGS

    def __init__(self, session: PlantSession, parent: QWidget, title: str, action: str) -> None:
        super().__init__(session, parent, title, action)
        self.setMinimumWidth(500)
        self.form = QFormLayout()
        self.lay_out(self.form)

    def add_hint(self, text: str) -> None:
        self.form.addRow(label(text, "muted", wrap=True))
