"""Reads each row's time as it is written, from however many columns hold it."""

from dataclasses import dataclass

import numpy as np

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.importing.answers import Answers
from engine.importing.arrays import last_positions
from engine.importing.cells.calendar_words import month_in_any_language, months_in_one_language
from engine.importing.cells.sheet import describe_cell
from engine.importing.cells.texts import CellKind
from engine.importing.cells.time_numbers import NO_TIME, midnight_of, times_from_numbers
from engine.importing.cells.time_text import ABSENT, DAY, HOUR, MINUTE, SECOND, UNCLEAR_MONTH, TimeTexts, match_time
from engine.importing.layout.role_names import ColumnRole
from engine.importing.layout.titles import TitleDate
from engine.importing.roles.fields import Field
from engine.importing.roles.time_fields import TimeFields
from engine.importing.times.date_order import in_order, settle_order
from engine.importing.times.years import (
    compare_with_given_dates,
    in_given_year,
    supply_date,
    supply_month,
    supply_years,
)

# This many rows show whether times of day are written as four digits, so that 0015 is no hour. Any number would do.
_FIRST_ROWS = 100


@dataclass(frozen=True)
class WrittenTimes:
    time: np.ndarray
    """Microseconds since 1970 by the file's own clock, or `NO_TIME`."""
    offset: np.ndarray
    """Seconds ahead of UTC; NaN where the file does not say."""
    date_only: np.ndarray
    region: str = ""
    """The zone of the times that have no offset, where it is not simply the plant's."""


def read_written_times(fields: TimeFields, groups: np.ndarray, period: TitleDate, answers: Answers) -> WrittenTimes:
    """Return each row's time by the file's own clock. `groups` tells the rows of different tags and sites apart."""
    if (distinct := _distinct_rows(fields)) is None:
        return _read(fields, groups, period, answers)
    rows, positions = distinct
    read = _read(fields.take(rows), groups[rows], period, answers)
    return WrittenTimes(*(array[positions] for array in (read.time, read.offset, read.date_only)))


def _distinct_rows(fields: TimeFields) -> tuple[np.ndarray, np.ndarray] | None:
    """Return one row for each distinct time and each row's position among those, or None if that would not help.

    A long table repeats each time for every tag. Where one text says it all, each is read only once.
    """
    if fields.date is None or len(fields.fields) > 1 or fields.date.counts[CellKind.NUMBER]:
        return None
    cells = fields.date.cells
    texts = cells.texts.times
    if 2 * len(texts.year) > len(cells) or ((texts.year == ABSENT) & (texts.day != ABSENT)).any():
        return None
    row_of_text = last_positions(cells.codes, len(cells.texts))
    is_used = row_of_text >= 0
    return row_of_text[is_used], (np.cumsum(is_used) - 1)[cells.codes]


def _read(fields: TimeFields, groups: np.ndarray, period: TitleDate, answers: Answers) -> WrittenTimes:
    clock, offset = _clock_apart(fields, len(groups))
    has_own_clock = clock != ABSENT
    if fields.date:
        days, own_clock, own_offset = _dates(fields, fields.date, clock, groups, period, answers)
        is_whole = (own_clock > 0).any()
        clock = own_clock if is_whole or not has_own_clock.any() else clock
        offset = np.where(np.isnan(own_offset), offset, own_offset)
    elif ColumnRole.DAY_OF_YEAR in fields.parts:
        days, clock = _days_of_the_year(fields, clock, groups, period, answers)
    else:
        days = _days_from_parts(fields, clock, groups, period, answers)
    if answers.reached is None or answers.year_shift is not None:  # else the answer has just supplied the year
        is_hidden = bool(fields.date and fields.date.at in fields.date.sheet.formatting.without_year)
        days = in_given_year(days, groups, period, is_hidden, answers)
    compare_with_given_dates(days, answers)
    if fields.clock:
        days = _fill_down(days, clock, fields.date or fields.parts.get(ColumnRole.DAY))
    time = _at_clock(days, clock)
    valid, date_only = time != NO_TIME, clock == ABSENT
    is_sure = has_own_clock.any() or (fields.date and fields.date.cells.texts.spells_out_midnight)
    if not is_sure and (date_only & valid).any() and _is_sub_daily(time[valid]):
        date_only = np.zeros(len(time), bool)  # a workbook does not tell midnight from a bare date
    _check_not_periods(fields, offset)
    return WrittenTimes(time, offset, date_only)


def _dates(
    fields: TimeFields, date: Field, clock: np.ndarray, groups: np.ndarray, period: TitleDate, answers: Answers
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each row's midnight, time of day and offset, as far as the column of dates gives them."""
    texts = _months_not_days(date.cells.texts.times.take(date.cells.codes), date)
    _settle_month_names(texts, date, answers)
    numeric_copy = (
        times_from_numbers(fields.numeric_copy.cells.plain_numbers())[0]
        if fields.numeric_copy and texts.order_ambiguous.any()
        else None
    )
    example = date.cells.text(int(np.argmax(texts.order_ambiguous)))
    heading = date.heading.text
    order = settle_order(texts, np.maximum(texts.clock, clock), heading, numeric_copy, example, answers)
    _check_not_half_converted(texts, order, date, answers)
    days = _complete(*in_order(texts, order), fields, groups, period, answers)
    own_clock, offset = texts.clock, texts.offset
    if date.counts[CellKind.NUMBER]:
        times, has_clock, is_utc = times_from_numbers(date.cells.plain_numbers(), heading)
        counted = times != NO_TIME
        days = np.where(counted, times // DAY * DAY, days)
        own_clock = np.where(counted & has_clock, times % DAY, own_clock)
        offset = np.where(counted & is_utc, 0, offset)
    return days, own_clock, offset


def _settle_month_names(texts: TimeTexts, date: Field, answers: Answers) -> None:
    """Ask which month a name is, where the column's other names leave its language open."""
    while (unclear := texts.month == UNCLEAR_MONTH).any():
        example = date.cells.text(int(np.argmax(unclear)))
        names = date.cells.texts.by_shape(_month_name, object)[date.cells.codes]
        name = names[np.argmax(unclear)]
        months = tuple(map(str, sorted(months_in_one_language([name])[name])))
        question = tr("Which month of the year is meant in {example}?", example=example)
        texts.month[names == name] = int(answers.ask(f"month-name:{name}", question, months))


def _month_name(text: str) -> str:
    match = match_time(text)
    return (match.groupdict().get("name") or "").lower() if match else ""


def _months_not_days(texts: TimeTexts, date: Field) -> TimeTexts:
    """Read Jan-25, Feb-25, Mar-25 as months of 2025, which is how Excel writes them."""
    named = (texts.year == ABSENT) & (texts.day != ABSENT) & (texts.clock == ABSENT) & ~texts.order_ambiguous
    if named.sum() < 2 or not month_in_any_language(date.cells.text(int(np.argmax(named))).partition("-")[0]):
        return texts
    if np.count_nonzero(np.diff(texts.month[named])) > np.count_nonzero(np.diff(texts.day[named])):
        texts.year[named], texts.day[named] = texts.day[named], 1
    return texts


def _check_not_half_converted(texts: TimeTexts, order: str, date: Field, answers: Answers) -> None:
    """Refuse dates that a spreadsheet read in the wrong order, swapping days up to 12 and leaving the rest as text.

    Where the operator gives the order, they are swapped back.
    """
    converted = ~texts.order_ambiguous & (texts.year > 0)
    if date.sheet.separator or not texts.order_ambiguous.any() or converted.sum() < 2:
        return
    year, month, day = in_order(texts, order)
    if (day[converted] > 12).any() or (day[texts.order_ambiguous] <= 12).any():
        return
    as_read = midnight_of(year, month, day)
    swapped = np.where(converted, midnight_of(year, day, month), as_read)
    travels = [np.abs(np.diff(days[days != NO_TIME])).sum() for days in (as_read, swapped)]
    if travels[1] < travels[0] and answers.insists("date-order"):
        texts.month[converted], texts.day[converted] = day[converted], month[converted]
    elif travels[1] < travels[0]:
        row = date.first_row + int(np.argmax(converted & (day != month)))
        raise ClearwellError(
            tr(
                "At {place}, a spreadsheet has swapped day and month in some dates and not in others. "
                "Import the original export instead, or give the order of day and month to have them swapped back.",
                place=describe_cell(date.sheet, row, date.at),
            )
        )


def _days_of_the_year(
    fields: TimeFields, clock: np.ndarray, groups: np.ndarray, period: TitleDate, answers: Answers
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's midnight and time of day. The time may be the fraction of the day, as in 73.75."""
    numbers = fields.parts[ColumnRole.DAY_OF_YEAR].cells.plain_numbers()
    dated = (numbers >= 1) & (numbers < 367)
    day = np.where(dated, numbers, 1).astype(np.int64)
    year = _part(fields, ColumnRole.YEAR, np.full(len(day), ABSENT))
    if ColumnRole.YEAR not in fields.parts and dated.any():
        roughly = (day[dated] - 1) // 31 + 1, (day[dated] - 1) % 31 + 1
        year[dated] = supply_years(*roughly, groups[dated], period, answers)
    year, ones = np.where((year >= 0) & (year < 100), year + 2000, year), np.ones(len(day), np.int64)
    new_year = midnight_of(year, ones, ones)
    days = new_year + (day - 1) * DAY
    is_valid = dated & (new_year != NO_TIME) & (days < midnight_of(year + 1, ones, ones))
    if (clock == ABSENT).all() and (numbers[dated] % 1).any():
        clock = np.round(np.where(dated, numbers, 0) % 1 * DAY / MINUTE).astype(np.int64) * MINUTE
    return np.where(is_valid, days, NO_TIME), clock


def _days_from_parts(
    fields: TimeFields, clock: np.ndarray, groups: np.ndarray, period: TitleDate, answers: Answers
) -> np.ndarray:
    absent = np.full(len(groups), ABSENT)
    year, month, day = (_part(fields, role, absent) for role in (ColumnRole.YEAR, ColumnRole.MONTH, ColumnRole.DAY))
    if ColumnRole.DAY not in fields.parts and ColumnRole.MONTH in fields.parts:
        day = np.where(month != ABSENT, 1, ABSENT)
    elif ColumnRole.DAY not in fields.parts:
        date = midnight_of(*(np.array([part]) for part in supply_date(period, answers)))[0]
        timed = clock != ABSENT
        passed_midnight = np.cumsum(np.diff(clock[timed], prepend=0) < -DAY // 2)
        days = np.full(len(groups), NO_TIME)
        days[timed] = date + passed_midnight * DAY * (date != NO_TIME and not groups.any())
        return days
    return _complete(
        np.where((year >= 0) & (year < 100), year + 2000, year), month, day, fields, groups, period, answers
    )


def _complete(
    year: np.ndarray,
    month: np.ndarray,
    day: np.ndarray,
    fields: TimeFields,
    groups: np.ndarray,
    period: TitleDate,
    answers: Answers,
) -> np.ndarray:
    """Return each date's midnight, with a missing year or month taken from a column, the title or an answer."""
    if ColumnRole.YEAR in fields.parts:
        year = np.where(year == ABSENT, _part(fields, ColumnRole.YEAR, year), year)
    if (day > 0).any() and (month == ABSENT).all():
        year, month = (np.full(len(day), part) for part in supply_month(period, answers))
    dated = (month >= 1) & (month <= 12) & (day > 0)
    if dated.any() and not (dated & (year != ABSENT)).any():
        year = year.copy()
        year[dated] = supply_years(month[dated], day[dated], groups[dated], period, answers)
    return midnight_of(year, month, day)


def _part(fields: TimeFields, role: ColumnRole, otherwise: np.ndarray) -> np.ndarray:
    if role not in fields.parts:
        return otherwise
    cells = fields.parts[role].cells
    numbers = cells.plain_numbers()
    whole = np.where((numbers >= 0) & (numbers < 10_000) & (numbers == np.round(numbers)), numbers, ABSENT)
    if role == ColumnRole.MONTH:
        codes, names = cells.labels()
        months = months_in_one_language(name for name in names if name[:1].isalpha())
        named = np.array([min(found) if len(found := months.get(name, ())) == 1 else 0 for name in names])[codes]
        whole = np.where(named > 0, named, whole)
    return whole.astype(np.int64)


def _clock_apart(fields: TimeFields, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Read the time of day from a column of its own: 08:30, 830, the hour 8, or the fraction of a day 0.354."""
    clock, offset = np.full(size, ABSENT), np.full(size, np.nan, np.float32)
    column = fields.clock or fields.parts.get(ColumnRole.HOUR)
    if column is None:
        return clock, offset
    if fields.clock:
        texts = column.cells.texts.times.take(column.cells.codes)
        is_garbled = column.cells.texts.by_shape(lambda text: text[:1].isdigit(), bool)[column.cells.codes]
        clock, offset = np.where(is_garbled & (texts.clock == ABSENT), 2 * DAY, texts.clock), texts.offset
    numbers = column.cells.plain_numbers()
    is_number = (numbers >= 0) & (numbers <= 240_000)
    if is_number.any():
        cells = column.cells.take(slice(_FIRST_ROWS))
        are_digits = any(len(text) >= 4 and text.isdecimal() for text in cells.texts.at(cells.codes))
        clock[is_number] = _clock_from_numbers(numbers[is_number], bool(column.counts[CellKind.CLOCK]), are_digits)
        for role, length in ((ColumnRole.MINUTE, MINUTE), (ColumnRole.SECOND, SECOND)):
            clock[is_number] += np.maximum(_part(fields, role, np.zeros(size, np.int64))[is_number], 0) * length
    return clock, offset


def _clock_from_numbers(numbers: np.ndarray, among_times: bool, are_digits: bool) -> np.ndarray:
    if numbers.max() <= 1 and not are_digits and (among_times or (numbers % 1).any()):
        return np.round(numbers * DAY / SECOND) * SECOND
    if numbers.max() <= 24 and not are_digits:
        return np.where(numbers % 1 == 0, numbers * HOUR, 2 * DAY)  # 8.30 might be half past or 18 minutes past
    digits = numbers if numbers.max() > 2400 else numbers * 100
    hour, minute, second = digits // 10_000, digits // 100 % 100, digits % 100
    return np.where((minute < 60) & (second < 60), (hour * 3600 + minute * 60 + second) * SECOND, 2 * DAY)


def _fill_down(days: np.ndarray, clock: np.ndarray, date: Field | None) -> np.ndarray:
    """Repeat a date that is written once down the rows under it, for as long as their times of day go forward."""
    if date is None:
        return days
    follows_on = (date.cells.kinds == CellKind.BLANK) & (clock != ABSENT) & (np.diff(clock, prepend=DAY) >= 0)
    return days[np.maximum.accumulate(np.where(follows_on, 0, np.arange(len(days))))]


def _at_clock(days: np.ndarray, clock: np.ndarray) -> np.ndarray:
    return np.where((days != NO_TIME) & (clock <= DAY), _without_drift(days + np.maximum(clock, 0)), NO_TIME)


def _without_drift(time: np.ndarray) -> np.ndarray:
    """Round off the drift of filling down in a spreadsheet: 09:59:59.996 is 10:00."""
    for unit, slack in ((MINUTE, SECOND // 2), (SECOND, SECOND // 100)):
        if (time % SECOND).any():
            nearest = (time + unit // 2) // unit * unit
            time = np.where(np.abs(time - nearest) < slack, nearest, time)
    return time


def _is_sub_daily(time: np.ndarray) -> bool:
    if not (time % DAY).any():
        return False
    distinct = np.unique(time)
    return len(distinct) >= 1.5 * len(np.unique(distinct // DAY))


def _check_not_periods(fields: TimeFields, offset: np.ndarray) -> None:
    if not np.isnan(offset).all() and len(np.unique(offset[np.isfinite(offset)])) > 3:
        first = fields.fields[0]
        raise ClearwellError(
            tr(
                "The times from {place} on are periods such as 08:00-09:00. Give each row the end of its period.",
                place=describe_cell(first.sheet, first.first_row, first.at),
            )
        )
