"""A drop-down list of tags that keeps its choice when the list is reloaded."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox

from engine.domain.tags import Tag


class TagPicker(QComboBox):
    """`activated` fires only when the user picks."""

    def __init__(self) -> None:
        super().__init__()
        self._tags: Sequence[Tag] = ()
        self._wanted: int | None = None
        self.setMinimumContentsLength(24)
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
        """If the tag is not listed yet, it is chosen when the list next loads."""
        ids = [tag.id for tag in self._tags]
        self._wanted = None if tag_id in ids else tag_id
        if tag_id in ids:
            self.setCurrentIndex(ids.index(tag_id))
