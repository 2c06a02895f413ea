"""The lab sheet's grid: a row for each sampling and a column for each tag, typed in as in a spreadsheet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QAbstractItemView, QTableView, QWidget

from engine.domain.display.style import SYMBOLS
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import AlarmKind
from engine.importing.pasted_results import Pasted
from engine.workflows.ingest.lab_results import ResultExistsError
from engine.workflows.ingest.lab_sheet import Entry
from gui import theme
from gui.widgets.elided_label import plain_tip
from gui.widgets.table import Index

_WIDEST_HEADING = 170  # pixels
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole


@dataclass
class Cell:
    """A typed result, with what kept it from being stored and the answer to that."""

    result: str
    fault: ClearwellError | None = None
    answer: int | None = None

    @property
    def kind(self) -> AlarmKind | None:
        """The kind of alarm whose colour and symbol mark it, while it needs attention."""
        if isinstance(self.fault, ResultExistsError):
            return AlarmKind.FORECAST if self.answer is None else None
        return AlarmKind.MEASURED if self.fault else None


@dataclass
class Sampling:
    sampled: str = ""
    cells: dict[Tag, Cell] = field(default_factory=dict)


class SheetModel(QAbstractTableModel):
    """Holds the sheet, whose last row is always empty. An empty cell shows in grey what is stored already."""

    times_changed = Signal()

    def __init__(self, times: Sequence[str]) -> None:
        super().__init__()
        self.rows = [*map(Sampling, times), Sampling()]
        self.tags: list[Tag] = []
        self.stored: dict[tuple[str, Tag], str] = {}

    def set_tags(self, tags: Sequence[Tag]) -> None:
        """Show these tags, and any other that has a result typed in."""
        self.beginResetModel()
        in_use = [tag for tag in self.tags if tag in tags or any(tag in row.cells for row in self.rows)]
        self.tags = list(dict.fromkeys([*in_use, *tags]))
        self.endResetModel()

    def typed(self) -> list[tuple[QModelIndex, Cell, Entry]]:
        return [
            (self.index(at, column), cell, Entry(tag, row.sampled, cell.result, cell.answer))
            for at, row in enumerate(self.rows)
            for column, tag in enumerate(self.tags, 1)
            if (cell := row.cells.get(tag))
        ]

    def cell(self, index: Index) -> Cell | None:
        return self.rows[index.row()].cells.get(self.tags[index.column() - 1]) if index.column() > 0 else None

    def paste(self, pasted: Pasted, corner: Index) -> None:
        """Fill cells from `corner` on. Dates and headings that were copied too say where their results belong."""
        first = max(corner.column(), 1) if pasted.sampled is None else 1
        tags = self.tags[first - 1 :] if pasted.tags is None else pasted.tags
        if any(any(results[len(tags) :]) for results in pasted.rows):
            raise ClearwellError(
                tr("There are more pasted columns than tags. Tick more tags, or copy the headings too.")
            )
        self.beginResetModel()
        if pasted.tags:  # they come first, where they can be checked without scrolling
            self.tags = list(dict.fromkeys([*pasted.tags, *self.tags]))
        if pasted.sampled is None:
            top = max(corner.row(), 0)
            self.rows += [Sampling() for _ in range(top + len(pasted.rows) - len(self.rows))]
            rows = self.rows[top:]
        else:
            rows = self._rows_for(pasted.sampled)
        for row, results in zip(rows, pasted.rows, strict=False):
            for tag, result in zip(tags, results, strict=False):
                _put(row, tag, result)
        if self.rows[-1] != Sampling():
            self.rows.append(Sampling())
        self.endResetModel()
        self.times_changed.emit()

    def redraw(self) -> None:
        self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, len(self.tags)), [_Role.DisplayRole])

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else 1 + len(self.tags)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        if not section:
            return f"{tr('Sampled at')}\n" if role == _Role.DisplayRole else None
        tag = self.tags[section - 1]
        name = QFontMetrics(theme.font()).elidedText(tag.name, Qt.TextElideMode.ElideMiddle, _WIDEST_HEADING)
        return f"{name}\n{tag.unit}" if role == _Role.DisplayRole else plain_tip(tag.label)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        row, cell = self.rows[index.row()], self.cell(index)
        if index.column() == 0:
            return row.sampled if role in (_Role.DisplayRole, _Role.EditRole) else None
        match role:
            case _Role.EditRole:
                return cell.result if cell else ""
            case _Role.DisplayRole if cell:
                return f"{SYMBOLS[cell.kind]} {cell.result}" if cell.kind else cell.result
            case _Role.DisplayRole:
                return self.stored.get((row.sampled, self.tags[index.column() - 1]))
            case _Role.ForegroundRole if not cell or cell.kind:
                return QColor(theme.colours().of_kind(cell.kind) if cell else theme.colours().muted)
            case _Role.FontRole if cell:
                return theme.font(bold=True)
        return None

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        row, text = self.rows[index.row()], str(value).strip()
        if index.column():
            _put(row, self.tags[index.column() - 1], text)
        elif text != row.sampled:
            row.sampled, row.cells = text, {tag: Cell(cell.result) for tag, cell in row.cells.items()}
            self.times_changed.emit()
        if self.rows[-1] != Sampling():
            self.beginInsertRows(_ROOT, len(self.rows), len(self.rows))
            self.rows.append(Sampling())
            self.endInsertRows()
        self.redraw()
        return True

    def _rows_for(self, times: Sequence[str]) -> list[Sampling]:
        """Find or add a row for each pasted time. The offered rows that nothing was typed in make way."""
        self.rows = [row for row in self.rows if row.cells]
        free, found = list(self.rows), []
        for sampled in times:
            at = next((at for at, row in enumerate(free) if row.sampled == sampled), None)
            found.append(Sampling(sampled) if at is None else free.pop(at))
            self.rows += found[-1:] * (at is None)
        return found


class SheetGrid(QTableView):
    """Enter moves down, Delete clears the selected cells, and Ctrl+V asks for a paste."""

    paste_wanted = Signal()

    def __init__(self, sheet: SheetModel) -> None:
        super().__init__()
        self._sheet = sheet
        self.setModel(sheet)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        sheet.modelReset.connect(self._fit_columns)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste_wanted.emit()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            for index in self.selectedIndexes():
                self._sheet.setData(index, "")
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.state() != QAbstractItemView.State.EditingState:
                self._move_down()
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:
            self._move_down()

    def _fit_columns(self) -> None:
        letter = self.fontMetrics().horizontalAdvance("0")
        for column in range(self._sheet.columnCount()):
            self.setColumnWidth(
                column, max(self.horizontalHeader().sectionSizeHint(column), letter * (10 if column else 18))
            )

    def _move_down(self) -> None:
        self.setCurrentIndex(self.moveCursor(QAbstractItemView.CursorAction.MoveDown, Qt.KeyboardModifier.NoModifier))


def _put(row: Sampling, tag: Tag, result: str) -> None:
    if not result:
        row.cells.pop(tag, None)
    elif tag not in row.cells or row.cells[tag].result != result:
        row.cells[tag] = Cell(result)
