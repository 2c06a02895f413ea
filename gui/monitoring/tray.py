"""The icon in the system's tray, which shows the plant's worst status while the window is closed."""

from collections.abc import Callable

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon, QWidget

from engine.alarms.wording.alarms import describe_condition
from engine.alarms.wording.messages import describe_counts
from engine.alarms.wording.names import name_of
from engine.domain.language import tr
from engine.domain.watching.alarms import Alarm, AlarmKind
from engine.service.events import Change
from engine.workflows.alarms.handling import AlarmSummary, alarm_summary, stopped_checks
from gui.alarms.symbols import alarm_symbol, kind_colour, symbol
from gui.session import PlantSession

_NOTICE_MS = 30_000  # a judgement: hard to miss, yet bearable
# Some desktops read a notice as markup and others do not, so escaping would show.
_WITHOUT_MARKUP = str.maketrans("<>&", "‹›＆")


class Tray(QSystemTrayIcon):
    """Lasts as long as `owner`, the view of one plant."""

    def __init__(
        self, owner: QWidget, session: PlantSession, show_window: Callable[[], object], quit_: Callable[[], object]
    ) -> None:
        super().__init__(QApplication.windowIcon(), owner)
        self._session, self._show_window = session, show_window
        self.worst: AlarmKind | None = None
        self._menu = QMenu(owner)
        self._menu.addAction(tr("Open Clearwell"), show_window)
        self._menu.addAction(tr("Stop monitoring and quit"), quit_)
        self.setContextMenu(self._menu)
        self.activated.connect(self._open_on_click)
        self.messageClicked.connect(show_window)
        self._reload = session.reloader(lambda _: alarm_summary(session.workspace), self._show_summary)
        session.changed.connect(self._follow)
        self._follow(Change.ALARMS)
        self.show()

    def announce(self, alarm: Alarm) -> None:
        text = describe_condition(alarm.condition).translate(_WITHOUT_MARKUP)
        self.showMessage(f"Clearwell: {name_of(alarm.kind)}", text, alarm_symbol(alarm), _NOTICE_MS)

    def say_still_watching(self) -> None:
        self.showMessage("Clearwell", tr("Clearwell is still watching. Click its icon to open it."), self.icon())

    def _open_on_click(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason is not QSystemTrayIcon.ActivationReason.Context:
            self._show_window()

    def _follow(self, change: Change) -> None:
        if change & (Change.ALARMS | Change.LIMITS):
            if stopped := stopped_checks(self._session.workspace):  # at once, since the plant file may not answer
                self._show_status(AlarmKind.FAULT, True, describe_condition(stopped.condition))
            else:
                self._reload.request()

    def _show_summary(self, summary: AlarmSummary) -> None:
        if stopped_checks(self._session.workspace):  # they stopped while this was loading
            return
        alarms = [alarm for alarm in summary.alarms if alarm.suppression is None]
        kinds = {alarm.kind for alarm in alarms} | {each.status.kind for each in summary.statuses}
        worst = next((kind for kind in AlarmKind if kind in kinds), None)
        is_waiting = any(alarm.needs_acknowledging for alarm in alarms)
        self._show_status(worst, is_waiting, describe_counts(alarms, summary.statuses))

    def _show_status(self, worst: AlarmKind | None, is_waiting: bool, text: str) -> None:
        self.worst = worst
        self.setIcon(QIcon(symbol(worst, kind_colour(worst), is_waiting)) if worst else QApplication.windowIcon())
        self.setToolTip(f"{self._session.workspace.plant.path.stem}\n{text}".translate(_WITHOUT_MARKUP))
