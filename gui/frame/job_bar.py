"""The running jobs, each with its progress and a Cancel button."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QWidget

from engine.domain.language import tr
from engine.domain.progress import Update
from gui.jobs import Job
from gui.widgets.basics import button, row
from gui.widgets.elided_label import ElidedLabel

_TICKS = 1000


class JobBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self.setMinimumHeight(QPushButton().sizeHint().height())  # or the screen would jump as jobs come and go

    def add(self, job: Job) -> None:
        self._row.addWidget(JobProgress(job))


class JobProgress(QWidget):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self._title = job.title
        self.text = ElidedLabel(job.title)
        self.text.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.bar = QProgressBar(maximum=_TICKS, textVisible=False)
        self.bar.setFixedSize(100, 6)
        self.cancel = button(tr("Cancel"), job.cancel)
        self.setLayout(row(self.text, self.bar, self.cancel, grow=self.text, margins=False))
        job.updated.connect(self._show, Qt.ConnectionType.QueuedConnection)
        job.ended.connect(self.deleteLater, Qt.ConnectionType.QueuedConnection)

    @Slot(object)
    def _show(self, update: Update) -> None:
        self.bar.setValue(round(update.fraction * _TICKS))
        if update.message:
            self.text.setText(f"{self._title} · {update.message}")
