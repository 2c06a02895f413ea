"""Lists tags in a table whose units, parameters, places and lab delays are edited in place, several rows at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from PySide6.QtCore import QAbstractItemModel, QItemSelectionModel, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QStyleOptionViewItem, QWidget

from engine.cleaning.derived.wording import describe_derivation
from engine.domain.durations import describe_duration, format_duration
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import PLACES, Tag
from engine.domain.quantities.parameters import parameter_codes
from engine.domain.quantities.units import tidy_unit
from engine.workflows.data.tags import parse_delay
from gui import theme
from gui.widgets.table import Index, TableDelegate, TableModel, TableView

NAME, UNIT, PARAMETER, PLACE, SITE, KNOWN, ORIGIN = range(7)
_EDITED_COLUMNS = UNIT, PARAMETER, PLACE, KNOWN
_NARROWEST_EDITED = 130  # pixels, so that a column with nothing in it yet has room for its list
_USUAL_UNITS = ("mg/L", "µg/L", "°C", "m³/h", "m³/d", "L/s", "MGD", "kg/d", "NTU", "µS/cm", "mV", "%")
_USUAL_DELAYS = ("4h", "1d", "2d", "5d")


class TagTable(TableView):
    """Holds edits until they are saved or discarded. An edit of one selected row goes to all of them."""

    edits_changed = Signal()
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__(_TagModel())
        self._cells.setParent(self)
        self.listed: Sequence[Tag] = ()
        self.offered_units: Mapping[int, str] = {}
        self._tags: dict[int, Tag] = {}
        self._edits: dict[int, dict[str, Any]] = {}
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setItemDelegate(_Editors(self))

    @property
    def chosen(self) -> list[Tag]:
        return [self.listed[at] for at in self.selected_rows()]

    @property
    def edited(self) -> list[Tag]:
        """The tags that differ from the stored ones, as they would be saved."""
        return [edited for tag in self._tags.values() if (edited := self.as_edited(tag)) != tag]

    def as_edited(self, tag: Tag) -> Tag:
        return replace(tag, **self._edits.get(tag.id, {}))

    def show_tags(self, tags: Sequence[Tag], listed: Sequence[Tag]) -> None:
        """List some of the plant's tags, and keep the selection and the unsaved edits."""
        chosen, current = {tag.id for tag in self.chosen}, self.currentIndex()
        self._tags, self.listed = {tag.id: tag for tag in tags}, listed
        headings = [
            tr("Name"),
            tr("Unit"),
            tr("Parameter"),
            tr("Place"),
            tr("Site"),
            tr("When known"),
            tr("Comes from"),
        ]
        self.show_rows(headings, [self.cells_of(self.as_edited(tag)) for tag in listed])
        self.setColumnHidden(SITE, not any(tag.site for tag in tags))
        for column in _EDITED_COLUMNS:
            self.setColumnWidth(column, max(self.columnWidth(column), _NARROWEST_EDITED))
        command = QItemSelectionModel.SelectionFlag
        for at in [at for at, tag in enumerate(listed) if tag.id in chosen] or [0]:
            self.selectionModel().select(self.model().index(at, NAME), command.Select | command.Rows)
        self.selectionModel().setCurrentIndex(self.model().index(current.row(), current.column()), command.NoUpdate)
        self.edits_changed.emit()

    def cells_of(self, tag: Tag) -> list[object]:
        known = tr("In advance") if tag.known_ahead else tr("At once")
        if tag.delay:
            known = tr("After {delay}", delay=describe_duration(tag.delay))
        origin = describe_derivation(tag, self._tags) or ", ".join(tag.imported_as)
        place = tr(PLACES[tag.place]) if tag.place else None
        return [tag.name, tag.unit, tr(tag.parameter), place, tag.site, known, origin]

    def enter(self, row: int, column: int, text: str) -> None:
        """Give what was typed or chosen in a cell to its row, and to all the others if it is a selected one."""
        try:
            change = _change(column, text)
        except ClearwellError as refusal:
            self.refused.emit(str(refusal))
            return
        tags = self.chosen if row in self.selected_rows() else [self.listed[row]]
        self._change({tag.id: change for tag in tags if _is_editable(tag, column)})

    def take_offered_units(self) -> None:
        self._change({tag_id: {"unit": unit} for tag_id, unit in self.open_offers().items()})

    def open_offers(self) -> dict[int, str]:
        """Return the units of their limits for the tags that still have none."""
        unitless = {tag.id for tag in self._tags.values() if not self.as_edited(tag).unit}
        return {tag_id: unit for tag_id, unit in self.offered_units.items() if tag_id in unitless}

    def discard(self) -> None:
        self._edits = {}
        self._change({})

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Open the editor on a click in one of several selected rows, which would otherwise end the selection."""
        index, rows = self.indexAt(event.position().toPoint()), self.selected_rows()
        is_plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        if is_plain and len(rows) > 1 and index.row() in rows and index.flags() & Qt.ItemFlag.ItemIsEditable:
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
            self.edit(index)
        else:
            super().mousePressEvent(event)

    def _change(self, changes: Mapping[int, dict[str, Any]]) -> None:
        for tag_id, change in changes.items():
            self._edits[tag_id] = self._edits.get(tag_id, {}) | change
        self._cells.rows = [self.cells_of(self.as_edited(tag)) for tag in self.listed]
        self.viewport().update()
        self.edits_changed.emit()


class _TagModel(TableModel):
    """Marks the unsaved cells, and shows a limit's unit in a tag's empty one."""

    def flags(self, index: Index) -> Qt.ItemFlag:
        if index.isValid() and _is_editable(self._table.listed[index.row()], index.column()):
            return super().flags(index) | Qt.ItemFlag.ItemIsEditable
        return super().flags(index)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        tag, column, cell = self._table.listed[index.row()], index.column(), self.rows[index.row()][index.column()]
        offer = self._table.offered_units.get(tag.id) if column == UNIT and not cell else None
        if role == Qt.ItemDataRole.DisplayRole and offer:
            return f"{offer} ?"
        if role == Qt.ItemDataRole.ForegroundRole and offer:
            return QColor(theme.colours().muted)
        if role == Qt.ItemDataRole.FontRole and self._table.as_edited(tag) != tag:
            return theme.font(bold=column == NAME or cell != self._table.cells_of(tag)[column])
        return super().data(index, role)

    @property
    def _table(self) -> TagTable:
        table = self.parent()
        assert isinstance(table, TagTable)
        return table


class _Editors(TableDelegate[TagTable]):
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        tag, column = self.table.as_edited(self.table.listed[index.row()]), index.column()
        editor = QComboBox(parent, editable=column in (UNIT, KNOWN), insertPolicy=QComboBox.InsertPolicy.NoInsert)
        editor.setCompleter(None)  # type: ignore[arg-type]  # or a typed "m" would become mg/L
        editor.addItems(_choices(column, self.table.offered_units.get(tag.id)))
        editor.setCurrentText(_as_typed(tag, column))
        editor.activated.connect(lambda: self._finish(editor))
        if field := editor.lineEdit():
            field.selectAll()
        else:
            QTimer.singleShot(0, editor, editor.showPopup)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Leave the editor as it was made."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QComboBox)
        before = _as_typed(self.table.as_edited(self.table.listed[index.row()]), index.column())
        field = editor.lineEdit()
        # Only looking at one row's cell must not copy it to all the selected rows.
        if editor.currentText() != before or editor.property("picked") or (field and field.isModified()):
            self.table.enter(index.row(), index.column(), editor.currentText())

    def _finish(self, editor: QComboBox) -> None:
        editor.setProperty("picked", True)
        self.commitData.emit(editor)
        self.closeEditor.emit(editor)


def _is_editable(tag: Tag, column: int) -> bool:
    return column in _EDITED_COLUMNS and not (column == KNOWN and tag.parts)


def _named(column: int) -> dict[str, Any]:
    """Return the parameters or the places, by their titles."""
    if column == PLACE:
        return {tr(title): place for place, title in PLACES.items()}
    return {tr(code) or tr("Not set"): code for code in ("", *parameter_codes())}


def _choices(column: int, offered_unit: str | None) -> list[str]:
    if column == UNIT:
        return list(dict.fromkeys(filter(None, (offered_unit, *_USUAL_UNITS))))
    return [tr("At once"), *_USUAL_DELAYS, tr("In advance")] if column == KNOWN else list(_named(column))


def _as_typed(tag: Tag, column: int) -> str:
    if column == KNOWN:
        return format_duration(tag.delay) if tag.delay else tr("In advance") if tag.known_ahead else tr("At once")
    return {UNIT: tag.unit, PARAMETER: tr(tag.parameter) or tr("Not set"), PLACE: tr(PLACES[tag.place])}[column]


def _change(column: int, text: str) -> dict[str, Any]:
    if column == UNIT:
        return {"unit": tidy_unit(text)}
    if column != KNOWN:
        return {"place" if column == PLACE else "parameter": _named(column)[text]}
    if text in (tr("At once"), tr("In advance")):
        return {"delay": pd.Timedelta(0), "known_ahead": text == tr("In advance")}
    return {"delay": parse_delay(text), "known_ahead": False}
