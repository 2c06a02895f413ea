"""Explains a tag's latest forecast, for the operator."""

from functools import cached_property

from PySide6.QtWidgets import QCheckBox

from engine.domain.language import tr
from engine.service.events import Change
from engine.workflows.forecasts.explaining import CurrentForecast, current_explanations
from gui.drivers.explanation.why_panel import WhyPanel
from gui.session import PlantSession
from gui.tabs import TagTab
from gui.widgets.basics import button, column, label, panel, set_optional_text
from gui.widgets.empty_state import EmptyStateStack


class WhyTab(TagTab):
    depends_on = TagTab.depends_on | Change.FORECASTS

    def __init__(self, session: PlantSession) -> None:
        super().__init__(session)
        self.cautions = label(variant="fault", wrap=True)
        self.estimate = QCheckBox(tr("Explain the estimate of its value now instead"))
        self.estimate.clicked.connect(lambda: self.refresh())
        self._content = column(self.cautions, self.estimate, margins=False)
        overview = button(tr("Go to Overview"), lambda: session.screen_wanted.emit("overview", None))
        self.pages = EmptyStateStack(panel(self._content), overview)
        self.setLayout(column(self.pages))

    @cached_property
    def panel(self) -> WhyPanel:
        """Built with the first forecast, since its plots and the screen together would stall the window."""
        return WhyPanel()

    def refresh(self) -> None:
        workspace, tag_id = self.session.workspace, self.tag_id
        self.session.load(self, lambda: current_explanations(workspace, tag_id), self._show)

    def _show(self, current: list[CurrentForecast]) -> None:
        if not current:
            self.pages.show_advice(
                tr("This tag has no forecast yet. Watch it on the Overview, or see there what it is waiting for.")
            )
            return
        if self._content.indexOf(self.panel) < 0:
            # Building the plots took this turn of the event loop, so they are filled in another.
            self._content.insertWidget(1, self.panel)
            self.refresh()
            return
        self.estimate.setVisible(len(current) > 1)
        shown = current[-1 if self.estimate.isChecked() else 0]
        set_optional_text(self.cautions, " ".join(shown.cautions))
        self.panel.show_forecast(shown.forecast, self._step_to_show(shown))
        self.pages.show_content()

    def _step_to_show(self, shown: CurrentForecast) -> int:
        """Return the step of the time that the operator was looking at, if the new forecast still covers it."""
        before, after = self.panel.forecast, shown.forecast
        time = before.times[self.panel.points.currentIndex()] if before and before.tag == after.tag else None
        return after.times.index(time) if time in after.times else shown.step
