"""Parses dates and times as exports write them into fields. Which field is the day is settled in times/."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from engine.domain.vocabulary import resource
from engine.importing.cells.shapes import Members, Shapes

ABSENT = -1
SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
# A longer text is not tried, which bounds the patterns' time. A date in words with its zone is shorter.
_LONGEST = 64

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKDAY = rf"(?:\(?(?:(?:{'|'.join(_WEEKDAYS)})[a-z]*\.?|(?:星期|周).)\)?,? ?)?"
_NAME = r"(?P<name>[a-zäéû]{3,10})\.?"
_ORDINAL = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_DATES = (
    r"(?P<year>\d{4})[-/. ] ?(?P<month>\d{1,2})[-/. ] ?(?P<day>\d{1,2})\.?",
    r"(?P<first>\d{1,2})[-/.] ?(?P<second>\d{1,2})[-/.] ?(?P<year>\d{4}|\d{2})",
    r"(?:(?P<year>\d{4}|\d{2}) ?年 ?)?(?P<month>\d{1,2}) ?月(?: ?(?P<day>\d{1,2}) ?[日号]?|份)?",
    rf"{_ORDINAL}[-/ ]?{_NAME}(?:[-/, ]{{0,2}}(?P<year>\d{{4}}|\d{{2}}))?",
    rf"{_NAME}[-/ ]{_ORDINAL}(?:[-/, ]{{1,2}}(?P<year>\d{{4}}|\d{{2}}))?",
    rf"(?P<year>\d{{4}})[-/ ]{_NAME}(?:[-/ ](?P<day>\d{{1,2}}))?",
    rf"{_NAME}[-/, ]{{1,2}}(?P<year>\d{{4}})",
    r"(?P<year>\d{4})[-/](?P<month>\d{1,2})",
    r"(?P<month>\d{1,2})[-/](?P<year>\d{4})",
    r"(?P<first>\d{1,2})(?:[-/]|\.(?=\d{1,2}[. ]))(?P<second>\d{1,2})\.?",
    r"(?P<year>\d{4})(?P<month>\d{2})(?P<day>\d{2})(?=\D)",
    r"(?P<day>\d{1,2})[日号]",
)
_HOUR = r"(?P<before>[上下]午)? ?(?P<hour>\d{1,2})"
_MINUTE = r"(?P<minute>\d{1,2})(?:[:.分](?P<sec>\d{1,2})(?:[.,:](?P<fraction>\d{1,9}))?秒?|分)?"
_HALF = r" ?(?P<half>[ap]\.?m\.?)?(?: ?(?:uhr|hrs?))?"
_CLOCK = rf"{_HOUR}(?:[:时点]{_MINUTE}|[时点]|(?= ?[ap]\.?m)){_HALF}"
# After a date, 08.30 and a bare 08 are times too.
_CLOCK_AFTER_DATE = rf"{_HOUR}(?:[:.h时点]{_MINUTE}|[时点]|(?= ?[ap]\.?m)|$){_HALF}"
_PERIOD_START = r"(?P<start>\d{1,2})(?::\d\d){0,2}时?"
_COMPACT_CLOCK = r"(?P<hour>\d{2})(?P<minute>\d{2})(?P<sec>\d{2})?"
_ZONE = r" ?\(?(?P<zone>z|utc|[a-z]{2,3}[tz])? ?(?:(?P<sign>[-+])(?P<hours>\d{1,2})(?::?(?P<minutes>\d{2}))?)?\)?"
_STATED_OFFSET = re.compile(r"(?<![A-Za-z])([A-Z]{3,4}|utc|gmt)(?![A-Za-z]) ?(?:([-+])(\d{1,2})(?::?(\d{2}))?)?")


@dataclass(frozen=True)
class TimeTexts:
    """Holds the date and time fields of each of a column's texts, with `ABSENT` where a text has none."""

    year: np.ndarray
    month: np.ndarray
    day: np.ndarray
    order_ambiguous: np.ndarray
    """`day` and `month` are merely the first and the second field."""
    year_may_lead: np.ndarray
    """Like 25-03-04, which may also be year, month, day."""
    clock: np.ndarray
    """Microseconds since midnight."""
    offset: np.ndarray
    """Seconds ahead of UTC; NaN where none is stated."""

    def take(self, positions: np.ndarray) -> "TimeTexts":
        return TimeTexts(*(field[positions] for field in vars(self).values()))


def match_time(text: str) -> re.Match[str] | None:
    """Match a text that is a date, a time of day or both."""
    if len(text) > _LONGEST or not re.search(r"\d", text) or not _starts_like_a_time(text):
        return None
    for form in _forms():
        match = re.fullmatch(form, text, re.IGNORECASE | re.ASCII)
        if match and (not match.groupdict().get("name") or month_number(match["name"])):
            return match
    return None


def has_date(match: re.Match[str]) -> bool:
    return any(match.groupdict().get(field) for field in ("year", "month", "day", "first"))


def month_number(name: str) -> int:
    """Return the number of a month's name, or 0 for a word that is no month."""
    return _months().get(name.lower(), 0)


def stated_offset(heading: str) -> float:
    """Return the seconds ahead of UTC that a heading such as "Date Time, GMT-04:00" states, or NaN."""
    for zone, sign, hours, minutes in _STATED_OFFSET.findall(heading.replace("−", "-")):
        if (base := _zone_offset(zone)) == 0 and sign:
            return int(f"{sign}1") * (int(hours) * 3600 + int(minutes or 0) * 60)
        if not np.isnan(base):
            return base
    return np.nan


def read_times(shapes: Shapes) -> TimeTexts:
    size = len(shapes.of_text)
    read = TimeTexts(
        year=np.full(size, ABSENT, np.int16),
        month=np.full(size, ABSENT, np.int16),
        day=np.full(size, ABSENT, np.int16),
        order_ambiguous=np.zeros(size, bool),
        year_may_lead=np.zeros(size, bool),
        clock=np.full(size, ABSENT),
        offset=np.full(size, np.nan, np.float32),
    )
    for shape in shapes:
        if match := match_time(shape.example):
            texts = {name: text for name, text in match.groupdict().items() if text}
            numbers = {name: shape.whole_numbers(match.span(name)) for name, text in texts.items() if text.isdigit()}
            _put_date(texts, numbers, shape.members, read)
            if "hour" in texts:
                _put_clock(texts, numbers, shape.members, read)
    return read


def _starts_like_a_time(text: str) -> bool:
    start = text[:3].lower()
    return text[0].isdigit() or text[0] in "(上下星周" or start in _months() or start in _WEEKDAYS


def _put_date(texts: dict[str, str], numbers: dict[str, np.ndarray], members: Members, read: TimeTexts) -> None:
    read.year[members] = numbers.get("year", ABSENT)
    read.month[members] = numbers.get("month", numbers.get("second", month_number(texts.get("name", "")) or ABSENT))
    read.day[members] = numbers.get("day", numbers.get("first", ABSENT))
    read.order_ambiguous[members] = "first" in texts
    read.year_may_lead[members] = len(texts.get("first", "")) == len(texts.get("year", "")) == 2


def _put_clock(texts: dict[str, str], numbers: dict[str, np.ndarray], members: Members, read: TimeTexts) -> None:
    hour, minute, second = numbers["hour"], numbers.get("minute", 0), numbers.get("sec", 0)
    if half := texts.get("half", texts.get("before")):
        hour = np.where(hour > 12, hour, hour % 12 + (12 if half[0] in "pP下" else 0))
    if "start" in numbers:  # a period, whose value is known at its end
        hour = np.where((hour == 0) & (numbers["start"] > 0), 24, hour)
    fraction = numbers.get("fraction", 0) * np.int64(SECOND) // 10 ** len(texts.get("fraction", ""))
    clock = (hour * 3600 + minute * 60 + second) * np.int64(SECOND) + fraction
    # An impossible time is put past any day, to be told from a time that is merely absent.
    read.clock[members] = np.where((minute < 60) & (second < 61), clock, 2 * DAY)
    if "sign" in texts:
        read.offset[members] = int(f"{texts['sign']}1") * (numbers["hours"] * 3600 + numbers.get("minutes", 0) * 60)
    elif "zone" in texts:
        read.offset[members] = _zone_offset(texts["zone"])


def _zone_offset(name: str) -> float:
    return resource("words")["calendar"]["zones"].get(name.upper(), np.nan) * 3600


@cache
def _months() -> dict[str, int]:
    months = enumerate(resource("words")["calendar"]["months"], start=1)
    return {form: number for number, names in months for name in names for form in (name, name[:3]) if form != "jui"}


@cache
def _forms() -> list[str]:
    joint = r"(?: ?[,@-] | at |[ t_:,] *|(?<=[日号]))"
    return [
        *(rf"{_WEEKDAY}{date} ?{_WEEKDAY}(?:{joint}{_CLOCK_AFTER_DATE}{_ZONE})?" for date in _DATES),
        rf"{_PERIOD_START} ?[-~–至] ?{_CLOCK}",
        _CLOCK + _ZONE,
        *(rf"{date} {_PERIOD_START}(?: - | ?[~–至] ?){_CLOCK_AFTER_DATE}" for date in _DATES[:3]),
        *(rf"{_CLOCK},? {date}" for date in _DATES[:5]),
        *(rf"{date}[ t_]{_COMPACT_CLOCK}{_ZONE}" for date in (_DATES[0], _DATES[1], _DATES[-2])),
        rf"{_WEEKDAY}{_NAME} +(?P<day>\d{{1,2}}) {_CLOCK}{_ZONE} (?P<year>\d{{4}})",
    ]
