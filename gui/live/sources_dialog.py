"""Lists the plant's live sources with their states, beside the settings of the one that is chosen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QWidget

from engine.domain.clock import format_time
from engine.domain.display.style import SYMBOLS
from engine.domain.language import tr
from engine.domain.links import KIND_NAMES, LinkKind, LinkState
from engine.domain.watching.alarms import AlarmKind
from engine.service.events import Change
from engine.workflows.sources.links import describe_stopping_link, remove_link, turn_off
from engine.workflows.sources.states import SourceStatus, source_statuses
from gui.dialogs.base import Dialog
from gui.dialogs.signing import SigningDialog
from gui.live.source_editor import SourceEditor
from gui.session import PlantSession
from gui.theme import colours
from gui.widgets.basics import STRETCH, button, column, label, menu_button, row

_LIST_WIDTH = 250


class SourcesDialog(Dialog):
    def __init__(self, parent: QWidget, session: PlantSession, first: str = "") -> None:
        """`first` names the source to show."""
        super().__init__(parent, tr("Sources"))
        self._session, self._wanted = session, first
        self._statuses: list[SourceStatus] = []
        self.editor: SourceEditor | None = None
        self.list = QListWidget()
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setSpacing(5)
        self.list.setFixedWidth(_LIST_WIDTH)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemSelectionChanged.connect(self._choose)
        self.kinds = QMenu(self)
        for kind, name in KIND_NAMES.items():
            self.kinds.addAction(tr(name), partial(self.add, kind))
        self.turn_off = button(tr("Turn off…"), partial(self._stop, tr("Turn off"), turn_off))
        self.remove = button(tr("Remove…"), partial(self._stop, tr("Remove"), remove_link))
        self._empty = label(
            tr(
                "A source brings readings by itself, day and night: a folder of exports or logs, a historian's "
                "database, or an OPC UA server. Clearwell only ever reads it."
            ),
            "muted",
            wrap=True,
        )
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pane = column(self._empty, margins=False)
        side = column(
            menu_button(tr("Add a source"), self.kinds), self.list, row(self.turn_off, self.remove), grow=self.list
        )
        closing = row(STRETCH, button(tr("Close"), self.accept))
        body = row(side, self._pane, grow=self._pane)
        self.arrange(body, closing)
        self.resize(1080, 680)
        session.changed.connect(self._follow)
        self.finished.connect(self._let_go)
        self._enable()
        self._load()

    @property
    def chosen(self) -> SourceStatus | None:
        return next((self._statuses[index.row()] for index in self.list.selectedIndexes()), None)

    def add(self, kind: LinkKind) -> None:
        self.list.clearSelection()
        self._edit(editor := SourceEditor(self._session, kind))
        editor.form.setFocus()

    def _follow(self, change: Change) -> None:
        if change & (Change.READINGS | Change.ALARMS):
            self._load()

    def _load(self) -> None:
        self._session.load(self, partial(source_statuses, self._session.workspace), self._show)

    def _show(self, statuses: list[SourceStatus]) -> None:
        """Show the states afresh. What is being typed stays as it is."""
        wanted, self._wanted = self._wanted, ""
        name = wanted or (self.chosen.name if self.chosen else "")
        is_adding = self.editor is not None and self.chosen is None and not wanted
        self.list.blockSignals(True)
        self.list.clear()
        self._statuses = statuses
        for status in statuses:
            self.list.addItem(_item(status))
        names = [status.name for status in statuses]
        if names and not is_adding:
            self.list.setCurrentRow(names.index(name) if name in names else 0)
        self.list.blockSignals(False)
        if self.editor and self.chosen and self.editor.link == self.chosen.link and not wanted:
            self.editor.show_status(self.chosen)
            self._enable()
        elif not is_adding:
            self._choose()

    def _choose(self) -> None:
        self._edit(SourceEditor(self._session, self.chosen.kind, self.chosen) if self.chosen else None)

    def _edit(self, editor: SourceEditor | None) -> None:
        if self.editor:
            self.editor.let_go()
            self.editor.hide()
            self.editor.deleteLater()
        self.editor = editor
        self._empty.setVisible(editor is None)
        if editor:
            self._pane.addWidget(editor)
            editor.test_button.setDefault(True)
            editor.saved.connect(self._show_saved)
        self._enable()

    def _show_saved(self, name: str) -> None:
        self._wanted = name
        self._session.service.collecting.request()
        self._load()

    def _enable(self) -> None:
        self.remove.setEnabled(self.chosen is not None)
        self.turn_off.setEnabled(self.chosen is not None and self.chosen.state is not LinkState.OFF)

    def _stop(self, action: str, stop: Callable[..., None]) -> None:
        assert self.chosen
        workspace, link = self._session.workspace, self.chosen.link

        def act(by: str, comment: str) -> None:
            stop(workspace, link, by=by, comment=comment)

        SigningDialog(self._session, self, action, describe_stopping_link(link), act).open()

    def _let_go(self) -> None:
        self._session.changed.disconnect(self._follow)
        self._session.abandon(self)
        if self.editor:
            self.editor.let_go()


def _item(status: SourceStatus) -> QListWidgetItem:
    state = f"{SYMBOLS[AlarmKind.FAULT]} {status.state_text}" if status.is_trouble else status.state_text
    last = tr("Last reading {time}", time=format_time(status.last_reading)) if status.last_reading else ""
    item = QListWidgetItem("\n".join(filter(None, (status.name, state, last))))
    if status.is_trouble:
        item.setForeground(QColor(colours().fault))
    return item
