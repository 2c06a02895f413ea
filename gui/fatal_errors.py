"""An error that ends the program is logged and shown, never swallowed."""

import sys

from engine.runtime.home import start_logging
from gui.failures import describe_failure


def report_fatal(failure: Exception, *, on_screen: bool) -> None:
    start_logging()
    text = describe_failure(failure)
    print(text, file=sys.stderr)
    if on_screen:  # started from an icon, the program has no terminal that anyone reads
        from PySide6.QtWidgets import QApplication

        from gui.widgets.messages import show_message

        _application = QApplication.instance() or QApplication(["Clearwell"])
        show_message(None, text, problem=True).exec()
