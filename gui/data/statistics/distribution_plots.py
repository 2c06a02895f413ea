"""Draws a histogram and box plots."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg

from engine.cleaning.statistics import BoxSummary, TagStatistics
from engine.domain.language import tr
from gui.plots.static_plot import StaticPlot
from gui.theme import colours, translucent

# The axis ends at this many standard deviations: a judgement, so that one wild reading cannot flatten every box.
_WIDEST_Z = 8


class Histogram(StaticPlot):
    """Draws one tag's histogram, with its box plot beneath the bars on the same scale."""

    def show_description(self, description: TagStatistics) -> None:
        self.clear()
        counts, edges = description.bin_counts, description.bin_edges
        fill = translucent(colours().accent, 0.55)
        self.addItem(pg.BarGraphItem(x0=edges[:-1], x1=edges[1:], height=counts, brush=fill, pen=colours().panel))
        tallest = float(counts.max())
        _draw_box(self, description.box, -0.09 * tallest, 0.08 * tallest)
        ticks = self.getAxis("left").tickValues(0, tallest, 300)[0][1]
        self.getAxis("left").setTicks([[(tick, f"{tick:,.0f}") for tick in ticks if tick >= 0 and tick % 1 == 0]])
        self.setRange(xRange=(edges[0], edges[-1]), yRange=(-0.15 * tallest, tallest))
        self.set_labels(description.tag.label, tr("Readings"))
        if hidden := description.count - int(counts.sum()):
            self.write(tr("Far outside this range: {count}", count=hidden), edges[-1], tallest, (1, 0))


class BoxPlots(StaticPlot):
    """Draws each tag's box in z-scores, so that tags in different units share one axis."""

    def show_descriptions(self, descriptions: Sequence[TagStatistics]) -> None:
        self.clear()
        furthest = [1.0]
        for at, each in enumerate(descriptions):
            spread = each.deviation if each.deviation > 0 else 1.0
            _draw_box(self, each.box, at, 0.6, each.mean, spread)
            furthest += [(each.highest - each.mean) / spread, (each.lowest - each.mean) / spread]
        self.name_rows([each.tag.name for each in descriptions])
        self.setXRange(max(min(-1.0, *furthest), -_WIDEST_Z), min(max(furthest), _WIDEST_Z))
        self.set_labels(tr("Standard deviations from the tag's mean"))


def _draw_box(plot: StaticPlot, box: BoxSummary, y: float, height: float, centre: float = 0, spread: float = 1) -> None:
    marks = [box.low_whisker, box.lower_quartile, box.median, box.upper_quartile, box.high_whisker]
    low, lower, median, upper, high = (np.array(marks) - centre) / spread
    ink, fill = colours().reading, translucent(colours().accent, 0.25)
    plot.addItem(pg.BarGraphItem(x0=[lower], x1=[upper], y=[y], height=height, brush=fill, pen=ink))
    xs, ys = [low, lower, upper, high, median, median], [y, y, y, y, y - height / 2, y + height / 2]
    plot.addItem(pg.PlotCurveItem(xs, ys, connect="pairs", pen=ink))
    outliers = (box.outliers - centre) / spread
    plot.addItem(pg.ScatterPlotItem(outliers, np.full(len(outliers), y), size=3, pen=None, brush=colours().muted))
