"""Times as whole microseconds since 1970, which is how the rules compare millions of them quickly."""

import numpy as np
import pandas as pd

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

# These three are judgements: a long weekend, two turns of the weekly routine, and a bound that keeps LOOKBACK short.
LONGEST_PAUSE = 3 * DAY
"""Readings further apart than this are not compared with each other."""
MEMORY = 14 * DAY
"""How much of a tag's past says what is usual for it."""
LONGEST_EPISODE = 21 * DAY
"""How long a flat line or a drop to zero is judged by what came before it."""
LOOKBACK = pd.Timedelta(days=75)
"""No flag depends on a reading older than this, so the end of a long history can be flagged alone.

It covers an episode, the memory before it, and the evidence of a held value before that.
"""


def microseconds(times: pd.Series | pd.DatetimeIndex) -> np.ndarray:
    return pd.DatetimeIndex(times).as_unit("us").asi8


def length_of(duration: pd.Timedelta) -> int:
    """Return a duration in microseconds."""
    return duration // pd.Timedelta(microseconds=1)


def preceding(values: np.ndarray, positions: np.ndarray, count: int) -> np.ndarray:
    """Return a row for each position, holding the `count` values just before it."""
    return values[positions[:, None] + np.arange(-count, 0)]
