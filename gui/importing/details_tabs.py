"""Shows an import's tags, skipped rows and notes, for both the preview and the summary."""

from collections.abc import Sequence

from PySide6.QtWidgets import QPlainTextEdit, QTabWidget

from engine.domain.language import tr
from engine.importing.rows.skips import Skip
from gui.widgets.table import TableView


class ImportDetailsTabs(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tags, self.skips, self.notes = TableView(), TableView(), QPlainTextEdit(readOnly=True)
        for page in (self.tags, self.skips, self.notes):
            self.addTab(page, "")
        self.show_tags((), ())
        self.show_skips_and_notes((), ())

    def show_tags(self, headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        self.tags.show_rows(headings, rows)
        self.setTabText(0, tr("Tags ({count})", count=len(rows)))

    def show_skips_and_notes(self, skips: Sequence[tuple[str, Skip]], notes: Sequence[str]) -> None:
        """List the skipped rows, each given with the name of its file, and the notes."""
        rows = [(file, skip.sheet, skip.describe_place(), tr(skip.reason.value)) for file, skip in skips]
        self.skips.setColumnHidden(1, False)
        self.skips.show_rows((tr("File"), tr("Sheet"), tr("Where"), tr("Why")), rows)
        self.skips.setColumnHidden(1, not any(skip.sheet for _, skip in skips))
        self.notes.setPlainText("\n\n".join(notes))
        self.setTabText(1, tr("Skipped rows ({count:,})", count=sum(skip.count for _, skip in skips)))
        self.setTabText(2, tr("Notes ({count})", count=len(notes)))
        self.setTabVisible(2, bool(notes))
