"""Content that, while there is none, says what to do next."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from gui.widgets.basics import STRETCH, label, row


class EmptyStateStack(QStackedWidget):
    def __init__(self, content: QWidget, *buttons: QWidget) -> None:
        super().__init__()
        self.advice = label(variant="muted", wrap=True)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.addStretch()
        layout.addWidget(self.advice)
        layout.addLayout(row(STRETCH, *buttons, STRETCH))
        layout.addStretch()
        self.addWidget(page)
        self.addWidget(content)

    def show_advice(self, text: str) -> None:
        self.advice.setText(text)
        self.setCurrentIndex(0)

    def show_content(self) -> None:
        self.setCurrentIndex(1)
