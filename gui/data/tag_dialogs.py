"""Editing a tag, merging two, and deriving a sum."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from engine.domain.durations import format_duration, parse_duration
from engine.domain.language import tr, translatable
from engine.domain.tags import Place, Tag
from engine.workflows.tags import count_disagreements, derive_sum, merge_tags, parameter_codes, save_tag
from gui.data.form import FormDialog, TagTicks
from gui.desk import Change, Desk
from gui.widgets.basics import label
from gui.widgets.tag_picker import TagPicker

PLACES = {
    Place.UNKNOWN: translatable("Not set"),
    Place.INLET: translatable("Inlet"),
    Place.PROCESS: translatable("Process"),
    Place.OUTLET: translatable("Outlet"),
}


class EditTagDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, tag: Tag) -> None:
        super().__init__(desk, parent, tr("Edit tag"), tr("Save"))
        self._tag = tag
        self._parameters = list(dict.fromkeys(["", *parameter_codes(), tag.parameter]))
        self.name, self.unit = QLineEdit(tag.name), QLineEdit(tag.unit)
        self.parameter, self.place = QComboBox(), QComboBox()
        self.parameter.addItems([tr(code) or tr("Not set") for code in self._parameters])
        self.parameter.setCurrentIndex(self._parameters.index(tag.parameter))
        self.place.addItems([tr(title) for title in PLACES.values()])
        self.place.setCurrentIndex(list(PLACES).index(tag.place))
        self.delay = QLineEdit(format_duration(tag.delay) if tag.delay else "", placeholderText=tr("None"))
        self.known_ahead = QCheckBox(tr("Known in advance, like a tide table or a planned flow"))
        self.known_ahead.setChecked(tag.known_ahead)
        for follows_its_parts in (self.delay, self.known_ahead):
            follows_its_parts.setEnabled(not tag.sum_of)
        self.form.addRow(tr("Name"), self.name)
        self.form.addRow(tr("Parameter"), self.parameter)
        self.form.addRow(tr("Unit"), self.unit)
        if not tag.sum_of:
            self.add_hint(tr("The unit says what the numbers already are. Changing it does not convert them."))
        self.form.addRow(tr("Place"), self.place)
        self.form.addRow(tr("Lab delay"), self.delay)
        self.add_hint(tr("How long after sampling a result is known, written like 4h or 2d."))
        self.form.addRow(self.known_ahead)

    def work(self) -> Callable[[], object]:
        workspace, delay = self.desk.workspace, self.delay.text().strip()
        tag = replace(
            self._tag,
            name=self.name.text(),
            unit=self.unit.text(),
            parameter=self._parameters[self.parameter.currentIndex()],
            place=list(PLACES)[self.place.currentIndex()],
            known_ahead=self.known_ahead.isChecked(),
        )
        return lambda: save_tag(workspace, replace(tag, delay=parse_duration("0s" if delay in ("", "0") else delay)))


class MergeDialog(FormDialog):
    changes = Change.TAGS | Change.READINGS | Change.WATCHES | Change.LIMITS

    def __init__(self, desk: Desk, parent: QWidget, tags: Sequence[Tag], tag: Tag) -> None:
        super().__init__(desk, parent, tr("Merge tags"), tr("Merge"))
        self._tag = tag
        self.into = TagPicker()
        others = [other for other in tags if other != tag and not other.sum_of]
        self.into.set_tags(sorted(others, key=lambda other: (other.parameter, other.unit) != (tag.parameter, tag.unit)))
        self.into.activated.connect(lambda: self._compare())
        self.overlap = label(look="warning", wrap=True)
        self.add_hint(tr("For one measurement that exports have given two names. They can be separated again."))
        self.form.addRow(tr("Merge"), label(tag.label))
        self.form.addRow(tr("Into"), self.into)
        self.form.addRow(self.overlap)
        self.finished.connect(lambda: desk.abandon(self))
        self._compare()

    def work(self) -> Callable[[], object]:
        assert self.into.tag is not None
        workspace, kept_id, absorbed_id = self.desk.workspace, self.into.tag.id, self._tag.id
        return lambda: merge_tags(workspace, kept_id, absorbed_id)

    def _compare(self) -> None:
        assert self.into.tag is not None
        workspace, ids = self.desk.workspace, (self.into.tag.id, self._tag.id)
        self.save.setEnabled(False)
        self.desk.load(self, lambda: count_disagreements(workspace, *ids), self._show_overlap)

    def _show_overlap(self, count: int) -> None:
        warning = tr(
            "Times at which the two disagree: {count}. They may be different measurements. "
            "Merged, only the later import's value counts at those times.",
            count=count,
        )
        self.overlap.setText(warning if count else "")
        self.save.setEnabled(True)


class SumDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, tags: Sequence[Tag]) -> None:
        super().__init__(desk, parent, tr("New sum of tags"), tr("Create"))
        self.name = QLineEdit(placeholderText=tr("For example: TN"))
        self.parts = TagTicks(tags, ())
        self.form.addRow(tr("Name"), self.name)
        self.form.addRow(tr("Sum of"), self.parts)
        self.add_hint(
            tr(
                "It has a value wherever all its parts were read within an hour. "
                "For TN = TKN + nitrate + nitrite, a part whose name or unit says it is an ion is converted to N."
            )
        )

    def work(self) -> Callable[[], object]:
        workspace, name, ids = self.desk.workspace, self.name.text(), [tag.id for tag in self.parts.ticked]
        return lambda: derive_sum(workspace, name, ids)
