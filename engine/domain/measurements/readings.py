"""Defines one tag's readings: a frame sorted by `time`, with one row for each time.

time       aware, in the plant's zone, microseconds
value      float64, never NaN
qualifier  int8, a `Qualifier`
quality    int8, a `Quality`
date_only  bool: the file gave no time of day, so `time` is midnight and the value is known from that day's end

Times are told apart to the millisecond. Where one time has several samples, the second is kept a microsecond after it,
the third two, and so on. `stated_times` gives the times as people know them.
"""

from enum import IntEnum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from engine.domain.clock import day_after
from engine.domain.measurements.tags import Tag

SAMPLES_PER_TIME = 1000
"""The microseconds in a millisecond."""

EXPORT_COLUMNS = ("time", "tag", "value", "unit", "qualifier", "quality")
DATE_ONLY_COLUMN, DATE_ONLY_MARK = "date_only", "yes"


class Quality(IntEnum):
    """Says how far a reading can be trusted, according to its file."""

    GOOD = 0
    UNCERTAIN = 1
    BAD = 2


class Qualifier(IntEnum):
    """Marks a result outside what the method can measure. Its `value` is then that limit, or 0 if that is not known."""

    BELOW = -1
    EXACT = 0
    ABOVE = 1

    @property
    def mark(self) -> str:
        """Return the sign that is written before the value."""
        return ("< ", "", "> ")[self + 1]

    def marking(self, value: float, written: str) -> str:
        """Put the sign before a written value. A non-detect whose limit is not known has no number to show."""
        return "ND" if self is Qualifier.BELOW and value == 0 else self.mark + written


def make_readings(
    time: ArrayLike,
    value: ArrayLike,
    qualifier: ArrayLike = Qualifier.EXACT,
    quality: ArrayLike = Quality.GOOD,
    date_only: ArrayLike = False,
) -> pd.DataFrame:
    """Return a frame of readings with the right types. The last three arguments may be single values."""
    times = pd.DatetimeIndex(time).as_unit("us")
    columns = {
        "value": (value, np.float64),
        "qualifier": (qualifier, np.int8),
        "quality": (quality, np.int8),
        "date_only": (date_only, np.bool_),
    }
    typed: dict[str, np.ndarray] = {
        name: np.broadcast_to(np.asarray(data, kind), len(times)) for name, (data, kind) in columns.items()
    }
    return pd.DataFrame({"time": times, **typed})


def in_microseconds(time: pd.Series) -> np.ndarray:
    """Return the times as microseconds since 1970 in UTC."""
    return time.to_numpy("datetime64[us]").view(np.int64)


def split_times(microseconds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the times as they were stated, and each reading's number among the samples of its time."""
    sample = microseconds % SAMPLES_PER_TIME
    return microseconds - sample, sample.astype(np.int16)


def stated_times(time: pd.Series) -> pd.Series:
    """Return the times without the microseconds that keep several samples of one time apart."""
    return time - split_times(in_microseconds(time))[1].astype("timedelta64[us]")


def known_from(readings: pd.DataFrame, tag: Tag) -> pd.Series:
    """Return when each reading could first have been known."""
    time = stated_times(readings["time"])
    if readings["date_only"].any():
        time = time.mask(readings["date_only"], pd.Series(day_after(pd.DatetimeIndex(time)), time.index))
    return time + tag.delay if tag.delay else time
