"""Holds the dialogs that edit a tag and merge two tags."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from engine.domain.durations import format_duration
from engine.domain.language import tr
from engine.domain.measurements.tags import PLACES, Tag
from engine.domain.quantities.parameters import parameter_codes
from engine.workflows.data.merges import describe_merge, merge_tags
from engine.workflows.data.tags import describe_editing, parse_delay, save_tag
from gui.dialogs.signing import SignedFormDialog
from gui.session import PlantSession
from gui.widgets.basics import drop_down, label
from gui.widgets.tag_picker import TagPicker


class EditTagDialog(SignedFormDialog):
    def __init__(self, session: PlantSession, parent: QWidget, tag: Tag) -> None:
        super().__init__(session, parent, tr("Edit tag"), tr("Save"))
        self._tag = tag
        self._parameters = list(dict.fromkeys(["", *parameter_codes(), tag.parameter]))
        self.tag_name, self.unit = QLineEdit(tag.name), QLineEdit(tag.unit)
        titles = [tr(code) or tr("Not set") for code in self._parameters]
        self.parameter = drop_down(titles, self._parameters.index(tag.parameter))
        self.place = drop_down(map(tr, PLACES.values()), list(PLACES).index(tag.place))
        self.delay = QLineEdit(format_duration(tag.delay) if tag.delay else "", placeholderText=tr("None"))
        self.known_ahead = QCheckBox(tr("Known in advance, like a tide table or a planned flow"))
        self.known_ahead.setChecked(tag.known_ahead)
        for follows_its_parts in (self.delay, self.known_ahead):
            follows_its_parts.setEnabled(not tag.parts)
        self.form.addRow(tr("Name"), self.tag_name)
        self.form.addRow(tr("Parameter"), self.parameter)
        self.form.addRow(tr("Unit"), self.unit)
        if not tag.parts:
            self.add_hint(tr("The unit says what the numbers already are. Changing it does not convert them."))
        self.form.addRow(tr("Place"), self.place)
        self.form.addRow(tr("Lab delay"), self.delay)
        self.add_hint(tr("How long after sampling a result is known, written like 4h or 2d."))
        self.form.addRow(self.known_ahead)
        self.add_signature()
        self.load_consequences(lambda: describe_editing(session.workspace, tag.id))

    def work(self) -> Callable[[], object]:
        workspace, delay = self.session.workspace, self.delay.text()
        tag = replace(
            self._tag,
            name=self.tag_name.text(),
            unit=self.unit.text(),
            parameter=self._parameters[self.parameter.currentIndex()],
            place=list(PLACES)[self.place.currentIndex()],
            known_ahead=self.known_ahead.isChecked(),
        )
        by = self.name.text().strip() if self.form.isRowVisible(self.name) else ""
        return lambda: save_tag(workspace, replace(tag, delay=parse_delay(delay)), by)


class MergeDialog(SignedFormDialog):
    def __init__(self, session: PlantSession, parent: QWidget, tags: Sequence[Tag], tag: Tag) -> None:
        super().__init__(session, parent, tr("Merge tags"), tr("Merge"))
        self._tag = tag
        self.into = TagPicker()
        others = [other for other in tags if other != tag and not other.parts]
        self.into.set_tags(sorted(others, key=lambda other: (other.parameter, other.unit) != (tag.parameter, tag.unit)))
        self.into.activated.connect(lambda: self._compare())
        self.add_hint(tr("For one measurement that exports have given two names. They can be separated again."))
        self.form.addRow(tr("Merge"), label(tag.label))
        self.form.addRow(tr("Into"), self.into)
        self.add_signature()
        self._compare()

    def work(self) -> Callable[[], object]:
        assert self.into.tag is not None
        workspace, kept_id, absorbed_id = self.session.workspace, self.into.tag.id, self._tag.id
        return partial(merge_tags, workspace, kept_id, absorbed_id, self.name.text())

    def _compare(self) -> None:
        assert self.into.tag is not None
        self.load_consequences(partial(describe_merge, self.session.workspace, self.into.tag.id, self._tag.id))
