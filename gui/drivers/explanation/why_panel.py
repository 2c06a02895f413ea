"""Explains the chosen point of a forecast, in a sentence and a waterfall."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from engine.domain.clock import format_time
from engine.domain.display.numbers import format_value
from engine.domain.durations import describe_duration
from engine.domain.forecasts import Forecast
from engine.domain.language import tr
from engine.explanation.waterfall import waterfall
from engine.workflows.forecasts.headlines import describe_point
from gui.drivers.explanation.waterfall_plot import WaterfallPlot
from gui.plots.forecast_band import ForecastBand
from gui.plots.line import limit_pen
from gui.plots.plot import Plot
from gui.plots.time_axis import TimeAxis, time_to_axis
from gui.theme import colours
from gui.widgets.basics import column, drop_down, row
from gui.widgets.elided_label import ElidedLabel

_STRIP_HEIGHT = 106


class WhyPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.forecast: Forecast | None = None
        self.points = drop_down()
        self.points.activated.connect(self._show_point)
        self.figures = ElidedLabel(lines=2)
        self.sentence = ElidedLabel(variant="strong", lines=2)
        self.summary = ElidedLabel(variant="muted", lines=2)
        self.waterfall = WaterfallPlot()
        self.strip = Plot(x_axis=TimeAxis())
        self.strip.setFixedHeight(_STRIP_HEIGHT)
        self.strip.getPlotItem().layout.setContentsMargins(1, 8, 1, 1)  # room for the top figure of the axis
        self.strip.setMouseEnabled(x=False, y=False)
        self.strip.setToolTip(tr("Click a point to see why."))
        self.band = ForecastBand(self.strip, lambda _, step: self._show_point(step))
        self._ring = pg.ScatterPlotItem(size=15, pen=pg.mkPen(colours().text, width=2), brush=None)
        self._limit = pg.InfiniteLine(angle=0)
        for item in (self._ring, self._limit):
            self.strip.addItem(item, ignoreBounds=True)

        parts = (
            self.sentence,
            row(self.points, self.figures, grow=self.figures),
            self.strip,
            self.waterfall,
            self.summary,
        )
        self.setLayout(column(*parts, grow=self.waterfall, margins=False))

    def show_forecast(self, forecast: Forecast, step: int) -> None:
        self.forecast = forecast
        self.points.clear()
        for time in forecast.times:
            ahead = tr("{time}, {span} ahead", time=format_time(time), span=describe_duration(time - forecast.origin))
            self.points.addItem(format_time(time) if forecast.is_estimate else ahead)
        self.strip.setVisible(len(forecast.times) > 1)
        self.band.show(forecast, None)
        self.strip.set_labels(y_label=forecast.unit)
        self.strip.setXRange(time_to_axis(forecast.origin), time_to_axis(forecast.times[-1]), padding=0.03)
        self._show_point(step)

    def _show_point(self, step: int) -> None:
        assert self.forecast is not None
        shown = waterfall(self.forecast, step)
        self.points.setCurrentIndex(step)
        self._ring.setData([time_to_axis(shown.time)], [shown.total])
        extent = [*self.forecast.lower, *self.forecast.upper, self.forecast.last_value]
        self._limit.setVisible(shown.limit is not None)
        if shown.limit:
            self._limit.setPos(shown.limit.value)
            self._limit.setPen(limit_pen(on_mean=bool(shown.limit.averaging)))
            extent.append(shown.limit.value)
        self.strip.setYRange(np.nanmin(extent), np.nanmax(extent), padding=0.1)
        self.figures.setText(f"{_figures(self.forecast, step)} {shown.margin}".strip())
        self.sentence.setText(shown.sentence)
        self.summary.setText(shown.summary)
        self.waterfall.show_waterfall(shown)


def _figures(forecast: Forecast, step: int) -> str:
    values = describe_point(forecast, step)
    if forecast.is_estimate:
        return tr("Estimate {value} ({lower} to {upper}), not a measurement.", **values)
    last = format_value(forecast.last_value, forecast.unit)
    return tr("From a last reading of {last}, the forecast is {value} ({lower} to {upper}).", last=last, **values)
