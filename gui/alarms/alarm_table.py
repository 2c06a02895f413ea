"""Lists alarms, each with the symbol of its kind."""

from collections.abc import Sequence

import pandas as pd
from PySide6.QtCore import QItemSelection, QItemSelectionModel
from PySide6.QtWidgets import QAbstractItemView, QStyleOptionViewItem

from engine.alarms.wording.alarms import describe_condition
from engine.alarms.wording.names import describe_state, name_of
from engine.domain.language import tr
from engine.domain.watching.alarms import Alarm
from engine.workflows.alarms.present import OpenAlarm
from gui.alarms.symbols import alarm_symbol
from gui.widgets.table import Index, Row, TableDelegate, WrappingTable


def history_headings() -> list[str]:
    return [tr("Kind"), tr("Priority"), tr("State"), tr("Began"), tr("Ended"), tr("Alarm")]


def history_row(alarm: Alarm, now: pd.Timestamp) -> Row:
    """Return an alarm's cells. Call it off the GUI thread, since a history can hold thousands."""
    ended = None if alarm.active else alarm.condition.ended
    return *_first_cells(alarm), ended, describe_condition(alarm.condition, now)


def open_headings() -> list[str]:
    return [*history_headings()[:4], tr("Value now"), tr("Acknowledged by"), tr("Alarm")]


def open_row(opened: OpenAlarm) -> Row:
    present, signed = opened.present, "\n".join(filter(None, (opened.acknowledged_by, opened.comment)))
    value = "\n".join(filter(None, (present.text, present.doubt or opened.age))) if present else None
    return *_first_cells(opened.record.alarm), value, signed, opened.sentence


def _first_cells(alarm: Alarm) -> Row:
    return name_of(alarm.kind), name_of(alarm.priority), describe_state(alarm), alarm.condition.started


class AlarmTable(WrappingTable):
    def __init__(self) -> None:
        super().__init__()
        self.alarms: Sequence[Alarm] = ()
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setItemDelegate(_AlarmDelegate(self))

    @property
    def chosen(self) -> list[Alarm]:
        return [self.alarms[index] for index in self.selected_rows()]

    def show_alarms(self, alarms: Sequence[Alarm], headings: Sequence[str], rows: Sequence[Row]) -> None:
        """List the alarms with their rows of cells. The same alarms stay selected, wherever they have moved."""
        chosen = {alarm.id for alarm in self.chosen}
        self.alarms = alarms
        self.show_rows(headings, rows)
        # The sentence is the column that stretches, and so the model's last, but it is read first.
        header = self.horizontalHeader()
        header.moveSection(header.visualIndex(len(headings) - 1), 1)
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
        option.font.setBold(alarm.needs_acknowledging and index.column() in (0, self.table.model().columnCount() - 1))
        if index.column() == 0:
            option.features |= QStyleOptionViewItem.ViewItemFeature.HasDecoration
            option.icon = alarm_symbol(alarm)
