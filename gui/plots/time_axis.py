"""Draws the time axis, whose positions are seconds on the plant's wall clock."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyqtgraph as pg

from engine.domain.display.envelope import wall_seconds
from engine.domain.language import tr

_DAY = 86_400
_CLOCK_STEPS = (10, 30, *(60 * minutes for minutes in (1, 2, 5, 10, 15, 30)), *(3600 * h for h in (1, 2, 3, 6, 12, 24)))
"""Seconds between ticks. pyqtgraph goes from one hour straight to six, which can leave half a day one label."""
_LABEL_PITCH = 1.4  # in label widths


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
        self._now: float | None = None
        self.setStyle(tickLength=3, tickAlpha=255)

    def show_now(self, now: pd.Timestamp | None) -> None:
        """Label the present on the axis itself, where the word cannot lie over the data."""
        self._now = None if now is None else time_to_axis(now)
        self.picture = None
        self.update()

    def tickValues(self, start: float, end: float, pixels: float) -> list[tuple[float, list[float]]]:
        """Drop the ticks whose labels would overlap, as when every fifth day falls beside the first of a month."""
        per_pixel = (end - start) / pixels
        now = [self._now] if self._now is not None and start <= self._now <= end else []
        room = self.fontMetrics.horizontalAdvance("0000-00") * per_pixel
        beside_now = (room + self.fontMetrics.horizontalAdvance(f" {self._now_label} ") * per_pixel) / 2
        levels: list[tuple[float, list[float]]] = []
        for spacing, ticks in self._even_ticks(start, end, _LABEL_PITCH * room) or super().tickValues(
            start, end, pixels
        ):
            taken = [(tick, room) for _, level in levels for tick in level] + [(tick, beside_now) for tick in now]
            levels.append((spacing, [tick for tick in ticks if all(abs(tick - at) >= least for at, least in taken)]))
        return [(spacing, ticks + now * (number == 0)) for number, (spacing, ticks) in enumerate(levels)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        """Write dates as numbers, which read the same in every language."""
        shown = self.range[1] - self.range[0]
        formats = (_tick_format(x, min(spacing, shown / 4)) for x in values)
        return [
            self._now_label if x == self._now else from_axis(x).strftime(form)
            for x, form in zip(values, formats, strict=True)
        ]

    @staticmethod
    def _even_ticks(start: float, end: float, least_step: float) -> list[tuple[float, list[float]]]:
        """Give ticks at round times of day, or none where they would be more than a day apart."""
        step = next((step for step in _CLOCK_STEPS if step >= least_step), None)
        return [(step, (np.arange(np.ceil(start / step), end // step + 1) * step).tolist())] if step else []

    @property
    def _now_label(self) -> str:
        return tr("now {time}", time=f"{from_axis(self._now or 0):%H:%M}")


def _tick_format(x: float, spacing: float) -> str:
    if spacing >= 360 * _DAY:
        return "%Y"
    if spacing >= 28 * _DAY:
        return "%Y-%m"
    if x % _DAY == 0:
        return "%m-%d"
    return "%H:%M" if spacing >= 60 else "%H:%M:%S"
