"""The explanation that opens when a forecast point is clicked, on any screen."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from engine.domain.forecasts import Forecast
from engine.domain.language import tr
from gui.drivers.explanation.why_panel import WhyPanel
from gui.widgets.basics import STRETCH, button, row


class WaterfallDialog(QDialog):
    def __init__(self, parent: QWidget | None, forecast: Forecast, step: int) -> None:
        super().__init__(parent)
        title = tr("Why this estimate of {tag}") if forecast.is_estimate else tr("Why this forecast of {tag}")
        self.setWindowTitle(title.format(tag=forecast.tag))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(980, 600)
        self.panel = WhyPanel()
        self.panel.show_forecast(forecast, step)
        layout = QVBoxLayout(self)
        layout.addWidget(self.panel)
        layout.addLayout(row(STRETCH, button(tr("Close"), self.accept)))
