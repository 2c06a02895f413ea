"""Asks the questions about a file. Each answer stays in view and can be changed."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from engine.domain.errors import Question
from engine.domain.language import tr, translatable
from gui.widgets.basics import Card, label

_CHOICES = {
    "dmy": translatable("Day first (31/12/2025)"),
    "mdy": translatable("Month first (12/31/2025)"),
    "ymd": translatable("Year first (25/12/31)"),
    "point": translatable("A point (1,234.5)"),
    "comma": translatable("A comma (1.234,5)"),
    "good": translatable("It is good"),
    "uncertain": translatable("It is uncertain"),
    "bad": translatable("It is bad"),
    "replace": translatable("Replace the stored readings"),
    "add": translatable("Add as a further sample"),
    "keep": translatable("Keep the stored readings"),
    "separate": translatable("It is another place"),
    "standard": translatable("Standard time all year"),
    "local": translatable("Local time"),
    "other": translatable("Another unit: keep the two apart"),
    "all": translatable("All its values"),
    "last": translatable("The last value"),
    "mean": translatable("Their mean"),
    "left": translatable("The column on the left"),
    "right": translatable("The column on the right"),
    "above": translatable("The name above them"),
    "ignore": translatable("Ignore the column"),
    "skip": translatable("Skip them"),
}


class QuestionPanel(Card):
    answered = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.inputs: dict[str, QWidget] = {}
        self._rows = QGridLayout(self)
        self._rows.setColumnStretch(0, 1)
        self._rows.setColumnMinimumWidth(1, 230)
        self.hide()

    def ask(self, question: Question) -> None:
        if question.key not in self.inputs:
            self.inputs[question.key] = self._choices(question) if question.choices else self._line(question)
            self._rows.addWidget(label(question.text, wrap=True), len(self.inputs), 0)
            self._rows.addWidget(self.inputs[question.key], len(self.inputs), 1)
        self.show()
        self.inputs[question.key].setFocus()

    def _choices(self, question: Question) -> QComboBox:
        """Return a list of the choices with none selected, since a default would be a guess."""
        box = QComboBox(placeholderText=tr("Choose…"))
        for choice in question.choices:
            box.addItem(tr(_CHOICES[choice]) if choice in _CHOICES else choice, choice)
        box.currentIndexChanged.connect(lambda: self.answered.emit(question.key, box.currentData()))
        return box

    def _line(self, question: Question) -> QLineEdit:
        line = QLineEdit(placeholderText=tr("Type it, then press Enter"))
        line.editingFinished.connect(lambda: self.answered.emit(question.key, line.text()))
        return line
