"""How often history would have alarmed, with better limits on offer when that is most of the time."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QFrame, QVBoxLayout

from engine.alarms.previews import LimitPreview
from engine.alarms.wording import describe_limit, describe_preview
from engine.domain.language import tr
from engine.domain.limits import Limit
from engine.workflows.alarms.limits import preview_limits
from gui.dialogs.saving import SavingDialog
from gui.widgets.basics import label

_MOST_OFFERS = 2


class HistoryPreview(QFrame):
    def __init__(self, dialog: SavingDialog) -> None:
        super().__init__()
        self.setProperty("variant", "card")
        self._session, self._key = dialog.session, dialog.key("trial")
        self._offers: list[Limit] = []
        self.outcome, self._advice = label(wrap=True), label(variant="warning", wrap=True)
        self._advice.setText(tr("This limit is broken most of the time, and one standing alarm can hide real events."))
        self.offer_boxes = [QCheckBox() for _ in range(_MOST_OFFERS)]
        layout = QVBoxLayout(self)
        for each in (self.outcome, self._advice, *self.offer_boxes):
            layout.addWidget(each)
        self.say("")

    @property
    def accepted_offers(self) -> list[Limit]:
        return [offer for offer, box in zip(self._offers, self.offer_boxes, strict=False) if box.isChecked()]

    def say(self, text: str) -> None:
        self._session.abandon(self._key)
        self._show_offers([])
        self.outcome.setText(text)
        self.setVisible(bool(text))

    def try_out(self, limits: Sequence[Limit]) -> None:
        self.say(tr("Trying it on history…"))
        self._session.run(
            "",
            lambda _: preview_limits(self._session.workspace, limits),
            self._show,
            key=self._key,
            on_error=lambda failure: self.say(str(failure)),
        )

    def _show(self, previews: Sequence[LimitPreview]) -> None:
        lines = [line for each in previews for line in (describe_limit(each.limit), describe_preview(each))]
        if any(each.breaks_now for each in previews):
            lines.append(tr("It is broken at the last reading, so it will raise an alarm."))
        self.outcome.setText("\n".join(lines))
        self._show_offers([offer for each in previews for offer in each.offers][:_MOST_OFFERS])

    def _show_offers(self, offers: Sequence[LimitPreview]) -> None:
        self._offers = [offer.limit for offer in offers]
        self._advice.setVisible(bool(offers))
        for index, box in enumerate(self.offer_boxes):
            box.setVisible(index < len(offers))
        for offer, box in zip(offers, self.offer_boxes, strict=False):
            text = tr("Add {limit}", limit=describe_limit(offer.limit))
            box.setText(f"{text}\n{describe_preview(offer)}".replace("&", "&&"))
