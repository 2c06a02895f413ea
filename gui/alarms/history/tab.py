"""Lists past alarms, to be filtered, searched and reviewed."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLineEdit

from engine.alarms.wording.names import name_of
from engine.domain.language import tr
from engine.domain.watching.alarms import AlarmKind
from engine.service.events import Change
from engine.workflows.alarms.handling import AlarmRecord, alarm_history
from gui.alarms.alarm_table import AlarmTable, history_headings, history_row
from gui.alarms.details import AlarmDetails
from gui.alarms.history.look_back_picker import LookBackPicker
from gui.alarms.history.review_dialog import ReviewDialog
from gui.screen import Screen
from gui.session import PlantSession
from gui.widgets.basics import button, column, drop_down, label, row
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.table import Row


class HistoryTab(Screen):
    depends_on = Change.ALARMS | Change.LIMITS

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._records: Sequence[AlarmRecord] = ()
        self._loaded: list[tuple[AlarmRecord, Row, str]] = []
        self.period, self.subject = LookBackPicker(), drop_down(letters=20)
        self.kind = drop_down([tr("All kinds"), *map(name_of, AlarmKind)])
        self.search = QLineEdit(placeholderText=tr("Search alarms, names and comments"), clearButtonEnabled=True)
        self.count = label(variant="muted")
        self.review_button = button(tr("Review…"), self._review)
        self.table, self.details = AlarmTable(), AlarmDetails(session)
        self.pages = EmptyStateStack(self.table)
        self.period.activated.connect(self.refresh)
        for signal in (self.kind.activated, self.subject.activated, self.search.textChanged):
            signal.connect(self._filter)
        self.table.selection_changed.connect(self._show_chosen)
        self.table.doubleClicked.connect(self._review)

        filters = row(self.period, self.kind, self.subject, self.search, self.count, self.review_button)
        self.setLayout(column(filters, self.pages, self.details, grow=self.pages))

    def refresh(self) -> None:
        workspace = self.session.workspace
        now = workspace.clock.now()
        start = self.period.start(now)

        def load() -> list[tuple[AlarmRecord, Row, str]]:
            return [(each, history_row(each.alarm, now), each.searchable) for each in alarm_history(workspace, start)]

        self.session.load("alarm history", load, self._show)

    def _show(self, loaded: list[tuple[AlarmRecord, Row, str]]) -> None:
        self._loaded, chosen = loaded, self.subject.currentText()
        self.subject.clear()
        self.subject.addItems([tr("All tags and sources"), *sorted({r.alarm.condition.subject for r, _, _ in loaded})])
        self.subject.setCurrentText(chosen)
        self._filter()

    def _filter(self) -> None:
        kind = (None, *AlarmKind)[self.kind.currentIndex()]
        subject = self.subject.currentText() if self.subject.currentIndex() > 0 else None
        words = self.search.text().casefold().split()
        kept = [
            (record, cells)
            for record, cells, text in self._loaded
            if kind in (None, record.alarm.kind)
            and subject in (None, record.alarm.condition.subject)
            and all(word in text for word in words)
        ]
        self._records = [record for record, _ in kept]
        self.table.show_alarms(
            [record.alarm for record in self._records], history_headings(), [cells for _, cells in kept]
        )
        self.count.setText(tr("{count} found", count=len(kept)))
        self.pages.show_content_if(kept, tr("No alarms match. Choose a longer period, or clear the search."))

    def _show_chosen(self) -> None:
        chosen = [self._records[at] for at in self.table.selected_rows()]
        self.review_button.setEnabled(len(chosen) == 1)
        if len(chosen) == 1:
            self.details.show_alarm(chosen[0].alarm, chosen[0].remarks)
        else:
            self.details.show_alarm(None)

    def _review(self) -> None:
        if self.table.chosen:
            ReviewDialog(self.session, self, self.table.chosen[0].id).open()
