"""Sets up one recipient of messages, and sends them a test."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd
from PySide6.QtCore import QTime
from PySide6.QtWidgets import QLineEdit, QSpinBox, QTimeEdit, QWidget

from engine.alarms.wording.names import name_of
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.watching.limits import Priority
from engine.domain.watching.messages import Recipient
from engine.service.events import Change
from engine.workflows.messages.recipients import consent_for, save_recipient, send_trial
from engine.workflows.signing import signed
from gui.dialogs.saving import FormDialog
from gui.dialogs.signing import SignerField
from gui.monitoring.address_fields import AddressFields
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, button, check_box, drop_down, label, row

_MINUTE = pd.Timedelta(minutes=1)
_USUAL_WAIT, _USUAL_DAILY = 15 * _MINUTE, pd.Timedelta(hours=7)


class RecipientDialog(FormDialog):
    changes = Change.ALARMS

    def __init__(self, session: PlantSession, parent: QWidget, recipient: Recipient) -> None:
        super().__init__(session, parent, tr("Recipient of messages"), tr("Save"))
        self._recipient = recipient
        self.address = AddressFields(self.form, has_address=consent_for(session.workspace, recipient).is_given)
        self.title = QLineEdit(recipient.name, placeholderText=tr("Such as Duty phone"))
        self.priority = drop_down(map(name_of, Priority), list(Priority).index(recipient.lowest_priority))
        self.is_second = check_box(tr("Only what stays unacknowledged for"), bool(recipient.after))
        self.wait = QSpinBox(minimum=1, maximum=7 * 24 * 60, suffix=" " + tr("min"))
        self.wait.setValue(round((recipient.after or _USUAL_WAIT) / _MINUTE))
        self.is_daily = check_box(tr('A daily "still watching" message at'), recipient.daily_at is not None)
        daily_at = _USUAL_DAILY if recipient.daily_at is None else recipient.daily_at
        self.daily_at = QTimeEdit(QTime(0, 0).addSecs(daily_at.seconds))
        self.daily_at.setDisplayFormat("HH:mm")
        self.test_button, self.outcome = button(tr("Send a test"), self._test), label(variant="muted")
        self.name = SignerField(self)
        self.form.addRow(tr("Name"), self.title)
        self.form.addRow(tr("Lowest priority"), self.priority)
        self.form.addRow("", row(self.is_second, self.wait, STRETCH))
        self.form.addRow("", row(self.is_daily, self.daily_at, STRETCH))
        self.form.addRow("", row(self.test_button, self.outcome, STRETCH))
        self.add_hint(tr("The address and its password are kept on this PC, and never in the plant file."))
        self.form.addRow(tr("Your name"), self.name)
        self.setMinimumWidth(560)

    def work(self) -> Callable[[], object]:
        address = self.address.address()
        return partial(save_recipient, self.session.workspace, self._entered(), address, signed(self.name.text()))

    def _entered(self) -> Recipient:
        daily_at = pd.Timedelta(milliseconds=self.daily_at.time().msecsSinceStartOfDay())
        return replace(
            self._recipient,
            name=self.title.text(),
            lowest_priority=list(Priority)[self.priority.currentIndex()],
            after=self.wait.value() * _MINUTE if self.is_second.isChecked() else None,
            daily_at=daily_at if self.is_daily.isChecked() else None,
        )

    def _test(self) -> None:
        self.problem.clear()
        try:
            send = partial(send_trial, self.session.workspace, self._entered(), self.address.address())
        except ClearwellError as refusal:
            self.show_failure(refusal)
            return
        self.outcome.setText(tr("Sending…"))
        self.session.run(
            "",
            lambda _: send(),
            lambda _: self.outcome.setText(tr("It was sent. Check that it arrived.")),
            key=self,
            on_error=self.show_failure,
            on_end=self.outcome.clear,
        )
