"""Starting the window."""

import sys
from importlib.resources import files
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from engine.runtime.home import load_preferences, start_logging
from gui.appearance import apply_preferences
from gui.dialogs.about import advise_once
from gui.failures import describe_failure
from gui.widgets.messages import show_message
from gui.window import MainWindow

# Python hands its lock from one thread to another only this often, and painting one frame asks for it many times.
_THREAD_SWITCH_SECONDS = 0.0002


def run_window(path: Path | None) -> int:
    start_logging()
    application = make_application()
    # Collects on the GUI thread alone: a widget that a worker thread's collection destroyed would crash the program.
    _collector = GarbageCollector(interval=2)
    window = open_window(path)
    sys.excepthook = lambda _, failure, __: show_message(window, describe_failure(failure), problem=True)
    advise_once(window)
    return application.exec()


def make_application() -> QApplication:
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    application = QApplication(["Clearwell"])
    application.setDesktopFileName("clearwell")
    application.setWindowIcon(QIcon(str(files("resources") / "icons" / "clearwell.svg")))
    return application


def open_window(path: Path | None) -> MainWindow:
    preferences = load_preferences()
    apply_preferences(preferences)
    window = MainWindow(preferences)
    window.start(path)
    window.show()
    return window
