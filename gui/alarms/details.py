"""One alarm in full, with the plant's own note on what to do."""

from PySide6.QtWidgets import QFrame, QVBoxLayout

from engine.alarms.wording import describe_condition, describe_particulars
from engine.domain.alarms import Alarm
from engine.domain.language import tr
from gui.widgets.basics import label


class AlarmDetails(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("variant", "card")
        self.message, self.note, self.particulars = label(variant="heading"), label(), label(variant="muted")
        layout = QVBoxLayout(self)
        for each in (self.message, self.note, self.particulars):
            each.setWordWrap(True)
            layout.addWidget(each)

    def show_alarm(self, alarm: Alarm | None, remarks: str = "") -> None:
        self.setVisible(alarm is not None)
        if alarm:
            note = alarm.condition.limit.note if alarm.condition.limit else ""
            self.message.setText(describe_condition(alarm.condition))
            self.note.setText(tr("What to do: {note}", note=note))
            self.note.setVisible(bool(note))
            self.particulars.setText(f"{describe_particulars(alarm)}\n{remarks}".strip())
