"""Sounds alarms, and shows them as desktop notices."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication, QSystemTrayIcon, QWidget

from engine.alarms.wording.alarms import describe_condition
from engine.alarms.wording.names import name_of
from engine.domain.alarms import Alarm
from gui.alarms.symbols import alarm_symbol

# How often the beep repeats and how long a notice stays. Both are judgements: hard to miss, yet bearable.
_REPEAT_MS = 10_000
_NOTICE_MS = 30_000
# Some desktops read a notice as markup and others do not, so escaping would show.
_WITHOUT_MARKUP = str.maketrans("<>&", "‹›＆")


class Annunciator(QObject):
    """Sounds for each new call for attention, and goes on until that is acknowledged or silenced."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self._owner = owner
        self._heard: set[tuple[int, int]] = set()
        self.tray = QSystemTrayIcon(self)
        self._repeat = QTimer(self, interval=_REPEAT_MS)
        self._repeat.timeout.connect(QApplication.beep)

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
            self.tray.hide()

    def silence(self) -> None:
        self._repeat.stop()

    def _announce(self, alarm: Alarm) -> None:
        QApplication.beep()
        self._repeat.start()
        QApplication.alert(self._owner.window())
        self.tray.setIcon(alarm_symbol(alarm))
        self.tray.show()
        text = describe_condition(alarm.condition).translate(_WITHOUT_MARKUP)
        self.tray.showMessage(f"Clearwell: {name_of(alarm.kind)}", text, alarm_symbol(alarm), _NOTICE_MS)
