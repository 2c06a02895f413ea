"""Lists values with a tick box beside each."""

from collections.abc import Callable, Collection, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

T = TypeVar("T")


class CheckList(QListWidget, Generic[T]):
    """A list from which the user ticks any number of values. `describe` gives each value's text."""

    ticks_changed = Signal()

    def __init__(self, describe: Callable[[T], str]) -> None:
        super().__init__()
        self.values: Sequence[T] = ()
        self._describe = describe
        self.itemChanged.connect(self.ticks_changed)

    @property
    def ticked(self) -> list[T]:
        return [value for at, value in enumerate(self.values) if self.item(at).checkState() is Qt.CheckState.Checked]

    def set_values(
        self, values: Sequence[T], ticked: Collection[T] = (), tool_tip: Callable[[T], str] = lambda _: ""
    ) -> None:
        """Replace the whole list, without emitting `ticks_changed`."""
        self.values = values
        with QSignalBlocker(self):
            self.clear()
            for value in values:
                QListWidgetItem(self._describe(value), self).setToolTip(tool_tip(value))
        self._mark(ticked)

    def tick_only(self, ticked: Collection[T]) -> None:
        """Tick these values and untick the rest, emitting `ticks_changed` once."""
        self._mark(ticked)
        self.ticks_changed.emit()

    def _mark(self, ticked: Collection[T]) -> None:
        with QSignalBlocker(self):
            for at, value in enumerate(self.values):
                self.item(at).setCheckState(Qt.CheckState.Checked if value in ticked else Qt.CheckState.Unchecked)
