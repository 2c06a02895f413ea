"""Takes a new note, or a change to one, from any screen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from engine.domain.clock import format_time
from engine.domain.language import tr
from engine.domain.logbook.notes import Note
from engine.domain.measurements.tags import Tag
from engine.service.events import Change
from engine.workflows.data.watches import list_tags
from engine.workflows.logbook.notes import add_note, edit_note, tags_of
from gui.dialogs.saving import FormDialog
from gui.dialogs.signing import SignerField
from gui.session import PlantSession
from gui.widgets.basics import label, row
from gui.widgets.check_list import CheckList

_LIST_ROWS = 6


def open_new_note(
    session: PlantSession,
    parent: QWidget,
    time: pd.Timestamp | None = None,
    tag_ids: Sequence[int] = (),
    end: pd.Timestamp | None = None,
) -> None:
    """Ask for a note about a moment or a span, which is now unless one is given."""
    now = session.workspace.clock.now()
    open_note(session, parent, Note("", time or now, end, tuple(tag_ids), "", now))


def open_note(session: PlantSession, parent: QWidget, note: Note) -> None:
    """Open a stored note to be changed, or one with no id to be added."""
    workspace = session.workspace
    session.load(open_note, lambda: list_tags(workspace), lambda tags: NoteDialog(session, parent, tags, note).open())


class NoteDialog(FormDialog):
    changes = Change.NOTES

    def __init__(self, session: PlantSession, parent: QWidget, tags: Sequence[Tag], note: Note) -> None:
        super().__init__(session, parent, tr("Edit note") if note.id else tr("Add a note"), tr("Save"))
        self._note, self._ticked_at_first = note, tags_of(note, tags)
        self.text = QPlainTextEdit(note.text, tabChangesFocus=True)
        self.text.setPlaceholderText(tr("What happened, or what was done"))
        self.start = QLineEdit(self._written(note.start))
        self.end = QLineEdit(self._written(note.end), placeholderText=tr("Only for a span of time"))
        self.tags, self.name = CheckList[Tag](lambda tag: tag.label), SignerField(self)
        self.tags.set_values(sorted(tags, key=lambda tag: tag not in self._ticked_at_first), self._ticked_at_first)
        self.tags.setFixedHeight(min(len(tags), _LIST_ROWS) * self.tags.sizeHintForRow(0) + self.fontMetrics().height())
        self.form.addRow(self.text)
        self.form.addRow(tr("Time"), row(self.start, label(tr("until")), self.end))
        self.form.addRow(tr("Tags"), self.tags)
        self.form.setRowVisible(self.tags, bool(tags))
        self.add_hint(tr("With no tag ticked, the note is about the whole plant."))
        self.form.addRow(tr("Your name"), self.name)
        if note.id:
            self.add_hint(tr("The earlier text stays in the logbook, with the name of whoever wrote it."))
        QShortcut(QKeySequence("Ctrl+Return"), self, self.save_button.click)
        self.text.setFocus()

    def work(self) -> Callable[[], object]:
        workspace, note, by = self.session.workspace, self._note, self.name.text()
        start = self._read(self.start, note.start) or workspace.clock.now()
        end = self._read(self.end, note.end, is_end=True)
        is_unchanged = set(self.tags.ticked) == set(self._ticked_at_first)
        tag_ids = note.tag_ids if is_unchanged else tuple(tag.id for tag in self.tags.ticked)
        text = self.text.toPlainText()
        if note.id:
            return partial(edit_note, workspace, replace(note, text=text, start=start, end=end, tag_ids=tag_ids), by)
        return partial(add_note, workspace, text, by, start, end, tag_ids)

    def _written(self, time: pd.Timestamp | None) -> str:
        return format_time(time.tz_convert(self.session.workspace.clock.tz)) if time else ""

    def _read(self, field: QLineEdit, given: pd.Timestamp | None, *, is_end: bool = False) -> pd.Timestamp | None:
        """Read a time. One that was left as it was keeps its seconds, and its side of a clock change."""
        text, clock = field.text().strip(), self.session.workspace.clock
        if text == self._written(given):
            return given
        return (clock.parse_end(text) if is_end else clock.parse(text)) if text else None
