"""Which other tags an estimate reads, and how it reads each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.features import series
from engine.models.protocol import Array

# These are judgements, compared on the earlier half of 21 real series of daily and weekly results.
_LEAST_SHARE_BETWEEN = 0.5  # a tag is a sensor if at least this share of its values lies between the target's results
_FEWEST_TAGS = 6  # the inputs are topped up to this many, because selection finds too little in few results
_MOST_TAGS, _RESULTS_FOR_A_TAG = 10, 15  # and with many results further, to this many


@dataclass(frozen=True)
class RobustScale:
    """A tag's median, and its usual distance from it."""

    centre: float
    spread: float

    @classmethod
    def of(cls, values: Array) -> Self:
        centre = float(np.nan_to_num(series.median_of_known(values)))
        return cls(centre, series.usual_size(values - centre))

    def compressed(self, values: Array) -> Array:
        """Scale the values, and draw in those that are many spreads away."""
        return 3 * np.arcsinh((values - self.centre) / self.spread / 4)


@dataclass(frozen=True)
class Sensor:
    """How an estimate reads one other tag."""

    scaling: RobustScale
    usual_change: float
    """The usual size of its change over a day, once scaled."""
    max_gap_rows: int
    lag: int
    """The number of rows by which it leads the target. It is 0 unless the data shows a lead."""

    @classmethod
    def learn(cls, grid: Grid, tag: str, day: int) -> Self:
        from engine.selection.lags import find_lag

        values = grid.values[tag].to_numpy(float)
        scaling, max_gap_rows = RobustScale.of(values), series.max_gap_rows(values, tag in grid.ahead)
        change = series.change(scaling.compressed(series.forward_fill(values, max_gap_rows)), day)
        lag = find_lag(grid.values[tag].ffill(limit=max_gap_rows), grid.values[grid.target], 3 * day, day)
        return cls(scaling, series.usual_size(change), max_gap_rows, lag.steps if lag.beats_shifted_copy else 0)

    def views(self, values: pd.Series, day: int) -> Iterator[Array]:
        """Yield the tag, scaled: as it is now, as it was over the last days, and as it was at its lag."""
        scaled = self.scaling.compressed(series.forward_fill(values.to_numpy(float), self.max_gap_rows))
        yield scaled
        yield series.ewma(scaled, 3 * day)
        if self.lag:
            yield series.at(scaled, np.arange(len(scaled)) - self.lag)

    def anomaly(self, scaled: Array, day: int, memory: int) -> Array:
        """Return how far the tag lies from its level of the last weeks, against how much it has been moving."""
        movement = series.running_size(series.change(scaled, day), memory, self.usual_change)
        return np.arcsinh((scaled - series.ewma(scaled, memory // 2)) / movement) / 2


def choose_sensors(grid: Grid, pinned: Sequence[str], progress: Progress) -> tuple[str, ...]:
    """Choose the tags that an estimate reads, the pinned ones first."""
    from engine.selection.inputs import choose_estimate_inputs

    between = _known_between_results(grid, pinned)
    chosen = choose_estimate_inputs(between, pinned, progress)
    fewest = np.clip(grid.values[grid.target].count() // _RESULTS_FOR_A_TAG, _FEWEST_TAGS, _MOST_TAGS)
    return tuple(dict.fromkeys([*chosen, *_most_correlated(between)]))[: max(len(chosen), fewest)]


def _known_between_results(grid: Grid, pinned: Sequence[str]) -> Grid:
    """Drop the lab's other analyses of the same samples, which flatter a score and are not there when needed."""
    known = grid.values.notna()
    is_result = known[grid.target]
    shares = known[~is_result].sum() / known.sum()
    sensors = shares.index[shares >= _LEAST_SHARE_BETWEEN]
    if is_result.mean() > _LEAST_SHARE_BETWEEN or sensors.empty:
        return grid
    return replace(grid, values=grid.values.loc[:, grid.values.columns.isin([grid.target, *sensors, *pinned])])


def _most_correlated(grid: Grid) -> tuple[str, ...]:
    """Find the tags with the strongest rank correlation with the results, or with their changes."""
    results = grid.values[grid.target].dropna()
    filled = grid.values.apply(lambda tag: tag.ffill(limit=series.max_gap_rows(tag.to_numpy(float))))
    others = filled.drop(columns=grid.target).loc[results.index]
    others = others.loc[:, (others.count() > len(results) / 2) & (others.nunique() > 1)]
    pairs = ((others, results), (others.diff(), results.diff()))
    strengths = pd.DataFrame([tags.rank().corrwith(target.rank()).abs() for tags, target in pairs])
    return tuple(strengths.max().dropna().nlargest(_MOST_TAGS).index)
