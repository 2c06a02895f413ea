"""Shows how the chosen tag stands against each of its limits."""

from collections.abc import Callable, Sequence

from engine.domain.display.style import GAP
from engine.domain.language import tr
from engine.workflows.permits.standings import Standing
from gui.permit.bars import PermitBars
from gui.widgets.basics import STRETCH, TitledCard, button, column, label, panel, row


class PermitCard(TitledCard):
    def __init__(self, edit_limits: Callable[[], object]) -> None:
        self.bars = PermitBars()
        self.bars.layout().setSpacing(GAP)  # type: ignore[union-attr]
        advice = label(tr("No limit is in force for this tag."), "muted", wrap=True)
        self.none_set = panel(column(advice, row(button(tr("Limits…"), edit_limits), STRETCH), margins=False))
        super().__init__(tr("Permit"), self.bars, self.none_set, STRETCH)
        self.show_standings(None)

    def show_standings(self, standings: Sequence[Standing] | None) -> None:
        """Show a bar for each limit, or for None nothing at all, while they are not known."""
        self.bars.show_standings(standings or ())
        self.bars.setVisible(bool(standings))
        self.none_set.setVisible(standings is not None and not standings)
