"""Explains a forecast point that was clicked, on any screen."""

from PySide6.QtWidgets import QWidget

from engine.domain.forecasts import Forecast
from engine.domain.language import tr
from gui.dialogs.base import Dialog
from gui.drivers.explanation.why_panel import WhyPanel
from gui.widgets.basics import STRETCH, button, column, row


class WaterfallDialog(Dialog):
    def __init__(self, parent: QWidget | None, forecast: Forecast, step: int) -> None:
        title = tr("Why this estimate of {tag}") if forecast.is_estimate else tr("Why this forecast of {tag}")
        super().__init__(parent, title.format(tag=forecast.tag))
        self.resize(1100, 620)
        self.panel = WhyPanel()
        self.panel.show_forecast(forecast, step)
        self.arrange(column(self.panel), row(STRETCH, button(tr("Close"), self.accept)))
