"""Sounds alarms."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from engine.domain.watching.alarms import Alarm
from gui.alarms.sound import play_alarm_sound

_REPEAT_MS = 10_000  # a judgement: hard to miss, yet bearable


class Annunciator(QObject):
    """Sounds for each new call for attention, and goes on until that is acknowledged or silenced."""

    announced = Signal(object)
    """The most pressing of the alarms that have just called."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self._owner = owner
        self._heard: set[tuple[int, int]] = set()
        self._repeat = QTimer(self, interval=_REPEAT_MS)
        self._repeat.timeout.connect(play_alarm_sound)

    @property
    def sounding(self) -> bool:
        return self._repeat.isActive()

    def follow(self, waiting: Sequence[Alarm]) -> None:
        """Sound or fall silent for the alarms that are `waiting` to be acknowledged, given most pressing first."""
        news = [alarm for alarm in waiting if (alarm.id, alarm.calls) not in self._heard]
        self._heard = {(alarm.id, alarm.calls) for alarm in waiting}
        if news:
            self._announce(news[0])
        elif not waiting:
            self.silence()

    def silence(self) -> None:
        self._repeat.stop()

    def _announce(self, alarm: Alarm) -> None:
        play_alarm_sound()
        self._repeat.start()
        QApplication.alert(self._owner.window())
        self.announced.emit(alarm)
