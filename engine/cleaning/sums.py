"""A tag derived as the sum of others, such as TN = TKN + nitrate + nitrite."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.cleaning.flags import usable_values
from engine.cleaning.times import HOUR, microseconds
from engine.domain.flags import Flag
from engine.domain.readings import Qualifier, make_readings
from engine.domain.tags import Tag
from engine.importing.units import can_convert, convert

_SAME_SAMPLE = HOUR


def sum_readings(parts: Sequence[tuple[Tag, pd.DataFrame]], unit: str) -> pd.DataFrame:
    """A flagged reading whenever a part is read and every other part was read within the hour before.

    The sum carries its parts' flags. It is below the detection limit only if all of them are.
    """
    times = pd.DatetimeIndex(pd.concat([readings["time"] for _, readings in parts])).unique().sort_values()
    latest = [_latest_rows(readings, times) for _, readings in parts]
    complete = np.all([rows >= 0 for rows in latest], axis=0)
    taken = [(tag, readings.iloc[rows[complete]]) for (tag, readings), rows in zip(parts, latest, strict=True)]

    def stacked(column: str) -> np.ndarray:
        return np.array([readings[column].to_numpy() for _, readings in taken])

    below = (stacked("qualifier") == Qualifier.BELOW).all(axis=0)
    above = (stacked("qualifier") == Qualifier.ABOVE).any(axis=0)
    total = np.sum([_in_unit(usable_values(readings), tag.unit, unit) for tag, readings in taken], axis=0)
    flags, held = stacked("flags"), np.uint16(Flag.HELD)
    return make_readings(
        times[complete],
        np.round(np.where(below, 2 * total, total), 12),  # so that 0.1 + 1.1 + 0.3 complies with a limit of 1.5
        np.select([below, above], [Qualifier.BELOW, Qualifier.ABOVE], Qualifier.EXACT),
        stacked("quality").max(axis=0),
        stacked("date_only").any(axis=0),
    ).assign(flags=np.bitwise_or.reduce(flags) & ~held | np.bitwise_and.reduce(flags) & held)


def _latest_rows(readings: pd.DataFrame, times: pd.DatetimeIndex) -> np.ndarray:
    own, wanted = microseconds(readings["time"]), microseconds(times)
    rows = np.searchsorted(own, wanted, "right") - 1
    return np.where(rows >= np.searchsorted(own, wanted - _SAME_SAMPLE, "right"), rows, -1)


def _in_unit(values: np.ndarray, unit: str, to: str) -> np.ndarray:
    return convert(values, unit, to) if can_convert(unit, to) else values
