"""Supplies the year, month or date of times that leave it out, from the table's title or else by asking."""

import re

import numpy as np
import pandas as pd

from engine.domain.language import tr
from engine.importing.answers import Answers, bad_answer
from engine.importing.layout.titles import TitleDate

_HALF_YEAR = 186  # in months of 31 days


def supply_years(
    month: np.ndarray, day: np.ndarray, groups: np.ndarray, period: TitleDate, answers: Answers
) -> np.ndarray:
    """Return each row's year. An answer gives the earliest reading's, and the rest follow on across New Year."""
    position = (month.astype(np.int64) - 1) * 31 + day
    later = _years_later(position, groups)
    if period.year and period.month in month and not answers.given("year"):
        return period.year + later - later[np.argmax(month == period.month)]
    return _first_year(int(month[later == 0].min()), answers) + later


def supply_month(period: TitleDate, answers: Answers) -> tuple[int, int]:
    """Return the year and month of a report whose rows are days 1 to 31."""
    if period.month:
        in_short = 2000 + period.day if period.day > 12 else 0  # a sheet called Mar-25
        return period.year or in_short or _first_year(period.month, answers), period.month
    answer = answers.ask("month", tr("Its rows give only the day. Of which year and month, as in 2025-03?"))
    if not (match := re.fullmatch(r"((?:19|20)\d\d)-(0?[1-9]|1[0-2])", answer)):
        raise bad_answer("month", answer, "2025-03")
    return int(match[1]), int(match[2])


def supply_date(period: TitleDate, answers: Answers) -> tuple[int, int, int]:
    """Return the date of a daily sheet whose rows are times of day."""
    if period.year and period.month and period.day:
        return period.year, period.month, period.day
    answer = answers.ask("date", tr("Its rows give only the time of day. Of which date, as in 2025-03-04?"))
    if not (match := re.fullmatch(r"(\d{4})-(\d\d?)-(\d\d?)", answer)):
        raise bad_answer("date", answer, "2025-03-04")
    return int(match[1]), int(match[2]), int(match[3])


def _first_year(month: int, answers: Answers) -> int:
    """Return the year in which a table starts. A January sheet that follows a December sheet is of the next year."""
    answer = answers.ask("year", tr("Its dates have no year. In which year is its earliest reading?"))
    if not re.fullmatch(r"(19|20|21)\d\d", answer):
        raise bad_answer("year", answer, "2025")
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
