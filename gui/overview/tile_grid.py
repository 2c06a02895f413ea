"""Lays the tiles out in even rows."""

import math
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QScrollArea, QSizePolicy, QWidget

from engine.domain.display.style import GAP
from engine.domain.language import tr
from engine.workflows.overview.statuses import WatchStatus
from gui.overview.tile import Tile, tile_height

_LEAST_LETTERS = 26  # a tile's least width, which holds a warning such as "78 % over 15 by 16:00"
_TALLEST = 1.3  # how far tiles grow where there is room
_ROOMY = 0.75  # they grow only within this share of the height that they may take


class TileGrid(QScrollArea):
    """Takes the height that its rows need, and scrolls only if that is more than it is allowed."""

    tag_chosen = Signal(int)
    tag_moved = Signal(int, int)
    """The id of a tag, and that of the one whose place it takes."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.tiles: dict[int, Tile] = {}
        """By tag id, in the order in which they stand."""
        self._allowed = 0
        self._sheet = QWidget()
        self.setWidget(self._sheet)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_statuses(self, statuses: Sequence[WatchStatus]) -> None:
        earlier, self.tiles = self.tiles, {}
        for status in statuses:
            tag_id = status.tag.id
            tile = self.tiles[tag_id] = earlier.pop(tag_id) if tag_id in earlier else self._add_tile(tag_id)
            tile.show_status(status)
            tile.show()
        for gone in earlier.values():
            gone.hide()
            gone.deleteLater()
        self._place()

    def allow_height(self, pixels: int) -> None:
        self._allowed = pixels
        self._place()

    def sizeHint(self) -> QSize:
        return QSize(0, self.maximumHeight() if self.tiles else 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place()

    def tile_menu(self, tag_id: int) -> QMenu:
        """Return a tile's menu, which moves it among those that are as grave as it is."""
        gravity = self.tiles[tag_id].status.state.gravity
        peers = [other for other, tile in self.tiles.items() if tile.status.state.gravity == gravity]
        menu, at = QMenu(self), peers.index(tag_id)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for text, to in ((tr("Move to the front"), 0), (tr("Move left"), at - 1), (tr("Move right"), at + 1)):
            onto = peers[min(max(to, 0), len(peers) - 1)]
            menu.addAction(text, partial(self.tag_moved.emit, tag_id, onto)).setEnabled(onto != tag_id)
        return menu

    def _add_tile(self, tag_id: int) -> Tile:
        tile = Tile(self._sheet)
        tile.clicked.connect(lambda: self.tag_chosen.emit(tag_id))
        tile.dropped_on.connect(lambda other: self.tag_moved.emit(tag_id, other.status.tag.id))
        tile.customContextMenuRequested.connect(partial(self._open_menu, tag_id))
        return tile

    def _open_menu(self, tag_id: int, position: QPoint) -> None:
        self.tile_menu(tag_id).popup(self.tiles[tag_id].mapToGlobal(position))

    def _place(self) -> None:
        if not self.tiles:
            return
        least = _LEAST_LETTERS * self.fontMetrics().averageCharWidth()
        rows = math.ceil(len(self.tiles) / max((self.width() + GAP) // (least + GAP), 1))
        columns, base = math.ceil(len(self.tiles) / rows), tile_height()
        pitch = min(max(round(_ROOMY * self._allowed / rows) - GAP, base), round(base * _TALLEST)) + GAP
        needed = rows * pitch - GAP
        # Part of the next row shows that there is more to scroll to.
        shown = needed if needed <= max(self._allowed, base) else max(self._allowed // pitch, 1) * pitch + pitch // 4
        width = self.width() - (self.verticalScrollBar().sizeHint().width() if shown < needed else 0) + GAP
        self._sheet.setFixedHeight(needed)
        self.setMinimumHeight(base)
        self.setMaximumHeight(shown)
        for number, tile in enumerate(self.tiles.values()):
            row, column = divmod(number, columns)
            left, right = column * width // columns, (column + 1) * width // columns - GAP
            tile.setGeometry(left, row * pitch, right - left, pitch - GAP)
