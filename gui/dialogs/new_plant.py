"""Asks for a new plant's time zone, and then where to keep its file."""

from collections.abc import Callable
from pathlib import Path
from zoneinfo import available_timezones

from PySide6.QtWidgets import QWidget

from engine.domain.language import tr
from engine.workflows.plants.first_start import plants_folder
from engine.workflows.plants.opening import PLANT_SUFFIX
from gui.dialogs.base import Dialog
from gui.widgets.basics import STRETCH, button, column, drop_down, label, row
from gui.widgets.files import ask_where_to_save


class NewPlantDialog(Dialog):
    is_form = True

    def __init__(self, parent: QWidget, create: Callable[[Path, str | None], object]) -> None:
        super().__init__(parent, tr("New plant"))
        self._create = create
        self.zone = drop_down([tr("Keep times as written"), *sorted(available_timezones())])
        advice = tr(
            "Choose the plant's time zone if its clocks change in summer, so that the hour that comes twice stays in "
            "order. It cannot be changed later."
        )
        save = button(tr("Save as…"), self._save, primary=True)
        buttons = row(STRETCH, button(tr("Cancel"), self.reject), save)
        self.arrange(column(label(advice, wrap=True), self.zone), buttons)
        save.setDefault(True)
        self.setMinimumWidth(440)

    def _save(self) -> None:
        if path := ask_where_to_save(self, tr("My plant"), PLANT_SUFFIX.lstrip("."), plants_folder()):
            self._create(path, self.zone.currentText() if self.zone.currentIndex() else None)
            self.accept()
