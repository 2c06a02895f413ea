"""Thins a long series for drawing, with no peak or dip lost."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

GAP_INTERVALS = 2.5  # a judgement: one missed reading is no gap, and two are
_GROUP = 8  # points that become two at the next level, so the coarser levels add only a third to the first
_COARSEST = 500  # points in the last level, which is fewer than a plot has pixels


@dataclass(frozen=True)
class Polyline:
    seconds: np.ndarray
    values: np.ndarray
    joined: np.ndarray
    """Whether a line runs from each point to the next."""


class Envelope:
    """A min-max pyramid: each level keeps the lowest and the highest of every eight points in the one before."""

    def __init__(self, times: pd.Series | pd.Index, values: np.ndarray, gap_threshold: pd.Timedelta) -> None:
        index = pd.DatetimeIndex(times).as_unit("us")
        self.seconds = self.stated_seconds = wall_seconds(index)
        # The hour that repeats in autumn is drawn at one instant, so that the axis never runs backwards.
        if (np.diff(self.seconds) < 0).any():
            self.seconds = np.maximum.accumulate(self.seconds)
        self.values = np.asarray(values, dtype=float)
        self._gaps_after = np.flatnonzero(np.diff(index.asi8) > gap_threshold.total_seconds() * 1e6)
        self._levels = [np.arange(len(self.values), dtype=np.int32)]
        while len(self._levels[-1]) > _COARSEST:
            self._levels.append(self._extremes(self._levels[-1]))

    def __len__(self) -> int:
        return len(self.values)

    def between(self, start: float, end: float, most: int) -> Polyline:
        """Return at most about `most` points, with one beyond each end so that the line reaches the edges."""
        first, last = np.searchsorted(self.seconds, [start, end]).astype(np.int32)
        for level in self._levels:
            low, high = np.searchsorted(level, np.array([first, last]))
            if high - low <= most:
                break
        kept = level[max(low - 1, 0) : high + 1]
        seconds = self.seconds[kept]
        spans_gap = np.diff(np.searchsorted(self._gaps_after, kept)) > 0
        if level is not self._levels[0]:
            spans_gap &= np.diff(seconds) > 8 * (end - start) / most  # or many small gaps would erase the line
        return Polyline(seconds, self.values[kept], np.append(~spans_gap, False)[: len(kept)])

    def nearest(self, seconds: float) -> int:
        after = int(np.searchsorted(self.seconds, seconds))
        return min({max(after - 1, 0), min(after, len(self) - 1)}, key=lambda at: abs(self.seconds[at] - seconds))

    def _extremes(self, level: np.ndarray) -> np.ndarray:
        groups = np.pad(level, (0, -len(level) % _GROUP), mode="edge").reshape(-1, _GROUP)
        values = self.values[groups]
        picks = np.sort(np.column_stack([values.argmin(axis=1), values.argmax(axis=1)]), axis=1)
        kept = np.concatenate([level[:1], np.take_along_axis(groups, picks, axis=1).ravel(), level[-1:]])
        return kept[np.append(True, np.diff(kept) > 0)]


def wall_seconds(times: pd.DatetimeIndex) -> np.ndarray:
    """Return seconds since 1970 on the plant's wall clock, so that the PC's own zone plays no part in a plot."""
    return times.tz_localize(None).as_unit("us").asi8 / 1e6


def gap_threshold(times: pd.Series, interval: pd.Timedelta) -> pd.Timedelta:
    """Return how far apart readings lie when there is a gap. Older readings may be sparser than today's."""
    usual = times.diff().iloc[1:].median() if len(times) > 1 else interval
    return max(usual, interval) * GAP_INTERVALS
