"""Shows how often a limit would have alarmed in the past, while it is being set."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox

from engine.alarms.previews import LimitPreview
from engine.alarms.wording.limits import describe_limit, describe_preview
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.watching.limits import Limit
from engine.workflows.alarms.limits import preview_limits
from gui.dialogs.saving import SavingDialog
from gui.widgets.basics import Card, column, label

_MOST_OFFERS = 2
# The pause after a keystroke before history is tried: by judgement, longer than that between two digits.
_TYPING_PAUSE_MS = 350


class HistoryPreview(Card):
    """Tries the limits that `read_limits` returns, and offers others if they are broken most of the time."""

    def __init__(self, dialog: SavingDialog, read_limits: Callable[[], Sequence[Limit]]) -> None:
        super().__init__()
        self._session, self._read_limits = dialog.session, read_limits
        self._offers: list[Limit] = []
        self._pause = QTimer(self, interval=_TYPING_PAUSE_MS, singleShot=True)
        self._pause.timeout.connect(self.refresh)
        dialog.finished.connect(self._stop)
        self.outcome, self._advice = label(wrap=True), label(variant="warning", wrap=True)
        self._advice.setText(tr("This limit is broken most of the time, and one standing alarm can hide real events."))
        self.offer_boxes = [QCheckBox() for _ in range(_MOST_OFFERS)]
        self.setLayout(column(self.outcome, self._advice, *self.offer_boxes))
        self._show_text("")

    @property
    def accepted_offers(self) -> list[Limit]:
        return [offer for offer, box in zip(self._offers, self.offer_boxes, strict=False) if box.isChecked()]

    def refresh(self) -> None:
        """Try the dialog's limits on history, or say what is wrong with them."""
        try:
            limits = self._read_limits()
        except ClearwellError as refusal:
            self._show_text(str(refusal))
            return
        self._show_text(tr("Trying it on history…") if limits else "")
        if limits:
            self._session.run(
                "",
                lambda _: preview_limits(self._session.workspace, limits),
                self._show,
                key=self,
                on_error=lambda failure: self._show_text(str(failure)),
            )

    def refresh_after_typing(self) -> None:
        self._pause.start()

    def _stop(self) -> None:
        self._pause.stop()
        self._session.abandon(self)

    def _show_text(self, text: str) -> None:
        self._session.abandon(self)
        self._show_offers([])
        self.outcome.setText(text)
        self.setVisible(bool(text))

    def _show(self, previews: Sequence[LimitPreview]) -> None:
        lines: list[str] = []
        for each in previews:
            lines += describe_limit(each.limit), describe_preview(each)
            if each.breaks_now:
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
