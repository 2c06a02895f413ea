"""Asks where to save a file."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from engine.domain.language import tr


def ask_where_to_save(parent: QWidget, name: str, extension: str, folder: Path | None = None) -> Path | None:
    """Return the path that the user chooses, or None if they cancel. `name` is the suggested file name."""
    stem = re.sub(r"[^\w .()-]", "_", name)
    suggestion = (folder or Path.home()) / f"{stem}.{extension}"
    dialog = QFileDialog(parent, tr("Save as"), str(suggestion), f"*.{extension}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(extension)
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None
