"""Shows the manual, from the pages that ship with the program."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QTextBrowser, QWidget

from engine.domain.language import tr
from engine.runtime.home import guide_page
from gui.widgets.basics import STRETCH, Dialog, button, column, row

_PICTURE_WIDTH = 860


class HelpDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, tr("Operator's guide"))
        self.resize(_PICTURE_WIDTH + 80, 660)
        self.pages = _ManualBrowser()
        self.pages.setSource(QUrl.fromLocalFile(guide_page()))
        back = button(tr("Back"), self.pages.backward)
        back.setEnabled(False)
        self.pages.backwardAvailable.connect(back.setEnabled)
        self.setLayout(column(self.pages, row(back, STRETCH, button(tr("Close"), self.close))))


class _ManualBrowser(QTextBrowser):
    """A text browser that scales wide pictures down to fit the page."""

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        resource = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value or resource is None:
            return resource
        picture, ratio = QImage.fromData(resource), self.devicePixelRatio()
        if picture.width() > _PICTURE_WIDTH:
            picture = picture.scaledToWidth(round(_PICTURE_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(ratio)
        return picture
