"""Asks for a report's period: a preset such as the last shift, or any two times."""

import pandas as pd
from PySide6.QtCore import QDateTime, QSignalBlocker, Qt, QTime, QTimeZone, Signal
from PySide6.QtWidgets import QDateTimeEdit, QFormLayout, QTimeEdit, QWidget

from engine.domain.clock import PlantClock
from engine.domain.durations import describe_duration
from engine.domain.language import tr
from engine.reports.periods import NamedPeriod, ReportPeriod, Shifts, localize_wall_time, resolve_period
from gui.widgets.basics import STRETCH, drop_down, label, row

_USUAL_SHIFTS = tuple(pd.Timedelta(hours=hours) for hours in (6, 8, 12, 24))
_MILLISECOND = pd.Timedelta(milliseconds=1)


class PeriodPicker(QWidget):
    changed = Signal()

    def __init__(self, clock: PlantClock, shifts: Shifts, newest_reading: pd.Timestamp | None) -> None:
        super().__init__()
        self._clock, self._newest_reading = clock, newest_reading
        self._spans: dict[str, NamedPeriod | None] = {
            tr("This shift so far"): NamedPeriod.THIS_SHIFT,
            tr("Last shift"): NamedPeriod.LAST_SHIFT,
            tr("Last 24 hours"): NamedPeriod.DAY,
            tr("Last 7 days"): NamedPeriod.WEEK,
            tr("The 7 days up to the newest reading"): NamedPeriod.LATEST,
            tr("Chosen period"): None,
        }
        self.span = drop_down(self._spans)
        self.start, self.end = _time_field(), _time_field()
        self.shift_starts = QTimeEdit(QTime.fromMSecsSinceStartOfDay(shifts.first_starts // _MILLISECOND))
        self.shift_starts.setDisplayFormat("HH:mm")
        self._lengths = sorted({*_USUAL_SHIFTS, shifts.length})
        self.shift_length = drop_down(map(describe_duration, self._lengths), self._lengths.index(shifts.length))

        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(tr("Period"), self.span)
        form.addRow(tr("From"), self.start)
        form.addRow(tr("To"), self.end)
        form.addRow(tr("A shift starts at"), row(self.shift_starts, label(tr("Length")), self.shift_length, STRETCH))

        last_shift = resolve_period(NamedPeriod.LAST_SHIFT, clock.now(), shifts, newest_reading)
        self._choose(
            NamedPeriod.LATEST if newest_reading and newest_reading < last_shift.start else NamedPeriod.LAST_SHIFT
        )
        self._show_preset()
        for signal in (self.span.currentIndexChanged, self.shift_length.currentIndexChanged):
            signal.connect(self._show_preset)
        self.shift_starts.timeChanged.connect(self._show_preset)
        for field in (self.start, self.end):
            field.dateTimeChanged.connect(self._edited)

    def shifts(self) -> Shifts:
        starts = self.shift_starts.time().msecsSinceStartOfDay() * _MILLISECOND
        return Shifts(starts, self._lengths[self.shift_length.currentIndex()])

    def period(self) -> ReportPeriod:
        """Return the chosen period. Raise `ClearwellError` if the chosen times make none."""
        if span := self._spans[self.span.currentText()]:
            return resolve_period(span, self._clock.now(), self.shifts(), self._newest_reading)
        start, end = (pd.Timestamp(field.dateTime().toSecsSinceEpoch(), unit="s") for field in (self.start, self.end))
        return ReportPeriod(localize_wall_time(start, self._clock.tz), localize_wall_time(end, self._clock.tz))

    def _choose(self, span: NamedPeriod | None) -> None:
        self.span.setCurrentIndex(list(self._spans.values()).index(span))

    def _edited(self) -> None:
        self._choose(None)
        self.changed.emit()

    def _show_preset(self) -> None:
        if self._spans[self.span.currentText()]:
            period = self.period()
            for field, time in ((self.start, period.start), (self.end, period.end)):
                with QSignalBlocker(field):
                    field.setDateTime(QDateTime.fromString(f"{time:%Y-%m-%dT%H:%M}Z", Qt.DateFormat.ISODate))
        self.changed.emit()


def _time_field() -> QDateTimeEdit:
    field = QDateTimeEdit(calendarPopup=True, displayFormat="yyyy-MM-dd HH:mm")
    field.setTimeZone(QTimeZone.utc())  # it holds the plant's wall clock, which the PC's own zone must not shift
    return field
