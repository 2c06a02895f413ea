"""Moves a plot along with new data, without losing the operator's zoom."""

from PySide6.QtCore import QObject, Signal

from gui.plots.trend_plot import TrendPlot


class AutoScroller(QObject):
    """Scrolls a zoomed view on while it holds the newest reading, and leaves a view of the past where it is."""

    strayed = Signal(bool)

    def __init__(self, plot: TrendPlot) -> None:
        super().__init__(plot)
        self._plot = plot
        self._default_range: tuple[float, float] | None = None
        self._newest = 0.0
        self._by_hand = False
        plot.view.sigRangeChangedManually.connect(self.note_moved_by_hand)

    def follow(self, start: float, end: float) -> None:
        """Keep up with new data. `start` to `end` is the range to show if the operator has not chosen another."""
        readings = self._plot.trend.readings if self._plot.trend else None
        newest = float(readings.seconds[-1]) if readings else end
        shown_start, shown_end = self._plot.view.viewRange()[0]
        if not self._by_hand:
            self._plot.show_range(start, end)
        elif shown_start <= self._newest <= shown_end:
            self._plot.show_range(shown_start + newest - self._newest, shown_end + newest - self._newest)
        self._default_range, self._newest = (start, end), newest

    def note_moved_by_hand(self) -> None:
        self._by_hand = True
        self.strayed.emit(True)

    def reset(self) -> None:
        """Go back to the default range."""
        self._by_hand = False
        self.strayed.emit(False)
        if self._default_range:
            self._plot.show_range(*self._default_range)
