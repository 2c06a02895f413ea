"""Labels, buttons and rows, made the same way everywhere."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QWidget

STRETCH = None


def label(text: str = "", variant: str = "", *, wrap: bool = False) -> QLabel:
    """Always plain text, since it may hold a tag's name or a comment."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("variant", variant)
    return widget


def set_variant(widget: QWidget, variant: str) -> None:
    if widget.property("variant") != variant:
        widget.setProperty("variant", variant)
        widget.style().polish(widget)


def button(text: str, on_click: Callable[[], object], *, primary: bool = False) -> QPushButton:
    widget = QPushButton(text.replace("&", "&&"))
    widget.setProperty("variant", "primary" if primary else "")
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
