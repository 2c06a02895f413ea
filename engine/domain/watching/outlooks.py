"""Defines where a running period is heading."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class PeriodOutlook:
    """How a limit's running period stands, and how it may end. Figures are in `unit`."""

    start: pd.Timestamp
    end: pd.Timestamp
    unit: str
    threshold: float
    results: int = 0
    so_far: float | None = None
    """For a total, the amount up to the last reading."""
    rest_must_average: float | None = None
    rest_unit: str = ""
    failures: int = 0
    allowed_failures: int = 0
    """Both are for a limit that lets some samples fail."""
    expected: float | None = None
    lower: float | None = None
    upper: float | None = None
    """The final figure's median and its 90 % range. None where the readings are too few or too old to go by."""
    chance: float | None = None
    """Of ending in breach."""
    is_lost: bool = False
    """It is in breach already, whatever is still to come."""
    is_warning: bool = False
