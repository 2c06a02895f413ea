"""Tells the user what went wrong, and logs what was unexpected."""

import logging
import sys

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.runtime.home import log_file, start_logging


def describe_failure(failure: BaseException) -> str:
    """Return the message to show for an error. An unexpected one is also written to the log."""
    if isinstance(failure, ClearwellError):
        return str(failure)
    logging.getLogger(__name__).error("Unexpected error", exc_info=failure)
    return tr("Something went wrong. Nothing that was saved is lost. The details are in {file}.", file=log_file())


def report_fatal(failure: Exception, *, on_screen: bool) -> None:
    """Log and print an error that ends the program, and show it in a message box if `on_screen`."""
    start_logging()
    text = describe_failure(failure)
    print(text, file=sys.stderr)
    if on_screen:  # started from an icon, the program has no terminal that anyone reads
        from PySide6.QtWidgets import QApplication

        from gui.widgets.messages import show_message

        _application = QApplication.instance() or QApplication(["Clearwell"])
        show_message(None, text, problem=True).exec()
