"""Asks which backup to restore."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QListWidget, QWidget

from engine.domain.backups import Backup
from engine.domain.language import tr
from engine.workflows.plants.backups import backups_of
from gui.dialogs.base import Dialog
from gui.widgets.basics import STRETCH, button, column, label, row


class RestoreDialog(Dialog):
    """Lists a plant's backups and calls `restore` with the chosen one. `cause` says why a restore is needed."""

    is_form = True

    def __init__(self, parent: QWidget, path: Path, restore: Callable[[Path, Backup], object], cause: str = "") -> None:
        super().__init__(parent, tr("Restore a backup"))
        self.setMinimumWidth(480)
        backups = backups_of(path)
        self.choices = QListWidget()
        self.choices.addItems([f"{backup.made:%Y-%m-%d %H:%M}" for backup in backups])
        self.choices.setCurrentRow(0)
        self.restore = button(tr("Restore"), self.accept, primary=True)
        self.restore.setEnabled(bool(backups))
        self.accepted.connect(lambda: restore(path, backups[self.choices.currentRow()]))
        advice = (
            tr("The plant goes back to how it was at the time you choose. The present file is kept beside the backups.")
            if backups
            else tr("There is no backup yet. One is made each day that the plant is open.")
        )
        layout = column(label(advice, wrap=True), self.choices)
        if cause:
            layout.insertWidget(0, label(cause, "alarm", wrap=True))
        self.arrange(layout, row(STRETCH, button(tr("Cancel"), self.reject), self.restore))
