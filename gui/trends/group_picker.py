"""Offers the plant's saved groups of trends, and saves or removes one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.domain.display.trends import TrendGroup
from engine.domain.language import tr
from engine.service.events import Change
from engine.workflows.trends.groups import LONGEST_NAME, remove_group, save_group
from gui.dialogs.saving import FormDialog
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, column, drop_down, label, row
from gui.widgets.messages import confirm


class GroupPicker(QWidget):
    """Names the saved group that is in view, for as long as it is shown as it was saved."""

    picked = Signal(object)

    def __init__(self, session: PlantSession) -> None:
        super().__init__()
        self._session = session
        self._groups: Sequence[TrendGroup] = ()
        self._shown = TrendGroup()
        self.names = drop_down(letters=10, on_pick=lambda: self.picked.emit(self._groups[self.names.currentIndex()]))
        self.save_button = button(tr("Save group…"), self._save, quiet=True)
        self.remove_button = button(tr("Remove…"), self._remove, quiet=True)
        layout = column(self.names, row(self.save_button, STRETCH, self.remove_button), margins=False)
        layout.setSpacing(2)
        self.setLayout(layout)

    def set_groups(self, groups: Sequence[TrendGroup]) -> None:
        if groups != self._groups or not groups:
            self._groups = groups
            self.names.setPlaceholderText(tr("Saved groups") if groups else tr("No saved groups"))
            self.names.clear()
            self.names.addItems([group.name for group in groups])
            self.names.setEnabled(bool(groups))
            self.follow(self._shown)

    def follow(self, shown: TrendGroup) -> None:
        self._shown = shown
        alike = [at for at, group in enumerate(self._groups) if group == replace(shown, name=group.name)]
        self.names.setCurrentIndex(min(alike, key=lambda at: self._groups[at].name != shown.name, default=-1))
        self.save_button.setEnabled(bool(shown.tag_ids))
        self.remove_button.setEnabled(bool(alike))

    def _save(self) -> None:
        GroupDialog(self._session, self, self._shown, [group.name for group in self._groups]).open()

    def _remove(self) -> None:
        name, session = self.names.currentText(), self._session
        remove = partial(remove_group, session.workspace, name)
        question = tr('Remove the group "{name}"? Its tags and their readings stay.', name=name)
        confirm(self, question, tr("Remove"), lambda: session.save(remove, Change.VIEWS))


class GroupDialog(FormDialog):
    changes = Change.VIEWS

    def __init__(self, session: PlantSession, parent: QWidget, group: TrendGroup, taken: Sequence[str]) -> None:
        super().__init__(session, parent, tr("Save group"), tr("Save"))
        self._group, self._taken = group, {name.casefold() for name in taken}
        self.name, self.effect = QLineEdit(group.name, maxLength=LONGEST_NAME), label(variant="muted", wrap=True)
        self.form.addRow(tr("Name"), self.name)
        self.form.addRow(self.effect)
        self.name.textChanged.connect(self._say_what_will_happen)
        self._say_what_will_happen()
        self.name.setFocus()

    def work(self) -> Callable[[], object]:
        return partial(save_group, self.session.workspace, replace(self._group, name=self.name.text()))

    def _say_what_will_happen(self) -> None:
        replaces = " ".join(self.name.text().split()).casefold() in self._taken
        self.save_button.setText(tr("Replace") if replaces else tr("Save"))
        self.effect.setText(
            tr("This replaces the group of that name.")
            if replaces
            else tr("The tags, the span and the way that they are shown are kept in the plant, for every shift.")
        )
