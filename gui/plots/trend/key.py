"""Says what each kind of line in a trend stands for."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.domain.display.trends import Trend
from engine.domain.language import tr
from gui.plots.trend.layer import EARLIER_OPACITY, MEAN_OPACITY, MEAN_WIDTH
from gui.theme import colours, font, translucent

_SAMPLE, _GAP = 20, 6


class TrendKey(QWidget):
    """One line that lists only the kinds that are drawn."""

    def __init__(self) -> None:
        super().__init__()
        self.kinds: dict[str, QPen] = {}
        self.setFont(font("small"))
        self.setFixedHeight(self.fontMetrics().height() + 4)

    def show_trends(self, trends: Sequence[Trend], *, mean: str = "", earlier: str = "") -> None:
        """List the trends' kinds of line, with these names for their means and their earlier readings."""
        c, dashed = colours(), Qt.PenStyle.DashLine
        kinds = (
            (tr("Measured"), "readings", QPen(QColor(c.reading), 1.5)),
            (tr("Known in advance"), "ahead", QPen(QColor(c.reading), 1.5, Qt.PenStyle.DotLine)),
            (mean or tr("Mean"), "means", QPen(translucent(c.reading, MEAN_OPACITY), MEAN_WIDTH)),
            (earlier, "earlier", QPen(translucent(c.reading, EARLIER_OPACITY), 1.5)),
            (tr("Forecast, 90 % band"), "forecast", QPen(translucent(c.accent, 0.4), 7)),
            (tr("Past forecasts"), "past_forecasts", QPen(QColor(c.accent), 1.5, dashed)),
            (tr("Estimate"), "estimate", QPen(QColor(c.series[1]), 1.5, dashed)),
        )
        self.kinds = {name: pen for name, field, pen in kinds if any(getattr(trend, field) for trend in trends)}
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(
            sum(self.fontMetrics().horizontalAdvance(name) + 1 + _SAMPLE + 4 * _GAP for name in self.kinds),
            self.height(),
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        x, middle = 0, self.height() / 2
        with QPainter(self) as painter:
            for name, pen in self.kinds.items():
                width = self.fontMetrics().horizontalAdvance(name) + 1
                if x + _SAMPLE + _GAP + width > self.width():
                    return
                pen.setCapStyle(Qt.PenCapStyle.FlatCap)
                painter.setPen(pen)
                painter.drawLine(QLineF(x, middle, x + _SAMPLE, middle))
                painter.setPen(QColor(colours().muted))
                painter.drawText(
                    QRectF(x + _SAMPLE + _GAP, 0, width, self.height()), Qt.AlignmentFlag.AlignVCenter, name
                )
                x += _SAMPLE + width + 4 * _GAP
