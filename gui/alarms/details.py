"""Shows one alarm in full, with the plant's own note on what to do."""

from engine.alarms.wording.alarms import describe_condition, describe_particulars
from engine.domain.language import tr
from engine.domain.watching.alarms import Alarm
from gui.alarms.advice_buttons import AdviceButtons
from gui.session import PlantSession
from gui.widgets.basics import Card, column, label, row
from gui.widgets.elided_label import ElidedLabel


class AlarmDetails(Card):
    def __init__(self, session: PlantSession) -> None:
        super().__init__()
        self.message, self.note = ElidedLabel(variant="heading", lines=3), label(wrap=True)
        self.particulars, self.remarks = ElidedLabel(variant="muted", lines=2), ElidedLabel(lines=3)
        self.buttons = AdviceButtons(session)
        foot = row(self.particulars, self.buttons, grow=self.particulars)
        self.setLayout(column(self.message, self.note, self.remarks, foot))

    def show_alarm(self, alarm: Alarm | None, remarks: str = "", sentence: str = "") -> None:
        """Show the alarm in its usual words, unless another `sentence` is given, or hide the card for None."""
        self.setVisible(alarm is not None)
        if alarm:
            note = alarm.condition.limit.note if alarm.condition.limit else ""
            self.message.setText(sentence or describe_condition(alarm.condition))
            self.note.setText(tr("What to do: {note}", note=note))
            self.note.setVisible(bool(note))
            self.remarks.setText(remarks)
            self.remarks.setVisible(bool(remarks))
            self.particulars.setText(describe_particulars(alarm))
            self.buttons.show_alarm(alarm)
