"""Lists alarms, each with the symbol of its kind."""

from collections.abc import Sequence

import pandas as pd
from PySide6.QtCore import QItemSelection, QItemSelectionModel
from PySide6.QtWidgets import QAbstractItemView, QStyleOptionViewItem

from engine.alarms.wording.alarms import describe_condition
from engine.alarms.wording.names import describe_state, name_of
from engine.domain.alarms import Alarm
from engine.domain.language import tr
from gui.alarms.symbols import alarm_symbol
from gui.widgets.table import Index, Row, TableDelegate, WrappingTable


def alarm_row(alarm: Alarm, now: pd.Timestamp) -> Row:
    """Return an alarm's cells. Call it off the GUI thread, since a history can hold thousands."""
    condition = alarm.condition
    return (
        name_of(alarm.kind),
        name_of(alarm.priority),
        describe_state(alarm),
        condition.started,
        None if alarm.active else condition.ended,
        describe_condition(condition, now),
    )


class AlarmTable(WrappingTable):
    def __init__(self) -> None:
        super().__init__()
        self.alarms: Sequence[Alarm] = ()
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setItemDelegate(_AlarmDelegate(self))

    @property
    def chosen(self) -> list[Alarm]:
        return [self.alarms[index] for index in self.selected_rows()]

    def show_alarms(self, alarms: Sequence[Alarm], rows: Sequence[Row]) -> None:
        """List the alarms with their rows of cells. The same alarms stay selected, wherever they have moved."""
        chosen = {alarm.id for alarm in self.chosen}
        self.alarms = alarms
        self.show_rows([tr("Kind"), tr("Priority"), tr("State"), tr("Began"), tr("Ended"), tr("Alarm")], rows)
        selection = QItemSelection()
        for at in (self.model().index(row, 0) for row, alarm in enumerate(alarms) if alarm.id in chosen):
            selection.select(at, at)
        flags = QItemSelectionModel.SelectionFlag
        self.selectionModel().select(selection, flags.Select | flags.Rows)
        self.selection_changed.emit()


class _AlarmDelegate(TableDelegate[AlarmTable]):
    """Adds each alarm's symbol, and sets in bold those that wait to be acknowledged."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        alarm = self.table.alarms[index.row()]
        option.font.setBold(alarm.needs_acknowledging)
        if index.column() == 0:
            option.features |= QStyleOptionViewItem.ViewItemFeature.HasDecoration
            option.icon = alarm_symbol(alarm)
