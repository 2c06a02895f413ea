"""Draws one backtest against what came true: over time, as a scatter, and as residuals."""

from datetime import tzinfo

import numpy as np
import pyqtgraph as pg

from engine.domain.display.numbers import format_number, format_value
from engine.domain.durations import describe_duration
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.forecasting.studies.results import PlotPoints
from gui.plots.chart import Chart
from gui.plots.plot import with_unit
from gui.plots.time_axis import TimeAxis, to_axis
from gui.theme import colours, translucent

# How many points the replay opens on: by judgement, few enough to see each rise and fall.
_POINTS_IN_VIEW = 180


class ReplayPlot(Chart):
    """Draws forecasts over the readings. It opens on the latest stretch, and dragging goes back in time."""

    def __init__(self) -> None:
        super().__init__(TimeAxis())
        self.setMouseEnabled(x=True)
        self.getViewBox().setAutoVisible(y=True)

    def show_points(self, points: PlotPoints, tag: Tag, zone: tzinfo) -> None:
        self.restart("", tag.label)
        if not points.observed:
            return
        seconds = to_axis(points.times.tz_convert(zone))
        strides = np.diff(seconds)
        gaps = np.flatnonzero(strides > 3 * (np.median(strides) if len(strides) else 0)) + 1
        x = np.insert(seconds, gaps, seconds[gaps])
        observed, forecast = (np.insert(values, gaps, np.nan) for values in (points.observed, points.forecast))
        band = translucent(colours().accent, 0.18)
        for stretch in np.split(np.arange(len(seconds)), gaps):  # one filling would be drawn across the gaps
            self.shade(seconds[stretch], np.take(points.lower, stretch), np.take(points.upper, stretch), band)
        self.draw(x, observed, colours().reading, tr("What happened"))
        name = tr("Forecast made {ahead} before", ahead=describe_duration(points.ahead))
        self.draw(x, forecast, colours().accent, name, dashed=True)
        self.dots([], [], band, tr("Its 90 % band"), symbol="s", size=12)
        self.setXRange(seconds[-_POINTS_IN_VIEW:][0], seconds[-1], padding=0.01)


class AgreementPlot(Chart):
    """Draws predicted against observed values, with the band that holds 95 % of the residuals."""

    def show_points(self, name: str, points: PlotPoints, tag: Tag) -> None:
        self.restart(with_unit(tr("Observed"), tag.unit), with_unit(tr("Predicted"), tag.unit))
        if not points.observed:
            return
        low, high = points.residual_band
        ends, band = np.array([min(points.observed), max(points.observed)]), translucent(colours().accent, 0.15)
        self.shade(ends, ends + low, ends + high, band)
        self.draw(ends, ends, colours().muted, tr("Perfect agreement"), dashed=True)
        self.dots(points.observed, points.forecast, translucent(colours().reading, 0.6), name)
        self.dots([], [], band, _describe_band(points, tag), symbol="s", size=12)


class ResidualPlot(Chart):
    def __init__(self) -> None:
        super().__init__(TimeAxis())
        self.setMouseEnabled(x=True)

    def show_points(self, name: str, points: PlotPoints, tag: Tag, zone: tzinfo) -> None:
        self.restart("", with_unit(tr("Predicted less observed"), tag.unit))
        if not points.observed:
            return
        seconds = to_axis(points.times.tz_convert(zone))
        (low, high), band = points.residual_band, translucent(colours().accent, 0.15)
        self.shade(seconds[[0, -1]], [low, low], [high, high], band)
        self.addItem(pg.InfiniteLine(0, angle=0, pen=colours().muted))
        self.dots(seconds, points.residuals, translucent(colours().reading, 0.7), name)
        self.dots([], [], band, _describe_band(points, tag), symbol="s", size=12)


def _describe_band(points: PlotPoints, tag: Tag) -> str:
    low, high = points.residual_band
    return tr("95 % of residuals: {low} to {high}", low=format_number(low), high=format_value(high, tag.unit))
