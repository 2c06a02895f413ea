"""Shows one plot above another, with one time axis and one cursor."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from engine.domain.display.trends import Trend
from engine.domain.language import tr
from engine.reports.trend_sheet import trend_sheet
from gui.plots.trend.key import TrendKey
from gui.plots.trend_plot import PlacedTrend, TrendPlot
from gui.theme import colours
from gui.trends.pane import TrendPane
from gui.trends.time_ruler import TimeRuler
from gui.widgets.basics import Card, column, row, scrolling
from gui.widgets.elided_label import ElidedLabel
from gui.widgets.exporting import Exporter, SheetMaker

_NEW_TAGS_A_TURN = 2  # adding a tag to a plot takes some 15 ms


class PlotStack(Card):
    moved_by_hand = Signal()
    tag_clicked = Signal(int)
    plot_added = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.panes: list[TrendPane] = []
        self.range_in_view = 0.0, 86_400.0
        self.ruler, self.key = TimeRuler(), TrendKey()
        self.exporter = Exporter(self, self._numbers, self._picture)
        self._plots: Sequence[Sequence[PlacedTrend]] = ()
        self._waiting: list[int] = []
        self._spare: list[TrendPane] = []
        self._cursor: float | None = None
        # One plot is drawn or deleted at each turn of the event loop, so that thirty never stall the window.
        self._drawing = QTimer(self, interval=0)
        self._drawing.timeout.connect(self._draw_next)
        self._column = column(margins=False)
        self._column.setSpacing(0)
        self.scroller = scrolling(self._column)
        foot = row(
            self.key, ElidedLabel(tr("Drag to move. Hold Ctrl and turn the wheel to zoom."), "small"), grow=self.key
        )
        foot.setContentsMargins(12, 0, 12, 0)
        layout = column(self.scroller, self.ruler, foot, grow=self.scroller)
        layout.setContentsMargins(3, 3, 3, 5)
        layout.setSpacing(0)
        self.setLayout(layout)

    @property
    def is_drawing(self) -> bool:
        return self._drawing.isActive()

    @property
    def trends(self) -> list[Trend]:
        return [each.trend for plot in self._plots for each in plot]

    def show_plots(self, plots: Sequence[Sequence[PlacedTrend]]) -> None:
        self._plots, self._waiting = plots, list(range(len(plots)))
        while len(self.panes) > len(plots):
            self._spare.append(self.panes.pop())
            self._spare[-1].hide()
        self._drawing.start()

    def show_range(self, start: float, end: float) -> None:
        self.range_in_view = start, end
        for pane in self.panes:
            if tuple(pane.plot.view.viewRange()[0]) != self.range_in_view:
                pane.plot.show_range(start, end)
        self._show_cursor(self._cursor)
        self._align_ruler()

    def _draw_next(self) -> None:
        if not self._waiting:
            if self._spare:
                self._spare.pop().deleteLater()
            else:
                self._drawing.stop()
            return
        at = self._waiting[0]
        if at == len(self.panes):
            self._add_pane()
        count = len(self.panes[at].entries) + _NEW_TAGS_A_TURN
        if count >= len(self._plots[at]):
            self._waiting.pop(0)
        self.panes[at].show_trends(self._plots[at][:count])
        self.panes[at].show_cursor(self._cursor)
        widest = max(pane.plot.wanted_right_width for pane in self.panes)
        for pane in self.panes:
            pane.plot.set_right_width(widest)
        self._align_ruler()

    def _add_pane(self) -> None:
        pane = TrendPane()
        plot = pane.plot
        plot.show_range(*self.range_in_view)
        plot.view.sigRangeChangedManually.connect(partial(self._follow_hand, plot))
        plot.view.sigResized.connect(self._align_ruler)
        plot.cursor_moved.connect(self._show_cursor)
        plot.cursor_left.connect(lambda: self._show_cursor(None))
        self.plot_added.emit(plot)
        pane.tag_clicked.connect(self.tag_clicked)
        self.panes.append(pane)
        self._column.addWidget(pane, 1)

    def _follow_hand(self, plot: TrendPlot, *_: object) -> None:
        self.show_range(*plot.view.viewRange()[0])
        self.moved_by_hand.emit()

    def _align_ruler(self) -> None:
        if self.panes and (trend := self.panes[0].plot.trend):
            self.ruler.follow(self.panes[0].plot, trend.now)

    def _show_cursor(self, x: float | None) -> None:
        self._cursor = x
        for pane in self.panes:
            pane.show_cursor(x)

    def _numbers(self) -> SheetMaker:
        return partial(trend_sheet, self.trends, *self.range_in_view)

    def _picture(self) -> QPixmap:
        """Draw every plot, those scrolled out of view too, above the time axis and the key."""
        parts: list[QWidget] = [*self.panes, self.ruler, self.key]
        ratio = self.devicePixelRatio()
        picture = QPixmap(round(self.width() * ratio), round(sum(part.height() for part in parts) * ratio))
        picture.setDevicePixelRatio(ratio)
        picture.fill(QColor(colours().panel))
        with QPainter(picture) as painter:
            top = 0
            for part in parts:
                corner = QPoint(part.mapTo(self, QPoint(0, 0)).x(), top)
                QWidget.render(part, painter, corner, renderFlags=self.RenderFlag.DrawChildren)  # not a view's own
                top += part.height()
        return picture
