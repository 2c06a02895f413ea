"""Everything that happened to alarms and limits, and who did it."""

from collections.abc import Iterable, Sequence

from PySide6.QtWidgets import QLineEdit, QVBoxLayout

from engine.domain.alarms import JournalEntry
from engine.domain.language import tr
from engine.workflows.alarms import describe_entry, journal_entries, name_of
from gui.alarms.alarm_table import Row
from gui.alarms.period_picker import PeriodPicker
from gui.desk import Change, Desk
from gui.screen import Screen
from gui.widgets.basics import row
from gui.widgets.empty_state import ContentOrAdvice
from gui.widgets.table import Table


def entry_headings() -> list[str]:
    return [tr("Time"), tr("Event"), tr("Alarm"), tr("Tag or source"), tr("By"), tr("Comment"), tr("Details")]


def entry_rows(entries: Iterable[JournalEntry]) -> list[Row]:
    return [
        (e.time, name_of(e.event), e.alarm_id or None, e.subject, e.by, e.comment, describe_entry(e)) for e in entries
    ]


class JournalTab(Screen):
    depends_on = Change.ALARMS | Change.LIMITS

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._rows: Sequence[Row] = ()
        self.period, self.table = PeriodPicker(days=30), Table()
        self.search = QLineEdit(placeholderText=tr("Search the journal"), clearButtonEnabled=True)
        self.body = ContentOrAdvice(self.table)
        self.period.activated.connect(self.refresh)
        self.search.textChanged.connect(lambda: self._show(self._rows))
        layout = QVBoxLayout(self)
        layout.addLayout(row(self.period, self.search))
        layout.addWidget(self.body, 1)

    def refresh(self) -> None:
        workspace = self.desk.workspace
        start = self.period.start(workspace.clock.now())
        self.desk.load("journal", lambda: entry_rows(reversed(journal_entries(workspace, start))), self._show)

    def _show(self, rows: Sequence[Row]) -> None:
        self._rows, wanted = rows, self.search.text().strip().casefold()
        kept = [cells for cells in rows if wanted in " ".join(map(str, cells[1:])).casefold()] if wanted else rows
        self.table.show_rows(entry_headings(), kept)
        if kept:
            self.body.show_content()
        else:
            self.body.show_advice(tr("No entries match. Choose a longer period, or clear the search."))
