"""Shows read-only tables that stay quick at any length."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QStyledItemDelegate, QTableView

from engine.domain.clock import format_time
from engine.domain.display.numbers import format_number
from engine.reports.writers.sheets import Sheet
from gui.widgets.elided_label import plain_tip
from gui.widgets.table_export import TableExport

T = TypeVar("T")
Table = TypeVar("Table", bound="TableView")
Row = tuple[object, ...]
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_DISPLAY, _TOOL_TIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
_COLUMN_GAP = 14
_WIDEST_COLUMN = 420  # or one very long name would push the other columns out of view
_LONG_TEXT = 30  # letters, from which a cell may be cut short and so has a tool tip
# How many rows grow to fit their text. Measuring rows is slow, so by judgement it stops after about a screenful.
_MOST_WRAPPED_ROWS = 30
_ROW_PADDING = 8
_NARROWEST_SENTENCE, _SENTENCE_SHARE = 280, 0.4  # pixels, or in a narrow table this share of it


class TableView(QTableView):
    """A table whose cells are text, numbers, times, or None for an empty cell."""

    selection_changed = Signal()

    def __init__(self, cells: "TableModel | None" = None) -> None:
        super().__init__()
        self._cells = cells or TableModel(self)
        self.setModel(self._cells)
        self.export = TableExport(self, lambda: Sheet(self._cells.headings, self._cells.rows))
        self.selectionModel().selectionChanged.connect(self.selection_changed)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setResizeContentsPrecision(50)

    def show_rows(self, headings: Sequence[str], rows: Sequence[Sequence[object]], *, refit: bool = True) -> None:
        """Replace the table's contents, and fit the columns to them if `refit`."""
        self._cells.replace(headings, rows)
        for column in range(len(headings) - 1) if refit else ():
            self.resizeColumnToContents(column)
            self.setColumnWidth(column, min(self.columnWidth(column) + _COLUMN_GAP, _WIDEST_COLUMN))

    @property
    def rows(self) -> Sequence[Sequence[object]]:
        return self._cells.rows

    def selected_rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def selected_among(self, values: Sequence[T]) -> T | None:
        """Return the value that the first selected row stands for, given one value for each row."""
        return next((values[at] for at in self.selected_rows()), None)

    def limit_width(self, column: int, pixels: int) -> None:
        self.setColumnWidth(column, min(self.columnWidth(column), pixels))


class TableDelegate(QStyledItemDelegate, Generic[Table]):
    """The base of a delegate that draws from what its `table` holds."""

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.table = table


class TableModel(QAbstractTableModel):
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()

    def replace(self, headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        self.beginResetModel()
        self.headings, self.rows = headings, rows
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        shown = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.headings[section] if shown and section < len(self.headings) else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == _DISPLAY:
            return _text(self.rows[index.row()][index.column()])
        if role == _TOOL_TIP and len(text := _text(self.rows[index.row()][index.column()])) >= _LONG_TEXT:
            return plain_tip(text)
        return None


def _text(cell: object) -> str:
    if cell is None or cell is pd.NaT:
        return ""
    if isinstance(cell, pd.Timestamp):
        return format_time(cell)
    return format_number(cell) if isinstance(cell, float) else str(cell)


class WrappingTable(TableView):
    """A table whose first rows grow to show their text whole."""

    def __init__(self) -> None:
        super().__init__()
        self.setWordWrap(True)
        self.horizontalHeader().setStretchLastSection(False)
        self._refit = QTimer(self, singleShot=True, interval=0)
        self._refit.timeout.connect(self._fit)
        self.horizontalHeader().sectionResized.connect(lambda: self._refit.start())

    def show_rows(self, headings: Sequence[str], rows: Sequence[Sequence[object]], *, refit: bool = True) -> None:
        scrolled = self.verticalScrollBar().value()
        super().show_rows(headings, rows, refit=refit)
        self._fit()
        self.verticalScrollBar().setValue(scrolled)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._refit.start()

    def _fit(self) -> None:
        """Give the last column the width that is left, but enough to read, and each row the height that it needs."""
        header = self.horizontalHeader()
        last = header.count() - 1
        others = header.length() - header.sectionSize(last)
        width = self.viewport().width()
        header.resizeSection(last, max(width - others, min(_NARROWEST_SENTENCE, round(_SENTENCE_SHARE * width))))
        for at in range(min(self.model().rowCount(), _MOST_WRAPPED_ROWS)):
            self.setRowHeight(at, self.sizeHintForRow(at) + _ROW_PADDING)
