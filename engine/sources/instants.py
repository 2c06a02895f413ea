"""Converts between true instants and a plant's time. A plant with no zone goes by this PC's wall clock."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd

from engine.domain.clock import PlantClock
from engine.domain.measurements.readings import in_microseconds

_SECOND = 1_000_000
_QUARTER_HOUR = 900 * _SECOND  # every zone's clocks change on one


def in_plant_time(readings: pd.DataFrame, clock: PlantClock) -> pd.DataFrame:
    """Convert readings whose times are instants. With no zone, the autumn hour's second pass is a further sample."""
    if clock.zone:
        return readings.assign(time=readings["time"].dt.tz_convert(clock.tz))
    quarters, of_reading = np.unique(in_microseconds(readings["time"]) // _QUARTER_HOUR, return_inverse=True)
    shifts = np.array([_shift_to_wall_clock(quarter * _QUARTER_HOUR) for quarter in quarters.tolist()])
    if not shifts.any():
        return readings
    shifted = readings.assign(time=readings["time"] + shifts[of_reading].astype("timedelta64[us]"))
    return shifted if len(set(shifts)) == 1 else shifted.drop_duplicates("time").sort_values("time")


def as_instant(time: pd.Timestamp, clock: PlantClock) -> datetime:
    """Return a time of the plant's as an aware one. In the autumn hour, a plant with no zone gives the first pass."""
    moment = time.to_pydatetime(warn=False)
    return moment if clock.zone else moment.replace(tzinfo=None).astimezone()


def _shift_to_wall_clock(microseconds: int) -> int:
    wall = datetime.fromtimestamp(max(microseconds // _SECOND, 86_400))  # Windows has no local time before 1970
    return round(wall.replace(tzinfo=UTC).timestamp() - wall.timestamp()) * _SECOND + wall.fold
