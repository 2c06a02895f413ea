"""Shows what an import brought. It needs no answer, and leaves the window behind it usable."""

from PySide6.QtWidgets import QWidget

from engine.domain.durations import describe_duration
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.importing.sketch import Sketch
from engine.workflows.ingest.layouts import sketch_new_layouts
from engine.workflows.ingest.summary import ImportSummary
from gui.dialogs.base import Dialog
from gui.importing.details_tabs import ImportDetailsTabs
from gui.importing.sketches import SketchList
from gui.importing.undo import ask_to_undo
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, column, label, row
from gui.widgets.table import TableView


class SummaryDialog(Dialog):
    def __init__(self, session: PlantSession, parent: QWidget, summary: ImportSummary) -> None:
        super().__init__(parent, tr("Imported"))
        self._session, self._parent, self._summary = session, parent, summary
        self.resize(980, 520)
        self.headline = label(summary.headline(), "heading", wrap=True)
        self.tags, self.plots = TableView(), SketchList()
        self.findings = ImportDetailsTabs(self.tags)
        self._show_findings()
        self.undo = button(tr("Undo this import"), self._undo)
        self.undo.setAutoDefault(False)
        self.undo.setVisible(bool(summary.import_ids))
        close = button(tr("Close"), self.accept, primary=True)
        close.setDefault(True)
        hint = tr("Does the laboratory report a result some time after the sample? Set that tag's lab delay in Data.")
        self.check = label(
            tr("This layout is new. If a name, a unit, a date or a level looks wrong, undo and import with preview."),
            wrap=True,
        )
        self.check.hide()
        buttons = row(self.undo, self.check, STRETCH, close, grow=self.check)
        self.arrange(column(self.headline, self.findings, label(hint, "muted", wrap=True)), buttons)
        self.finished.connect(lambda: session.abandon(self))
        session.run("", lambda progress: sketch_new_layouts(session.workspace, summary, progress), self._plot, key=self)

    def _plot(self, sketches: list[tuple[Tag, Sketch]]) -> None:
        if sketches:
            self.plots.show_sketches(sketches)
            self.findings.setCurrentIndex(self.findings.insertTab(0, self.plots, tr("Plots")))
            self.check.show()

    def _show_findings(self) -> None:
        headings = (tr("Tag"), tr("Unit"), tr("Added"), tr("Corrected"), tr("Had already"), tr("From"), tr("To"))
        rows = [
            (
                tr("{tag} (new)", tag=change.tag.name) if change.is_new else change.tag.name,
                change.tag.unit,
                *(f"{count:,}" for count in (change.added, change.corrected, change.known)),
                change.earliest,
                change.latest,
                describe_duration(change.tag.delay) if change.tag.delay else tr("none"),
            )
            for change in self._summary.tags
        ]
        self.tags.show_rows((*headings, tr("Lab delay")), rows)
        self.findings.show_tag_count(len(rows))
        skips = [(file.path.name, skip) for file in self._summary.files for skip in file.skips]
        self.findings.show_skips_and_notes(skips, self._summary.notes())

    def _undo(self) -> None:
        ask_to_undo(self._session, self._parent, self._summary.import_ids)
        self.accept()
