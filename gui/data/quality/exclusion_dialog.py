"""Asks for a period whose readings are to be excluded, and for a note on why."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.workflows.data.exclusions import describe_excluding, exclude_period
from gui.dialogs.signing import SignedFormDialog
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, row
from gui.widgets.check_list import CheckList


class ExclusionDialog(SignedFormDialog):
    def __init__(
        self,
        session: PlantSession,
        parent: QWidget,
        tags: Sequence[Tag],
        tag: Tag,
        start: pd.Timestamp,
        end: pd.Timestamp,
    ) -> None:
        super().__init__(session, parent, tr("Exclude a period"), tr("Exclude"))
        self.start, self.end = QLineEdit(format_time(start)), QLineEdit(format_time(end))
        self.note = QLineEdit(placeholderText=tr("For example: probe calibrated"))
        self.tags = CheckList[Tag](lambda each: each.label)
        self.tags.set_values(tags, [tag])
        self.tags.setCurrentRow(tags.index(tag))
        self.form.addRow(tr("From"), self.start)
        self.form.addRow(tr("To"), self.end)
        self.form.addRow(tr("Why"), self.note)
        self.form.addRow(tr("Tags"), self.tags)
        self.form.addRow("", row(button(tr("Tick all"), lambda: self.tags.tick_only(tags)), STRETCH))
        self.add_hint(tr("The readings stay on record, and you can take this back."))
        self.add_signature()
        self.tags.ticks_changed.connect(self._describe)
        self._describe()

    def work(self) -> Callable[[], object]:
        workspace, tags = self.session.workspace, self.tags.ticked
        start, end, note = self.start.text(), self.end.text(), self.note.text()
        return partial(exclude_period, workspace, tags, start, end, note, self.name.text())

    def _describe(self) -> None:
        self.load_consequences(partial(describe_excluding, self.session.workspace, self.tags.ticked))
