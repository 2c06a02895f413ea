"""The Logbook screen answers what was done, and what the next shift must know."""

from engine.domain.display.style import GAP
from gui.logbook.handover_card import HandoverCard
from gui.logbook.notes_card import NotesCard
from gui.screen import Screen
from gui.session import PlantSession
from gui.widgets.basics import row


class LogbookScreen(Screen):
    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.notes, self.handover = NotesCard(session), HandoverCard(session)
        layout = row(self.notes, self.handover, grow={self.notes: 3, self.handover: 2})
        layout.setSpacing(GAP)
        self.setLayout(layout)

    def show_tag(self, tag_id: int) -> None:
        self.notes.show_tag(tag_id)
