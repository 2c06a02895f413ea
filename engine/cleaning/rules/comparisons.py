"""Flags readings by comparing one tag with another. These only warn, since either tag may be the wrong one."""

import numpy as np
import pandas as pd

from engine.cleaning.flags import has_flag
from engine.cleaning.times import HOUR, microseconds
from engine.domain.measurements.flags import FAULTS, Flag
from engine.domain.measurements.readings import Qualifier
from engine.domain.measurements.tags import Tag
from engine.domain.quantities.tag_units import parameter_of, unit_of

_PARTS = {
    "TN": {"NH3N", "NO3N", "NO2N", "NOxN", "TKN", "TDN"},
    "TKN": {"NH3N"},
    "NOxN": {"NO3N", "NO2N"},
    "TP": {"PO4P"},
    "COD": {"BOD"},
}
_METHOD_ERROR = 1.1  # a judgement: two sound analyses of one sample may differ by a tenth
_COPIED_CHANGES = 12  # a judgement: two real instruments do not agree digit for digit for so long


def is_part_of(part: Tag, whole: Tag) -> bool:
    """Tell whether the one is included in the other, in the same water, as ammonia is in TN."""
    return (
        parameter_of(part) in _PARTS.get(parameter_of(whole), ())
        and (part.site, part.place) == (whole.site, whole.place)
        and bool(whole.unit) == bool(part.unit)
        and unit_of(whole).converts_to(unit_of(part))
    )


def above_whole(readings: pd.DataFrame, part: Tag, totals: pd.DataFrame, whole: Tag) -> np.ndarray:
    """Flag a part more than a tenth above the sound total that was measured with it, or in the hour before."""
    totals = totals[~has_flag(totals["flags"], FAULTS) & (totals["qualifier"] != Qualifier.ABOVE)]
    if totals.empty:
        return np.zeros(len(readings), np.uint16)
    times, total_times = microseconds(readings["time"]), microseconds(totals["time"])
    latest = np.searchsorted(total_times, times, "right") - 1
    together = (latest >= 0) & (times - total_times[latest] < HOUR)
    total = unit_of(whole).convert(totals["value"].to_numpy(), unit_of(part))[latest]
    above = (readings["value"].to_numpy() > _METHOD_ERROR * total) & (readings["qualifier"] != Qualifier.BELOW)
    return (together & above.to_numpy()) * np.uint16(Flag.ABOVE_WHOLE)


def copies(readings: pd.DataFrame, other: pd.DataFrame) -> np.ndarray:
    """Flag readings that equal the other tag's, once the two have agreed through a dozen changes in a row.

    Two pumps that start and stop together only go back and forth, which does not count as a change.
    """
    flags = np.zeros(len(readings), np.uint16)
    _, own, theirs = np.intersect1d(
        microseconds(readings["time"]), microseconds(other["time"]), assume_unique=True, return_indices=True
    )
    values = readings["value"].to_numpy()[own]
    equal = values == other["value"].to_numpy()[theirs]
    moves = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
    novel = np.zeros(len(values), bool)
    novel[moves[2:]] = values[moves[2:]] != values[moves[:-2]]
    agreed = np.cumsum(novel & equal)
    streak = agreed - np.maximum.accumulate(np.where(equal, 0, agreed))
    flags[own[streak >= _COPIED_CHANGES]] = Flag.COPY
    return flags
