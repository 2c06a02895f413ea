"""Files from watched folders that could not be imported. They wait here, on every screen, and block no others."""

from pathlib import Path

from PySide6.QtWidgets import QFrame, QSizePolicy

from engine.domain.language import tr
from engine.workflows.folders import FolderNews, WaitingFile
from gui.desk import Desk
from gui.monitor import Monitor
from gui.widgets.basics import button, label, row


class WaitingFiles(QFrame):
    def __init__(self, desk: Desk, monitor: Monitor) -> None:
        super().__init__()
        self._desk, self._monitor = desk, monitor
        self._first: WaitingFile | None = None
        self.setProperty("look", "card")
        self.text = label(look="fault", wrap=True)
        self.text.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.open, self.ignore = button(tr("Open it…"), self._open), button(tr("Ignore it"), self._set_aside)
        self.setLayout(row(self.text, self.open, self.ignore))
        self.hide()
        monitor.folders_changed.connect(self._show)

    def _show(self, news: FolderNews) -> None:
        self._first = news.waiting[0] if news.waiting else None
        self.setVisible(self._first is not None)
        if self._first:
            self.text.setText(
                tr(
                    "Files waiting to be imported: {count}. {reason}",
                    count=len(news.waiting),
                    reason=self._first.reason,
                )
            )

    def _open(self) -> None:
        from gui.importing.flow import import_paths

        if waiting := self._first:
            import_paths(
                self._desk,
                self.window(),
                [Path(waiting.file.path)],
                source=waiting.file.folder,
                on_imported=lambda _: self._set_aside(waiting),
            )

    def _set_aside(self, waiting: WaitingFile | None = None) -> None:
        if chosen := waiting or self._first:
            monitor = self._monitor
            self._desk.run("", lambda _: monitor.watcher.set_aside(chosen.file), lambda _: monitor.folders.request())
