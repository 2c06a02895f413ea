"""Shows the fields of one limit, and reads the limit back from them."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from engine.alarms.validation import with_values
from engine.alarms.wording.names import name_of
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Side
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.rates import amount_per_day
from engine.domain.watching.limits import Basis, Limit, Priority, outward
from engine.workflows.alarms.limits import OtherTags
from gui.alarms.limits.fields import duration_in, duration_text, number_in, number_text, numbers_in
from gui.alarms.limits.period_fields import PeriodFields
from gui.widgets.basics import label, row


class LimitForm(QWidget):
    judging_changed = Signal()
    """A field that decides what counts as a breach was edited."""

    def __init__(self) -> None:
        super().__init__()
        self._base: Limit | None = None
        self._unit = ""
        self.title, self.value, self.note = QLineEdit(), QLineEdit(), QLineEdit()
        self.further = QLineEdit(placeholderText=tr("Optional, such as 1.5; 2"))
        self.side, self.priority, self.thermometer = (QComboBox() for _ in range(3))
        self.probability = QSpinBox(minimum=1, maximum=99, singleStep=5, suffix=" %")
        self.deadband, self.off_delay = (QLineEdit(placeholderText=tr("Automatic")) for _ in range(2))
        self.on_delay = QLineEdit(placeholderText=tr("None; or such as 15min"))
        self._units = [label() for _ in range(3)]
        self._cold_water = label()
        self.priority.addItems([name_of(priority) for priority in Priority])
        for field in (self.value, self.further, self.deadband, self.on_delay, self.off_delay):
            field.textEdited.connect(self.judging_changed)
        for choice in (self.side, self.thermometer):
            choice.activated.connect(self.judging_changed)

        self._form = form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(tr("Name"), self.title)
        self.period = PeriodFields(form)
        self.period.edited.connect(self.judging_changed)
        self.period.kind_changed.connect(self._enable)
        form.addRow(tr("Alarm when"), row(self.side, self.value, self._units[0]))
        form.addRow(tr("Escalate past"), row(self.further, self._units[1]))
        form.addRow(self._cold_water, self.thermometer)
        self.period.add_when_in_force()
        form.addRow(
            tr("Priority"), row(self.priority, label(tr("Warn when a breach is this likely")), self.probability)
        )
        self._online_only = (
            row(self.deadband, self._units[2]),
            row(self.on_delay, label(tr("Off delay")), self.off_delay),
        )
        form.addRow(tr("Deadband"), self._online_only[0])
        form.addRow(tr("On delay"), self._online_only[1])
        form.addRow(tr("What to do"), self.note)
        self.period.show_rows()

    def add_above(self, title: str, field: QWidget, remark: QWidget) -> None:
        """Put a field and a remark on it first, in line with the others."""
        self._form.insertRow(0, remark)
        self._form.insertRow(0, title, field)

    def show_limit(self, limit: Limit, others: OtherTags) -> None:
        self._base, self._unit = limit, others.unit if limit.influent_tag_id else limit.unit
        is_unusual = limit.basis is Basis.UNUSUAL
        self.period.show_limit(limit, others)
        self.side.clear()
        self.side.addItems([tr("It rises by"), tr("It falls by")] if is_unusual else [tr("Above"), tr("Below")])
        self.side.setCurrentIndex(list(Side).index(limit.side))
        values = [number_text(abs(level.value) if is_unusual else level.value) for level in limit.levels]
        self.value.setText("".join(values[:1]))
        self.further.setText("; ".join(values[1:]))
        self.title.setText(limit.name)
        self.priority.setCurrentIndex(list(Priority).index(limit.priority))
        self.probability.setValue(round(100 * limit.warn_probability))
        self.deadband.setText(number_text(limit.deadband))
        self.on_delay.setText(duration_text(limit.on_delay or None))
        self.off_delay.setText(duration_text(limit.off_delay))
        self.note.setText(limit.note)
        self._show_cold_water(limit, others.thermometers)
        self._enable()

    def limit(self) -> Limit:
        """Return the limit as it is typed. Raise `ClearwellError` if a field cannot be read."""
        base, value, side = self._base, number_in(self.value), list(Side)[self.side.currentIndex()]
        if base is None or value is None:
            raise ClearwellError(tr("A limit needs a value, written as a number."))
        sign = outward(side) if base.basis is Basis.UNUSUAL else 1
        cold = base.cold_water
        base = replace(
            self.period.applied_to(base),
            unit="%" if self.period.is_removal else self._unit,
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
        period = self.period
        unit = "%" if period.is_removal else amount_per_day(self._unit).unit if period.is_total else self._unit
        for each in self._units:
            each.setText(unit)
        if period.is_removal:
            self.side.setCurrentIndex(list(Side).index(Side.BELOW))
        elif not self.side.isEnabledTo(self):  # it was a removal, so the tag itself is one to keep low
            self.side.setCurrentIndex(list(Side).index(Side.ABOVE))
        self.side.setEnabled(not period.is_removal)
        for fields in self._online_only:
            self._form.setRowVisible(fields, not period.is_averaged)
        self.probability.setEnabled(self._base is None or self._base.basis is not Basis.UNUSUAL)
