"""What an operator does at the main window."""

import pandas as pd
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDialog

from engine.runtime.home import load_preferences
from gui.dialogs.signing import StopWatchingDialog
from gui.window import MainWindow

PATIENCE_MS = 240_000


class Operator:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = None

    def launch(self, path=None, *, start=True):
        self.window = MainWindow(load_preferences())
        if start:
            self.window.plants.start(path)
        self.window.show()
        return self.window

    def quit(self):
        if self.window:
            for dialog in self.dialogs(QDialog):
                dialog.reject()
            if not self.window.close():
                self.stop_monitoring()
                self.wait(lambda: not self.window.isVisible())
            self.window.deleteLater()
            self.window = None

    def stop_monitoring(self):
        dialog = self.dialog(StopWatchingDialog)
        dialog.name.setText("Operator")
        self.click(dialog.save_button)

    def wait(self, condition):
        """Returns what `condition` gave once it was true."""
        found = []
        self.qtbot.waitUntil(lambda: bool(found.append(condition()) or found[-1]), timeout=PATIENCE_MS)
        return found[-1]

    def dialogs(self, kind):
        return [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]

    def dialog(self, kind):
        return self.wait(lambda: self.dialogs(kind))[0]

    def click(self, button):
        self.wait(lambda: button.isEnabled() and button.isVisible())
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def press(self, buttons, text):
        self.click(next(button for button in buttons if button.text() == text))

    def choose(self, text):
        """A menu item."""
        [action] = [each for each in self.window.menuBar().findChildren(QAction) if each.text() == text][-1:]
        action.trigger()

    def drop(self, *paths):
        files = QMimeData()
        files.setUrls([QUrl.fromLocalFile(path) for path in paths])
        how = Qt.DropAction.CopyAction, files, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(self.window.rect().center()), *how))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(self.window.rect().center()), *how))

    def tile(self, tag_name):
        grid = self.window.view.screen_named("overview").grid
        return self.wait(lambda: [tile for tile in grid.tiles.values() if tile.status.tag.name == tag_name])[0]

    def card(self, tag_name):
        """Choose a tag on the Overview, and return the card that then shows it."""
        self.tile(tag_name).click()
        return self.window.view.screen_named("overview").card

    def forecast(self, tag_name):
        tile = self.tile(tag_name)
        return self.wait(lambda: tile.status.trend.forecast)


def write_export(path, start, values, step="1h"):
    table = pd.DataFrame({"Time": pd.date_range(start, periods=len(values), freq=step), "TN (mg/L)": values})
    table.to_csv(path, index=False)
    return path
