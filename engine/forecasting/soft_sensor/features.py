"""The inputs of an estimate: other tags now and before, and none of the target's recent readings.

Older results set the level, as a soft sensor's bias is corrected from the lab. Each tag is read both as it stands and
against where it stood at those results.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from engine.domain.errors import NotEnoughHistoryError
from engine.domain.forecasts import ForecastTask
from engine.domain.grid import Grid
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.forecasting.features import series
from engine.forecasting.features.builder import CALENDAR, FeatureBuilder, Features, assemble
from engine.forecasting.features.default import crop_to_origins
from engine.models.protocol import Array
from engine.models.registry import window_rows

RESULT_EMBARGO = pd.Timedelta(days=6)
"""No result newer than this is read. It is just under a week, so that a weekly sample's last result always is."""

_DAY = pd.Timedelta(days=1)
# The rest are judgements.
_LEVEL_MEMORY = 56 * _DAY  # the level follows the results of this long, which is eight weekly samples
_MOST_MEMORY_ROWS = 5000  # but of no more rows than this
_LEAST_SHARE_BETWEEN = 0.5  # a tag is a sensor if at least this share of its values lies between the target's results
_FEWEST_TAGS = 6  # the inputs are topped up to this many, because selection finds too little in few results


@dataclass(frozen=True)
class RobustScale:
    """A tag's median, and its usual distance from it."""

    centre: float
    spread: float

    @classmethod
    def of(cls, values: Array) -> Self:
        centre = float(np.nan_to_num(series.median_of_known(values)))
        return cls(centre, series.usual_size(values - centre))


@dataclass(frozen=True)
class Sensor:
    """How an estimate reads one other tag."""

    scaling: RobustScale
    max_gap_rows: int
    lag: int
    """The number of rows by which it leads the target. It is 0 unless the data shows a lead."""


@dataclass(frozen=True)
class SoftSensorFeatureBuilder(FeatureBuilder):
    target: str
    scaling: RobustScale
    embargo_rows: int
    memory: int
    results_per_row: float
    day: int
    window: int
    sensors: Mapping[str, Sensor]

    @classmethod
    def learn(cls, grid: Grid, task: ForecastTask, progress: Progress) -> Self:
        from engine.selection.inputs import choose_estimate_inputs

        tags = task.inputs
        if tags is None:
            between = _known_between_results(grid, task.pinned)
            chosen = choose_estimate_inputs(between, task.pinned, progress)
            tags = tuple(dict.fromkeys([*chosen, *_most_correlated(between)]))[: max(len(chosen), _FEWEST_TAGS)]
        if not tags:
            raise NotEnoughHistoryError(
                tr(
                    "{tag} cannot be estimated: no other tag has readings at the times of its results. "
                    "Import such readings, or pin a tag from another site.",
                    tag=grid.target,
                )
            )
        values, day = grid.values[grid.target].to_numpy(float), max(1, _DAY // grid.step)
        gap = series.usual_gap(values)
        return cls(
            target=grid.target,
            scaling=RobustScale.of(values),
            embargo_rows=-(-max(RESULT_EMBARGO, grid.tags[grid.target].delay) // grid.step),
            memory=max(min(_LEVEL_MEMORY // grid.step, _MOST_MEMORY_ROWS), 8 * gap),
            results_per_row=1 / gap,
            day=day,
            window=window_rows(task.model),
            sensors={tag: _sensor(grid, tag, day) for tag in tags},
        )

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self.sensors)

    @property
    def rows_needed(self) -> int:
        reach = max(sensor.max_gap_rows + sensor.lag for sensor in self.sensors.values())
        return self.embargo_rows + self.memory + 3 * self.day + reach + self.window + 1

    def build(self, grid: Grid, origins: Array) -> Features:
        grid, origins = crop_to_origins(grid, origins, self.rows_needed)
        results = (self.target_values(grid) - self.scaling.centre) / self.scaling.spread
        capped = np.clip(results, -5, 5)
        level = self._at_old_results(capped, results)[origins]
        last_old = series.at(series.forward_fill(capped, self.memory), origins - self.embargo_rows)
        table = [(self.target, last_old - level), (self.target, level), (self.target, np.full(len(origins), 0.5))]
        window = []
        for tag, sensor in self.sensors.items():
            now, *earlier = self._scaled_series(grid, tag, sensor)
            table.append((tag, now[origins] / 2))
            table += [(tag, (view - self._at_old_results(view, results))[origins]) for view in (now, *earlier)]
            window.append((tag, series.at(now, origins[:, None] - np.arange(self.window)[::-1])))
        if self.day > 1:
            times = grid.values.index[origins]
            turn = 2 * np.pi * (times.hour + times.minute / 60).to_numpy() / 24
            table += [(CALENDAR, np.sin(turn)), (CALENDAR, np.cos(turn))]
        by_step = [(self.target, np.zeros((len(origins), 1)))]
        anchor = self.scaling.centre + self.scaling.spread * level
        return assemble(table, by_step, window, anchor, np.full(len(origins), self.scaling.spread))

    def _scaled_series(self, grid: Grid, tag: str, sensor: Sensor) -> Iterator[Array]:
        """Yield the tag as it is now, as it was over the last days, and as it was at its lag."""
        values = series.forward_fill(grid.values[tag].to_numpy(float), sensor.max_gap_rows)
        scaled = 1.5 * np.arcsinh((values - sensor.scaling.centre) / sensor.scaling.spread / 2)
        yield scaled
        yield series.ewma(scaled, 3 * self.day)
        if sensor.lag:
            yield series.at(scaled, np.arange(len(scaled)) - sensor.lag)

    def _at_old_results(self, values: Array, results: Array) -> Array:
        """Return the running mean of `values` at the rows of old results. With none, it sinks to 0, the usual."""
        mean = series.ewma(np.where(np.isnan(results), np.nan, values), self.memory, 0, self.results_per_row / 20)
        return np.nan_to_num(series.at(mean, np.arange(len(mean)) - self.embargo_rows))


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
    """Find the tags with the strongest rank correlation with the results."""
    results = grid.values[grid.target].dropna()
    filled = grid.values.apply(lambda tag: tag.ffill(limit=series.max_gap_rows(tag.to_numpy(float))))
    others = filled.drop(columns=grid.target).loc[results.index]
    others = others.loc[:, (others.count() > len(results) / 2) & (others.nunique() > 1)]
    return tuple(others.rank().corrwith(results.rank()).abs().dropna().nlargest(_FEWEST_TAGS).index)


def _sensor(grid: Grid, tag: str, day: int) -> Sensor:
    from engine.selection.lags import find_lag

    values = grid.values[tag].to_numpy(float)
    max_gap_rows = series.max_gap_rows(values)
    lag = find_lag(grid.values[tag].ffill(limit=max_gap_rows), grid.values[grid.target], 3 * day, day)
    return Sensor(RobustScale.of(values), max_gap_rows, lag.steps if lag.beats_shifted_copy else 0)
