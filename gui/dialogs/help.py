"""Holds the Help menu's manual, its check of the installation, and what Clearwell is and is not."""

import re
from importlib.metadata import version

from PySide6.QtCore import Qt, QUrl, qVersion
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QTextBrowser, QWidget

from engine.domain.language import tr
from engine.runtime.home import guide_page, log_file
from gui.dialogs.base import Dialog
from gui.session import Dispatcher
from gui.widgets.basics import STRETCH, button, column, row
from gui.widgets.messages import show_message

_PICTURE_WIDTH = 860
_MARGINS = 80


class HelpDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, tr("Operator's guide"))
        self.resize(_PICTURE_WIDTH + _MARGINS, 660)
        self.pages = _ManualBrowser()
        self.pages.setSource(QUrl.fromLocalFile(guide_page()))
        back = button(tr("Back"), self.pages.backward)
        back.setEnabled(False)
        self.pages.backwardAvailable.connect(back.setEnabled)
        self.arrange(column(self.pages), row(back, STRETCH, button(tr("Close"), self.close)))


class _ManualBrowser(QTextBrowser):
    """Shows the manual's pages, with wide pictures scaled to fit and with links that lead to their headings."""

    def __init__(self) -> None:
        super().__init__(openExternalLinks=True)
        self.sourceChanged.connect(self._go_to_heading)

    def _go_to_heading(self, page: QUrl) -> None:
        """Scroll to the heading that a link names, since Qt gives Markdown's headings no anchors."""
        block = self.document().begin()
        while block.isValid() and page.hasFragment():
            if block.blockFormat().headingLevel() and heading_anchor(block.text()) == page.fragment():
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(round(top))
                return
            block = block.next()

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        resource = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value or resource is None:
            return resource
        picture, ratio = QImage.fromData(resource), self.devicePixelRatio()
        widest = min(_PICTURE_WIDTH, self.screen().availableGeometry().width() - _MARGINS)
        if picture.width() > widest:
            picture = picture.scaledToWidth(round(widest * ratio), Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(ratio)
        return picture


def heading_anchor(heading: str) -> str:
    """Return the name by which Markdown links refer to a heading."""
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


def show_about(parent: QWidget) -> None:
    licence = tr("Free software under the MIT licence. It connects only to the sources and addresses that you give it.")
    libraries = tr(
        "It uses Qt {version}, copyright The Qt Company Ltd. and others, and asyncua, both under the GNU LGPL, "
        "version 3. The installed program's licences folder has every library's notice, and how to get their source.",
        version=qVersion(),
    )
    log = tr("Its log is {file}.", file=log_file())
    show_message(parent, "\n\n".join([f"Clearwell {version('clearwell')}", disclaimer(), licence, libraries, log]))


def disclaimer() -> str:
    return tr("Clearwell advises. It does not replace the plant's own SCADA alarms, or the operator's judgement.")


def run_self_test(parent: QWidget, jobs: Dispatcher) -> None:
    """Run `clearwell selftest` as a job and show the outcome. The window's step is left out: it is plainly open."""
    from engine.workflows.selftest.steps import StepResult, self_test, verdict

    def show(outcomes: list[StepResult]) -> None:
        steps = "\n".join(outcome.describe() for outcome in outcomes)
        show_message(parent, f"{verdict(outcomes)}\n\n{steps}", problem=any(outcome.failure for outcome in outcomes))

    jobs.run(tr("Checking this installation"), lambda progress: list(self_test(None, progress)), show, key="self-test")
