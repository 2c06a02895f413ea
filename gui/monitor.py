"""Keeps an open plant current: folders, alarms, forecasts, refits and backups, each in its own queue."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from engine.domain.language import tr
from engine.workflows.alarms.checks import evaluate_alarms
from engine.workflows.forecasts.updates import any_model_is_due, refit_models, update_forecasts
from engine.workflows.ingest.folders import FolderNews, FolderWatcher
from engine.workflows.plants.backups import back_up_if_due
from gui.chore import Chore
from gui.session import Change, PlantSession

_FOLDER_SECONDS = 1
_CATCH_UP_MS = 10_000
_ALARM_SECONDS = 15
_BACKUP_SECONDS = 600
_INPUTS = Change.READINGS | Change.TAGS | Change.WATCHES | Change.LIMITS


class Monitor(QObject):
    folders_changed = Signal(object)

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._session = session
        workspace = session.workspace
        self.watcher = FolderWatcher(workspace)
        self.news = FolderNews()
        self._checking = False
        self.folders = Chore(session, self.watcher.poll, self._folders_polled)
        self.alarms = Chore(
            session, partial(evaluate_alarms, workspace), self._alarms_evaluated, on_trouble=self._checks_stopped
        )
        self._forecasts = Chore(session, partial(update_forecasts, workspace), self._forecasts_updated)
        self._models = Chore(session, partial(any_model_is_due, workspace), self._refit_if)
        announce = self._announce_forecasts
        self._refits = Chore(session, partial(refit_models, workspace), announce, tr("Preparing forecasts"), announce)
        self._backups = Chore(session, lambda _: back_up_if_due(workspace), lambda _: None)

    def start(self) -> None:
        self._session.changed.connect(self._follow)
        self.folders.request()
        self.folders.repeat_every(_FOLDER_SECONDS)
        QTimer.singleShot(_CATCH_UP_MS, self, self._begin_checking)

    def _begin_checking(self) -> None:
        """After what arrived while the program was closed, so that its source is not taken for silent."""
        if not self._checking:
            self._checking = True
            self._follow(_INPUTS)
            self.alarms.repeat_every(_ALARM_SECONDS)
            self._backups.repeat_every(_BACKUP_SECONDS)

    def _follow(self, change: Change) -> None:
        if change & (_INPUTS | Change.FORECASTS):
            self.alarms.request()
        if change & _INPUTS:
            self._forecasts.request()

    def _folders_polled(self, news: FolderNews) -> None:
        earlier, self.news = self.news, news
        if news.imported:
            self._session.changed.emit(Change.READINGS | Change.TAGS)
        if not news.arriving:
            self._begin_checking()
        if (news.folders, news.lost, news.waiting) != (earlier.folders, earlier.lost, earlier.waiting):
            self._session.changed.emit(Change.ALARMS)
            self.folders_changed.emit(news)

    def _alarms_evaluated(self, changed: bool) -> None:
        if changed:
            self._session.changed.emit(Change.ALARMS)

    def _checks_stopped(self) -> None:
        workspace = self._session.workspace
        workspace.checks.note_trouble(workspace.clock.now())
        self._session.changed.emit(Change.ALARMS)

    def _forecasts_updated(self, _: None) -> None:
        self._announce_forecasts(None)
        self._backups.request()
        self._models.request()

    def _refit_if(self, due: bool) -> None:
        if due:
            self._refits.request()

    def _announce_forecasts(self, _: object) -> None:
        self._session.changed.emit(Change.FORECASTS)
