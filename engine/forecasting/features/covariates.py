"""What a tag other than the target adds to a forecast's inputs. All of it is 0 while that tag is steady or missing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.domain.measurements.grid import Grid
from engine.forecasting.features import series
from engine.forecasting.features.seasonality import Seasonality
from engine.models.protocol import Array

# A plant answers a tag that is known in advance after a delay, and through tanks that mix. These are judgements.
_DELAYS = (0, 1, 2)
_MIXING_ROWS = (3, 9, 36)
_LINEAR_RANGE = 10  # the effect is in proportion up to about this many of the tag's usual changes, and then levels off


@dataclass(frozen=True)
class CovariateFeatures:
    """Builds the input columns of one tag other than the target."""

    name: str
    steps: int
    max_gap_rows: int
    """A value is carried forward for at most this many rows."""
    usual_change: float
    """The usual size of the tag's change over half the horizon."""
    usual_level: float
    autocorrelation: float
    known_ahead: bool

    @classmethod
    def learn(cls, grid: Grid, name: str, steps: int) -> Self:
        values = grid.values[name].to_numpy(float)
        max_gap_rows = series.max_gap_rows(values, name in grid.ahead)
        filled = series.forward_fill(values, max_gap_rows)
        change = series.usual_size(series.change(filled, max(1, steps // 2)))
        level, autocorrelation = series.usual_level(filled), series.autocorrelation(filled)
        return cls(name, steps, max_gap_rows, change, level, autocorrelation, name in grid.ahead)

    def columns(self, grid: Grid, origins: Array, seasonality: Seasonality, memory: int, window: int) -> list[Array]:
        """Return the tag's movements, coming values, responses and window at these origins, which must be in order."""
        reach = memory + self._slowest_level(seasonality) + 2 * self.steps + self.max_gap_rows + window
        parts = []
        for alike, version in self._versions(grid, origins):
            start = max(0, alike.min() - reach)
            values = self._filled(series.at(version, np.arange(start, alike.max() + self.steps + 1)))
            at = alike - start
            movements = self._movements(values, seasonality, memory)[at]
            coming, responses = self._coming(values, at), self._responses(values, at)
            parts.append((movements, coming, responses, self._window(values, at, window)))
        return [np.concatenate(part) for part in zip(*parts, strict=True)]

    def _filled(self, values: Array) -> Array:
        """Bridge short gaps. A known-ahead tag fades to its usual level in longer ones, so what is given counts."""
        values = series.forward_fill(values, self.max_gap_rows)
        if not self.known_ahead:
            return values
        return series.fade_gaps(values, self.steps, self.usual_level, self.autocorrelation)

    def _versions(self, grid: Grid, origins: Array) -> Iterator[tuple[Array, Array]]:
        """Yield each run of origins that knew the same values of the tag, with those values by row."""
        if self.name not in grid.ahead:
            yield origins, grid.values[self.name].to_numpy(float)
            return
        given = grid.ahead[self.name].loc[grid.values.index[0] :]
        if self.name not in grid.revisions:
            rows = len(grid.values)
            yield origins, np.append(grid.values[self.name].to_numpy(float), given.to_numpy(float)[rows:])
            return
        revised = grid.revisions[self.name]
        revised = revised[revised["time"] >= given.index[0]]
        rows, news = given.index.get_indexer(revised["time"]), revised["value"].to_numpy()
        arrived = revised["arrived"].searchsorted(grid.values.index[origins], side="right")
        values, applied = given.to_numpy(float, copy=True), 0
        for count in np.unique(arrived):
            values[rows[applied:count]], applied = news[applied:count], count  # of several for a row, the last stays
            yield origins[arrived == count], values

    def _movements(self, values: Array, seasonality: Seasonality, memory: int) -> Array:
        """Return (rows, columns): the tag's latest changes, and its departures from its running levels."""
        half = max(1, self.steps // 2)
        scale = series.running_size(series.change(values, half), memory, self.usual_change)
        columns = [
            series.change(values, 1) * np.sqrt(half),
            series.change(values, max(2, self.steps // 4)),
            values - series.ewma(values, max(6, 2 * self.steps)),
            (values - series.ewma(values, self._slowest_level(seasonality))) / 2,
        ]
        if seasonality.daily:
            columns.append(series.change(values, seasonality.cycle))
        return 0.6 * np.arcsinh(np.column_stack(columns) / scale[:, None])

    def _coming(self, values: Array, origins: Array) -> Array:
        """Return (origins, steps, columns) if known in advance: its change, and its level at and up to each step."""
        if not self.known_ahead:
            return np.empty((len(origins), self.steps, 0))
        coming = series.ahead_of(values, origins, self.steps)
        departure = coming - self.usual_level
        so_far = np.cumsum(np.nan_to_num(departure), axis=1) / np.arange(1, self.steps + 1)
        columns = np.stack([coming - values[origins, None], departure, so_far], axis=-1)
        return 3 * np.arcsinh(columns / self.usual_change / 3)

    def _responses(self, values: Array, origins: Array) -> Array:
        """Return (origins, 1 + steps, columns) if known in advance: the tag delayed and mixed, from the origin on."""
        if not self.known_ahead:
            return np.empty((len(origins), 1 + self.steps, 0))
        load = _LINEAR_RANGE * np.arcsinh((values - self.usual_level) / self.usual_change / _LINEAR_RANGE)
        rows = origins[:, None] + np.arange(1 + self.steps)
        delayed = [series.at(load, rows - delay) for delay in _DELAYS]
        return np.stack([*delayed, *(series.at(series.ewma(load, span), rows) for span in _MIXING_ROWS)], axis=-1)

    def _window(self, values: Array, origins: Array, length: int) -> Array:
        rows = origins[:, None] - np.arange(length)[::-1]
        return 0.6 * np.arcsinh((series.at(values, rows) - values[origins, None]) / self.usual_change)

    def _slowest_level(self, seasonality: Seasonality) -> int:
        return max(8 * self.steps, 3 * seasonality.cycle)


def known_ahead(grid: Grid, tag: str, origins: Array, steps: int, max_gap_rows: int) -> Array:
    """Return (origins, steps): the values that were given in advance for a tag, and NaN where none was."""
    if tag not in grid.ahead:
        return np.full((len(origins), steps), np.nan)
    values = grid.ahead[tag].loc[grid.values.index[0] :].to_numpy(float)
    return series.ahead_of(series.forward_fill(values, max_gap_rows), origins, steps)
