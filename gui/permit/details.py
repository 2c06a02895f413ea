"""Shows one limit in full: how its period stands, a calendar of its days, and its past periods."""

import pandas as pd
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QStyleOptionViewItem

from engine.alarms.wording.limits import describe_limit
from engine.alarms.wording.names import amount
from engine.alarms.wording.periods import (
    describe_figure,
    describe_period,
    describe_verdict,
    period_name,
    with_its_share,
)
from engine.domain.display.style import SYMBOLS
from engine.domain.language import tr
from engine.domain.watching.alarms import AlarmKind
from engine.domain.watching.limits import Statistic
from engine.permits.figures import PeriodFigure, Verdict
from engine.workflows.permits.history import CalendarDay, LimitHistory, limit_history
from engine.workflows.permits.standings import Standing
from gui.alarms.limits.editor import LimitEditor
from gui.permit.day_calendar import DayCalendar
from gui.permit.results_dialog import ResultsDialog
from gui.session import PlantSession
from gui.theme import colours, font
from gui.widgets.basics import STRETCH, Card, button, column, label, row
from gui.widgets.elided_label import ElidedLabel
from gui.widgets.table import Index, TableDelegate, TableView


class PeriodTable(TableView):
    """Periods, the latest first, with those in breach marked."""

    def __init__(self) -> None:
        super().__init__()
        self.periods: list[PeriodFigure] = []
        self.setItemDelegate(_BreachDelegate(self))

    def show_periods(self, periods: tuple[PeriodFigure, ...]) -> None:
        chosen, scrolled = self.selected_among(self.periods), self.verticalScrollBar().value()
        self.periods = list(reversed(periods))
        counts_failures = any(
            not each.limit.averaging or each.limit.statistic is Statistic.FAILURES for each in periods
        )
        headings = [tr("Period"), tr("Figure"), tr("Verdict"), tr("Results"), *[tr("Failed")] * counts_failures]
        rows = [
            (
                period_name(each.limit, each.start, each.end),
                describe_figure(each),
                with_its_share(_verdict(each), each),
                each.results,
                *[each.exceedances] * counts_failures,
            )
            for each in self.periods
        ]
        self.show_rows(headings, rows)
        self.resizeColumnToContents(len(headings) - 1)
        keys = [(each.limit.id, each.start) for each in self.periods]
        is_kept = chosen is not None and (chosen.limit.id, chosen.start) in keys
        self.selectRow(keys.index((chosen.limit.id, chosen.start)) if chosen and is_kept else 0)
        self.verticalScrollBar().setValue(scrolled * is_kept)


class _BreachDelegate(TableDelegate[PeriodTable]):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if self.table.periods[index.row()].verdict is Verdict.BREACH:
            option.font, palette = font(bold=True), option.palette
            for role in (QPalette.ColorRole.Text, QPalette.ColorRole.HighlightedText):
                palette.setColor(role, QColor(colours().alarm))
            option.palette = palette


class LimitDetails(Card):
    def __init__(self, session: PlantSession) -> None:
        super().__init__()
        self._session = session
        self._standing: Standing | None = None
        self._history: LimitHistory | None = None
        self._month: pd.Period | None = None
        self._reload = session.reloader(lambda _: self._load(), self._show)
        self.title, self.requirement = ElidedLabel(variant="title", middle=True), ElidedLabel(lines=2)
        self.outlook, self.method = ElidedLabel(variant="strong", lines=3), ElidedLabel(variant="small", lines=3)
        self.calendar, self.table = DayCalendar(), PeriodTable()
        self.change_button = button(tr("Change…"), self._change)
        self.results_button = button(tr("Show the results…"), self._open_period)
        self.table.activated.connect(self._open_period)
        self.calendar.month_wanted.connect(self._turn_to)
        self.calendar.day_chosen.connect(self._open_day)
        past = column(row(label(tr("Periods"), "strong"), STRETCH, self.results_button), self.table)
        below = row(self.calendar, past, grow={self.calendar: 10, past: 11})
        below.setSpacing(16)
        top = row(self.title, self.change_button, grow=self.title)
        self.setLayout(column(top, self.requirement, self.outlook, below, self.method, grow=below))

    def show_standing(self, standing: Standing) -> None:
        if not self._standing or self._standing.limit.id != standing.limit.id:
            self._month = None
            for widget in (self.calendar, self.table, self.results_button):
                widget.setEnabled(False)  # they still show the limit before
        self._standing = standing
        self.title.setText(standing.tag.name)
        self.requirement.setText(describe_limit(standing.limit))
        self.outlook.setText(standing.description)
        self._reload.request()

    def _load(self) -> LimitHistory:
        standing = self._standing
        assert standing
        return limit_history(self._session.workspace, standing.tag, standing.limit, self._month)

    def _show(self, history: LimitHistory) -> None:
        if not self._standing or history.record.limit != self._standing.limit:
            return
        self._history = history
        self.calendar.show_history(history)
        self.table.show_periods(history.record.periods)
        self.method.setText(history.record.method)
        for widget in (self.calendar, self.table):
            widget.setEnabled(True)
        self.results_button.setEnabled(bool(history.record.periods))

    def _turn_to(self, month: pd.Period) -> None:
        self._month = month
        self._reload.request()

    def _change(self) -> None:
        if self._standing:
            LimitEditor(self._session, self, self._standing.tag, self._standing.limit).open()

    def _open_period(self) -> None:
        if self._history and (period := self.table.selected_among(self.table.periods)):
            ResultsDialog(self._session, self, self._history.record, period, describe_period(period)).open()

    def _open_day(self, day: CalendarDay) -> None:
        assert self._history
        record, figure = self._history.record, day.figure
        date = f"{figure.start:%Y-%m-%d}"
        summary = tr("The figure for {date} is {value}.", date=date, value=amount(figure.value, record.tag.unit))
        ResultsDialog(self._session, self, record, figure, summary).open()


def _verdict(period: PeriodFigure) -> str:
    mark = f"{SYMBOLS[AlarmKind.MEASURED]} " if period.verdict is Verdict.BREACH else ""
    return mark + describe_verdict(period)
