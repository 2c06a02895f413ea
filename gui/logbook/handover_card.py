"""Shows this shift so far and the earlier handovers, and takes the two shifts' signatures."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from engine.domain.language import tr
from engine.domain.logbook.handovers import TOPICS, Handover
from engine.service.events import Change
from engine.workflows.logbook.gathering import draft_handover
from engine.workflows.logbook.handovers import give_handover, list_handovers, take_handover
from gui.dialogs.saving import FormDialog
from gui.dialogs.signing import SignerField
from gui.logbook.page import Page
from gui.screen import Screen
from gui.session import PlantSession
from gui.widgets.basics import STRETCH, Card, button, column, drop_down, label, row, set_variant

_MOST_LISTED = 100  # a month of three shifts a day; `clearwell notes handover` shows any


class HandoverCard(Screen):
    """Opens on the handover that waits to be signed for, if one does."""

    depends_on = Change.NOTES | Change.ALARMS | Change.LIMITS | Change.TAGS

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._handovers: Sequence[Handover] = ()
        """The draft, and then the signed ones, the newest first."""
        self._drawn: object = None
        self.picker, self.state, self.page = drop_down(on_pick=self._draw, letters=20), label(wrap=True), Page()
        self.give = button(tr("Hand over…"), self._give)
        self.take = button(tr("Sign for it…"), self._take, primary=True)
        for each in (self.give, self.take):
            each.hide()
        top = row(label(tr("Handover"), "heading"), self.picker, grow=self.picker)
        card = Card()
        card.setLayout(column(top, self.state, self.page, row(STRETCH, self.give, self.take), grow=self.page))
        self.setLayout(column(card, margins=False))
        workspace = session.workspace
        self._reload = session.reloader(
            lambda _: [draft_handover(workspace), *list_handovers(workspace, _MOST_LISTED)], self._show
        )

    @property
    def shown(self) -> Handover:
        return self._handovers[self.picker.currentIndex()]

    def refresh(self) -> None:
        self._reload.request()

    def _show(self, handovers: list[Handover]) -> None:
        has_news = handovers[1:] != self._handovers[1:] or not self._handovers
        self._handovers = handovers
        if has_news:  # or each live update would close the list under the user's hand
            with QSignalBlocker(self.picker):
                self.picker.clear()
                self.picker.addItems([tr("This shift so far"), *(each.when for each in handovers[1:])])
                self.picker.setCurrentIndex(1 if handovers[1:] and not handovers[1].taken else 0)
        self._draw()

    def _draw(self) -> None:
        shown = self.shown
        is_waiting = self.picker.currentIndex() == 1 and not shown.taken
        self.give.setVisible(not shown.given)
        self.take.setVisible(is_waiting)
        if is_waiting:
            self.state.setText(tr("It waits for the next shift to read it and sign."))
        elif shown.given and not shown.taken:
            self.state.setText(tr("Nobody signed for it, so the next handover includes it."))
        else:
            self.state.setText(shown.when)
        set_variant(self.state, "strong" if is_waiting else "muted")
        if self._drawn != (shown.items, shown.signatures):  # redrawing would drop what the reader has selected
            self._drawn = shown.items, shown.signatures
            _write(self.page, shown)

    def _give(self) -> None:
        """Sign a fresh draft, which the dialog shows, since more may have happened while this one was on screen."""
        load = partial(draft_handover, self.session.workspace)
        self.session.load(self.give, load, lambda draft: HandoverDialog(self.session, self, draft).open())

    def _take(self) -> None:
        HandoverDialog(self.session, self, self.shown).open()


class HandoverDialog(FormDialog):
    """Shows a handover as it will be signed: a draft by the shift that leaves, and any other by the one that comes."""

    changes = Change.NOTES

    def __init__(self, session: PlantSession, parent: QWidget, handover: Handover) -> None:
        action = tr("Sign for it") if handover.given else tr("Hand over")
        super().__init__(session, parent, f"{tr('Handover')} · {handover.when}", action)
        self._handover = handover
        self.page, self.message, self.name = Page(), QPlainTextEdit(tabChangesFocus=True), SignerField(self)
        self.message.setMaximumHeight(4 * self.fontMetrics().lineSpacing())
        _write(self.page, handover)
        self.form.addRow(self.page)
        self.form.addRow(tr("Comment") if handover.given else tr("For the next shift"), self.message)
        self.form.addRow(tr("Your name"), self.name)
        if handover.given:
            self.name.clear()  # it would be the name of whoever has just left
            self.add_hint(tr("Signing says that you have read it. It acknowledges no alarm."))
        (self.name if handover.given else self.message).setFocus()
        self.resize(680, 560)

    def work(self) -> Callable[[], object]:
        workspace, signature = self.session.workspace, (self.name.text(), self.message.toPlainText())
        if self._handover.given:
            return partial(take_handover, workspace, self._handover.id, *signature)
        return partial(give_handover, workspace, self._handover, *signature)


def _write(page: Page, handover: Handover) -> None:
    with page.rewritten():
        for sentence, message in handover.signatures:
            page.add_item(message, sentence)
        for topic, items in handover.sections:
            page.add_heading(tr(TOPICS[topic]))
            for item in items:
                page.add_item(item.text, item.detail, item.kind)
            if not items:
                page.add_item("", tr("None"))
