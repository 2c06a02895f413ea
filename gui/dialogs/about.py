"""What Clearwell is, and what it is not."""

from importlib.metadata import version

from PySide6.QtWidgets import QWidget

from engine.domain.language import tr
from engine.runtime.home import log_file
from gui.widgets.messages import show_message


def show_about(parent: QWidget) -> None:
    licence = tr("Free software under the MIT licence. It opens no network connection.")
    log = tr("Its log is {file}.", file=log_file())
    show_message(parent, "\n\n".join([f"Clearwell {version('clearwell')}", disclaimer(), licence, log]))


def disclaimer() -> str:
    return tr("Clearwell advises. It does not replace the plant's own SCADA alarms, or the operator's judgement.")
