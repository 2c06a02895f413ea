"""Shows how the chosen tag's forecasts have fared, and runs the backtest that says so at first."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.watching.watches import Watch
from engine.workflows.overview.statuses import WatchStatus
from engine.workflows.overview.track_records import ForecastRecord, backtest_for_record, forecast_record
from gui.session import PlantSession
from gui.widgets.basics import set_variant
from gui.widgets.elided_label import ElidedLabel

# A backtest takes a core for up to a minute, so it waits until a tag has been looked at for this long: a judgement.
BACKTEST_AFTER_MS = 4000


class TrackRecordLabel(ElidedLabel):
    """Its backtest gives way to all other work: it waits until the plant is idle, and stops when out of view."""

    def __init__(self, session: PlantSession) -> None:
        super().__init__(variant="small", lines=3)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._session, self._record = session, ForecastRecord()
        self._watch: Watch | None = None
        self._origin: object = None
        self._tried: list[Watch] = []
        self._waiting = QTimer(self, singleShot=True, interval=BACKTEST_AFTER_MS)
        self._waiting.timeout.connect(self._backtest)

    def follow(self, status: WatchStatus) -> None:
        """Load the record again for another tag, or for a new forecast."""
        forecast = status.trend.forecast
        watch, origin = (status.watch, forecast.origin) if forecast else (None, None)
        if watch != self._watch:
            self._session.abandon(self._waiting)
            self._show(ForecastRecord())
        if (watch, origin) != (self._watch, self._origin):
            self._watch, self._origin = watch, origin
            self._load()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._load()  # the Models screen may have run the backtest meanwhile

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._waiting.stop()
        self._session.abandon(self._waiting)

    def _load(self) -> None:
        self._session.abandon(self)
        if self._watch:
            self._session.run("", partial(forecast_record, self._session.workspace, self._watch), self._show, key=self)

    def _show(self, record: ForecastRecord) -> None:
        self._record = record
        is_coming = record.needs_backtest and self._watch not in self._tried
        self.setText(tr("Testing the forecast on past readings") + "…" if is_coming else record.sentence)
        set_variant(self, "fault" if record.worsened else "small")
        if is_coming and self.isVisible():
            self._waiting.start()
        else:
            self._waiting.stop()

    def _backtest(self) -> None:
        watch, session = self._watch, self._session
        if watch and session.busy:
            self._waiting.start()
        elif watch:
            work = partial(backtest_for_record, session.workspace, watch)
            session.run("", work, key=self._waiting, on_error=self._refused, on_end=partial(self._tested, watch))

    def _tested(self, watch: Watch) -> None:
        self._tried.append(watch)
        self._load()

    def _refused(self, failure: Exception) -> None:
        """Pass over a refusal, such as for too little history, since the record then says what it still needs."""
        if not isinstance(failure, ClearwellError):
            self._session.failed.emit(failure)
