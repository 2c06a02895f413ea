"""Saying what a change to the data will do, and taking a name for the journal."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QLineEdit, QWidget

from engine.domain.language import tr
from engine.workflows.ingest.history import describe_undo, undo_import
from gui.alarms.signing import SigningDialog
from gui.data.form import FormDialog
from gui.dialogs.saving import LAST_NAME
from gui.failures import describe_failure
from gui.session import Change, PlantSession
from gui.widgets.basics import label

ALL_ABOUT_A_TAG = Change.READINGS | Change.TAGS | Change.WATCHES | Change.LIMITS | Change.ALARMS


def ask_to_sign(
    session: PlantSession, parent: QWidget, action: str, describe: Callable[[], str], act: Callable[[str, str], object]
) -> None:
    """Show what `describe` says will follow, and call `act` with the name and the comment. Both run off this thread."""

    def show(about: str) -> None:
        dialog = SigningDialog(session, parent, action, about, act)
        dialog.changes = ALL_ABOUT_A_TAG
        dialog.open()

    session.load(ask_to_sign, describe, show)


def ask_to_undo(session: PlantSession, parent: QWidget, import_ids: Sequence[int]) -> None:
    ask_to_sign(
        session,
        parent,
        tr("Undo import"),
        lambda: describe_undo(session.workspace, *import_ids),
        lambda by, comment: undo_import(session.workspace, *import_ids, by=by, comment=comment),
    )


class SignedFormDialog(FormDialog):
    """A form that ends with what will follow from it, and the name of whoever saves it."""

    changes = ALL_ABOUT_A_TAG

    def __init__(self, session: PlantSession, parent: QWidget, title: str, action: str) -> None:
        super().__init__(session, parent, title, action)
        self.consequences = label(wrap=True)
        self.signer = QLineEdit(session.property(LAST_NAME) or "")
        self.accepted.connect(self._remember_name)
        self.finished.connect(lambda: session.abandon(self))

    def add_signature(self) -> None:
        self.form.addRow(self.consequences)
        self.form.addRow(tr("Your name"), self.signer)

    def tell_consequences(self, describe: Callable[[], str]) -> None:
        """Show what `describe` says, off this thread, will follow. Until then nothing can be saved."""
        self.save.setEnabled(False)
        self.session.run("", lambda _: describe(), self._show_consequences, key=self, on_error=self._show_refusal)

    def _show_consequences(self, text: str) -> None:
        """With nothing to follow, no name is asked for."""
        self.consequences.setText(text)
        self.problem.clear()
        for field in (self.consequences, self.signer):
            self.form.setRowVisible(field, bool(text))
        self.save.setEnabled(True)

    def _show_refusal(self, failure: Exception) -> None:
        self.consequences.clear()
        self.problem.setText(describe_failure(failure))

    def _remember_name(self) -> None:
        self.session.setProperty(LAST_NAME, self.signer.text().strip())
