"""Starts the Qt application and opens the main window."""

import gc
import sys
from importlib.resources import files
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from engine.runtime.failures import describe_failure
from engine.runtime.home import load_preferences, start_logging
from engine.runtime.process import switch_threads_often
from engine.service.requests import bring_to_front
from engine.service.server import RunCommand
from gui.appearance import apply_preferences
from gui.widgets.messages import show_message
from gui.window import MainWindow


def run_window(path: Path | None, run_command: RunCommand) -> int:
    """Show the window until it quits, and return the exit status. One that has the plant already is shown instead."""
    if any(map(bring_to_front, [path] if path else map(Path, load_preferences().recent_plants[:1]))):
        return 0
    start_logging()
    application = make_application()
    # Collects on the GUI thread alone: a widget that a worker thread's collection destroyed would crash the program.
    _collector = GarbageCollector(interval=2)
    window = open_window(path, run_command)
    application.setQuitOnLastWindowClosed(False)  # it may be in the tray
    window.has_quit.connect(application.quit, Qt.ConnectionType.QueuedConnection)
    sys.excepthook = lambda _, failure, __: show_message(window, describe_failure(failure), problem=True)
    return application.exec()


def make_application() -> QApplication:
    gc.freeze()  # what is loaded by now lasts, and looking through it would stall the window at each full collection
    switch_threads_often()
    application = QApplication(["Clearwell"])
    application.setDesktopFileName("clearwell")
    application.setWindowIcon(QIcon(str(files("resources") / "icons" / "clearwell.svg")))
    return application


def open_window(path: Path | None, run_command: RunCommand | None = None) -> MainWindow:
    """Show the main window, in the user's language and theme, with the plant or export at `path` if there is one."""
    preferences = load_preferences()
    apply_preferences(preferences)
    window = MainWindow(preferences, run_command)
    window.plants.start(path)
    window.show()
    return window
