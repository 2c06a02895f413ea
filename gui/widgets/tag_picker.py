"""Offers the plant's tags in a drop-down list."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox

from engine.domain.measurements.tags import Tag


class TagPicker(QComboBox):
    """A list of tags that keeps its choice when it is reloaded. `activated` fires only when the user picks."""

    def __init__(self) -> None:
        super().__init__()
        self._tags: Sequence[Tag] = ()
        self._wanted: int | None = None
        self.setMinimumContentsLength(24)
        self.setMinimumWidth(12 * self.fontMetrics().averageCharWidth())
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

    @property
    def tag(self) -> Tag | None:
        return self._tags[self.currentIndex()] if self._tags else None

    def set_tags(self, tags: Sequence[Tag]) -> None:
        chosen = self._wanted or (self.tag and self.tag.id)
        self._tags = tags
        with QSignalBlocker(self):
            self.clear()
            self.addItems([tag.label for tag in tags])
            if chosen:
                self.choose(chosen)
        self._wanted = None

    def choose(self, tag_id: int) -> None:
        """Select a tag. If it is not listed yet, it is selected when the list next loads."""
        ids = [tag.id for tag in self._tags]
        self._wanted = None if tag_id in ids else tag_id
        if tag_id in ids:
            self.setCurrentIndex(ids.index(tag_id))
