"""Shows one alarm in full, with the plant's own note on what to do."""

from engine.alarms.wording.alarms import describe_condition, describe_particulars
from engine.domain.alarms import Alarm
from engine.domain.language import tr
from gui.widgets.basics import Card, column, label


class AlarmDetails(Card):
    def __init__(self) -> None:
        super().__init__()
        self.message, self.note = label(variant="heading", wrap=True), label(wrap=True)
        self.particulars = label(variant="muted", wrap=True)
        self.setLayout(column(self.message, self.note, self.particulars))

    def show_alarm(self, alarm: Alarm | None, remarks: str = "") -> None:
        self.setVisible(alarm is not None)
        if alarm:
            note = alarm.condition.limit.note if alarm.condition.limit else ""
            self.message.setText(describe_condition(alarm.condition))
            self.note.setText(tr("What to do: {note}", note=note))
            self.note.setVisible(bool(note))
            self.particulars.setText(f"{describe_particulars(alarm)}\n{remarks}".strip())
