"""Lists and searches the notes, and shows each version of the selected one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLineEdit

from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.domain.logbook.notes import Note
from engine.domain.measurements.tags import Tag
from engine.service.events import Change
from engine.workflows.data.watches import list_tags
from engine.workflows.logbook.notes import edit_note, list_notes, search_notes, tag_names, tags_of
from gui.dialogs.signing import SigningDialog
from gui.logbook.note_dialog import open_new_note, open_note
from gui.logbook.page import Page
from gui.screen import Screen
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, Card, button, column, label, panel, row
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.table import WrappingTable
from gui.widgets.tag_picker import TagPicker

_MOST_LISTED = 1000  # a judgement; a search reaches the rest
_TIME, _TAGS, _BY = range(3)
_WIDEST_NAMES = 130  # pixels, which leaves the text most of the room


class NotesCard(Screen):
    depends_on = Change.NOTES | Change.TAGS

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._all: Sequence[Note] = ()
        self._listed: Sequence[Note] = ()
        self._tags: Sequence[Tag] = ()
        self.search = QLineEdit(placeholderText=tr("Search the notes"), clearButtonEnabled=True)
        self.picker, self.table, self.versions, self.count = TagPicker(), WrappingTable(), Page(), label("", "muted")
        self.add = button(tr("Add a note…"), lambda: open_new_note(session, self, None, self._tag_ids), primary=True)
        self.edit = button(tr("Edit…"), lambda: open_note(session, self, self._note))
        self.withdraw = button(tr("Withdraw…"), self._withdraw)
        self.on_trend = button(tr("Show the trend"), self._show_trend)
        self._lay_out()
        self.search.textChanged.connect(lambda: self._list())
        self.picker.activated.connect(lambda: self.refresh())
        self.table.selection_changed.connect(self._show_chosen)
        self.table.activated.connect(lambda: self.edit.click())

    @property
    def chosen(self) -> Note | None:
        return self.table.selected_among(self._listed)

    def show_tag(self, tag_id: int) -> None:
        self.picker.choose(tag_id)
        self.note_change(Change.NOTES)

    def refresh(self) -> None:
        workspace, tag_id = self.session.workspace, next(iter(self._tag_ids), None)

        def load() -> tuple[list[Tag], list[Note]]:
            return list_tags(workspace), list_notes(workspace, tag_id=tag_id, withdrawn=True)[::-1]

        self.session.load(self, load, lambda loaded: self._show(*loaded))

    @property
    def _tag_ids(self) -> list[int]:
        return [self.picker.tag.id] if self.picker.tag and self.picker.tag.id else []

    @property
    def _note(self) -> Note:
        assert self.chosen is not None
        return self.chosen

    def _lay_out(self) -> None:
        actions = row(self.edit, self.withdraw, self.on_trend, STRETCH, self.count)
        self.pages = EmptyStateStack(
            panel(column(self.table, self.versions, actions, grow={self.table: 3, self.versions: 1}, margins=False))
        )
        top = row(label(tr("Notes"), "heading"), self.search, self.picker, self.add, grow=self.search)
        card = Card()
        card.setLayout(column(top, self.pages, grow=self.pages))
        self.setLayout(column(card, margins=False))

    def _show(self, tags: list[Tag], notes: list[Note]) -> None:
        asked_for = self._tag_ids
        if tags != self._tags or not self.picker.count():
            self._tags = tags
            self.picker.set_tags([Tag(tr("All tags")), *tags])
        if self._tag_ids != asked_for:  # a tag that another screen asked for has only now been listed
            self.refresh()
        elif notes != self._all or not notes:
            self._all = notes
            self._list()

    def _list(self) -> None:
        self.session.load(
            self.search, partial(search_notes, self._all, self._tags, self.search.text()), self._show_found
        )

    def _show_found(self, found: list[Note]) -> None:
        chosen, self._listed = self.chosen, found[:_MOST_LISTED]
        self.table.show_rows(
            [tr("Time"), tr("Tags"), tr("By"), tr("Note")], [self._cells(note) for note in self._listed]
        )
        for narrow in (_TAGS, _BY):
            self.table.limit_width(narrow, _WIDEST_NAMES)
        self.table.limit_width(_TIME, self.fontMetrics().horizontalAdvance("0" * 19))
        ids = [note.id for note in self._listed]
        if chosen and chosen.id in ids:
            self.table.selectRow(ids.index(chosen.id))
        self._show_chosen()
        counts = {"listed": len(self._listed), "count": len(self._all)}
        self.count.setText(tr("{listed} of {count} notes", **counts) if len(self._listed) < len(self._all) else "")
        first = tr("There are no notes yet. Add one here, or right-click a plot at the time that it is about.")
        self.pages.show_content_if(found, tr("No note holds all of these words.") if self._all else first)

    def _cells(self, note: Note) -> list[str]:
        mark = tr("Withdrawn") if note.withdrawn else tr("Edited") if note.earlier else ""
        text = f"({mark}) {note.text}" if mark else note.text
        return [note.when, self._subject(note), note.signers, text]

    def _show_chosen(self) -> None:
        note = self.chosen
        self.edit.setEnabled(bool(note and not note.withdrawn))
        self.withdraw.setEnabled(bool(note))
        self.withdraw.setText(tr("Restore…") if note and note.withdrawn else tr("Withdraw…"))
        self.on_trend.setEnabled(bool(note and tags_of(note, self._tags)))
        self.versions.setVisible(bool(note))
        with self.versions.rewritten():
            for age, version in enumerate((note, *reversed(note.earlier)) if note else ()):
                if age == 1:
                    self.versions.add_heading(tr("Earlier versions"))
                self.versions.add_item(version.text, self._signature(version), is_struck=version.withdrawn)

    def _subject(self, note: Note) -> str:
        return tag_names(note, self._tags) or (tr("A removed tag") if note.tag_ids else tr("Whole plant"))

    def _signature(self, version: Note) -> str:
        words = {"name": version.by, "time": format_time(version.written_at)}
        signed = (
            tr("Withdrawn by {name}, {time}", **words)
            if version.withdrawn
            else tr("Written by {name}, {time}", **words)
        )
        return " · ".join((version.when, self._subject(version), signed))

    def _withdraw(self) -> None:
        workspace, note = self.session.workspace, replace(self._note, withdrawn=not self._note.withdrawn)
        if note.withdrawn:
            action, about = tr("Withdraw"), tr("The note leaves the trends and reports. It stays here, struck out.")
        else:
            action, about = tr("Restore"), tr("The note is shown on trends and in reports again.")
        dialog = SigningDialog(
            self.session, self, action, about, lambda by, _: edit_note(workspace, note, by), Change.NOTES
        )
        dialog.form.setRowVisible(dialog.comment, False)
        dialog.open()

    def _show_trend(self) -> None:
        self.session.screen_wanted.emit("trends", tags_of(self._note, self._tags)[0].id)
