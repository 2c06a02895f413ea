"""Takes a day's or a week's lab results in one grid, and stores all of them or none."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd
from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from engine.domain.errors import ClearwellError, NeedsAnswerError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.units import split_unit
from engine.importing.pasted_results import DAY_FIRST, MONTH_FIRST, read_pasted
from engine.service.events import Change
from engine.workflows.ingest.lab_results import ResultExistsError
from engine.workflows.ingest.lab_sheet import SECOND_SAMPLE, Entry, SheetError, enter_sheet, sheet_tags, stored_results
from gui.data.lab.grid import Cell, SheetGrid, SheetModel
from gui.data.lab.result_dialog import answer_titles
from gui.dialogs.saving import SavingDialog
from gui.dialogs.signing import SignerField
from gui.session import PlantSession
from gui.widgets.basics import button, column, label, panel, row, set_optional_text
from gui.widgets.check_list import CheckList
from gui.widgets.messages import choose, confirm

_DAYS_OFFERED = 7
_LIST_WIDTH = 220


def open_lab_sheet(session: PlantSession, parent: QWidget) -> None:
    load = partial(sheet_tags, session.workspace)
    session.load(open_lab_sheet, load, lambda tags: LabSheetDialog(session, parent, *tags).open())


class LabSheetDialog(SavingDialog):
    """Marks each cell that kept the sheet from being stored, and says why under the grid as it is selected."""

    changes = Change.TAGS | Change.READINGS | Change.ALARMS

    def __init__(self, session: PlantSession, parent: QWidget, tags: Sequence[Tag], usual: Sequence[Tag]) -> None:
        super().__init__(session, parent, tr("Lab sheet"), tr("Store the results"))
        self._sent: list[tuple[QModelIndex, Cell, Entry]] = []
        days = pd.date_range(end=session.workspace.clock.now().date(), periods=_DAYS_OFFERED)
        self.sheet = SheetModel([f"{day:%Y-%m-%d}" for day in days])
        self.grid, self.tags = SheetGrid(self.sheet), CheckList[Tag](lambda tag: tag.label)
        self.tags.set_values(sorted(tags, key=lambda tag: tag not in usual), usual)
        self.new_tag = QLineEdit(placeholderText=tr("New tag, such as BOD (mg/L)"))
        self.add = button(tr("Add"), self._add_tag)
        self.about_cell, self.answer = label(wrap=True), QComboBox(placeholderText=tr("Choose…"))
        self.answer_all = button(tr("The same for all"), self._answer_all)
        self.name, self.comment = SignerField(self), QLineEdit()
        self._lay_out()

        self.tags.ticks_changed.connect(self._show_ticked)
        self.new_tag.returnPressed.connect(self._add_tag)
        self.grid.paste_wanted.connect(self._paste)
        self.grid.selectionModel().currentChanged.connect(lambda: self._describe_cell())
        self.sheet.dataChanged.connect(lambda: self._describe_cell())
        self.sheet.times_changed.connect(self._load_stored)
        self.answer.activated.connect(self._take_answer)
        self._show_ticked()
        self.grid.setCurrentIndex(self.sheet.index(_DAYS_OFFERED - 1, min(1, len(usual))))
        self.grid.setFocus()

    def work(self) -> Callable[[], object]:
        self.grid.setFocus()  # ends the typing in a cell
        self._sent = self.sheet.typed()
        entries = [entry for _, _, entry in self._sent]
        return partial(enter_sheet, self.session.workspace, entries, self.name.text(), self.comment.text().strip())

    def show_failure(self, failure: Exception) -> None:
        super().show_failure(failure)
        if isinstance(failure, SheetError):
            for position, fault in failure.faults.items():
                _, cell, _ = self._sent[position]
                cell.fault, cell.answer = fault, None
            self._go_to_next_fault()

    def reject(self) -> None:
        if self.isEnabled() and self.sheet.typed():
            confirm(self, tr("The results on this sheet are not stored yet."), tr("Discard"), super().reject)
        else:
            super().reject()

    def _lay_out(self) -> None:
        side = panel(
            column(label(tr("Tick the tags to enter"), "strong"), self.tags, row(self.new_tag, self.add), margins=False)
        )
        side.setFixedWidth(_LIST_WIDTH + self.add.sizeHint().width())
        hint = tr(
            "Type results such as 1.8 or <0.05, or paste them from a spreadsheet, with or without dates and headings. "
            "Grey results are stored already. The whole sheet can be undone under Files."
        )
        body = row(side, self.grid, grow=self.grid)
        question = row(self.about_cell, self.answer, self.answer_all, grow=self.about_cell)
        signature = row(label(tr("Your name")), self.name, label(tr("Comment")), self.comment, grow=self.comment)
        self.lay_out(column(label(hint, "muted", wrap=True), body, grow=body), question, signature)
        for each in self.findChildren(type(self.add)):  # Enter belongs to the grid, and must not store half a sheet
            each.setAutoDefault(False)
            each.setDefault(False)
        self.resize(1080, 540)

    def _show_ticked(self) -> None:
        self.sheet.set_tags(self.tags.ticked)
        self._tick_columns()

    def _tick_columns(self) -> None:
        self.tags.blockSignals(True)
        self.tags.tick_only(self.sheet.tags)
        self.tags.blockSignals(False)
        self._load_stored()
        self._describe_cell()

    def _add_tag(self) -> None:
        name, unit = split_unit(" ".join(self.new_tag.text().split()))
        if name:
            tag = next((tag for tag in self.tags.values if tag.name.casefold() == name.casefold()), Tag(name, unit))
            self.tags.set_values(list(dict.fromkeys([*self.tags.values, tag])), [*self.tags.ticked, tag])
            self.new_tag.clear()
            self._show_ticked()

    def _paste(self, date_order: str = "") -> None:
        self.problem.clear()
        corner = self.grid.currentIndex()
        try:
            self.sheet.paste(read_pasted(QGuiApplication.clipboard().text(), self.tags.values, date_order), corner)
        except NeedsAnswerError as asked:
            orders = {tr("The day"): DAY_FIRST, tr("The month"): MONTH_FIRST}
            choose(self, str(asked), {title: partial(self._paste, order) for title, order in orders.items()})
        except ClearwellError as refusal:
            self.show_failure(refusal)
        else:
            self._tick_columns()
            self.grid.setCurrentIndex(self.sheet.index(corner.row(), corner.column()))

    def _load_stored(self) -> None:
        times = [each.sampled for each in self.sheet.rows]
        self.session.load(
            self, partial(stored_results, self.session.workspace, self.sheet.tags, times), self._show_stored
        )

    def _show_stored(self, stored: dict[tuple[str, Tag], str]) -> None:
        self.sheet.stored = stored
        self.grid.viewport().update()

    def _describe_cell(self) -> None:
        cell = self.sheet.cell(self.grid.currentIndex())
        fault = cell and cell.fault
        set_optional_text(self.about_cell, str(fault or ""))
        self.answer.clear()
        if cell and isinstance(fault, ResultExistsError):
            self.answer.addItems(answer_titles(fault.stored))
            self.answer.setCurrentIndex(-1 if cell.answer is None else cell.answer)
        self.answer.setVisible(bool(self.answer.count()))
        self.answer_all.setVisible(
            bool(self.answer.count() and cell and cell.answer is not None and self._unanswered())
        )

    def _unanswered(self) -> list[Cell]:
        cells = [cell for _, cell, _ in self.sheet.typed()]
        return [cell for cell in cells if isinstance(cell.fault, ResultExistsError) and cell.answer is None]

    def _take_answer(self, answer: int) -> None:
        if cell := self.sheet.cell(self.grid.currentIndex()):
            cell.answer = answer
            self.sheet.redraw()

    def _answer_all(self) -> None:
        """Answer the other questions alike. A correction where there are several results must still say which."""
        answer = self.answer.currentIndex()
        for cell in self._unanswered():
            if isinstance(cell.fault, ResultExistsError) and (answer == SECOND_SAMPLE or len(cell.fault.stored) == 1):
                cell.answer = min(answer, 1)
        self._go_to_next_fault()

    def _go_to_next_fault(self) -> None:
        if faulty := [index for index, cell, _ in self.sheet.typed() if cell.kind]:
            self.grid.setCurrentIndex(faulty[0])
        self.sheet.redraw()
