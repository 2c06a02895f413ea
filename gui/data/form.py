"""What this screen's dialogs are made of."""

from collections.abc import Callable, Collection, Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from engine.domain.language import tr
from engine.domain.tags import Tag
from gui.failures import describe_failure
from gui.session import Change, PlantSession
from gui.widgets.basics import STRETCH, button, label, row


class FormDialog(QDialog):
    """It closes once its work is saved. What is wrong with the input is said in place, and nothing typed is lost."""

    changes = Change.TAGS | Change.READINGS

    def __init__(self, session: PlantSession, parent: QWidget, title: str, action: str) -> None:
        super().__init__(parent)
        self.session = session
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(500)
        self.form = QFormLayout()
        self.problem = label(variant="alarm", wrap=True)
        self.save = button(action, self._save, primary=True)
        self.save.setDefault(True)
        layout = QVBoxLayout(self)
        layout.addLayout(self.form)
        layout.addWidget(self.problem)
        layout.addLayout(row(STRETCH, button(tr("Cancel"), self.reject), self.save))

    def work(self) -> Callable[[], object]:
        """Read the fields, and return what saves them off the GUI thread."""
        raise NotImplementedError

    def refused(self, failure: Exception) -> None:
        """Say why the work was not saved."""
        self.problem.setText(describe_failure(failure))

    def add_hint(self, text: str) -> None:
        self.form.addRow(label(text, "muted", wrap=True))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # a window does not grow by itself for text that wraps
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        return super().event(event)

    def reject(self) -> None:
        if self.isEnabled():  # a save that is under way cannot be taken back
            super().reject()

    def _save(self) -> None:
        work = self.work()
        self.setEnabled(False)
        self.session.run(
            "",
            lambda _: work(),
            lambda _: self.accept(),
            changes=self.changes,
            on_error=self.refused,
            on_end=lambda: self.setEnabled(True),
        )


class TagTicks(QListWidget):
    def __init__(self, tags: Sequence[Tag], ticked: Collection[Tag]) -> None:
        super().__init__()
        self._tags = tags
        for tag in tags:
            item = QListWidgetItem(tag.label, self)
            item.setCheckState(Qt.CheckState.Checked if tag in ticked else Qt.CheckState.Unchecked)
            if tag in ticked:
                self.setCurrentItem(item)

    @property
    def ticked(self) -> list[Tag]:
        return [tag for at, tag in enumerate(self._tags) if self.item(at).checkState() == Qt.CheckState.Checked]

    def tick_all(self) -> None:
        for at in range(self.count()):
            self.item(at).setCheckState(Qt.CheckState.Checked)
