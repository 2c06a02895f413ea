"""Shows what pushes the chosen tag's forecast up or down."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.alarms.wording.standing import brief_time
from engine.domain.display.trends import Trend
from engine.domain.forecasts import InputRole
from engine.domain.language import tr
from engine.explanation.waterfall import Bar, Waterfall, waterfall
from gui.theme import colours
from gui.widgets.basics import TitledCard, label, set_optional_text
from gui.widgets.elided_label import ElidedLabel, plain_tip

_MOST_BARS = 4
_LEAST_REACH = 6  # a full bar stands for at least this many noticeable pushes, so that slight ones look slight
_NARROWEST_BAR, _WIDEST_BAR, _BAR_HEIGHT = 24, 68, 11


class DriversCard(TitledCard):
    def __init__(self) -> None:
        self.rows = [(ElidedLabel(lines=2, middle=True), _PushBar(), label()) for _ in range(_MOST_BARS)]
        self.remark, grid = label(variant="small", wrap=True), QGridLayout()
        for number, parts in enumerate(self.rows):
            for place, part in enumerate(parts):
                grid.addWidget(part, number, place)
            parts[2].setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        grid.setColumnStretch(1, 1)  # the bars take what the names leave
        super().__init__(tr("What is pushing it"), grid, self.remark)

    def show_forecast(self, trend: Trend, step: int) -> None:
        forecast = trend.forecast
        self.setVisible(forecast is not None)
        if forecast is None:
            return
        parts = waterfall(forecast, step)
        bars = sorted((bar for bar in parts.bars if round(bar.value, parts.decimals)), key=lambda bar: -abs(bar.value))
        self._show_bars(parts, bars[:_MOST_BARS])
        time = brief_time(parts.time, trend.now or parts.time)
        set_optional_text(self.remark, tr("On the forecast for {time}.", time=time) if bars else parts.sentence)

    def _show_bars(self, parts: Waterfall, bars: Sequence[Bar]) -> None:
        longest = max([_LEAST_REACH * parts.noticeable, *(abs(bar.value) for bar in bars)])
        net = sum(bar.value for bar in parts.bars)
        for number, row in enumerate(self.rows):
            for part in row:
                part.setVisible(number < len(bars))
        for (name, push, amount), bar in zip(self.rows, bars, strict=False):
            name.setText(tr("Its own past") if bar.role is InputRole.OWN_PAST else bar.name)
            push.show_push(bar.value / longest, with_the_forecast=bar.value * net >= 0)
            amount.setText(parts.amount(bar.value, signed=True))
            for part in (name, push, amount):
                part.setToolTip(plain_tip(bar.reason if abs(bar.value) > parts.noticeable else ""))


class _PushBar(QWidget):
    """A bar to the right of zero for a push up, and to the left for a push down. One against the forecast is grey."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumWidth(_NARROWEST_BAR)
        self.setMaximumWidth(_WIDEST_BAR)
        self._share, self._colour = 0.0, colours().accent

    def show_push(self, share: float, *, with_the_forecast: bool) -> None:
        """Draw a push of between -1 and 1."""
        self._share, self._colour = share, colours().accent if with_the_forecast else colours().muted
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        zero = self.width() // 2
        length = math.copysign(max(abs(self._share) * zero, 2), self._share)
        with QPainter(self) as painter:
            painter.fillRect(zero, 0, 1, self.height(), QColor(colours().border))
            painter.fillRect(
                QRectF(zero, (self.height() - _BAR_HEIGHT) / 2, length, _BAR_HEIGHT).normalized(), QColor(self._colour)
            )
