"""How a tag moves: its day or week, the usual size of a move, and any other cycles, such as a tide's."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from engine.domain.measurements.grid import Grid
from engine.forecasting.features import series
from engine.models.protocol import Array

_DAY = pd.Timedelta(days=1)
_FINEST_DAILY_STEP = pd.Timedelta(minutes=1)
"""At shorter steps a day is too many rows to look back over, so the cycle is taken to be an hour."""

# These judgements decide which peaks of the spectrum are kept as periods.
_MOST_PERIODS = 3  # room for a tide and two more
_FEWEST_REPEATS = 6  # a period must fit into the history this often, so that a trend is not taken for one
_PEAK_HEIGHT = 25  # a peak must stand this many times above its surroundings, where chance gives about 15


@dataclass(frozen=True)
class Seasonality:
    cycle: int
    """The number of rows in a day. It is a week for steps of a day or more, and an hour for steps under a minute."""
    daily: bool
    usual_move: float
    """The usual size of the change from one value to the next."""

    @classmethod
    def of(cls, grid: Grid) -> Self:
        daily = _FINEST_DAILY_STEP <= grid.step < _DAY
        span = _DAY if daily else 7 * _DAY if grid.step >= _DAY else pd.Timedelta(hours=1)
        moves = np.diff(grid.values[grid.target].dropna().to_numpy(float))
        return cls(max(1, round(span / grid.step)), daily, series.usual_size(moves))


def find_periods(values: Array, seasonality: Seasonality) -> tuple[float, ...]:
    """Find the periods, in rows, of sharp peaks in the spectrum of a tag's moves, strongest first.

    The day and its harmonics are left out, since they are inputs already.
    """
    moves = series.change(values, 1)
    standardised = np.nan_to_num(np.clip(moves / series.ewma(np.abs(moves), 200, seasonality.usual_move, 0.1), -3, 3))
    rows, padding = len(standardised), 16
    power = np.abs(np.fft.rfft(standardised - standardised.mean(), rows * padding)) ** 2
    frequency = np.fft.rfftfreq(rows * padding)
    surroundings = pd.Series(power[::padding]).rolling(101, center=True, min_periods=1).median().to_numpy()
    is_peak = (power > _PEAK_HEIGHT * surroundings.repeat(padding)[: len(power)]) & (frequency > _FEWEST_REPEATS / rows)
    if seasonality.daily:
        per_day = frequency * seasonality.cycle
        is_harmonic = np.abs(per_day - np.maximum(per_day.round(), 1)) < max(0.02, 2 * seasonality.cycle / rows)
        is_peak &= ~is_harmonic & (np.abs(per_day - 1) > 0.2)
    periods: list[float] = []
    while is_peak.any() and len(periods) < _MOST_PERIODS:
        peak = frequency[np.argmax(power * is_peak)]
        periods.append(float(1 / peak))
        is_peak &= np.abs(frequency - peak) > max(3 / rows, 0.01 * peak)
    return tuple(periods)
