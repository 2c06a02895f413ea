"""Draws a trend with its limits and forecast as vector shapes. Sizes are in points, and chosen by eye."""

import numpy as np
import pandas as pd
from reportlab.graphics.shapes import Circle, Drawing, Line, Polygon, PolyLine, Rect, String
from reportlab.lib.colors import Color, HexColor
from reportlab.pdfbase.pdfmetrics import stringWidth

from engine.domain.language import tr
from engine.reports import colours
from engine.reports.axes import time_ticks, value_ticks
from engine.reports.document import ReportChart

_HEIGHT = 190
_LEFT, _BOTTOM, _TOP = 38, 16, 20
_NARROWEST_GUTTER, _WIDEST_GUTTER = 24, 160
_TEXT_SIZE = 7
_LIMIT_DASHES, _FORECAST_DASHES = [5, 3], [2, 1.5]


def colour(code: str) -> Color:
    return HexColor(f"#{code}")


class TrendDrawing(Drawing):
    def __init__(self, chart: ReportChart, width: float, font: str) -> None:
        super().__init__(width, _HEIGHT)
        self._chart, self._font, self._ticks = chart, font, value_ticks(chart)
        self._limits = [line for line in chart.limits if self._ticks[0] <= line.value <= self._ticks[-1]]
        widest_label = max((stringWidth(line.label, font, _TEXT_SIZE) for line in self._limits), default=0)
        self._right = width - float(np.clip(widest_label + 4, _NARROWEST_GUTTER, _WIDEST_GUTTER))
        self._draw_band()
        self._draw_axes()
        self._draw_limits()
        self._draw_lines()
        self._draw_key()

    def _x(self, time: pd.Timestamp | pd.Index) -> np.ndarray:
        share = (time - self._chart.start) / (self._chart.end - self._chart.start)
        return _LEFT + (self._right - _LEFT) * np.asarray(share)

    def _y(self, value: float | pd.Series) -> np.ndarray:
        return np.asarray(np.interp(value, [self._ticks[0], self._ticks[-1]], [_BOTTOM, _HEIGHT - _TOP]))

    def _points(self, series: pd.Series) -> list[float]:
        return np.column_stack([self._x(series.index), self._y(series)]).ravel().tolist()

    def _label(self, x: float, y: float, text: str, anchor: str = "start", ink: str = colours.MUTED) -> String:
        label = String(x, y, text, fontName=self._font, fontSize=_TEXT_SIZE, textAnchor=anchor, fillColor=colour(ink))
        self.add(label)
        return label

    def _draw_band(self) -> None:
        forecast = self._chart.forecast
        if len(forecast):
            outline = pd.concat([forecast["upper"], forecast["lower"].iloc[::-1]])
            self.add(Polygon(self._points(outline), fillColor=colour(colours.FORECAST_BAND), strokeColor=None))

    def _draw_axes(self) -> None:
        rule = {"strokeColor": colour(colours.RULE), "strokeWidth": 0.4}
        for value in self._ticks:
            y = float(self._y(value))
            self.add(Line(_LEFT, y, self._right, y, **rule))
            self._label(_LEFT - 4, y - 2.5, f"{value:.9g}", "end")
        self._label(_LEFT - 4, _HEIGHT - 9, self._chart.unit, "end")
        times, step = time_ticks(self._chart)
        pattern = "%m-%d %H:%M" if step < pd.Timedelta(days=1) else "%Y-%m-%d"
        for time in times:
            x = float(self._x(time))
            self.add(Line(x, _BOTTOM - 3, x, _HEIGHT - _TOP, **rule))
            self._label(x, _BOTTOM - 11, time.strftime(pattern), "middle")

    def _draw_limits(self) -> None:
        """Draw the limits, named beside the plot where they hide no reading. Names that would collide move up."""
        ink, label_y = colour(colours.LIMIT), 0.0
        for line in sorted(self._limits, key=lambda line: line.value):
            y = float(self._y(line.value))
            self.add(Line(_LEFT, y, self._right, y, strokeColor=ink, strokeWidth=0.7, strokeDashArray=_LIMIT_DASHES))
            label_y = max(y - 2.5, label_y + _TEXT_SIZE)
            self._label(self._right + 4, label_y, line.label, ink=colours.LIMIT)

    def _draw_lines(self) -> None:
        readings, ink = self._chart.readings, colour(colours.INK)
        for _, stretch in readings.dropna().groupby(readings.isna().cumsum()[readings.notna()].to_numpy()):
            points = self._points(stretch)
            if len(stretch) == 1:
                self.add(Circle(*points, 1.3, fillColor=ink, strokeColor=None))
            else:
                self.add(PolyLine(points, strokeColor=ink, strokeWidth=0.8, strokeLineJoin=1))
        if len(self._chart.forecast):
            points = self._points(self._chart.forecast["median"])
            self.add(PolyLine(points, strokeColor=colour(colours.FORECAST), strokeDashArray=_FORECAST_DASHES))

    def _draw_key(self) -> None:
        entries: list[tuple[str, str, list[float] | None]] = [(tr("Readings"), colours.INK, None)]
        if len(self._chart.forecast):
            entries.append((tr("Forecast, with its 90 % interval"), colours.FORECAST, list(_FORECAST_DASHES)))
        x, y = _LEFT + 8.0, _HEIGHT - 9
        for text, ink, dashes in entries:
            if dashes:
                self.add(Rect(x, y - 1, 14, 7, fillColor=colour(colours.FORECAST_BAND), strokeColor=None))
            self.add(Line(x, y + 2.5, x + 14, y + 2.5, strokeColor=colour(ink), strokeDashArray=dashes))
            x = self._label(x + 18, y, text).getEast() + 12
