"""Draws one tag's lines in a plot that may hold several tags."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import Qt

from engine.alarms.wording.names import amount
from engine.domain.clock import format_time
from engine.domain.display.numbers import format_number, format_value
from engine.domain.display.trends import Trend
from engine.domain.forecasts import Forecast
from engine.domain.language import tr
from gui.plots.forecast_band import ForecastBand
from gui.plots.line import DownsampledLine, line_pen
from gui.plots.time_axis import from_axis, to_axis
from gui.theme import colours, translucent

EARLIER_OPACITY, MEAN_OPACITY, MEAN_WIDTH = 0.35, 0.6, 3
_DIGITS = 5
_SAME_TIME_SECONDS = 1800  # a judgement: an earlier reading this near is read out as that of the same time


class ReadOut(NamedTuple):
    value: str
    about: str
    """Its time, and what it is if not a reading."""


class TrendLayer:
    """A tag's readings and all that goes with them, in one `colour`, or for "" in the colours of a tag shown alone."""

    trend: Trend

    def __init__(self, view: pg.ViewBox, colour: str, on_forecast_click: Callable[[Forecast, int], object]) -> None:
        self.view, self.colour = view, colour
        ink, accent, dashed = colour or colours().reading, colour or colours().accent, Qt.PenStyle.DashLine
        # By the trend's field, from the back to the front. Most tags have few, so each is made when first needed.
        self._makers: dict[str, Callable[[], DownsampledLine]] = {
            "earlier": partial(DownsampledLine, view, translucent(ink, EARLIER_OPACITY)),
            "past_forecasts": partial(DownsampledLine, view, accent, style=dashed),
            "estimates": partial(DownsampledLine, view, colours().series[1], style=dashed),
            "ahead": partial(DownsampledLine, view, ink, style=Qt.PenStyle.DotLine),
            "readings": partial(DownsampledLine, view, ink),
            "flagged": partial(DownsampledLine, view, colours().fault, mark="x"),
        }
        self.lines: dict[str, DownsampledLine] = {}
        self.band: ForecastBand | None = None
        self._make_band = partial(ForecastBand, view, on_forecast_click, accent)
        self.means = pg.PlotCurveItem(pen=line_pen(translucent(ink, MEAN_OPACITY), MEAN_WIDTH))
        view.addItem(self.means, ignoreBounds=True)
        self._periods = np.empty((0, 3))

    def show(self, trend: Trend) -> None:
        self.trend = trend
        for depth, (field, make) in enumerate(self._makers.items(), start=1):
            series = getattr(trend, field)
            if field not in self.lines and (series or field == "readings"):
                self.lines[field] = make()
                for item in self.lines[field].items:
                    item.setZValue(depth)
            if field in self.lines:
                self.lines[field].series = series
        if self.band or trend.forecast or trend.estimate:
            self.band = self.band or self._make_band()
            self.band.show(trend.forecast, trend.estimate, trend.forecast_start())
        means = trend.means
        self._periods = (
            np.column_stack([to_axis(means.starts), to_axis(means.ends), means.values]) if means else np.empty((0, 3))
        )

    def draw(self, start: float, end: float) -> np.ndarray:
        """Redraw the stretch between two positions on the time axis, and return every value in view."""
        periods = self._periods[(self._periods[:, 1] >= start) & (self._periods[:, 0] <= end)]
        self.means.setData(np.clip(periods[:, :2], start, end).ravel(), np.repeat(periods[:, 2], 2), connect="pairs")
        values = [periods[:, 2], *(line.draw(start, end) for line in self.lines.values())]
        return np.concatenate([*values, self.band.values_between(start, end)] if self.band else values)

    def remove(self) -> None:
        parts: list[DownsampledLine | ForecastBand] = [*self.lines.values(), *([self.band] if self.band else [])]
        for item in (self.means, *(item for part in parts for item in part.items)):
            self.view.removeItem(item)

    def pixel_of(self, value: float) -> float:
        """Return how far below the top of the plot a value lies."""
        low, high = self.view.viewRange()[1]
        return (high - value) / (high - low) * self.view.height()

    def read_out(self, x: float) -> ReadOut:
        """Describe the reading, the forecast point or the value known in advance that is nearest to `x`."""
        trend, nearest = self.trend, list[tuple[float, ReadOut]]()
        for series, kind in ((trend.readings, ""), (trend.ahead, tr("Known in advance"))):
            if series:
                at = series.nearest(x)
                about = (
                    "" if kind else self._describe_earlier(series.seconds[at]),  # first, as a legend cuts the end
                    self._when(from_axis(series.stated_seconds[at])),
                    kind,
                )
                value = amount(series.values[at], trend.tag.unit, _DIGITS)
                nearest.append((abs(series.seconds[at] - x), ReadOut(value, " · ".join(filter(None, about)))))
        for forecast in filter(None, (trend.forecast, trend.estimate)):
            distances = np.abs(to_axis(forecast.times) - x)
            nearest.append((distances.min(), self._describe_point(forecast, int(distances.argmin()))))
        return min(nearest, key=lambda each: each[0])[1] if nearest else ReadOut("", "")

    def read_out_last(self) -> ReadOut:
        """Describe the last reading in view."""
        (start, end), seconds = self.view.viewRange()[0], self.trend.readings.seconds
        at = int(np.searchsorted(seconds, end, "right")) - 1
        if at < 0 or seconds[at] < start:
            return ReadOut("", tr("No readings in this time"))
        return self.read_out(seconds[at])

    def _describe_earlier(self, second: float) -> str:
        earlier = self.trend.earlier
        if not earlier or abs(earlier.seconds[at := earlier.nearest(second)] - second) > _SAME_TIME_SECONDS:
            return ""
        return tr("before: {value}", value=amount(earlier.values[at], "", _DIGITS))

    def _describe_point(self, forecast: Forecast, step: int) -> ReadOut:
        values = {
            "time": self._when(forecast.times[step]),
            "lower": format_number(forecast.lower[step]),
            "upper": format_number(forecast.upper[step]),
        }
        about = (
            tr("estimate for {time} ({lower} to {upper})", **values)
            if forecast.is_estimate
            else tr("forecast for {time} ({lower} to {upper})", **values)
        )
        return ReadOut(f"≈ {format_value(forecast.median[step], forecast.unit)}", about)

    def _when(self, time: pd.Timestamp) -> str:
        """Write a time of this year without its year, to leave room in a legend."""
        return f"{time:%m-%d %H:%M}" if self.trend.now and time.year == self.trend.now.year else format_time(time)
