"""Draws the time axis, whose positions are seconds on the plant's wall clock."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyqtgraph as pg

from engine.domain.envelope import wall_seconds

_DAY = 86_400


def to_axis(times: Iterable[pd.Timestamp]) -> np.ndarray:
    return wall_seconds(pd.DatetimeIndex(times if isinstance(times, pd.Series | pd.Index) else list(times)))


def time_to_axis(time: pd.Timestamp) -> float:
    return time.tz_localize(None).timestamp()


def from_axis(x: float) -> pd.Timestamp:
    """Return the wall-clock time at a position on the axis, with no zone."""
    return pd.Timestamp(round(x), unit="s")


class TimeAxis(pg.DateAxisItem):
    def __init__(self) -> None:
        super().__init__(utcOffset=0)

    def tickValues(self, start: float, end: float, pixels: float) -> list[tuple[float, list[float]]]:
        """Drop the ticks whose labels would overlap, as when every fifth day falls beside the first of a month."""
        room = self.fontMetrics.horizontalAdvance("0000-00") * (end - start) / pixels
        levels: list[tuple[float, list[float]]] = []
        for spacing, ticks in super().tickValues(start, end, pixels):
            taken = [tick for _, level in levels for tick in level]
            levels.append((spacing, [tick for tick in ticks if all(abs(tick - other) >= room for other in taken)]))
        return levels

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        """Write dates as numbers, which read the same in every language."""
        return [from_axis(x).strftime(_tick_format(x, spacing)) for x in values]


def _tick_format(x: float, spacing: float) -> str:
    if spacing >= 360 * _DAY:
        return "%Y"
    if spacing >= 28 * _DAY:
        return "%Y-%m"
    if x % _DAY == 0:
        return "%m-%d"
    return "%H:%M" if spacing >= 60 else "%H:%M:%S"
