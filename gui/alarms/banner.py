"""The strip above every screen that shows the most pressing alarm."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QSizePolicy

from engine.alarms.status import LimitStatus
from engine.alarms.wording.alarms import describe_condition
from engine.alarms.wording.names import name_of
from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.domain.watching.alarms import Alarm, AlarmKind, State, Status
from engine.service.events import Change
from engine.workflows.alarms.handling import AlarmSummary, alarm_summary, stopped_checks
from engine.workflows.alarms.present import with_present_values
from gui.alarms.annunciator import Annunciator
from gui.alarms.signing import ask_to_acknowledge
from gui.alarms.symbols import kind_colour, symbol
from gui.session import PlantSession
from gui.theme import colours
from gui.widgets.basics import button, label, row
from gui.widgets.elided_label import ElidedLabel

_LINES = 2
_SYMBOL_SIZE = 18
_TIME_LEFT_MS = 60_000


class AlarmBanner(QFrame):
    """Always the same height, so that an alarm moves nothing under the pointer."""

    counted = Signal(int, str)
    """How many alarms stand or wait, and the colour of the most pressing."""

    def __init__(self, session: PlantSession) -> None:
        super().__init__()
        self.session = session
        self.alarm: Alarm | None = None
        self._summary = AlarmSummary(session.workspace.clock.now(), [], [], [])
        self._sentence = ""
        """The first alarm, with its tag's present value."""
        self.annunciator = Annunciator(self)
        self._symbol, self.message, self.counts = label(), ElidedLabel(lines=_LINES), label()
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.silence_button = button(tr("Mute"), self._silence)
        self.acknowledge_button = button(tr("Acknowledge…"), self._acknowledge)
        self._show_button = button(
            tr("Show alarms"),
            lambda: session.screen_wanted.emit("alarms", self.alarm.condition.tag_id if self.alarm else 0),
        )
        buttons = self.silence_button, self.acknowledge_button, self._show_button
        layout = row(self._symbol, self.message, self.counts, *buttons)
        layout.setStretchFactor(self.message, 1)
        layout.setContentsMargins(10, 0, 10, 0)
        layout.setSpacing(10)
        self.setLayout(layout)
        self.setObjectName("banner")
        self.setFixedHeight(_LINES * self.fontMetrics().lineSpacing() + 10)
        for each in buttons:
            each.hide()
        # Never cancelled by the next request, or a stream of readings could keep an alarm from ever being shown.
        self._reload = session.reloader(lambda _: self._load(), lambda loaded: self._show(*loaded))
        session.changed.connect(self._follow)
        self._ticks = QTimer(self, interval=_TIME_LEFT_MS)
        self._ticks.timeout.connect(self.refresh)
        self._ticks.start()
        self.refresh()

    def refresh(self) -> None:
        if stopped_checks(self.session.workspace):  # at once, since the plant file may not answer
            self._show(self._summary, self._sentence)
        self._reload.request()

    def _load(self) -> tuple[AlarmSummary, str]:
        summary = alarm_summary(self.session.workspace)
        first = with_present_values(self.session.workspace, summary.alarms[:1])
        return summary, first[0].sentence if first else ""

    def _follow(self, change: Change) -> None:
        if change & (Change.ALARMS | Change.LIMITS) or (self.alarm and Change.READINGS in change):
            self.refresh()

    def _show(self, summary: AlarmSummary, sentence: str) -> None:
        self._summary, self._sentence, stopped = summary, sentence, stopped_checks(self.session.workspace)
        live = [alarm for alarm in (stopped, *summary.alarms) if alarm and alarm.suppression is None]
        waiting = [alarm for alarm in live if alarm.needs_acknowledging]
        not_ok = [each for each in summary.statuses if each.status is not Status.OK]
        self.alarm = live[0] if live else None
        self.annunciator.follow(waiting)
        self.message.setText(self._message(summary))
        self.counts.setText(_counts(live, len(waiting), not_ok, len(summary.suppressions)))
        self.silence_button.setVisible(self.annunciator.sounding)
        self.acknowledge_button.setVisible(bool(waiting) and not stopped)
        self._show_button.setVisible(bool(live or not_ok or summary.suppressions))
        concern = not_ok[0].status.kind if not_ok else None
        self._colour(self.alarm.kind if self.alarm else concern, strong=bool(waiting))
        self.counted.emit(len(live), colours().of_kind(self.alarm.kind if self.alarm and waiting else None))

    def _message(self, summary: AlarmSummary) -> str:
        if self.alarm is None and summary.all_is_well:
            return tr("No alarms.")
        if self.alarm is None and summary.statuses:
            worst = summary.statuses[0]
            return tr("{status}: {reason}", status=f"{worst.tag.name} · {name_of(worst.status)}", reason=worst.reason)
        if self.alarm is None:
            return tr("No limits are set, so no reading can raise an alarm.")
        condition = self.alarm.condition
        values = {"kind": name_of(self.alarm.kind), "text": describe_condition(condition, summary.now)}
        if self.alarm.withdrawn:
            return tr("{kind}, since corrected: {text}", **values)
        if self.alarm.state is State.RETURNED and condition.ended and self.alarm.kind is not AlarmKind.FAULT:
            return tr("{kind}, ended {time}: {text}", time=format_time(condition.ended), **values)
        if self.alarm.kind is AlarmKind.MEASURED:
            return self._sentence
        return tr("{kind}: {text}", **values)

    def _colour(self, kind: AlarmKind | None, *, strong: bool) -> None:
        accent = kind_colour(kind) if kind else colours().muted
        ground, ink = (accent, colours().on_strong) if strong else (colours().panel, accent)
        self.setStyleSheet(
            f"#banner {{ background: {ground}; border-bottom: 1px solid {colours().border}; }}"
            f"#banner > QLabel {{ color: {ink}; font-weight: {600 if strong else 400}; }}"
        )
        self._symbol.setVisible(kind is not None)
        if kind:
            self._symbol.setPixmap(QIcon(symbol(kind, ink, strong)).pixmap(_SYMBOL_SIZE))

    def _silence(self) -> None:
        self.annunciator.silence()
        self.silence_button.hide()

    def _acknowledge(self) -> None:
        if self.alarm:
            self._silence()
            ask_to_acknowledge(self.session, self.window(), [self.alarm])


def _counts(live: Sequence[Alarm], waiting: int, not_ok: Sequence[LimitStatus], suppressed: int) -> str:
    unknown = sum(each.status is Status.UNKNOWN for each in not_ok)
    parts = [
        tr("{count} to acknowledge", count=waiting) if waiting else "",
        tr("{count} standing", count=len(live) - waiting) if len(live) > waiting else "",
        tr("{count} unknown", count=unknown) if unknown else "",
        tr("{count} silenced", count=suppressed) if suppressed else "",
    ]
    return " · ".join(filter(None, parts))
