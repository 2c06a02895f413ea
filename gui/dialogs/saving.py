"""A dialog that saves through a workflow, and stays open to say why if that is refused."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLayout, QLineEdit, QVBoxLayout, QWidget

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from gui.failures import describe_failure
from gui.session import Change, PlantSession
from gui.widgets.basics import STRETCH, button, label, row

LAST_NAME = "last name signed"


class SavingDialog(QDialog):
    changes = Change.NOTHING

    def __init__(self, session: PlantSession, parent: QWidget, title: str, action: str) -> None:
        super().__init__(parent)
        self.session = session
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.problem = label(variant="alarm", wrap=True)
        self.save_button = button(action, self._save, primary=True)
        self.name = QLineEdit(session.property(LAST_NAME) or "")
        self._keys: list[object] = []

    def work(self) -> Callable[[], object]:
        """What to run off the GUI thread, with the fields read already."""
        raise NotImplementedError

    def lay_out(self, body: QLayout) -> None:
        layout = QVBoxLayout(self)
        layout.addLayout(body, 1)
        layout.addWidget(self.problem)
        layout.addLayout(row(STRETCH, self.save_button, button(tr("Cancel"), self.reject)))
        self.save_button.setDefault(True)

    def key(self, name: str) -> object:
        """A key for `session.load`, whose result is dropped if the dialog has closed by then."""
        self._keys.append((id(self), name))
        return self._keys[-1]

    def reject(self) -> None:
        if self.isEnabled():  # not in the middle of saving
            super().reject()

    def done(self, result: int) -> None:
        for key in self._keys:
            self.session.abandon(key)
        super().done(result)

    def _save(self) -> None:
        try:
            work = self.work()
        except ClearwellError as refusal:
            self.problem.setText(str(refusal))
            return
        self.session.setProperty(LAST_NAME, self.name.text().strip())
        self.setEnabled(False)
        self.session.run("", lambda _: work(), self._saved, changes=self.changes, on_error=self._refused)

    def _saved(self, _: object) -> None:
        self.accept()

    def _refused(self, failure: Exception) -> None:
        self.setEnabled(True)
        self.problem.setText(describe_failure(failure))
