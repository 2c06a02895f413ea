"""Sets all of a standard's limits on the matching tags, once they have been reviewed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLineEdit, QListWidget, QListWidgetItem, QWidget

from engine.alarms.profiles import standards
from engine.alarms.wording.limits import describe_proposed
from engine.domain.language import tr
from engine.service.events import Change
from engine.workflows.permits.standards import Proposal, apply_standard, propose_standard
from engine.workflows.signing import signed
from gui.alarms.limits.fields import date_in
from gui.dialogs.saving import SavingDialog
from gui.dialogs.signing import SignerField
from gui.session import PlantSession
from gui.widgets.basics import column, drop_down, label, row, set_optional_text


class StandardDialog(SavingDialog):
    changes = Change.WATCHES | Change.LIMITS | Change.ALARMS

    def __init__(self, session: PlantSession, parent: QWidget) -> None:
        super().__init__(session, parent, tr("Apply a standard"), tr("Set the ticked limits"))
        self._standards, self._proposal = standards(), Proposal((), ())
        self.standard = drop_down((each.title for each in self._standards), -1, on_pick=self._propose)
        self.standard.setPlaceholderText(tr("Choose the standard that your permit names"))
        self.standard.setMaxVisibleItems(len(self._standards))
        self.limits = QListWidget()
        self.limits.setWordWrap(True)
        self.limits.setSpacing(2)
        self._source, self.remarks = label(variant="muted", wrap=True), label(variant="warning", wrap=True)
        self.applies_from = QLineEdit(placeholderText=tr("Always; or such as 2027-01-01"))
        self.name, self.comment = SignerField(self), QLineEdit()
        top, bottom = QFormLayout(), QFormLayout()
        top.addRow(tr("Standard"), self.standard)
        bottom.addRow(tr("In force from"), self.applies_from)
        bottom.addRow(tr("Your name"), row(self.name, label(tr("Reason")), self.comment))
        advice = label(
            tr("Check each against your own permit. A ticked tag is watched, and can raise alarms."), wrap=True
        )
        self.lay_out(column(top, self._source, advice, self.limits, self.remarks, grow=self.limits), bottom)
        self.save_button.setEnabled(False)
        self.resize(860, 560)

    def work(self) -> Callable[[], object]:
        states = (self.limits.item(at).checkState() for at in range(self.limits.count()))
        chosen = [
            each for each, state in zip(self._proposal.limits, states, strict=True) if state == Qt.CheckState.Checked
        ]
        signature = signed(self.name.text()), self.comment.text().strip()
        return partial(apply_standard, self.session.workspace, chosen, date_in(self.applies_from), *signature)

    def _propose(self) -> None:
        standard = self._standards[self.standard.currentIndex()]
        self._source.setText(tr(standard.profile.source))
        self._show(Proposal((), ()))
        self.session.load(self, partial(propose_standard, self.session.workspace, standard), self._show)

    def _show(self, proposal: Proposal) -> None:
        self._proposal = proposal
        self.limits.clear()
        for each in proposal.limits:
            text = f"{each.tag.name} · {describe_proposed(each.limit, each.influent)}  ({each.source})"
            item = QListWidgetItem(text, self.limits)
            item.setCheckState(Qt.CheckState.Checked if each.is_suggested else Qt.CheckState.Unchecked)
        set_optional_text(self.remarks, "\n".join(proposal.remarks))
        self.problem.clear()
        self.save_button.setEnabled(bool(proposal.limits))
