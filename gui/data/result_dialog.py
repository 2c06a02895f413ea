"""Typing in a lab result."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QLineEdit, QWidget

from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.domain.tags import Tag
from engine.workflows.lab_results import enter_result
from gui.data.form import FormDialog
from gui.desk import Desk
from gui.widgets.basics import label, row
from gui.widgets.tag_picker import TagPicker


class LabResultDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, tags: Sequence[Tag], tag: Tag | None) -> None:
        super().__init__(desk, parent, tr("Type in a lab result"), tr("Add"))
        self.tag, self.unit = TagPicker(), label()
        self.tag.set_tags([*(each for each in tags if not each.sum_of), Tag(tr("A new tag…"))])
        self.new_name = QLineEdit(placeholderText=tr("For example: Outlet TN (mg/L)"))
        self.time = QLineEdit(format_time(desk.workspace.clock.now()))
        self.value = QLineEdit(placeholderText=tr("For example: 1.8 or <0.05"))
        self.form.addRow(tr("Tag"), self.tag)
        self.form.addRow(tr("Name"), self.new_name)
        self.form.addRow(tr("Sampled at"), self.time)
        self.form.addRow(tr("Result"), row(self.value, self.unit))
        self.add_hint(tr("For a whole day's sample, give only the date. A mistake can be undone under Files."))
        if tag:
            self.tag.choose(tag.id)
        self.tag.currentIndexChanged.connect(lambda: self._follow_tag())
        self._follow_tag()
        self.value.setFocus()

    def work(self) -> Callable[[], object]:
        assert self.tag.tag is not None
        workspace, time, value = self.desk.workspace, self.time.text(), self.value.text()
        tag = self.tag.tag.id or self.new_name.text()
        return lambda: enter_result(workspace, tag, time, value)

    def _follow_tag(self) -> None:
        assert self.tag.tag is not None
        self.unit.setText(self.tag.tag.unit)
        self.form.setRowVisible(self.new_name, not self.tag.tag.id)
