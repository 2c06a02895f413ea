"""Lists the tags that a file would bring, with editable names and units, beside the chosen one's readings."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QFrame, QWidget

from engine.domain.language import tr
from engine.domain.measurements.readings import Qualifier, Quality
from engine.importing.preview import TagView
from gui.importing.sketches import SketchList
from gui.widgets.basics import row
from gui.widgets.table import Index, TableModel, TableView

_EDITABLE = ("name", "unit")
_SIGNS = {Qualifier.BELOW: "<", Qualifier.ABOVE: ">"}
_LEAST_NAME_WIDTH = 170


class FoundTags(QWidget):
    answered = Signal(str, str)
    """The key of an answer about a tag's name or unit, and that answer."""

    def __init__(self) -> None:
        super().__init__()
        self._tags: Sequence[TagView] = ()
        self._cells = _EditableCells()
        self.table, self.readings, self.plot = TableView(self._cells), TableView(), SketchList()
        triggers = QAbstractItemView.EditTrigger
        self.table.setEditTriggers(triggers.DoubleClicked | triggers.SelectedClicked | triggers.EditKeyPressed)
        self.plot.setFrameShape(QFrame.Shape.NoFrame)
        self.plot.setFixedWidth(self.plot.least_size().width() + 16)
        self.plot.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.plot.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(row(self.table, self.readings, self.plot, grow={self.table: 3, self.readings: 2}, margins=False))
        self.table.selection_changed.connect(self._show_chosen)
        self._cells.edited.connect(lambda at, kind, text: self.answered.emit(f"{kind}:{self._tags[at].read_as}", text))

    def show_tags(self, tags: Sequence[TagView]) -> None:
        chosen, self._tags = min(self.table.selected_rows(), default=0), tags
        rows = [(one.tag.name, one.tag.unit, tr(one.tag.parameter), f"{one.coverage.count:,}") for one in tags]
        self.table.show_rows((f"{tr('Tag')} ✎", f"{tr('Unit')} ✎", tr("Parameter"), tr("Readings")), rows)
        self.table.setColumnWidth(0, max(self.table.columnWidth(0), _LEAST_NAME_WIDTH))
        self.table.selectRow(min(chosen, len(tags) - 1))
        self._show_chosen()

    def _show_chosen(self) -> None:
        chosen = self.table.selected_among(self._tags)
        self.plot.show_sketches([(chosen.tag, chosen.sketch)] if chosen and chosen.sketch else [])
        readings = chosen.first_readings.itertuples() if chosen and chosen.first_readings is not None else ()
        qualities = {Quality.UNCERTAIN: tr("uncertain"), Quality.BAD: tr("bad")}
        rows = [
            (
                f"{one.time:%Y-%m-%d}" if one.date_only else one.time,
                f"{_SIGNS.get(one.qualifier, '')}{one.value:.10g}",
                qualities.get(one.quality, ""),
            )
            for one in readings
        ]
        self.readings.show_rows((tr("Time"), tr("Value"), tr("Quality")), rows)


class _EditableCells(TableModel):
    edited = Signal(int, str, str)
    """The row, what of it was changed, and the new text. The cell itself changes when the file has been read again."""

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() < len(_EDITABLE) else flags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return super().data(index, Qt.ItemDataRole.DisplayRole if role == Qt.ItemDataRole.EditRole else role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if value != self.data(index):
            self.edited.emit(index.row(), _EDITABLE[index.column()], value)
        return True
