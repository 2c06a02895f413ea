"""The series that a limit's alarms follow: its readings, or its periods' figures."""

import numpy as np
import pandas as pd

from engine.cleaning.times import length_of
from engine.domain.watching.limits import Limit
from engine.permits.assessment import assess
from engine.permits.evidence import Evidence
from engine.permits.figures import Verdict, period_figures

_COLUMNS = ["time", "value", "allowance", "open_ended", "doubtful", "by_itself", "unchanged_for"]
_LONGEST_STANDING = pd.Timedelta(days=31)
"""A year's breach stands for no longer than a month's, once the next year has results, or it would hide that year."""


def judged_series(evidence: Evidence, limit: Limit, now: pd.Timestamp) -> pd.DataFrame:
    """Keep the points that show a breach or show compliance. The rest neither start an alarm nor end one.

    A point that is `by_itself`, a sample or a period, is an alarm of its own. `end` is when a period ends.
    `unchanged_for` is how many microseconds a reading has stood beyond one update, as where only changes are logged.
    """
    if limit.averaging:
        return judged_periods(period_figures(evidence, limit, now), now)
    readings = assess(evidence, limit).rename(columns={"is_sample": "by_itself"})
    readings = readings.assign(unchanged_for=_unchanged_for(evidence, now))
    return readings.loc[readings["beyond"] | readings["complies"], _COLUMNS]


def judged_periods(figures: pd.DataFrame, now: pd.Timestamp) -> pd.DataFrame:
    """Do the same for periods' figures. A point with an infinite allowance only ends the alarm before it."""
    is_judged = figures["verdict"] != Verdict.INCOMPLETE
    has_taken_over = figures["value"].notna() & (figures["end"] - figures["time"] > 2 * _LONGEST_STANDING)
    has_taken_over &= figures["time"] + _LONGEST_STANDING < now
    points = figures.assign(allowance=figures["allowance"].where(is_judged, np.inf), by_itself=True, unchanged_for=0)
    return points.loc[is_judged | has_taken_over, [*_COLUMNS, "end"]]


def _unchanged_for(evidence: Evidence, now: pd.Timestamp) -> np.ndarray:
    """Measure by the next reading, and for the signal's last one by the clock, while its pause is a usual one."""
    readings = evidence.readings
    stood = readings["stands_for"].to_numpy(copy=True)
    for last in np.flatnonzero(~readings["is_sample"].to_numpy())[-1:]:
        stood[last] = min(length_of(now - readings["time"].iloc[last]), readings["longest_hold"].iloc[last])
    return np.maximum(stood - length_of(evidence.interval), 0)
