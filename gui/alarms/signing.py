"""Asks for a signature to acknowledge or shelve alarms, or to take their equipment out of service."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd
from PySide6.QtWidgets import QWidget

from engine.alarms.wording.alarms import describe_with_note
from engine.domain.durations import describe_duration
from engine.domain.language import tr
from engine.domain.watching.alarms import Alarm
from engine.workflows.alarms.handling import acknowledge
from engine.workflows.alarms.shelving import shelve, take_out_of_service
from gui.dialogs.signing import SigningDialog
from gui.session import PlantSession
from gui.widgets.basics import drop_down

# The shelving times on offer, from an hour to a week. They are a judgement, made to cover a shift and a weekend.
_SHELF_HOURS = (1, 2, 4, 8, 12, 24, 72, 168)
_ALARMS_SPELLED_OUT = 3


class ShelvingDialog(SigningDialog):
    def __init__(self, session: PlantSession, parent: QWidget, alarms: Sequence[Alarm]) -> None:
        about = tr("It will not sound until the time is up, even if it gets worse. It is still recorded.")
        super().__init__(session, parent, tr("Shelve"), f"{_summary(alarms)}\n\n{about}", self._shelve)
        self._ids = [alarm.id for alarm in alarms]
        self.span = drop_down(describe_duration(pd.Timedelta(hours=hours)) for hours in _SHELF_HOURS)
        self.form.insertRow(1, tr("Shelve for"), self.span)

    def work(self) -> Callable[[], object]:
        self._duration = pd.Timedelta(hours=_SHELF_HOURS[self.span.currentIndex()])
        return super().work()

    def _shelve(self, by: str, comment: str) -> None:
        shelve(self.session.workspace, self._ids, self._duration, by, comment)


def ask_to_acknowledge(session: PlantSession, parent: QWidget, alarms: Sequence[Alarm]) -> None:
    action = tr("Add comment") if all(alarm.acknowledged for alarm in alarms) else tr("Acknowledge")
    act = partial(acknowledge, session.workspace, [alarm.id for alarm in alarms])
    SigningDialog(session, parent, action, _summary(alarms), act).open()


def ask_to_take_out_of_service(session: PlantSession, parent: QWidget, alarms: Sequence[Alarm]) -> None:
    subjects = ", ".join(dict.fromkeys(alarm.condition.subject for alarm in alarms))
    act = partial(take_out_of_service, session.workspace, [alarm.id for alarm in alarms])
    SigningDialog(session, parent, tr("Take out of service"), out_of_service_notice(subjects), act).open()


def out_of_service_notice(subject: str) -> str:
    return tr("No alarm of any kind from {subject} will sound until someone returns it to service.", subject=subject)


def _summary(alarms: Sequence[Alarm]) -> str:
    lines = [describe_with_note(alarm.condition) for alarm in alarms[:_ALARMS_SPELLED_OUT]]
    if len(alarms) > _ALARMS_SPELLED_OUT:
        lines.append(tr("And {count} more.", count=len(alarms) - _ALARMS_SPELLED_OUT))
    return "\n".join(lines)
