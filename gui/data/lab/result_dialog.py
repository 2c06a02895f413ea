"""Takes a laboratory result that is typed in by hand."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.service.events import Change
from engine.workflows.ingest.lab_results import ResultExistsError, correct_result, enter_result
from gui.dialogs.saving import FormDialog
from gui.dialogs.signing import SignerField
from gui.session import PlantSession
from gui.widgets.basics import label, row
from gui.widgets.tag_picker import TagPicker

_UNANSWERED, _SECOND_SAMPLE = -1, 0
"""Places in the list of answers. A correction of each stored result follows."""


def answer_titles(stored: Sequence[str]) -> list[str]:
    """List what a result can be, where its time has these already."""
    return [tr("A second sample"), *(tr("A correction of {result}", result=result) for result in stored)]


class LabResultDialog(FormDialog):
    """Adds a result. If one is stored for that time, it asks whether this is a second sample or a correction."""

    changes = Change.TAGS | Change.READINGS | Change.ALARMS

    def __init__(self, session: PlantSession, parent: QWidget, tags: Sequence[Tag], tag: Tag | None) -> None:
        super().__init__(session, parent, tr("Type in a lab result"), tr("Add"))
        self.tag, self.unit = TagPicker(), label()
        self.tag.set_tags([*(each for each in tags if not each.parts), Tag(tr("A new tag…"))])
        self.new_name = QLineEdit(placeholderText=tr("For example: Outlet TN (mg/L)"))
        self.time = QLineEdit(format_time(session.workspace.clock.now()))
        self.value = QLineEdit(placeholderText=tr("For example: 1.8 or <0.05"))
        self.form.addRow(tr("Tag"), self.tag)
        self.form.addRow(tr("Name"), self.new_name)
        self.form.addRow(tr("Sampled at"), self.time)
        self.form.addRow(tr("Result"), row(self.value, self.unit))
        self.add_hint(tr("For a whole day's sample, give only the date. A mistake can be undone under Files."))
        self._add_question()
        if tag:
            self.tag.choose(tag.id)
        self.tag.currentIndexChanged.connect(lambda: self._follow_tag())
        self.time.textChanged.connect(lambda: self._ask("", ()))
        self._follow_tag()
        self.value.setFocus()

    def work(self) -> Callable[[], object]:
        assert self.tag.tag is not None
        workspace, time, value = self.session.workspace, self.time.text(), self.value.text()
        tag_id, answer = self.tag.tag.id, self.answer.currentIndex()
        if answer > _SECOND_SAMPLE:
            by, comment = self.name.text(), self.comment.text().strip()
            return partial(correct_result, workspace, tag_id, time, value, by, comment, sample=answer - 1)
        tag = tag_id or self.new_name.text()
        return partial(enter_result, workspace, tag, time, value, further_sample=answer == _SECOND_SAMPLE)

    def show_failure(self, failure: Exception) -> None:
        if isinstance(failure, ResultExistsError):
            self._ask(str(failure), failure.stored)
            self.answer.setFocus()
        else:
            super().show_failure(failure)

    def _add_question(self) -> None:
        self.question, self.answer = label(variant="warning", wrap=True), QComboBox(placeholderText=tr("Choose…"))
        follows = tr(
            "The new value takes the old one's place in alarms, means and reports. The old one stays on record, and "
            "the change goes in the journal."
        )
        self.follows, self.name, self.comment = label(follows, wrap=True), SignerField(self), QLineEdit()
        self.form.addRow(self.question)
        self.form.addRow(tr("It is"), self.answer)
        self.form.addRow(self.follows)
        self.form.addRow(tr("Your name"), self.name)
        self.form.addRow(tr("Comment"), self.comment)
        self.answer.currentIndexChanged.connect(lambda: self._follow_answer())

    def _ask(self, question: str, stored: Sequence[str]) -> None:
        """Show the question with no answer chosen, or take it away if nothing is stored."""
        self.problem.clear()
        self.question.setText(question)
        self.answer.clear()
        if stored:
            self.answer.addItems(answer_titles(stored))
        for part in (self.question, self.answer):
            self.form.setRowVisible(part, bool(stored))
        self._follow_answer()

    def _follow_answer(self) -> None:
        corrects = self.answer.currentIndex() > _SECOND_SAMPLE
        for part in (self.follows, self.name, self.comment):
            self.form.setRowVisible(part, corrects)
        self.save_button.setText(tr("Correct it") if corrects else tr("Add"))
        self.save_button.setEnabled(not self.answer.count() or self.answer.currentIndex() != _UNANSWERED)

    def _follow_tag(self) -> None:
        assert self.tag.tag is not None
        self.unit.setText(self.tag.tag.unit)
        self.form.setRowVisible(self.new_name, not self.tag.tag.id)
        self._ask("", ())
