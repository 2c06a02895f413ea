"""Lists the plant's tags, to be ticked and searched."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from engine.domain.language import tr
from engine.domain.tags import Tag
from gui.widgets.basics import column

# The most trends shown at once: a judgement, since each is reloaded at every live update and needs room.
_MOST_CHOSEN = 8


class TagList(QWidget):
    """A searchable list of tags. Ticking one too many unticks the one that was ticked first."""

    chosen_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.chosen: tuple[int, ...] = ()
        self._tags: Sequence[Tag] = ()
        self.search = QLineEdit(placeholderText=tr("Find a tag"), clearButtonEnabled=True)
        self.list = QListWidget()
        self.setLayout(column(self.search, self.list, margins=False))
        self.search.textChanged.connect(self._mark)
        self.list.itemChanged.connect(self._ticked)

    def set_tags(self, tags: Sequence[Tag], at_first: Sequence[Tag]) -> None:
        """List the tags and keep the ticks. If none is left, tick those of `at_first`."""
        if tags == self._tags:
            return
        ids = {tag.id for tag in tags}
        kept = tuple(tag_id for tag_id in self.chosen if tag_id in ids)
        self._tags, self.chosen = tags, kept or tuple(tag.id for tag in at_first[:_MOST_CHOSEN])
        self.list.clear()
        self.list.addItems([tag.label for tag in tags])
        self._mark()

    def choose(self, tag_id: int, *, ticked: bool = True) -> None:
        others = [other for other in self.chosen if other != tag_id]
        self.chosen = tuple([*others, tag_id] if ticked else others)[-_MOST_CHOSEN:]
        self._mark()
        self.chosen_changed.emit()

    def _ticked(self, item: QListWidgetItem) -> None:
        self.choose(self._tags[self.list.row(item)].id, ticked=item.checkState() == Qt.CheckState.Checked)

    def _mark(self) -> None:
        wanted = self.search.text().casefold()
        with QSignalBlocker(self.list):
            for position, tag in enumerate(self._tags):
                item = self.list.item(position)
                item.setCheckState(Qt.CheckState.Checked if tag.id in self.chosen else Qt.CheckState.Unchecked)
                item.setHidden(wanted not in tag.label.casefold())
