"""Asks before a model goes into service: it says what will follow, and takes a name for the journal."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.domain.forecasts import ModelChoice
from engine.domain.language import tr
from engine.workflows.forecasts.models import describe_change, put_in_service
from gui.alarms.signing import SigningDialog
from gui.session import Change, PlantSession


class ServiceDialog(SigningDialog):
    changes = Change.WATCHES | Change.ALARMS


def ask_to_put_in_service(session: PlantSession, parent: QWidget, tag_id: int, choice: ModelChoice) -> None:
    def ask(what_follows: str) -> None:
        act = partial(put_in_service, session.workspace, tag_id, choice)
        ServiceDialog(session, parent, tr("Put in service"), what_follows, act).open()

    session.load("model change", partial(describe_change, session.workspace, tag_id, choice), ask)
