"""Shows the answers that are remembered for each layout of file, and forgets them."""

from PySide6.QtWidgets import QWidget

from engine.domain.language import tr
from engine.importing.wording import describe_answers
from engine.workflows.ingest.layouts import RememberedLayout, forget_layout, remembered_layouts
from gui.dialogs.base import Dialog
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, column, label, row
from gui.widgets.table import TableView


class LayoutsDialog(Dialog):
    def __init__(self, session: PlantSession, parent: QWidget) -> None:
        super().__init__(parent, tr("Remembered layouts"))
        self._session = session
        self._layouts: list[RememberedLayout] = []
        self.resize(860, 400)
        self.hint = label(wrap=True)
        self.layouts, self.answers = TableView(), TableView()
        self.forget = button(tr("Forget this layout"), self._forget)
        self.forget.setAutoDefault(False)
        self.forget.setEnabled(False)
        tables = row(self.layouts, self.answers, grow={self.layouts: 2, self.answers: 3})
        buttons = row(self.forget, STRETCH, button(tr("Close"), self.accept, primary=True))
        self.arrange(column(self.hint, tables, grow=tables), buttons)
        self.layouts.selection_changed.connect(self._show_answers)
        self.finished.connect(lambda: session.abandon(self))
        session.load(self, lambda: remembered_layouts(session.workspace), self._show)

    def _show(self, layouts: list[RememberedLayout]) -> None:
        self._layouts = layouts
        self.hint.setText(
            tr("These answers hold for each file with the same headings. Forgetting them changes no stored reading.")
            if layouts
            else tr("No answers are remembered. Those that you give in an import's preview will be listed here.")
        )
        self.layouts.show_rows((tr("Layout"), tr("Last file")), [(one.name, one.last_file) for one in layouts])
        self.layouts.selectRow(0)
        self._show_answers()

    def _show_answers(self) -> None:
        chosen = self.layouts.selected_among(self._layouts)
        self.answers.show_rows((tr("About"), tr("Answer")), describe_answers(chosen.answers) if chosen else [])
        self.forget.setEnabled(chosen is not None)

    def _forget(self) -> None:
        workspace, chosen = self._session.workspace, self.layouts.selected_among(self._layouts)
        assert chosen is not None

        def forget_and_list() -> list[RememberedLayout]:
            forget_layout(workspace, chosen.key)
            return remembered_layouts(workspace)

        self.forget.setEnabled(False)
        self._session.load(self, forget_and_list, self._show)
