"""Lists the plant's tags, to be ticked and searched."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from gui.widgets.basics import STRETCH, button, column, label, row
from gui.widgets.elided_label import plain_tip


class TagList(QWidget):
    """A searchable list of tags, which remembers the order in which they were ticked."""

    chosen_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.chosen: tuple[int, ...] = ()
        self._tags: Sequence[Tag] = ()
        self.search = QLineEdit(placeholderText=tr("Find a tag"), clearButtonEnabled=True)
        self.list, self._count = QListWidget(), label(variant="muted")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setUniformItemSizes(True)
        self.list.setSpacing(1)
        self.clear_button = button(tr("Untick all"), lambda: self._announce(()), quiet=True)
        self.setLayout(column(self.search, self.list, row(self._count, STRETCH, self.clear_button), margins=False))
        self.search.textChanged.connect(self._mark)
        self.list.itemChanged.connect(self._ticked)

    def set_tags(self, tags: Sequence[Tag], at_first: Sequence[Tag]) -> None:
        """List the tags and keep the ticks. If none is left, tick those of `at_first`."""
        if tags == self._tags:
            return
        ids = {tag.id for tag in tags}
        kept = tuple(tag_id for tag_id in self.chosen if tag_id in ids)
        self._tags = tags
        with QSignalBlocker(self.list):
            self.list.clear()
            for tag in tags:
                QListWidgetItem(tag.label, self.list).setToolTip(plain_tip(tag.label))
        self.set_chosen(kept or tuple(tag.id for tag in at_first))

    def set_chosen(self, tag_ids: tuple[int, ...]) -> None:
        """Tick these tags and no others, without emitting `chosen_changed`."""
        self.chosen = tag_ids
        self._mark()

    def choose(self, tag_id: int, *, ticked: bool = True) -> None:
        others = tuple(other for other in self.chosen if other != tag_id)
        self._announce((*others, tag_id) if ticked else others)

    def _announce(self, tag_ids: tuple[int, ...]) -> None:
        self.set_chosen(tag_ids)
        self.chosen_changed.emit()

    def _ticked(self, item: QListWidgetItem) -> None:
        self.choose(self._tags[self.list.row(item)].id, ticked=item.checkState() == Qt.CheckState.Checked)

    def _mark(self) -> None:
        wanted = self.search.text().casefold()
        self._count.setText(tr("{count} shown", count=len(self.chosen)))
        self.clear_button.setEnabled(bool(self.chosen))
        with QSignalBlocker(self.list):
            for position, tag in enumerate(self._tags):
                item = self.list.item(position)
                item.setCheckState(Qt.CheckState.Checked if tag.id in self.chosen else Qt.CheckState.Unchecked)
                item.setHidden(wanted not in tag.label.casefold())
