"""Draws the steps from a forecast's starting point, tag by tag, to its value."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent

from engine.alarms.wording.names import amount
from engine.domain.language import tr
from engine.explanation.waterfall import Waterfall
from gui.plots.line import limit_pen
from gui.plots.plot import with_unit
from gui.plots.static_plot import StaticPlot
from gui.theme import colours

_NAMES_AND_BARS = 520  # the pixels that the reasons leave to the rest of a narrow plot
_REDRAW_MS = 20  # a layout resizes a plot several times over, and each drawing holds the window up
_AXES_HEIGHT, _FEWEST_BARS = 70, 3
_LIMIT_REACH = 3  # a limit further off than this many spans of the bars is only named, or they would shrink to nothing


class WaterfallPlot(StaticPlot):
    _shown: Waterfall | None = None

    def __init__(self) -> None:
        super().__init__()
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._draw)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._shown:
            self._redraw.start()

    def show_waterfall(self, shown: Waterfall) -> None:
        """Draw it now, or, if the plot is still hidden, once it has been given its size."""
        self._shown = shown
        if self.isVisible():
            self._draw()
        else:
            self._redraw.start()

    def _draw(self) -> None:
        """Draw as many bars as have room for their text, and sum the rest."""
        shown, room = self._shown, (self.height() - _AXES_HEIGHT) // (self.fontMetrics().height() + 4)
        assert shown
        bars = shown.fewer_bars(max(room - 2, _FEWEST_BARS))
        self.clear()
        changes = np.array([bar.value for bar in bars])
        levels = shown.base + np.concatenate([[0], changes.cumsum()])
        rows = np.arange(1, len(levels))
        self.name_rows([shown.base_name, *(bar.name for bar in bars), shown.total_name])
        seen = [shown.base_reason, *(" · ".join(filter(None, (bar.reading, bar.reason))) for bar in bars), ""]
        for_reasons = int(np.clip(self.width() - _NAMES_AND_BARS, 2 * self.width() // 5, self.width() // 2))
        fitted = (self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, for_reasons) for text in seen)
        self.name_ticks("right", list(fitted))
        self.getAxis("right").setTextPen(colours().muted)
        self.set_labels(with_unit(shown.tag, shown.unit))

        link = pg.mkPen(colours().muted, style=Qt.PenStyle.DotLine)
        self.plot(np.repeat(levels, 2), np.column_stack([np.r_[0, rows], np.r_[rows, len(levels)]]).ravel(), pen=link)
        fills = [colours().accent if change > 0 else colours().series[2] for change in changes]
        self.bars = pg.BarGraphItem(x0=levels[:-1], x1=levels[1:], y=rows, height=0.55, brushes=fills, pens=fills)
        self.addItem(self.bars)
        for row, change in enumerate(changes, 1):
            self._write_beside(shown.amount(change, signed=True), levels[row - 1 : row + 1].max(), row)
        for row, level in ((0, shown.base), (len(levels), shown.total)):
            self.addItem(pg.ScatterPlotItem([level], [row], symbol="d", size=13, pen=None, brush=colours().reading))
            self._write_beside(shown.amount(level), level, row)

        # Never so narrow that a trifle looks like a reason.
        span = max(np.ptp(levels), 8 * shown.noticeable, 10.0 ** (1 - shown.decimals))
        low, high = levels.min(), levels.min() + span
        self.limit_line, margin = None, self.getAxis("top")
        if shown.limit and low - _LIMIT_REACH * span <= shown.limit.value <= high + _LIMIT_REACH * span:
            low, high = min(low, shown.limit.value), max(high, shown.limit.value)
            self.limit_line = self.addLine(
                x=shown.limit.value, z=-1, pen=limit_pen(on_mean=bool(shown.limit.averaging))
            )
            margin.setTicks(
                [[(shown.limit.value, tr("Limit {value}", value=amount(shown.limit.value, shown.unit, 9)))]]
            )
        self.showAxis("top", self.limit_line is not None)
        margin.setPen(None)
        margin.setTextPen(colours().alarm)
        self._fit(low, high, f"    {shown.amount(high, signed=True)}")

    def _fit(self, low: float, high: float, amount: str) -> None:
        """Show these values, with room on each side for such an amount, or for half of the limit's name."""
        margin = self.fontMetrics().horizontalAdvance(amount)
        across = self.width() - sum(self.getAxis(side).maximumWidth() for side in ("left", "right"))
        spare = (high - low) * margin / max(across - 2 * margin, margin)
        self.setXRange(low - 0.8 * spare, high + 1.1 * spare, padding=0)

    def _write_beside(self, text: str, x: float, row: int) -> None:
        """Write on the panel's own ground, so that the limit's line never runs through a figure."""
        item = pg.TextItem(f"  {text}", color=colours().text, anchor=(0, 0.5), fill=colours().panel)
        item.textItem.document().setDocumentMargin(0)
        item.setAnchor((0, 0.5))
        item.setPos(x, row)
        item.setZValue(-0.5)
        self.addItem(item, ignoreBounds=True)
