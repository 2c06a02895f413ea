"""Holds the fields of a limit that say over which period it is judged, on which figure, and when it is in force."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
from PySide6.QtCore import QObject, QTime, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QTimeEdit

from engine.alarms.wording.periods import MONTHS, WEEKDAYS, describe_non_detects, describe_span
from engine.domain.errors import ClearwellError
from engine.domain.language import tr, translatable
from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import Averaging, Basis, Calendar, Limit, NonDetects, Season, Statistic
from engine.workflows.alarms.limits import OtherTags
from gui.alarms.limits.fields import date_in, number_in, number_text
from gui.widgets.basics import STRETCH, drop_down, label, row

_USUAL_PERIODS = (None, *(pd.Timedelta(hours=hours) for hours in (1, 2, 4, 8, 12, 24)), *Calendar)
_REMOVAL = "removal"
_FIGURES = {
    Statistic.MEAN: translatable("The mean"),
    Statistic.GEOMEAN: translatable("The geometric mean"),
    Statistic.TOTAL: translatable("The total"),
    _REMOVAL: translatable("The removal from the influent"),
    Statistic.FAILURES: translatable("Each result, with the EU's allowed failures"),
}
_NON_DETECTS = (None, *NonDetects)


class PeriodFields(QObject):
    """Adds its rows to a form, and shows only those that the chosen period and figure need."""

    edited = Signal()
    kind_changed = Signal()
    """Another period or figure is shown."""

    def __init__(self, form: QFormLayout) -> None:
        super().__init__(form)
        self._form = form
        self._periods: list[Averaging] = []
        self.averaging, self.flow, self.influent = (drop_down(letters=letters) for letters in (16, 24, 24))
        self.figure, self.week_starts = drop_down(map(tr, _FIGURES.values())), drop_down(map(tr, WEEKDAYS))
        self.non_detects = drop_down(_capitalised(describe_non_detects(rule)) for rule in _NON_DETECTS)
        self.first_month, self.last_month = drop_down(map(tr, MONTHS)), drop_down(map(tr, MONTHS))
        self.day_starts = QTimeEdit()
        self.day_starts.setDisplayFormat("HH:mm")
        self.ceiling = QLineEdit(
            placeholderText=tr("Optional; the directive's is twice the limit, or 2.5 times for SS")
        )
        self.applies_from = QLineEdit(placeholderText=tr("Always; or such as 2027-01-01"))
        self.applies_until = QLineEdit(placeholderText=tr("Further notice"))
        self._week_label = label(tr("The week starts on"))
        self._starts = row(self.day_starts, self._week_label, self.week_starts, STRETCH)
        choices = self.averaging, self.figure, self.flow, self.influent, self.week_starts, self.non_detects
        for choice in (*choices, self.first_month, self.last_month):
            choice.activated.connect(self.edited)
        for field in (self.ceiling, self.applies_from, self.applies_until):
            field.textEdited.connect(self.edited)
        self.day_starts.userTimeChanged.connect(self.edited)
        for choice in (self.averaging, self.figure):
            choice.currentIndexChanged.connect(self.show_rows)
        form.addRow(tr("Judged on"), row(self.averaging, self.figure))
        form.addRow(tr("The day starts at"), self._starts)
        form.addRow(tr("Influent"), self.influent)
        form.addRow(tr("Weighted by"), self.flow)

    def add_when_in_force(self) -> None:
        """Add the rows that follow the limit's value."""
        self._form.addRow(tr("No result past"), self.ceiling)
        self._form.addRow(tr("Non-detects"), self.non_detects)
        self._form.addRow(tr("Season"), row(self.first_month, label(tr("until")), self.last_month, STRETCH))
        self._form.addRow(tr("In force from"), row(self.applies_from, label(tr("until")), self.applies_until))

    @property
    def is_averaged(self) -> bool:
        return self._period is not None

    @property
    def is_removal(self) -> bool:
        return self._figure == _REMOVAL

    @property
    def is_total(self) -> bool:
        return self._figure == Statistic.TOTAL

    def show_limit(self, limit: Limit, others: OtherTags) -> None:
        self.averaging.clear()
        self._periods = list(dict.fromkeys((*_USUAL_PERIODS, limit.averaging)))
        self.averaging.addItems(
            [_capitalised(describe_span(period)) if period else tr("Each reading") for period in self._periods]
        )
        self.averaging.setCurrentIndex(self._periods.index(limit.averaging))
        self.averaging.setEnabled(limit.basis is not Basis.UNUSUAL)
        self.figure.setCurrentIndex(list(_FIGURES).index(_REMOVAL if limit.influent_tag_id else limit.statistic))
        _offer(self.flow, tr("Nothing: a plain mean"), others.flows, limit.flow_tag_id)
        _offer(self.influent, tr("Choose a tag"), others.influents, limit.influent_tag_id)
        self.day_starts.setTime(QTime(0, 0).addSecs(int(limit.day_starts.total_seconds())))
        self.week_starts.setCurrentIndex(limit.week_starts)
        self.non_detects.setCurrentIndex(_NON_DETECTS.index(limit.non_detects))
        season = limit.season or Season(1, 12)
        self.first_month.setCurrentIndex(season.first - 1)
        self.last_month.setCurrentIndex(season.last - 1)
        self.ceiling.setText(number_text(limit.ceiling))
        self.applies_from.setText(str(limit.applies_from or ""))
        self.applies_until.setText(str(limit.applies_until or ""))
        self.show_rows()

    def applied_to(self, limit: Limit) -> Limit:
        """Return the limit with these fields' settings. Those of hidden rows are left at their defaults."""
        if self.is_removal and not self.influent.currentData():
            raise ClearwellError(tr("Choose the influent that the removal is measured from."))
        season = Season(self.first_month.currentIndex() + 1, self.last_month.currentIndex() + 1)
        return replace(
            limit,
            averaging=self._period,
            statistic=Statistic.MEAN if self.is_removal else Statistic(self._figure),
            day_starts=pd.Timedelta(milliseconds=self.day_starts.time().msecsSinceStartOfDay() * self.is_averaged),
            week_starts=self.week_starts.currentIndex() if self._period is Calendar.WEEK else 0,
            flow_tag_id=self.flow.currentData() if self._can_be_weighted else 0,
            influent_tag_id=self.influent.currentData() if self.is_removal else 0,
            ceiling=number_in(self.ceiling) if self._figure == Statistic.FAILURES else None,
            non_detects=_NON_DETECTS[self.non_detects.currentIndex()],
            season=None if season == Season(1, 12) else season,
            applies_from=date_in(self.applies_from),
            applies_until=date_in(self.applies_until),
        )

    @property
    def _period(self) -> Averaging:
        return self._periods[self.averaging.currentIndex()] if self.averaging.count() else None

    @property
    def _figure(self) -> str:
        return list(_FIGURES)[self.figure.currentIndex()] if self.is_averaged else Statistic.MEAN

    @property
    def _can_be_weighted(self) -> bool:
        return self.is_averaged and self._figure in (Statistic.MEAN, _REMOVAL)

    def show_rows(self) -> None:
        self.figure.setVisible(self.is_averaged)
        self._form.setRowVisible(self._starts, self.is_averaged)
        for widget in (self._week_label, self.week_starts):
            widget.setVisible(self._period is Calendar.WEEK)
        self._form.setRowVisible(self.influent, self.is_removal)
        self._form.setRowVisible(self.flow, self._can_be_weighted)
        self._form.setRowVisible(self.ceiling, self._figure == Statistic.FAILURES)
        self.kind_changed.emit()


def _offer(choice: QComboBox, none: str, tags: Sequence[Tag], chosen: int) -> None:
    choice.clear()
    choice.addItem(none, 0)
    for tag in tags:
        choice.addItem(tag.label, chosen if chosen in tag.stored_ids else tag.id)
    choice.setCurrentIndex(max(choice.findData(chosen), 0))


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
