"""Shows the open alarms, each limit's status, and what is shelved or out of service."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QStyleOptionViewItem, QWidget

from engine.alarms.status import LimitStatus
from engine.alarms.wording.limits import describe_limit
from engine.alarms.wording.names import name_of
from engine.domain.language import tr
from engine.domain.watching.alarms import Suppression
from engine.service.events import Change
from engine.workflows.alarms.handling import AlarmSummary, alarm_summary
from engine.workflows.alarms.present import OpenAlarm, with_present_values
from engine.workflows.alarms.shelving import end_suppression
from gui.alarms.alarm_table import AlarmTable, open_headings, open_row
from gui.alarms.details import AlarmDetails
from gui.alarms.history.review_dialog import ReviewDialog
from gui.alarms.signing import ShelvingDialog, ask_to_acknowledge, ask_to_take_out_of_service
from gui.alarms.symbols import kind_colour, symbol
from gui.dialogs.signing import SigningDialog
from gui.screen import Screen
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, column, label, panel, row
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.table import Index, TableDelegate, TableView, WrappingTable

# A warning says how many minutes are left, so the list is reloaded once a minute.
_REFRESH_MS = 60_000
_SIGNED_COLUMN, _WIDEST_COMMENT = 5, 240


class NowTab(Screen):
    depends_on = Change.ALARMS | Change.LIMITS | Change.READINGS

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._wanted_tag: int | None = None
        self._opened: Sequence[OpenAlarm] = ()
        self.table, self.details, self.silenced = AlarmTable(), AlarmDetails(session), SuppressionList(session)
        self.acknowledge_button = button(tr("Acknowledge…"), self._acknowledge, primary=True)
        self.acknowledge_all_button = button(tr("Acknowledge all…"), self._acknowledge_all)
        self.shelve_button = button(tr("Shelve…"), lambda: ShelvingDialog(session, self, self.table.chosen).open())
        self.service_button = button(
            tr("Take out of service…"), lambda: ask_to_take_out_of_service(session, self, self.table.chosen)
        )
        self.review_button = button(tr("Review…"), self._review)
        self.table.selection_changed.connect(self._show_chosen)
        self.table.doubleClicked.connect(self._review)
        self._ticks = QTimer(self, interval=_REFRESH_MS)
        self._ticks.timeout.connect(lambda: self.note_change(Change.ALARMS))
        self._ticks.start()

        for_chosen = self.acknowledge_button, self.shelve_button, self.service_button, self.review_button
        buttons = row(*for_chosen, STRETCH, self.acknowledge_all_button)
        self.pages = EmptyStateStack(panel(column(buttons, self.table, self.details, grow=self.table, margins=False)))
        self.statuses = StatusTable()
        self._standing = panel(column(label(tr("How each limit stands"), "heading"), self.statuses, margins=False))
        self.setLayout(column(self.pages, self._standing, self.silenced, grow={self.pages: 5, self._standing: 2}))

    def refresh(self) -> None:
        def load() -> tuple[AlarmSummary, list[OpenAlarm]]:
            summary = alarm_summary(self.session.workspace)
            return summary, with_present_values(self.session.workspace, summary.alarms)

        self.session.load("open alarms", load, lambda loaded: self._show(*loaded))

    def show_tag(self, tag_id: int) -> None:
        self._wanted_tag = tag_id
        self.refresh()

    def _show(self, summary: AlarmSummary, opened: Sequence[OpenAlarm]) -> None:
        self._opened = opened
        self.table.show_alarms(summary.alarms, open_headings(), [open_row(each) for each in opened])
        self.table.limit_width(_SIGNED_COLUMN, _WIDEST_COMMENT)
        wanted = [at for at, alarm in enumerate(summary.alarms) if self._wanted_tag in (alarm.condition.tag_ids or [0])]
        self._wanted_tag = None
        self.statuses.show_statuses(summary.statuses)
        self._standing.setVisible(bool(summary.statuses))
        if wanted or not self.table.chosen:
            self.table.selectRow(min(wanted, default=0))
        self.silenced.show_suppressions(summary.suppressions)
        self.acknowledge_all_button.setEnabled(any(alarm.needs_acknowledging for alarm in summary.alarms))
        if summary.alarms:
            self.pages.show_content()
        elif not summary.all_is_well and summary.statuses:
            self.pages.show_advice(tr("No alarm has sounded, but not every limit is known to comply. See below."))
        elif summary.statuses:
            self.pages.show_advice(tr("Nothing needs you now. Earlier alarms are under History."))
        else:
            self.pages.show_advice(tr("No limits are set. Watch a tag on the Overview, or add one under Limits."))

    def _show_chosen(self) -> None:
        chosen = self.table.chosen
        for each in (self.acknowledge_button, self.shelve_button, self.service_button):
            each.setEnabled(bool(chosen))
        settled = chosen and all(alarm.acknowledged for alarm in chosen)
        self.acknowledge_button.setText(tr("Add comment…") if settled else tr("Acknowledge…"))
        self.review_button.setEnabled(len(chosen) == 1)
        if len(chosen) == 1 and (opened := self.table.selected_among(self._opened)):
            self.details.show_alarm(opened.record.alarm, opened.record.remarks, opened.sentence)
        else:
            self.details.show_alarm(None)

    def _acknowledge(self) -> None:
        ask_to_acknowledge(self.session, self, self.table.chosen)

    def _acknowledge_all(self) -> None:
        ask_to_acknowledge(self.session, self, [alarm for alarm in self.table.alarms if alarm.needs_acknowledging])

    def _review(self) -> None:
        if self.table.chosen:
            ReviewDialog(self.session, self, self.table.chosen[0].id).open()


class SuppressionList(QWidget):
    """Lists what is shelved or out of service, and hides itself while there is nothing."""

    def __init__(self, session: PlantSession) -> None:
        super().__init__()
        self._session = session
        self._suppressions: Sequence[Suppression] = ()
        self.table = TableView()
        self.table.setMaximumHeight(96)
        self.end_button = button(tr("Let it sound again…"), self._end)
        heading = row(label(tr("Shelved or out of service"), "heading"), STRETCH, self.end_button)
        self.setLayout(column(heading, self.table, margins=False))
        self.hide()

    def show_suppressions(self, suppressions: Sequence[Suppression]) -> None:
        if suppressions == self._suppressions:
            return
        self._suppressions = suppressions
        self.setVisible(bool(suppressions))
        self.table.show_rows(
            [tr("Tag or source"), tr("Since"), tr("Until"), tr("By"), tr("Comment")],
            [(s.subject, s.since, s.until or tr("Further notice"), s.by, s.comment) for s in suppressions],
        )
        self.table.selectRow(0)

    def _end(self) -> None:
        if chosen := self.table.selected_among(self._suppressions):
            about = tr("Alarms from {subject} that still stand will need acknowledging.", subject=chosen.subject)
            action = tr("Unshelve") if chosen.until else tr("Return to service")
            end = partial(end_suppression, self._session.workspace, chosen.target)
            SigningDialog(self._session, self.window(), action, about, end).open()


class StatusTable(WrappingTable):
    """Lists each limit's status, with the reason."""

    def __init__(self) -> None:
        super().__init__()
        self.statuses: Sequence[LimitStatus] = ()
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setItemDelegateForColumn(0, _StatusDelegate(self))

    def show_statuses(self, statuses: Sequence[LimitStatus]) -> None:
        self.statuses = statuses
        rows = [(name_of(each.status), each.tag.name, describe_limit(each.limit), each.reason) for each in statuses]
        self.show_rows([tr("Status"), tr("Tag"), tr("Limit"), tr("Reason")], rows)


class _StatusDelegate(TableDelegate[StatusTable]):
    """Gives a status that is not ok the shape and colour of its kind of alarm."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if kind := self.table.statuses[index.row()].status.kind:
            option.features |= QStyleOptionViewItem.ViewItemFeature.HasDecoration
            option.icon = QIcon(symbol(kind, kind_colour(kind), False))
            option.palette.setColor(QPalette.ColorRole.Text, QColor(kind_colour(kind)))
