"""Shows one limit's days as a month's calendar."""

import calendar

import pandas as pd
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy, QWidget

from engine.alarms.wording.periods import WEEKDAYS, month_name
from engine.domain.display.numbers import format_number
from engine.domain.display.style import SYMBOLS
from engine.domain.forecasts import Side
from engine.domain.language import tr
from engine.domain.watching.alarms import AlarmKind
from engine.domain.watching.limits import Calendar, Statistic
from engine.reports.cells import digits_to_tell
from engine.workflows.permits.history import CalendarDay, LimitHistory
from gui.theme import colours, font, translucent
from gui.widgets.basics import STRETCH, button, column, label, row
from gui.widgets.elided_label import ElidedLabel

_WEEKS = 6  # the most that a month touches
_ARROWS = {Side.ABOVE: "↑", Side.BELOW: "↓"}


class DayCell(QAbstractButton):
    """A day's number and its figure. One with no figure cannot be clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.number = 0
        self.day: CalendarDay | None = None
        self.setMinimumSize(44, 2 * self.fontMetrics().height() + 2)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_day(self, number: int, day: CalendarDay | None) -> None:
        """`number` is 0 for a cell outside the month."""
        self.number, self.day = number, day
        self.setEnabled(day is not None)
        self.setText(_figure_text(day) if day else "")
        self.setAccessibleName(f"{number}: {self.text()}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.number:
            return
        theme, day, box = colours(), self.day, QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        is_breach, is_beyond = bool(day and day.is_breach), bool(day and day.is_beyond)
        ground = translucent(theme.alarm, 0.12) if is_breach else translucent(theme.band, is_beyond)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.accent if self.hasFocus() else theme.border if day else theme.grid))
            painter.setBrush(ground)
            painter.drawRoundedRect(box, 4, 4)
            painter.setFont(font("small"))
            painter.setPen(QColor(theme.muted))
            painter.drawText(box.adjusted(4, 1, 0, 0), Qt.AlignmentFlag.AlignLeft, str(self.number))
            figures, room = font(bold=is_breach), box.width() - 6
            wanted = QFontMetricsF(figures).horizontalAdvance(self.text())
            figures.setPointSizeF(figures.pointSizeF() * room / max(wanted, room))  # a cut figure would be another
            painter.setFont(figures)
            painter.setPen(QColor(theme.alarm if is_breach else theme.text))
            corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
            painter.drawText(box.adjusted(0, 0, -4, -1), corner, self.text())


class DayCalendar(QWidget):
    month_wanted = Signal(object)
    day_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._month = pd.Period("2000-01")
        self.heading, self.legend = label(variant="strong"), ElidedLabel(variant="small", lines=2)
        self.earlier, self.later = button("‹", lambda: self._turn(-1)), button("›", lambda: self._turn(1))
        self.earlier.setAccessibleName(tr("Earlier month"))
        self.later.setAccessibleName(tr("Later month"))
        self._weekdays = [ElidedLabel(variant="small") for _ in WEEKDAYS]
        self.cells = [DayCell() for _ in range(7 * _WEEKS)]
        grid = QGridLayout()
        grid.setSpacing(3)
        for place, widget in enumerate((*self._weekdays, *self.cells)):
            grid.addWidget(widget, *divmod(place, 7))
        for number in range(7):
            grid.setColumnStretch(number, 1)
            grid.setRowStretch(number, bool(number))
        for cell in self.cells:
            cell.clicked.connect(self._choose)
        top = row(self.heading, STRETCH, self.earlier, self.later)
        self.setLayout(column(top, grid, self.legend, grow=grid, margins=False))

    def show_history(self, history: LimitHistory) -> None:
        limit, month = history.record.limit, history.month
        self._month = month
        self.heading.setText(month_name(month.start_time))
        self.earlier.setEnabled(month > history.months[0])
        self.later.setEnabled(month < history.months[1])
        weeks = calendar.Calendar(limit.week_starts)
        for name, weekday in zip(self._weekdays, weeks.iterweekdays(), strict=True):
            name.setText(tr(WEEKDAYS[weekday])[:3])
        numbers = [*weeks.itermonthdays(month.year, month.month), *[0] * len(self.cells)]
        for cell, number in zip(self.cells, numbers, strict=False):
            cell.show_day(number, history.days.get(number))
        self.legend.setText(_legend(history))

    def _turn(self, months: int) -> None:
        self.month_wanted.emit(self._month + months)

    def _choose(self) -> None:
        if isinstance(cell := self.sender(), DayCell):
            self.day_chosen.emit(cell.day)


def _figure_text(day: CalendarDay) -> str:
    mark = SYMBOLS[AlarmKind.MEASURED] if day.is_breach else _ARROWS[day.figure.limit.side] if day.is_beyond else ""
    digits = digits_to_tell(day.figure.value, day.figure.threshold)
    return f"{mark} {format_number(day.figure.value, digits)}".strip()


def _legend(history: LimitHistory) -> str:
    limit, unit = history.record.limit, history.record.tag.unit
    figures = tr("Each day's mean") if limit.averaging else tr("Each day's worst reading")
    if not isinstance(limit.averaging, Calendar):
        marks = f"{SYMBOLS[AlarmKind.MEASURED]} {tr('In breach')}"
    elif limit.statistic is Statistic.FAILURES:
        marks = f"{_ARROWS[limit.side]} {tr('A failed result')}"
    else:
        marks = "" if limit.influent_tag_id else f"{_ARROWS[limit.side]} {tr('Worse than the period may average')}"
    return " · ".join(
        filter(None, (f"{figures} ({unit})" if unit else figures, marks, tr("Click a day for its results")))
    )
