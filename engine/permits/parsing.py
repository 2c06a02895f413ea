"""Reading a limit's period, season and dates as people write them."""

import re
from datetime import date
from enum import StrEnum
from typing import TypeVar

import pandas as pd

from engine.domain.durations import parse_duration
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.watching.limits import Calendar, Season

Choice = TypeVar("Choice", bound=StrEnum)

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = re.compile(r"\s*(0?[1-9]|1[0-2])\s*(?:[-–]\s*(0?[1-9]|1[0-2])\s*)?")


def parse_averaging(text: str) -> pd.Timedelta | Calendar:
    return parse_duration(text) if text.strip()[:1].isdigit() else parse_choice(text, Calendar, "1d")


def parse_choice(text: str, kind: type[Choice], *others: str) -> Choice:
    """Read one of an enum's values. `others` are further examples for the refusal."""
    try:
        return kind(text.strip().lower())
    except ValueError:
        raise _not_one_of(text, (*others, *kind)) from None


def parse_weekday(text: str) -> int:
    """Read a day's English name, or its first three letters. Monday is 0."""
    for number, name in enumerate(_WEEKDAYS):
        if text.strip().lower() in (name, name[:3]):
            return number
    raise _not_one_of(text, _WEEKDAYS)


def parse_season(text: str) -> Season | None:
    """Read months such as "4-10", "11-3" or "11,12,1-3", which must follow one another. "1-12" is no season."""
    matches = [_MONTHS.fullmatch(part) for part in text.split(",")]
    runs = [Season(int(match[1]), int(match[2] or match[1])) for match in matches if match]
    if len(runs) < len(matches):
        raise ClearwellError(tr('"{text}" is not a range of months. Write it like 4-10 or 11-3.', text=text))
    months = {month for run in runs for month in run.months}
    firsts = [month for month in months if (month - 2) % 12 + 1 not in months] or [runs[0].first]
    if len(firsts) > 1:
        raise ClearwellError(tr("The months of a season must follow one another. Set a limit for each season."))
    season = Season(firsts[0], (firsts[0] + len(months) - 2) % 12 + 1)
    return None if season == Season(1, 12) else season


def parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise ClearwellError(tr('"{text}" is not a date. Write it like 2025-03-04.', text=text)) from None


def _not_one_of(text: str, choices: tuple[str, ...]) -> ClearwellError:
    return ClearwellError(tr('"{text}" is not one of these: {choices}.', text=text, choices=", ".join(choices)))
