"""Draws what stands behind and around a trend: class bands, limit lines, alarm marks and the "now" line."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from engine.domain.forecasts import Side
from engine.domain.language import tr
from engine.domain.limits import ClassBand, LimitLine
from engine.domain.numbers import format_value
from engine.domain.trends import Trend
from gui.plots.time_axis import time_to_axis, to_axis
from gui.theme import colours, translucent

# Judgements of legibility: the height that a label needs, the opacity that each worse class adds to its band, and the
# number of alarm marks that fit across a plot.
_LABEL_PIXELS = 16
_SHADE_PER_CLASS = 0.022
_MOST_ALARM_MARKS = 300


class Overlays:
    def __init__(self, plot: pg.PlotWidget) -> None:
        self._plot = plot
        self._view = plot.getViewBox()
        self._bands: list[tuple[ClassBand, pg.LinearRegionItem, pg.TextItem]] = []
        self.limit_lines: list[tuple[LimitLine, pg.InfiniteLine]] = []
        self._alarms = {
            measured: self._add(pg.ScatterPlotItem(symbol=symbol, size=10, pen=None, brush=colour))
            for measured, symbol, colour in ((True, "t", colours().alarm), (False, "d", colours().warning))
        }
        self._alarm_times = {True: np.empty(0), False: np.empty(0)}
        self._now = self._add(
            pg.InfiniteLine(
                pen=colours().muted, label=tr("now"), labelOpts={"position": 0.05, "color": colours().muted}
            )
        )
        self._now.hide()
        self._view.sigResized.connect(self.place_labels)

    def show(self, trend: Trend) -> None:
        if trend.bands != tuple(band for band, *_ in self._bands):
            self._show_bands(trend.bands)
        if trend.limits != tuple(limit for limit, _ in self.limit_lines):
            self._show_limits(trend.limits, trend.tag.unit)
        for measured in self._alarms:
            self._alarm_times[measured] = to_axis(mark.time for mark in trend.alarms if mark.measured is measured)
        self._now.setVisible(trend.now is not None)
        if trend.now is not None:
            self._now.setPos(time_to_axis(trend.now))

    def place_labels(self) -> None:
        """Fit the bands, labels and alarm marks to the range in view, and hide those that would overlap."""
        (start, end), (low, high) = self._view.viewRange()
        pixel = (high - low) / max(self._view.height(), 1)
        for band, region, name in self._bands:
            bottom, top = np.clip([band.low, band.high], low, high)
            region.setRegion((bottom, top))
            name.setPos(end, (bottom + top) / 2)
            name.setVisible(bool(top - bottom >= _LABEL_PIXELS * pixel))
        labelled: list[float] = []
        for limit, line in self.limit_lines:
            has_room = low <= limit.value <= high and all(
                abs(limit.value - other) >= _LABEL_PIXELS * pixel for other in labelled
            )
            line.label.setVisible(has_room)
            labelled += [limit.value] * has_room
        for measured, marks in self._alarms.items():
            times = self._alarm_times[measured]
            times = times[(times >= start) & (times <= end)]
            times = times[
                np.unique(((times - start) / (end - start) * _MOST_ALARM_MARKS).round(), return_index=True)[1]
            ]
            marks.setData(times, np.full(len(times), high - 7 * pixel))

    def _show_bands(self, bands: tuple[ClassBand, ...]) -> None:
        for _, *items in self._bands:
            for item in items:
                self._plot.removeItem(item)
        self._bands = []
        for band in bands:
            shade = translucent(colours().text, _SHADE_PER_CLASS * band.rank)
            region = pg.LinearRegionItem(orientation="horizontal", movable=False, brush=shade, pen=pg.mkPen(None))
            region.setZValue(-20)
            name = pg.TextItem(band.label, color=colours().muted, anchor=(1, 0.5))
            self._bands.append((band, self._add(region), self._add(name)))

    def _show_limits(self, limits: tuple[LimitLine, ...], unit: str) -> None:
        for _, line in self.limit_lines:
            self._plot.removeItem(line)
        self.limit_lines = []
        for limit in limits:
            text = f"{limit.label} {'≤' if limit.side is Side.ABOVE else '≥'} {format_value(limit.value, unit)}"
            line = pg.InfiniteLine(
                limit.value,
                angle=0,
                pen=pg.mkPen(colours().muted, style=Qt.PenStyle.DashLine),
                label=text.replace("{", "{{").replace("}", "}}"),  # pyqtgraph takes it as a format string
                labelOpts={"position": 0.0, "color": colours().text, "anchors": [(0, 0.9), (0, 0.9)]},
            )
            self.limit_lines.append((limit, self._add(line)))

    def _add(self, item: pg.GraphicsObject) -> pg.GraphicsObject:
        self._plot.addItem(item, ignoreBounds=True)
        return item
