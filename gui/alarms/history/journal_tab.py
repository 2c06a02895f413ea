"""Lists everything that happened to alarms and limits, and who did it."""

from collections.abc import Iterable, Sequence

from PySide6.QtWidgets import QLineEdit

from engine.alarms.wording.alarms import describe_entry
from engine.alarms.wording.names import name_of
from engine.domain.language import tr
from engine.domain.watching.alarms import JournalEntry
from engine.service.events import Change
from engine.workflows.alarms.handling import journal_entries
from gui.alarms.history.look_back_picker import LookBackPicker
from gui.screen import Screen
from gui.session import PlantSession
from gui.widgets.basics import column, row
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.table import Row, TableView, WrappingTable

_WIDEST = {1: 170, 3: 170, 4: 100, 5: 220}  # pixels, by column


def _entry_headings() -> list[str]:
    return [tr("Time"), tr("Event"), tr("Alarm"), tr("Tag or source"), tr("By"), tr("Comment"), tr("Details")]


def show_entries(table: TableView, rows: Sequence[Row]) -> None:
    """Fill a table with entries, and keep a long name or comment from pushing the details out of view."""
    table.show_rows(_entry_headings(), rows)
    for place, pixels in _WIDEST.items():
        table.limit_width(place, pixels)


def entry_rows(entries: Iterable[JournalEntry]) -> list[Row]:
    return [
        (e.time, name_of(e.event), e.alarm_id or None, e.subject, e.by, e.comment, describe_entry(e)) for e in entries
    ]


class JournalTab(Screen):
    depends_on = Change.ALARMS | Change.LIMITS

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._rows: Sequence[Row] = ()
        self.period, self.table = LookBackPicker(days=30), WrappingTable()
        self.search = QLineEdit(placeholderText=tr("Search the journal"), clearButtonEnabled=True)
        self.pages = EmptyStateStack(self.table)
        self.period.activated.connect(self.refresh)
        self.search.textChanged.connect(lambda: self._show(self._rows))
        self.setLayout(column(row(self.period, self.search), self.pages, grow=self.pages))

    def refresh(self) -> None:
        workspace = self.session.workspace
        start = self.period.start(workspace.clock.now())
        self.session.load("journal", lambda: entry_rows(reversed(journal_entries(workspace, start))), self._show)

    def _show(self, rows: Sequence[Row]) -> None:
        self._rows, wanted = rows, self.search.text().strip().casefold()
        kept = [cells for cells in rows if wanted in " ".join(map(str, cells[1:])).casefold()] if wanted else rows
        show_entries(self.table, kept)
        self.pages.show_content_if(kept, tr("No entries match. Choose a longer period, or clear the search."))
