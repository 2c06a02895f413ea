"""Shows along the foot of the window that each source is alive."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

import pandas as pd
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from engine.domain.clock import format_time
from engine.domain.display.style import SYMBOLS
from engine.domain.durations import describe_duration
from engine.domain.language import tr
from engine.domain.links import LinkKind, LinkState
from engine.domain.watching.alarms import AlarmKind
from engine.service.events import Change
from engine.workflows.sources.states import SourceStatus, source_statuses
from gui.live.opening import open_sources
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, label, row, set_optional_text
from gui.widgets.elided_label import ElidedLabel, plain_tip

_TICK_MS = 5000  # the ages count up between loads, which also shows that the window itself is alive


class SourceStrip(QWidget):
    """Gives the plant's time, then the sources in trouble, then the rest. A click opens the Sources dialog."""

    def __init__(self, session: PlantSession) -> None:
        super().__init__()
        self._session = session
        self._statuses: Sequence[SourceStatus] | None = None
        self.clock, self.troubled, self.alive = (
            label(variant="muted"),
            ElidedLabel(variant="fault"),
            ElidedLabel(variant="muted"),
        )
        layout = row(self.clock, self.troubled, self.alive, STRETCH)
        layout.setContentsMargins(12, 0, 0, 0)
        layout.setSpacing(16)
        self.setLayout(layout)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._load = session.reloader(lambda _: source_statuses(session.workspace), self._keep)
        session.changed.connect(self._follow)
        session.sources_changed.connect(self._reload)
        session.destroyed.connect(self.deleteLater)
        ticker = QTimer(self, interval=_TICK_MS)
        ticker.timeout.connect(self._write)
        ticker.start()
        self._reload()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        troubled = [status.name for status in self._statuses or () if status.is_trouble]
        open_sources(self.window(), self._session, *troubled[:1])

    def _follow(self, change: Change) -> None:
        if change & (Change.READINGS | Change.ALARMS):
            self._reload()

    def _reload(self) -> None:
        self._load.request()

    def _keep(self, statuses: Sequence[SourceStatus]) -> None:
        self._statuses = statuses
        self._write()

    def _write(self) -> None:
        if self._statuses is None:
            return
        now, mark = self._session.workspace.clock.now(), SYMBOLS[AlarmKind.FAULT]
        self.clock.setText(tr("Plant time {time}", time=format_time(now)))
        words = [(status.is_trouble, _describe(status, now)) for status in self._statuses]
        set_optional_text(self.troubled, "   ".join(f"{mark} {text}" for is_trouble, text in words if is_trouble))
        alive = "  ·  ".join(text for is_trouble, text in words if not is_trouble)
        set_optional_text(self.alive, alive if words else tr("No live source: readings come in by hand."))
        self.setToolTip(
            plain_tip("\n".join(f"{each.name}: {each.state_text} {each.problem}" for each in self._statuses))
        )


def _describe(status: SourceStatus, now: pd.Timestamp) -> str:
    """Name a source with its state and the age of its newest reading. A folder goes by the end of its path."""
    name = (status.kind is LinkKind.FOLDER and PureWindowsPath(status.name).name) or status.name
    if status.last_reading is None or status.state is LinkState.OFF:
        return tr("{source}: {state}", source=name, state=status.state_text)
    age = describe_duration(max(now - status.last_reading, pd.Timedelta(0)))
    return tr("{source}: {state}, last reading {age} ago", source=name, state=status.state_text, age=age)
