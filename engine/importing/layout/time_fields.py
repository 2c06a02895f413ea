"""Finds which of a table's columns hold its times."""

from dataclasses import dataclass, field, replace

import numpy as np

from engine.importing.cells.texts import CellKind
from engine.importing.cells.time_numbers import NO_TIME, times_from_numbers
from engine.importing.layout.fields import Field
from engine.importing.layout.roles import CALENDAR_ROLES, TIME_ROLES, ColumnRole, bare_word


@dataclass
class TimeFields:
    date: Field | None = None
    """Dates, with or without a time of day, as text or as numbers."""
    clock: Field | None = None
    zone: Field | None = None
    parts: dict[ColumnRole, Field] = field(default_factory=dict)
    numeric_copy: Field | None = None
    """The same times as numbers, which settle the order of day and month."""

    @property
    def fields(self) -> list[Field]:
        return [found for found in (self.date, *self.parts.values(), self.clock, self.zone) if found]

    def take(self, rows: np.ndarray) -> "TimeFields":
        """Select some rows, where the times stand in one column."""
        date, numeric_copy = (
            found and replace(found, cells=found.cells.take(rows)) for found in (self.date, self.numeric_copy)
        )
        return TimeFields(date=date, numeric_copy=numeric_copy)


def holds_dates(found: Field) -> bool:
    if found.heading.role == ColumnRole.OTHER_DATE:
        return False
    return (
        found.is_mostly(CellKind.DATE)
        or (found.counts[CellKind.DATE] > found.counts[CellKind.NUMBER] and found.heading.role in TIME_ROLES)
        or _holds_counts(found)
    )


def _holds_counts(found: Field) -> bool:
    if found.heading.role not in (*TIME_ROLES, ColumnRole.DAY) or not found.is_mostly(CellKind.NUMBER):
        return False
    return bool(
        (times_from_numbers(found.cells.take(slice(1000)).plain_numbers(), found.heading.text)[0] != NO_TIME).any()
    )


def find_time_fields(fields: list[Field]) -> TimeFields:
    dates = list(filter(holds_dates, fields))
    most_filled = max((found.filled for found in dates), default=0)
    dates.sort(key=lambda found: _rank(found, most_filled))
    time = TimeFields(date=dates[0] if dates else None)
    alike = [found for found in dates[1:] if found.heading.role == dates[0].heading.role]
    time.numeric_copy = next(filter(_holds_counts, alike), None)
    goes_by_analysis = bool(dates) and dates[0].heading.role == ColumnRole.LATER_DATE
    for found in fields:
        role = found.heading.role
        is_other = role == ColumnRole.OTHER_DATE or (role == ColumnRole.LATER_DATE and not goes_by_analysis)
        if found.filled and found not in dates and not is_other:
            _add_part(time, found)
    return time


def _rank(found: Field, most_filled: int) -> tuple[bool, ...]:
    """Rank columns of dates: sampling before analysis, and a period's end before its start."""
    role = found.heading.role
    is_end = bare_word(found.heading.name).startswith(("end", "结束")) and found.filled == most_filled
    return (
        role == ColumnRole.LATER_DATE,
        role != ColumnRole.SAMPLING_DATE,
        not is_end,
        not found.is_mostly(CellKind.DATE),
    )


def _add_part(time: TimeFields, found: Field) -> None:
    role = found.heading.role
    if found.is_mostly(CellKind.CLOCK) or (role in TIME_ROLES and time.date and _may_hold_clocks(found)):
        gap = found.at - time.date.at if time.date else 0
        if gap == 1 or (time.clock is None and (role or abs(gap) <= 1)):
            time.clock = found
    elif role == ColumnRole.ZONE:
        time.zone = found
    elif role in CALENDAR_ROLES:
        time.parts.setdefault(role, found)
    elif role in TIME_ROLES and found.is_mostly(CellKind.NUMBER):
        is_first = not (time.date or ColumnRole.DAY in time.parts)
        time.parts.setdefault(ColumnRole.DAY if is_first and _says_date(found) else ColumnRole.HOUR, found)


def _may_hold_clocks(found: Field) -> bool:
    """Tell whether a column may hold times of day. Even garbled ones count, or their rows would pass as bare dates."""
    return bool(found.counts[CellKind.CLOCK]) or any(word[0].isdigit() for word in found.words())


def _says_date(found: Field) -> bool:
    return any(word in found.heading.name.lower() for word in ("dat", "日"))
