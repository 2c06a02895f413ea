"""How a tag moves: its day or week, the usual size of a move, and any other cycles, such as a tide's."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from engine.domain.grid import Grid
from engine.forecasting.features import series
from engine.models.protocol import Array

_DAY = pd.Timedelta(days=1)
_FINEST_DAILY_STEP = pd.Timedelta(minutes=1)
_MOST_PERIODS = 3
_FEWEST_REPEATS = 6
_LINE_HEIGHT = 25
"""A spectral line must stand this many times above its surroundings; chance gives about 15."""


@dataclass(frozen=True)
class Seasonality:
    cycle: int
    """The rows in a day; in a week for steps of a day or more, and in an hour for steps under a minute."""
    daily: bool
    usual_move: float
    """From one value to the next."""

    @classmethod
    def of(cls, grid: Grid) -> Self:
        daily = _FINEST_DAILY_STEP <= grid.step < _DAY
        span = _DAY if daily else 7 * _DAY if grid.step >= _DAY else pd.Timedelta(hours=1)
        moves = np.diff(grid.values[grid.target].dropna().to_numpy(float))
        return cls(max(1, round(span / grid.step)), daily, series.usual_size(moves))


def find_periods(values: Array, seasonality: Seasonality) -> tuple[float, ...]:
    """The periods, in rows, of sharp lines in the spectrum of a tag's moves, strongest first. A day's are left out."""
    moves = series.change(values, 1)
    evened = np.nan_to_num(np.clip(moves / series.ewma(np.abs(moves), 200, seasonality.usual_move, 0.1), -3, 3))
    rows, padding = len(evened), 16
    power = np.abs(np.fft.rfft(evened - evened.mean(), rows * padding)) ** 2
    frequency = np.fft.rfftfreq(rows * padding)
    surroundings = pd.Series(power[::padding]).rolling(101, center=True, min_periods=1).median().to_numpy()
    is_line = (power > _LINE_HEIGHT * surroundings.repeat(padding)[: len(power)]) & (frequency > _FEWEST_REPEATS / rows)
    if seasonality.daily:
        per_day = frequency * seasonality.cycle
        is_harmonic = np.abs(per_day - np.maximum(per_day.round(), 1)) < max(0.02, 2 * seasonality.cycle / rows)
        is_line &= ~is_harmonic & (np.abs(per_day - 1) > 0.2)
    periods: list[float] = []
    while is_line.any() and len(periods) < _MOST_PERIODS:
        line = frequency[np.argmax(power * is_line)]
        periods.append(float(1 / line))
        is_line &= np.abs(frequency - line) > max(3 / rows, 0.01 * line)
    return tuple(periods)
