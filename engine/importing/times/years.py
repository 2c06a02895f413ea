"""Supplies the year, month or date of times that leave it out, from the table's title or else by asking."""

import numpy as np
import pandas as pd

from engine.domain.language import tr
from engine.importing.answers import Answers
from engine.importing.cells.time_numbers import NO_TIME, midnight_of
from engine.importing.layout.titles import TitleDate

_HALF_YEAR = 186  # in months of 31 days


def supply_years(
    month: np.ndarray, day: np.ndarray, groups: np.ndarray, period: TitleDate, answers: Answers
) -> np.ndarray:
    """Return each row's year. An answer gives the earliest reading's, and the rest follow on across New Year."""
    position = (month.astype(np.int64) - 1) * 31 + day
    later = _years_later(position, groups)
    if period.year and period.month in month and not answers.insists("year"):
        years = period.year + later - later[np.argmax(month == period.month)]
        _note_year(int(years.min()), answers)
        return years
    return _first_year(int(month[later == 0].min()), answers) + later


def supply_month(period: TitleDate, answers: Answers) -> tuple[int, int]:
    """Return the year and month of a report whose rows are days 1 to 31."""
    if period.month:
        in_short = 2000 + period.day if period.day > 12 else 0  # a sheet called Mar-25
        stated = 0 if answers.insists("year") else period.year or in_short
        if stated:
            _note_year(stated, answers)
        return stated or _first_year(period.month, answers), period.month
    answer = answers.ask("month", tr("Its rows give only the day. Of which year and month, as in 2025-03?"))
    year, month = map(int, answer.split("-"))
    return year, month


def supply_date(period: TitleDate, answers: Answers) -> tuple[int, int, int]:
    """Return the date of a daily sheet whose rows are times of day."""
    if period.year and period.month and period.day:
        if answers.insists("year"):
            return _first_year(period.month, answers), period.month, period.day
        _note_year(period.year, answers)
        return period.year, period.month, period.day
    answer = answers.ask("date", tr("Its rows give only the time of day. Of which date, as in 2025-03-04?"))
    year, month, day = map(int, answer.split("-"))
    return year, month, day


def compare_with_given_dates(days: np.ndarray, answers: Answers) -> None:
    """Note whether a given month or date is among a table's. Neither can move dates that are written in full."""
    for key, unit in (("month", "datetime64[M]"), ("date", "datetime64[D]")):
        if answers.given(key) and len(dated := np.unique(days[days != NO_TIME])):
            given = "-".join(part.zfill(2) for part in answers.given(key).split("-"))
            answers.note_stated(key, agrees=given in dated.view("datetime64[us]").astype(unit).astype(str))


def in_given_year(
    days: np.ndarray, groups: np.ndarray, period: TitleDate, is_hidden: bool, answers: Answers
) -> np.ndarray:
    """Move dates that have a year into the one that is given. One that the cells hide and the title denies is asked."""
    is_given = answers.insists("year") or (is_hidden and answers.given("year"))
    if not (dated := days != NO_TIME).any():
        return days
    if not is_given and answers.given("year"):
        _note_year(pd.Timestamp(days[dated].min(), unit="us").year, answers)
    if not (is_given or (is_hidden and period.year)):
        return days
    dates = pd.DatetimeIndex(days[dated].view("datetime64[us]"))
    year, month, day = (part.to_numpy(np.int64) for part in (dates.year, dates.month, dates.day))
    if not is_given and period.year in year:
        return days
    question = tr(
        "Its title says {title}, but its dates, which are shown without a year, hold {hidden}. In which year is its "
        "earliest reading?",
        title=period.year,
        hidden=int(year.min()),
    )
    given = int(answers.ask("year", question))
    if answers.year_shift is None:
        answers.year_shift = given - int(year.min())
    if not answers.year_shift:
        return days
    is_one_year = year.min() == year.max()  # as in a template, even where the rows run on past New Year
    days = days.copy()
    year = supply_years(month, day, groups[dated], TitleDate(), answers) if is_one_year else year + answers.year_shift
    days[dated] = midnight_of(year, month, day)
    return days


def _note_year(stated: int, answers: Answers) -> None:
    answers.note_stated("year", agrees=answers.given("year") == str(stated))


def _first_year(month: int, answers: Answers) -> int:
    """Return the year in which a table starts. A January sheet that follows a December sheet is of the next year."""
    answer = answers.ask("year", tr("Its dates have no year. In which year is its earliest reading?"))
    year, last_month = answers.reached or (int(answer), month)
    answers.reached = year + (month < last_month - 6), month
    return answers.reached[0]


def _years_later(position: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return how many years each row lies after the earliest, from its `position` within the year."""
    distinct = np.unique(position)
    gaps = np.diff(distinct, prepend=distinct[-1] - 2 * _HALF_YEAR)
    if gaps.max() > _HALF_YEAR:  # they lie within half a year, which starts after the largest gap
        return (position < distinct[gaps.argmax()]).astype(np.int64)
    steps = pd.Series(position).groupby(groups).diff().fillna(0)
    forwards = np.sign(steps[steps.abs() < _HALF_YEAR])
    if abs(forwards.sum()) < 0.5 * forwards.abs().sum():  # in no order, so the rows cannot show a New Year
        return (position < distinct[gaps.argmax()]) * np.int64(gaps.max() > 62)
    direction = 1 if forwards.sum() >= 0 else -1
    turns = ((steps * direction < -_HALF_YEAR) * direction).groupby(groups).cumsum()
    return (turns - turns.groupby(groups).transform("min")).to_numpy(np.int64)
