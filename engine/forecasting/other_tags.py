"""What a tag other than the target adds to a forecast's inputs. All of it is 0 while that tag is steady or missing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.domain.grid import Grid
from engine.forecasting import series
from engine.forecasting.rhythm import Rhythm
from engine.models.protocol import Array


@dataclass(frozen=True)
class OtherTag:
    name: str
    steps: int
    hold: int
    """A value stands for this many rows."""
    usual_change: float
    """Over half the horizon."""
    usual_level: float
    known_ahead: bool

    @classmethod
    def learn(cls, grid: Grid, name: str, steps: int) -> Self:
        values = grid.values[name].to_numpy(float)
        hold = series.patience(values)
        changes = series.change(series.held(values, hold), max(1, steps // 2))
        level = float(np.nan_to_num(series.median_of_known(values)))
        return cls(name, steps, hold, series.usual_size(changes), level, name in grid.ahead)

    def movements(self, grid: Grid, rhythm: Rhythm, memory: int) -> Iterator[Array]:
        """For every row: the tag's latest changes, and its departures from its running levels."""
        values, half = self._values(grid), max(1, self.steps // 2)
        scale = series.running_size(series.change(values, half), memory, self.usual_change)
        columns = [
            series.change(values, 1) * np.sqrt(half),
            series.change(values, max(2, self.steps // 4)),
            values - series.fading_mean(values, max(6, 2 * self.steps)),
            (values - series.fading_mean(values, max(8 * self.steps, 3 * rhythm.cycle))) / 2,
        ]
        if rhythm.daily:
            columns.append(series.change(values, rhythm.cycle))
        return (0.6 * np.arcsinh(column / scale) for column in columns)

    def coming(self, grid: Grid, origins: Array) -> Iterator[Array]:
        """(origins, steps), for a tag known in advance: its change by each step, and its level at and up to it."""
        if not self.known_ahead:
            return
        coming = known_ahead(grid, self.name, origins, self.steps, self.hold)
        departure = coming - self.usual_level
        so_far = np.cumsum(np.nan_to_num(departure), axis=1) / np.arange(1, self.steps + 1)
        for column in (coming - self._values(grid)[origins, None], departure, so_far):
            yield 3 * np.arcsinh(column / self.usual_change / 3)

    def window(self, grid: Grid, rows: Array, origins: Array) -> Array:
        values = self._values(grid)
        return 0.6 * np.arcsinh((series.at(values, rows) - values[origins, None]) / self.usual_change)

    def _values(self, grid: Grid) -> Array:
        return series.held(grid.values[self.name].to_numpy(float), self.hold)


def known_ahead(grid: Grid, tag: str, origins: Array, steps: int, hold: int) -> Array:
    """(origins, steps): the values given in advance for a tag, and NaN where none is."""
    if tag not in grid.ahead:
        return np.full((len(origins), steps), np.nan)
    values = grid.ahead[tag].loc[grid.values.index[0] :].to_numpy(float)
    return series.ahead_of(series.held(values, hold), origins, steps)
