"""Asks for a signature before imports are undone."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from engine.domain.language import tr
from engine.workflows.ingest.history import describe_undo, undo_import
from gui.dialogs.signing import ask_to_sign
from gui.session import PlantSession


def ask_to_undo(session: PlantSession, parent: QWidget, import_ids: Sequence[int]) -> None:
    ask_to_sign(
        session,
        parent,
        tr("Undo import"),
        lambda: describe_undo(session.workspace, *import_ids),
        lambda by, comment: undo_import(session.workspace, *import_ids, by=by, comment=comment),
    )
