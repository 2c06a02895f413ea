"""Asks before a model goes into service: it says what will follow, and takes a name for the journal."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.domain.forecasts import ModelChoice
from engine.domain.language import tr
from engine.service.events import Change
from engine.workflows.forecasts.models import describe_change, put_in_service
from gui.dialogs.signing import ask_to_sign
from gui.session import PlantSession


def ask_to_put_in_service(session: PlantSession, parent: QWidget, tag_id: int, choice: ModelChoice) -> None:
    describe = partial(describe_change, session.workspace, tag_id, choice)
    act = partial(put_in_service, session.workspace, tag_id, choice)
    ask_to_sign(session, parent, tr("Put in service"), describe, act, Change.WATCHES | Change.ALARMS)
