"""Durations as people write them: 15min, 4h, 1d."""

import re

import pandas as pd

from engine.domain.errors import ClearwellError
from engine.domain.language import tr

_SECONDS = {"d": 86_400, "h": 3_600, "min": 60, "s": 1}
_DURATION = re.compile(r"(\d{1,6}(?:\.\d+)?)\s*(d|h|min|s)", re.IGNORECASE)
_LONGEST_SECONDS = 36_500 * _SECONDS["d"]  # a century, well within what pandas can add to a time


def parse_duration(text: str) -> pd.Timedelta:
    match = _DURATION.fullmatch(text.strip())
    seconds = round(float(match[1]) * _SECONDS[match[2].lower()]) if match else -1
    if not 0 <= seconds <= _LONGEST_SECONDS:
        raise ClearwellError(tr('"{text}" is not a duration. Write it like 15min, 4h or 1d.', text=text))
    return pd.Timedelta(seconds=seconds)


def format_duration(duration: pd.Timedelta) -> str:
    """Write a duration exactly, in the form that `parse_duration` reads."""
    seconds = round(duration.total_seconds())
    return next(f"{seconds // size}{unit}" for unit, size in _SECONDS.items() if seconds % size == 0)


def describe_duration(duration: pd.Timedelta) -> str:
    """Round a duration for a sentence: "40 min", "12 h", "3 days"."""
    minutes = duration.total_seconds() / 60
    if minutes < 1:
        return tr("{count} s", count=round(minutes * 60))
    if minutes < 120 and minutes != 60:
        return tr("{count} min", count=round(minutes))
    if minutes < 48 * 60:
        return tr("{count} h", count=round(minutes / 60))
    return tr("{count} days", count=round(minutes / 1440))
