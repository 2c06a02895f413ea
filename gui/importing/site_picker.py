"""Which of a file's sites to keep."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from engine.domain.language import tr
from engine.importing.reader import ALL_SITES, SITE_SEPARATOR
from gui.widgets.basics import STRETCH, button, label, row


class SitePicker(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.list = QListWidget()
        self.list.itemChanged.connect(lambda: self.changed.emit())
        self._sites: tuple[str, ...] = ()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        every, none = button(tr("All"), lambda: self._tick(True)), button(tr("None"), lambda: self._tick(False))
        every.setAutoDefault(False)
        none.setAutoDefault(False)
        layout.addLayout(row(label(tr("Sites to keep")), STRETCH, every, none))
        layout.addWidget(self.list)
        self.hide()

    def show_sites(self, sites: tuple[str, ...], answer: str) -> None:
        if sites == self._sites:
            return
        self._sites = sites
        kept = set(answer.split(SITE_SEPARATOR)) & set(sites) or set(sites)
        self.list.clear()
        for site in sites:
            item = QListWidgetItem(site)
            item.setCheckState(Qt.CheckState.Checked if site in kept else Qt.CheckState.Unchecked)
            self.list.addItem(item)
        self.setVisible(len(sites) > 1 or answer not in ("", ALL_SITES))

    @property
    def kept(self) -> list[str]:
        return [site for at, site in enumerate(self._sites) if self.list.item(at).checkState() == Qt.CheckState.Checked]

    @property
    def answer(self) -> str:
        """With all of them ticked, a site that first appears tomorrow is kept too."""
        return ALL_SITES if len(self.kept) == len(self._sites) else SITE_SEPARATOR.join(self.kept)

    def _tick(self, ticked: bool) -> None:
        self.list.blockSignals(True)
        for at in range(self.list.count()):
            self.list.item(at).setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.list.blockSignals(False)
        self.changed.emit()
