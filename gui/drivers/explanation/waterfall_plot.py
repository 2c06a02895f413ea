"""Draws the steps from a forecast's starting point, tag by tag, to its value."""

import textwrap

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from engine.explanation.waterfall import Waterfall
from gui.plots.plot import with_unit
from gui.plots.static_plot import StaticPlot
from gui.theme import colours

_ROOM_FOR_AMOUNTS = 0.35
_REASON_WIDTH = 48


class WaterfallPlot(StaticPlot):
    def show_waterfall(self, shown: Waterfall) -> None:
        self.clear()
        changes = np.array([bar.value for bar in shown.bars])
        levels = shown.base + np.concatenate([[0], changes.cumsum()])
        rows = np.arange(1, len(levels))
        self.name_rows([shown.base_name, *(bar.name for bar in shown.bars), shown.total_name])
        self.name_ticks(
            "right", [shown.base_reason, *(textwrap.fill(bar.reason, _REASON_WIDTH) for bar in shown.bars), ""]
        )
        self.getAxis("right").setTextPen(colours().muted)
        self.set_labels(with_unit(shown.tag, shown.unit))

        link = pg.mkPen(colours().muted, style=Qt.PenStyle.DotLine)
        self.plot(np.repeat(levels, 2), np.column_stack([np.r_[0, rows], np.r_[rows, len(levels)]]).ravel(), pen=link)
        fills = [colours().accent if change > 0 else colours().series[2] for change in changes]
        self.bars = pg.BarGraphItem(x0=levels[:-1], x1=levels[1:], y=rows, height=0.55, brushes=fills, pens=fills)
        self.addItem(self.bars)
        for row, change in enumerate(changes, 1):
            self.write(f" {shown.amount(change, signed=True)}", levels[row - 1 : row + 1].max(), row, anchor=(0, 0.5))
        for row, level in ((0, shown.base), (len(levels), shown.total)):
            self.addItem(pg.ScatterPlotItem([level], [row], symbol="d", size=13, pen=None, brush=colours().reading))
            self.write(f" {shown.amount(level)}", level, row, anchor=(0, 0.5))

        # Never so narrow that a trifle looks like a reason.
        span = max(np.ptp(levels), 8 * shown.noticeable, 10.0 ** (1 - shown.decimals))
        self.setXRange(levels.min() - 0.08 * span, levels.min() + (1 + _ROOM_FOR_AMOUNTS) * span, padding=0)
