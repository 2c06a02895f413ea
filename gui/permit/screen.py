"""The Permit screen answers: will we pass this day, month and year, and how much room is left?"""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea

from engine.domain.display.style import SYMBOLS
from engine.domain.language import tr
from engine.domain.watching.alarms import AlarmKind
from engine.service.events import Change
from engine.workflows.permits.standings import Standing, standings, summarise_standings
from gui.alarms.limits.standard_dialog import StandardDialog
from gui.alarms.limits.tab import LimitsDialog
from gui.permit.bars import PermitBars
from gui.permit.details import LimitDetails
from gui.reports.dialog import ReportDialog
from gui.screen import Screen
from gui.session import PlantSession
from gui.widgets.basics import Card, button, column, panel, row
from gui.widgets.elided_label import ElidedLabel
from gui.widgets.empty_state import EmptyStateStack


class PermitScreen(Screen):
    depends_on = Change.READINGS | Change.TAGS | Change.LIMITS | Change.FORECASTS | Change.ALARMS

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self._standings: Sequence[Standing] = ()
        self._limit_id = self._wanted_tag_id = 0
        self._reload = session.reloader(lambda _: standings(session.workspace, every_limit=True), self._show)
        self.headline = ElidedLabel(variant="heading", lines=2)
        self.bars, self.details = PermitBars(whole_plant=True), LimitDetails(session)
        self.bars.chosen.connect(self._choose)
        self.standard_button = button(tr("Apply a standard…"), lambda: StandardDialog(session, self).open())
        self.limits_button = button(tr("Limits…"), lambda: LimitsDialog(session, self).open())
        self.report_button = button(
            tr("Compliance report…"), lambda: ReportDialog(session, self, compliance=True).open(), primary=True
        )

        scrolled = QScrollArea(widgetResizable=True)
        scrolled.setFrameShape(QFrame.Shape.NoFrame)
        scrolled.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scrolled.setWidget(self.bars)
        for widget in (self.bars, scrolled.viewport()):
            widget.setAutoFillBackground(False)
        card = Card()
        card.setLayout(column(scrolled))
        self.pages = EmptyStateStack(panel(row(card, self.details, grow={card: 1, self.details: 2}, margins=False)))
        top = row(self.headline, self.standard_button, self.limits_button, self.report_button, grow=self.headline)
        self.setLayout(column(top, self.pages, grow=self.pages))

    def refresh(self) -> None:
        self._reload.request()

    def show_tag(self, tag_id: int) -> None:
        self._wanted_tag_id = tag_id
        self.note_change(self.depends_on)

    def _show(self, found: Sequence[Standing]) -> None:
        self._standings = found = sorted(found, key=_gravity)
        advice = tr("No limits yet. Apply a standard, or add the limits of your permit under Limits.")
        self.pages.show_content_if(found, advice)
        self.report_button.setEnabled(bool(found))
        sentence, kind = summarise_standings(found) if found else ("", None)
        self.headline.setText(f"{SYMBOLS[kind]} {sentence}" if kind else sentence)
        wanted = [each for each in found if each.tag.id == self._wanted_tag_id] or found
        self._wanted_tag_id = 0
        first = min(wanted, key=lambda each: each.limit.id != self._limit_id, default=None)
        self._choose(first.limit.id if first else 0)

    def _choose(self, limit_id: int) -> None:
        self._limit_id = limit_id
        self.bars.show_standings(self._standings, limit_id)
        for standing in self._standings:
            if standing.limit.id == limit_id:
                self.details.show_standing(standing)


def _gravity(standing: Standing) -> int:
    """Give a key that sorts breaches first, then risks and unknowns, and last what complies."""
    return [*AlarmKind, None].index(standing.kind)
