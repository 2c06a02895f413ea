"""Labels, buttons and rows, made the same way everywhere."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QWidget

STRETCH = None


def label(text: str = "", look: str = "", *, wrap: bool = False) -> QLabel:
    """Always plain text, since it may hold a tag's name or a comment."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("look", look)
    return widget


def set_look(widget: QWidget, look: str) -> None:
    if widget.property("look") != look:
        widget.setProperty("look", look)
        widget.style().polish(widget)


def button(text: str, on_click: Callable[[], object], *, primary: bool = False) -> QPushButton:
    widget = QPushButton(text.replace("&", "&&"))
    widget.setProperty("look", "primary" if primary else "")
    widget.clicked.connect(lambda: on_click())
    return widget


def row(*widgets: QWidget | None) -> QHBoxLayout:
    """Side by side; `STRETCH` takes up the spare width."""
    layout = QHBoxLayout()
    for widget in widgets:
        if widget is STRETCH:
            layout.addStretch()
        else:
            layout.addWidget(widget)
    return layout
