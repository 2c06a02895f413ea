"""Offers, for any alarm of a tag, a what-if, the past situations like it, and a note."""

from PySide6.QtWidgets import QWidget

from engine.domain.language import tr
from engine.domain.watching.alarms import Alarm
from gui.plots.trend.actions import add_note, like_this_before, what_if
from gui.session import PlantSession
from gui.widgets.basics import button, row


class AdviceButtons(QWidget):
    alarm: Alarm

    def __init__(self, session: PlantSession) -> None:
        super().__init__()
        self.what_if = button(tr("What if…"), lambda: what_if(session, self.window(), self.alarm.condition.tag_id))
        self.similar = button(
            tr("Like this before"),
            lambda: like_this_before(session, self.window(), self.alarm.condition.tag_id, self.alarm.id),
        )
        self.note = button(
            tr("Add a note"),
            lambda: add_note(session, self.window(), self.alarm.condition.started, None, self.alarm.condition.tag_ids),
        )
        for each in (self.what_if, self.similar, self.note):
            each.setAutoDefault(False)  # in a dialog, Enter still closes it
        self.setLayout(row(self.what_if, self.similar, self.note, margins=False))

    def show_alarm(self, alarm: Alarm) -> None:
        self.alarm = alarm
        for each in (self.what_if, self.similar):
            each.setVisible(bool(alarm.condition.tag_id))
