"""What Clearwell is, and what it is not."""

from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from engine.domain.language import tr
from engine.runtime.home import log_file
from gui.widgets.messages import show_message

if TYPE_CHECKING:
    from gui.window import MainWindow


def show_about(parent: QWidget) -> None:
    licence = tr("Free software under the MIT licence. It opens no network connection.")
    log = tr("Its log is {file}.", file=log_file())
    show_message(parent, "\n\n".join([f"Clearwell {version('clearwell')}", _advice(), licence, log]))


def advise_once(window: "MainWindow") -> None:
    if not window.preferences.advice_noted:
        show_message(window, _advice()).finished.connect(lambda: window.remember(advice_noted=True))


def _advice() -> str:
    return tr("Clearwell advises. It does not replace the plant's own SCADA alarms, or the operator's judgement.")
