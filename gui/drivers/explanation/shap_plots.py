"""Draws the SHAP values of many forecasts, at one step ahead."""

import numpy as np
import pandas as pd
import pyqtgraph as pg

from engine.domain.display.numbers import format_value
from engine.domain.language import tr
from engine.workflows.forecasts.explaining import Influences
from gui.plots.plot import with_unit
from gui.plots.static_plot import StaticPlot, level_brushes
from gui.theme import colours, translucent

# Judgements of legibility: how many piles of dots fit across, and how far one may rise, in rows, from its own row.
_SWARM_BINS = 70
_SWARM_HEIGHT = 0.38


class ImportancePlot(StaticPlot):
    """Draws a bar for the mean absolute SHAP value of each input."""

    def show_influences(self, influences: Influences, step: int) -> None:
        self.clear()
        order = influences.by_size(step)
        sizes = influences.mean_sizes(step)[order]
        self.name_rows([influences.names[source] for source in order])
        self.set_labels(with_unit(tr("Mean size of its part in the forecast"), influences.unit))
        self.bars = pg.BarGraphItem(
            x0=0, x1=sizes, y=np.arange(len(sizes)), height=0.6, brush=colours().accent, pen=None
        )
        self.addItem(self.bars)
        for row, size in enumerate(sizes):
            self.write(format_value(size, influences.unit, 2), size, row, anchor=(0, 0.5))
        self.setXRange(0, 1.35 * sizes.max(initial=0) or 1, padding=0)


class BeeswarmPlot(StaticPlot):
    """Draws a dot for each input in each forecast, shaded by the level that the input then had."""

    def show_influences(self, influences: Influences, step: int) -> None:
        self.clear()
        order, values = influences.by_size(step), influences.shap.values[:, step]
        self.name_rows([influences.names[source] for source in order])
        self.set_labels(_part_label(influences))
        self.addLine(x=0, pen=colours().border)
        width = np.ptp(values) / _SWARM_BINS or 1
        for row, source in enumerate(order):
            parts = values[:, source]
            self.addItem(_dots(parts, row + _swarm(parts, width), influences.shap.levels[:, source], size=6))
        self.setXRange(values.min(), values.max(), padding=0.05)


class DependencePlot(StaticPlot):
    """Draws one input's SHAP value against its level, shaded by the level of a `partner` input."""

    def show_influences(self, influences: Influences, step: int, source: int, partner: int) -> None:
        self.clear()
        levels, parts = influences.shap.levels, influences.shap.values[:, step, source]
        known = np.isfinite(levels[:, source])
        self.set_labels(influences.level_labels[source], _part_label(influences))
        self.addLine(y=0, pen=colours().border)
        self.dots = _dots(levels[known, source], parts[known], levels[known, partner], size=7)
        self.addItem(self.dots)
        self.enableAutoRange()


def _part_label(influences: Influences) -> str:
    return with_unit(tr("Part in the forecast"), influences.unit)


def _dots(x: np.ndarray, y: np.ndarray, levels: np.ndarray, size: int) -> pg.ScatterPlotItem:
    return pg.ScatterPlotItem(x, y, size=size, brush=level_brushes(levels), pen=translucent(colours().accent, 0.35))


def _swarm(values: np.ndarray, width: float) -> np.ndarray:
    """Return the offsets that pile neighbouring values up on either side of their row."""
    turn = pd.Series(values).groupby(np.round(values / width)).cumcount().to_numpy()
    layers = (turn + 1) // 2 * np.where(turn % 2, 1, -1)
    return _SWARM_HEIGHT * layers / max(np.abs(layers).max(), 5)
