"""The main window: it shows the open plant, and decides what a drop and closing do."""

from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QWidget

from engine.domain.errors import DamagedPlantError
from engine.domain.language import tr
from engine.runtime.failures import describe_failure
from engine.runtime.home import Preferences
from engine.runtime.supervisor import restart_with
from engine.service.server import RunCommand
from engine.workflows.plants.backups import backups_of
from engine.workflows.plants.stopping import is_worth_watching
from gui.appearance import apply_preferences
from gui.dialogs.base import room_for
from gui.dialogs.restore import RestoreDialog
from gui.frame.advisory import AdvisoryStrip
from gui.frame.job_bar import JobBar
from gui.frame.menus import build_menus
from gui.live.source_strip import SourceStrip
from gui.monitoring.tray import Tray
from gui.monitoring.unwatched_label import UnwatchedLabel
from gui.plant_view import PlantView
from gui.plants.file_work import offer_to_move_if_at_risk, restore
from gui.plants.switcher import PlantSwitcher
from gui.session import Dispatcher
from gui.widgets.basics import button
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.messages import show_message

_FIRST_SIZE = QSize(1340, 690)
_SERVICE_DELAY_MS = 300
"""The service starts after the first paint, which its first check would otherwise slow."""
_IMPORTER = "engine.workflows.ingest.importing"
"""It is loaded in the background, since it would slow the start or stall the first import."""


class MainWindow(QMainWindow):
    """Owns one plant at a time. Given `run_command`, it also runs the commands that are typed for that plant."""

    has_quit = Signal()

    def __init__(self, preferences: Preferences, run_command: RunCommand | None = None) -> None:
        super().__init__()
        self._run_command = run_command
        self.tray: Tray | None = None
        self._is_quitting = False
        self.plants = PlantSwitcher(self, preferences)
        self.plants.opened.connect(self._show_plant)
        self.plants.closing.connect(self._leave_tray)
        self.plants.emptied.connect(self._show_no_plant)
        self.plants.failed.connect(self._show_failure)
        self._job_bar = JobBar()
        self._attend(self.plants.jobs)
        self.statusBar().addWidget(self._job_bar)
        self.setAcceptDrops(True)
        self.resize(_FIRST_SIZE.boundedTo(room_for(self)))
        self.restoreGeometry(QByteArray.fromBase64(preferences.geometry.encode()))
        self._show_no_plant()

    @property
    def view(self) -> PlantView | None:
        return self.plants.view

    def change_appearance(self, **changes: object) -> None:
        """Change the language or theme. Screens take both as they are built, so the plant is opened afresh."""
        plants, path = self.plants, self.plants.path
        plants.close()
        plants.remember(**changes)
        apply_preferences(plants.preferences)
        self._show_no_plant()
        if path:
            plants.open(path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.plants.open_or_import([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        """Go on watching from the tray if there is one, and otherwise ask. Logging out is never held up."""
        application = QGuiApplication.instance()
        is_logging_out = isinstance(application, QGuiApplication) and application.isSavingSession()
        if not (is_logging_out or self._is_quitting) and self._can_watch_from_tray():
            event.ignore()
            self.hide()
            if self.tray:
                self.tray.say_still_watching()
        elif is_logging_out or self.plants.guard.may_leave(self.view, self.quit, is_closing=True):
            self.shut_down()
            self.has_quit.emit()
        else:
            event.ignore()

    def quit(self) -> None:
        """End the program, once that is signed for."""
        self.come_forward()
        self._is_quitting = True
        self.close()
        self._is_quitting = False

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def shut_down(self) -> None:
        """Stop every job and close the plant, with no question asked."""
        self.plants.remember(geometry=bytes(self.saveGeometry().toBase64().data()).decode())
        self.plants.jobs.close()
        self.plants.close()

    def _show_plant(self, view: PlantView) -> None:
        self._attend(view.session)
        self._show(view, f"{view.session.workspace.plant.path.stem} – Clearwell")
        QTimer.singleShot(_SERVICE_DELAY_MS, view.session, partial(self._start_watching, view))

    def _start_watching(self, view: PlantView) -> None:
        if view is not self.view:
            return
        session = view.session
        session.service.start()  # first, so that a failure of what follows cannot leave the plant unwatched
        restart_with(session.workspace.plant.path)
        self.tray = Tray(view, session, self.come_forward, self.quit)
        view.banner.annunciator.announced.connect(self.tray.announce)
        self.statusBar().insertWidget(0, SourceStrip(session), 1)
        self.statusBar().addPermanentWidget(UnwatchedLabel(session))
        session.window_wanted.connect(self.come_forward)
        if self._run_command:
            session.serve(self._run_command)
        if not view.simulated:
            offer_to_move_if_at_risk(self.plants, session)
        session.load("preloading", partial(import_module, _IMPORTER), lambda _: None)

    def _can_watch_from_tray(self) -> bool:
        if not (self.view and self.tray and self.tray.isSystemTrayAvailable()):
            return False
        return is_worth_watching(self.view.session.workspace)

    def _leave_tray(self) -> None:
        if self.tray:
            self.tray.hide()
            self.tray = None

    def _attend(self, dispatcher: Dispatcher) -> None:
        dispatcher.job_started.connect(self._job_bar.add)
        dispatcher.failed.connect(lambda failure: self._show_failure(failure, self.plants.path))

    def _show_failure(self, failure: Exception, path: Path | None) -> None:
        if isinstance(failure, DamagedPlantError) and path and backups_of(path):
            if not self.findChild(RestoreDialog):
                RestoreDialog(self, path, partial(restore, self.plants), str(failure)).open()
        else:
            show_message(self, describe_failure(failure), problem=True)

    def _show_no_plant(self, advice: str = "") -> None:
        page = EmptyStateStack(
            QWidget(), *([] if advice else [button(tr("Open the example plant"), self.plants.open_example)])
        )
        page.show_advice(advice or tr("Drop SCADA or laboratory exports here, or open a plant from the File menu."))
        self._show(page, "Clearwell")

    def _advise_until_read(self) -> None:
        for earlier in self.findChildren(AdvisoryStrip):  # it may be in another language
            self.removeToolBar(earlier)
            earlier.deleteLater()
        if not self.plants.preferences.advice_noted:
            strip = AdvisoryStrip(partial(self.plants.remember, advice_noted=True))
            self.addToolBar(Qt.ToolBarArea.BottomToolBarArea, strip)

    def _show(self, content: QWidget, title: str) -> None:
        self.setCentralWidget(content)
        self.setWindowTitle(title)
        self._advise_until_read()
        build_menus(self.menuBar(), self.plants, self.change_appearance, self.quit)
