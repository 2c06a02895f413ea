"""Lists the plant's tags, with the buttons that change them."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit

from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.service.events import Change
from engine.workflows.data.derived import describe_removal, remove_derived
from engine.workflows.data.merges import describe_separation, separate_tags
from engine.workflows.data.tags import describe_editing, offered_units, save_tags
from gui.data.lab.result_dialog import LabResultDialog
from gui.data.tab import DataTab
from gui.data.tags.derive_dialog import DeriveDialog
from gui.data.tags.dialogs import EditTagDialog, MergeDialog
from gui.data.tags.table import NAME, TagTable
from gui.dialogs.signing import ANY_DATA_CHANGE, SigningDialog, ask_to_sign
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, column, label, row, set_variant
from gui.widgets.result_pane import refusal_handler


class TagsTab(DataTab):
    depends_on = Change.TAGS | Change.LIMITS

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._shown: object = None
        self.search = QLineEdit(placeholderText=tr("Find a tag"), clearButtonEnabled=True)
        self.search.setMaximumWidth(220)
        self.search.textChanged.connect(lambda: self._list())
        self.table = TagTable()
        self.table.selection_changed.connect(self._enable_buttons)
        self.table.edits_changed.connect(self._follow_edits)
        self.table.refused.connect(self._show_refusal)
        self.edit = button(tr("Edit…"), lambda: EditTagDialog(session, self, self._tag()).open())
        self.table.activated.connect(lambda index: self.edit.click() if index.column() == NAME else None)
        self.merge = button(tr("Merge…"), lambda: MergeDialog(session, self, self.selection.tags, self._tag()).open())
        self.separate = button(tr("Separate again"), self._separate)
        self.remove = button(tr("Remove"), self._remove)
        self.derive = button(
            tr("New load, sum or formula…"),
            lambda: DeriveDialog(session, self, self.selection.tags, self.chosen).open(),
        )
        self.type_in = button(
            tr("Type in a lab result…"), lambda: LabResultDialog(session, self, self.selection.tags, self.chosen).open()
        )
        self.status = label(variant="muted", wrap=True)
        self.take_units = button(tr("Use their limits' units"), self.table.take_offered_units)
        self.discard = button(tr("Discard"), self.table.discard)
        self.save = button(tr("Save changes"), self._save, primary=True)
        top = row(self.search, self.edit, self.merge, self.separate, self.remove, STRETCH, self.derive, self.type_in)
        bottom = row(self.status, self.take_units, self.discard, self.save, grow=self.status)
        self.content.setLayout(column(top, self.table, bottom, grow=self.table))

    @property
    def chosen(self) -> Tag | None:
        """The selected tag, if just one is."""
        return self.table.chosen[0] if len(self.table.chosen) == 1 else None

    def refresh(self) -> None:
        self._list()
        self.session.load(self, partial(offered_units, self.session.workspace), self._offer)

    def _list(self) -> None:
        tags, wanted = self.selection.tags, self.search.text().strip().casefold()
        if self._shown != (tags, wanted):  # or each live update would close the editor under the user's hand
            self._shown = tags, wanted
            self.table.show_tags(tags, [tag for tag in tags if wanted in f"{tag.label} {tr(tag.parameter)}".casefold()])
        self._enable_buttons()
        self.pages.show_content()

    def _offer(self, units: dict[int, str]) -> None:
        if units != self.table.offered_units:
            self.table.offered_units = units
            self.table.viewport().update()
            self._follow_edits()

    def _enable_buttons(self) -> None:
        tag, imported = self.chosen, [tag for tag in self.selection.tags if not tag.parts]
        self.edit.setEnabled(tag is not None)
        self.merge.setEnabled(tag in imported and len(imported) > 1)
        self.separate.setVisible(bool(tag and tag.absorbed))
        self.remove.setVisible(bool(tag and tag.parts))

    def _follow_edits(self) -> None:
        edited, offers = self.table.edited, self.table.open_offers()
        if edited:
            text = tr("Tags with unsaved changes: {count}. A new unit does not convert the numbers.", count=len(edited))
        elif offers:
            text = tr("Tags that have no unit, though their limit has one: {count}.", count=len(offers))
        else:
            text = tr("Double-click a cell to change it. To change many, select their rows and click one of the cells.")
        self.status.setText(text)
        set_variant(self.status, "strong" if edited or offers else "muted")
        self.take_units.setVisible(bool(offers))
        for each in (self.discard, self.save):
            each.setVisible(bool(edited))

    def _show_refusal(self, text: str) -> None:
        self.status.setText(text)
        set_variant(self.status, "alarm")

    def _save(self) -> None:
        edited = self.table.edited
        describe = partial(describe_editing, self.session.workspace, *(tag.id for tag in edited))
        self.session.load(self.save, describe, partial(self._save_or_sign, edited))

    def _save_or_sign(self, edited: Sequence[Tag], consequences: str) -> None:
        session, save = self.session, partial(save_tags, self.session.workspace, edited)
        if consequences:
            dialog = SigningDialog(session, self, tr("Save changes"), consequences, save, ANY_DATA_CHANGE)
            dialog.accepted.connect(self.table.discard)
            dialog.open()
        else:
            on_error = refusal_handler(session, self._show_refusal)
            session.run(
                "", lambda _: save(), lambda _: self.table.discard(), changes=ANY_DATA_CHANGE, on_error=on_error
            )

    def _tag(self) -> Tag:
        assert self.chosen is not None
        return self.chosen

    def _separate(self) -> None:
        workspace, tag = self.session.workspace, self._tag()
        describe = partial(describe_separation, workspace, tag.id)
        ask_to_sign(self.session, self, tr("Separate again"), describe, partial(separate_tags, workspace, tag.id))

    def _remove(self) -> None:
        workspace, tag = self.session.workspace, self._tag()
        describe = partial(describe_removal, workspace, tag.id)
        ask_to_sign(self.session, self, tr("Remove"), describe, partial(remove_derived, workspace, tag.id))
