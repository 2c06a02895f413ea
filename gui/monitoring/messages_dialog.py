"""Lists who is sent messages, and whether sending works."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.alarms.wording.messages import describe_recipient
from engine.domain.language import tr
from engine.domain.watching.messages import Recipient
from engine.service.events import Change
from engine.workflows.messages.recipients import RecipientState, describe_removal, recipient_states, remove_recipient
from gui.dialogs.base import Dialog
from gui.dialogs.signing import SigningDialog
from gui.monitoring.recipient_dialog import RecipientDialog
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, column, label, row
from gui.widgets.empty_state import EmptyStateStack
from gui.widgets.table import WrappingTable


class MessagesDialog(Dialog):
    def __init__(self, parent: QWidget, session: PlantSession) -> None:
        super().__init__(parent, tr("Messages"))
        self._session, self._recipients = session, list[Recipient]()
        self.table = WrappingTable()
        self._content = EmptyStateStack(self.table)
        self.add_button = button(tr("Add…"), lambda: self._edit(Recipient()), primary=True)
        self.change_button = button(tr("Change or test…"), self._change)
        self.remove_button = button(tr("Remove…"), self._remove)
        about = label(tr("Alarms are sent to these people for as long as the plant is watched."), wrap=True)
        buttons = self.add_button, self.change_button, self.remove_button, STRETCH, button(tr("Close"), self.accept)
        self.arrange(column(about, self._content, grow=self._content), row(*buttons))
        self.resize(820, 340)
        self.table.selection_changed.connect(self._enable_buttons)
        self.table.doubleClicked.connect(self._change)
        self.finished.connect(lambda: session.abandon(self))
        session.changed.connect(self._reload)
        self._reload(Change.ALARMS)

    def _reload(self, change: Change) -> None:
        if change & Change.ALARMS:
            self._session.load(self, partial(recipient_states, self._session.workspace), self._show)

    def _show(self, states: list[RecipientState]) -> None:
        self._recipients = [state.recipient for state in states]
        rows = [(state.recipient.title, state.summary, describe_recipient(state.recipient)) for state in states]
        if rows != self.table.rows:  # or the selection would be lost with every alarm
            self.table.show_rows((tr("Name"), tr("State"), tr("What is sent")), rows)
        self._content.show_content_if(rows, tr("No messages are sent. Add an e-mail address or another kind."))
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        for each in (self.change_button, self.remove_button):
            each.setEnabled(bool(self.table.selected_rows()))

    def _edit(self, recipient: Recipient) -> None:
        RecipientDialog(self._session, self, recipient).open()

    def _change(self) -> None:
        if recipient := self.table.selected_among(self._recipients):
            self._edit(recipient)

    def _remove(self) -> None:
        if recipient := self.table.selected_among(self._recipients):
            remove = partial(remove_recipient, self._session.workspace, recipient.id)
            SigningDialog(self._session, self, tr("Remove"), describe_removal(recipient), remove).open()
