"""Shows the fields of one limit, and reads the limit back from them. An empty field stands for None."""

import math
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
from PySide6.QtCore import QTime, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QSpinBox, QTimeEdit, QWidget

from engine.alarms.validation import with_values
from engine.alarms.wording.names import name_of
from engine.domain.durations import describe_duration, format_duration, parse_duration
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Side
from engine.domain.language import tr
from engine.domain.limits import Basis, Limit, Priority, outward
from engine.domain.tags import Tag
from gui.widgets.basics import label, row

_AVERAGING_MINUTES = (60, 120, 240, 480, 720, 1440)


class LimitForm(QWidget):
    judging_changed = Signal()
    """A field that decides what counts as a breach was edited."""

    def __init__(self) -> None:
        super().__init__()
        self._base: Limit | None = None
        self.title, self.value, self.note = QLineEdit(), QLineEdit(), QLineEdit()
        self.further = QLineEdit(placeholderText=tr("Optional, such as 1.5; 2"))
        self.side, self.averaging, self.priority, self.thermometer = (QComboBox() for _ in range(4))
        self.day_starts = QTimeEdit()
        self.day_starts.setDisplayFormat("HH:mm")
        self.probability = QSpinBox(minimum=1, maximum=99, singleStep=5, suffix=" %")
        self.deadband, self.off_delay = (QLineEdit(placeholderText=tr("Automatic")) for _ in range(2))
        self.on_delay = QLineEdit(placeholderText=tr("None; or such as 15min"))
        self._units = [label() for _ in range(3)]
        self._cold_water = label()
        self.averaging.addItem(tr("Each reading"), 0)
        for minutes in _AVERAGING_MINUTES:
            self._offer_averaging(minutes)
        self.priority.addItems([name_of(priority) for priority in Priority])
        for field in (self.value, self.further, self.deadband, self.on_delay, self.off_delay):
            field.textEdited.connect(self.judging_changed)
        for choice in (self.side, self.averaging, self.thermometer):
            choice.activated.connect(self.judging_changed)
        self.day_starts.userTimeChanged.connect(self.judging_changed)
        self.averaging.currentIndexChanged.connect(self._enable)

        self._form = form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(tr("Name"), self.title)
        form.addRow(tr("Alarm when"), row(self.side, self.value, self._units[0]))
        form.addRow(tr("Escalate past"), row(self.further, self._units[1]))
        form.addRow(tr("Judged on"), row(self.averaging, label(tr("The day starts at")), self.day_starts))
        form.addRow(self._cold_water, self.thermometer)
        form.addRow(
            tr("Priority"), row(self.priority, label(tr("Warn when a breach is this likely")), self.probability)
        )
        form.addRow(tr("Deadband"), row(self.deadband, self._units[2]))
        form.addRow(tr("On delay"), row(self.on_delay, label(tr("Off delay")), self.off_delay))
        form.addRow(tr("What to do"), self.note)

    def show_limit(self, limit: Limit, thermometers: Sequence[Tag]) -> None:
        self._base = limit
        is_unusual = limit.basis is Basis.UNUSUAL
        self.side.clear()
        self.side.addItems([tr("It rises by"), tr("It falls by")] if is_unusual else [tr("Above"), tr("Below")])
        self.side.setCurrentIndex(list(Side).index(limit.side))
        values = [number_text(abs(level.value) if is_unusual else level.value) for level in limit.levels]
        self.value.setText("".join(values[:1]))
        self.further.setText("; ".join(values[1:]))
        self.title.setText(limit.name)
        for each in self._units:
            each.setText(limit.unit)
        minutes = limit.averaging / pd.Timedelta(minutes=1) if limit.averaging else 0
        if self.averaging.findData(minutes) < 0:
            self._offer_averaging(minutes)
        self.averaging.setCurrentIndex(self.averaging.findData(minutes))
        self.day_starts.setTime(QTime(0, 0).addSecs(int(limit.day_starts.total_seconds())))
        self.priority.setCurrentIndex(list(Priority).index(limit.priority))
        self.probability.setValue(round(100 * limit.warn_probability))
        self.deadband.setText(number_text(limit.deadband))
        self.on_delay.setText(duration_text(limit.on_delay or None))
        self.off_delay.setText(duration_text(limit.off_delay))
        self.note.setText(limit.note)
        self._show_cold_water(limit, thermometers)
        self._enable()

    def limit(self) -> Limit:
        """Return the limit as it is typed. Raise `ClearwellError` if a field cannot be read."""
        base, value, side = self._base, number_in(self.value), list(Side)[self.side.currentIndex()]
        if base is None or value is None:
            raise ClearwellError(tr("A limit needs a value, written as a number."))
        sign = outward(side) if base.basis is Basis.UNUSUAL else 1
        minutes, cold = self.averaging.currentData(), base.cold_water
        base = replace(
            base,
            averaging=pd.Timedelta(minutes=minutes) if minutes else None,
            day_starts=pd.Timedelta(milliseconds=self.day_starts.time().msecsSinceStartOfDay() if minutes else 0),
            cold_water=cold and replace(cold, temperature_tag_id=self.thermometer.currentData()),
            deadband=number_in(self.deadband),
            on_delay=duration_in(self.on_delay) or pd.Timedelta(0),
            off_delay=duration_in(self.off_delay),
            priority=list(Priority)[self.priority.currentIndex()],
            warn_probability=self.probability.value() / 100,
            name=self.title.text().strip(),
            note=self.note.text().strip(),
        )
        return with_values(base, side, [sign * each for each in (value, *numbers_in(self.further))])

    def _offer_averaging(self, minutes: float) -> None:
        self.averaging.addItem(
            tr("The mean over {span}", span=describe_duration(pd.Timedelta(minutes=minutes))), minutes
        )

    def _show_cold_water(self, limit: Limit, thermometers: Sequence[Tag]) -> None:
        self._form.setRowVisible(self.thermometer, limit.cold_water is not None)
        if cold := limit.cold_water:
            values = {"value": number_text(cold.value), "unit": limit.unit, "celsius": number_text(cold.up_to_celsius)}
            self._cold_water.setText(tr("{value} {unit} up to {celsius} °C, by", **values))
            self.thermometer.clear()
            self.thermometer.addItem(tr("No temperature: the stricter value always applies"), 0)
            for tag in thermometers:
                self.thermometer.addItem(tag.label, tag.id)
            self.thermometer.setCurrentIndex(max(self.thermometer.findData(cold.temperature_tag_id), 0))

    def _enable(self) -> None:
        is_averaged = bool(self.averaging.currentData())
        self.day_starts.setEnabled(is_averaged)
        for each in (self.on_delay, self.off_delay):
            each.setEnabled(not is_averaged)
        for other in (self.averaging, self.probability):
            other.setEnabled(self._base is None or self._base.basis is not Basis.UNUSUAL)


def numbers_in(field: QLineEdit) -> list[float]:
    return [_number(text) for text in field.text().replace(";", " ").replace(", ", " ").split()]


def number_in(field: QLineEdit) -> float | None:
    return _number(field.text()) if field.text().strip() else None


def duration_in(field: QLineEdit) -> pd.Timedelta | None:
    text = field.text().strip()
    return parse_duration("0s" if text == "0" else text) if text else None


def number_text(value: float | None) -> str:
    return "" if value is None else f"{value:.12g}"


def duration_text(duration: pd.Timedelta | None) -> str:
    return "" if duration is None else format_duration(duration) if duration else "0"


def _number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ClearwellError(tr('"{text}" is not a number. Write it like 1.5, with a point.', text=text.strip()))
    return value
