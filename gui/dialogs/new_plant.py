"""A new plant: its time zone, then where to keep it."""

from collections.abc import Callable
from pathlib import Path
from zoneinfo import available_timezones

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QVBoxLayout, QWidget

from engine.domain.language import tr
from engine.workflows.plants.first_start import plants_folder
from engine.workflows.plants.opening import PLANT_SUFFIX
from gui.widgets.basics import STRETCH, button, label, row
from gui.widgets.files import ask_where_to_save


class NewPlantDialog(QDialog):
    def __init__(self, parent: QWidget, create: Callable[[Path, str | None], object]) -> None:
        super().__init__(parent)
        self._create = create
        self.setWindowTitle(tr("New plant"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.zone = QComboBox()
        self.zone.addItem(tr("Keep times as written"), None)
        for zone in sorted(available_timezones()):
            self.zone.addItem(zone, zone)
        advice = tr(
            "Choose the plant's time zone if its clocks change in summer, so that the hour that comes twice stays in "
            "order. It cannot be changed later."
        )
        layout = QVBoxLayout(self)
        layout.addWidget(label(advice, wrap=True))
        layout.addWidget(self.zone)
        layout.addLayout(
            row(STRETCH, button(tr("Cancel"), self.reject), button(tr("Save as…"), self._save, primary=True))
        )

    def _save(self) -> None:
        if path := ask_where_to_save(self, tr("My plant"), PLANT_SUFFIX.lstrip("."), plants_folder()):
            self._create(path, self.zone.currentData())
            self.accept()
