"""The inputs of an estimate: the target's results that are back, and other tags now and before.

The results set the level, as a soft sensor's bias is corrected from the lab. Each tag is read against where it stood at
those same results, so the model learns only what has changed since.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from engine.domain.errors import NotEnoughHistoryError
from engine.domain.forecasts import ForecastTask
from engine.domain.language import tr
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.features import series
from engine.forecasting.features.builder import CALENDAR, Column, FeatureBuilder, Features, assemble
from engine.forecasting.features.default import crop_to_origins
from engine.forecasting.features.seasonality import Seasonality
from engine.forecasting.pretrained import context
from engine.forecasting.pretrained.network import pretrained_forecast
from engine.forecasting.soft_sensor.results import AGE_BANDS, LatestResults, ResultTiming
from engine.forecasting.soft_sensor.sensors import RobustScale, Sensor, choose_sensors
from engine.models.protocol import Array
from engine.models.registry import window_rows

_DAY = pd.Timedelta(days=1)
# These are judgements, compared on the earlier half of 21 real series of daily and weekly results.
_LEVEL_MEMORY = 56 * _DAY  # the level follows the results of this long, which is eight weekly samples
_MOST_MEMORY_ROWS = 5000  # but of no more rows than this
_LEAPS = (2, 5, 20)  # the largest leaps, in usual moves, that are tried: a spiky analyser's, up to a flashy river's
_FADES = ((0.0, 1), *product((0.3, 0.6, 0.85, 0.97), (1, 3, 10)))  # the lasting shares and fades, in gaps, to try
_TRIAL_RESULTS, _TRIAL_PENALTY = 1000, 30  # they are tried on the latest results, under a plain ridge regression
_PRETRAINED_SHARE = 0.5  # an estimate starts this far from the level towards the pretrained network's forecast
_LEVEL_WEIGHT = 0.15  # columns of levels are this small, so that a ridge trusts them less than those of changes


@dataclass(frozen=True)
class _Trail:
    """Where a series stood at the results that were back at each origin."""

    slow: Array
    """(origins,): its running mean over those results."""
    departures: Array
    """(origins, results): how far it lay from that mean at each of the latest."""

    def level(self, weights: Array) -> Array:
        return self.slow + (weights * self.departures).sum(axis=1)


@dataclass(frozen=True)
class SoftSensorFeatureBuilder(FeatureBuilder):
    target: str
    scaling: RobustScale
    timing: ResultTiming
    memory: int
    results_per_row: float
    usual_move: float
    """The usual change from one result to the next, in spreads."""
    day: int
    seasonality: Seasonality
    window: int
    sensors: Mapping[str, Sensor]
    largest_leap: float = _LEAPS[1]
    """A lone result counts as at most this many usual moves from the two before it."""
    lasting: float = 0.0
    fade_rows: float = 1.0
    """`lasting` and `fade_rows` say how the latest results are weighed: see `LatestResults.weights`."""
    surprises: tuple[float, ...] = (1.0,) * AGE_BANDS
    """In each band of age, how far a result usually lies from the level that the earlier ones set, in spreads."""

    @classmethod
    def learn(cls, grid: Grid, task: ForecastTask, progress: Progress) -> Self:
        tags = choose_sensors(grid, task.pinned, progress) if task.inputs is None else task.inputs
        if not tags:
            raise NotEnoughHistoryError(
                tr(
                    "{tag} cannot be estimated: no other tag has readings at the times of its results. "
                    "Import such readings, or pin a tag from another site.",
                    tag=grid.target,
                )
            )
        values, day = grid.values[grid.target].to_numpy(float), max(1, _DAY // grid.step)
        gap, scaling = series.usual_gap(values), RobustScale.of(values)
        builder = cls(
            target=grid.target,
            scaling=scaling,
            timing=ResultTiming.of(grid),
            memory=max(min(_LEVEL_MEMORY // grid.step, _MOST_MEMORY_ROWS), 8 * gap),
            results_per_row=1 / gap,
            usual_move=series.usual_size(np.diff(values[~np.isnan(values)]) / scaling.spread),
            day=day,
            seasonality=Seasonality.of(grid),
            window=window_rows(task.model),
            sensors={tag: Sensor.learn(grid, tag, day) for tag in tags},
        )
        rows = np.flatnonzero(~np.isnan(values))[-_TRIAL_RESULTS:]
        trials = [replace(builder, largest_leap=leap)._with_best_fade(grid, rows) for leap in _LEAPS]
        return min(trials, key=lambda trial: trial[1])[0]._with_surprises(grid, rows)

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self.sensors)

    @property
    def rows_needed(self) -> int:
        reach = max(sensor.max_gap_rows + sensor.lag for sensor in self.sensors.values())
        rows = self.timing.wait + 2 * self.memory + 3 * self.day + reach + self.window + 1
        return max(rows, context.rows_needed(self.seasonality.cycle) + context.STEPS) if self._is_dense else rows

    def build(self, grid: Grid, origins: Array) -> Features:
        return self.build_by_wait(grid, origins, [self.timing.wait])[0]

    def build_by_wait(self, grid: Grid, origins: Array, waits: Sequence[int]) -> list[Features]:
        """Build the features as if results took each of these numbers of rows to come back."""
        builders = [self._waiting(wait) for wait in waits]
        grid, origins = crop_to_origins(grid, origins, max(builder.rows_needed for builder in builders))
        results, moves = self._results(grid)
        latest = [LatestResults.at(results, origins, wait, self.memory) for wait in waits]
        return [
            builder._features(grid, origins, results, moves, each, forecast)
            for builder, each, forecast in zip(builders, latest, self._forecasts(grid, latest), strict=True)
        ]

    def _features(
        self, grid: Grid, origins: Array, results: Array, moves: Array, latest: LatestResults, forecast: Array
    ) -> Features:
        weights, band = latest.weights(self.lasting, self.fade_rows), self.timing.band(latest.ages[:, 0])
        own = self._at_results(results, results, origins, latest)
        level, earlier = own.level(weights), series.at(results, latest.rows)
        recent = series.at(series.running_size(moves, self.memory, self.usual_move), origins - self.timing.wait)
        volatility = np.nan_to_num(recent / self.usual_move, nan=1) ** 0.75
        scale = volatility * np.interp(band, np.arange(AGE_BANDS), self.surprises)
        staleness = band / (AGE_BANDS - 1)

        forecast = np.where(np.isnan(forecast), level, forecast)
        others = (earlier[:, 0], earlier[:, 1], series.median_of_known(earlier[:, :7]), own.slow, forecast)
        changes: list[Column] = [(self.target, (other - level) / scale) for other in others]
        table = [(self.target, own.slow * _LEVEL_WEIGHT), (self.target, np.full(len(origins), 0.5))]
        window = []
        for tag, sensor in self.sensors.items():
            now, *before = sensor.views(grid.values[tag], self.day)
            for view in (now, *before):
                changes.append(
                    (tag, (view[origins] - self._at_results(view, results, origins, latest).level(weights)) / scale)
                )
            table += [(tag, now[origins] * _LEVEL_WEIGHT), (tag, sensor.anomaly(now, self.day, self.memory)[origins])]
            window.append((tag, series.at(now, origins[:, None] - np.arange(self.window)[::-1])))
        # A change may count differently as the results age, so each is given again in proportion to that age.
        table += [*changes, *((tag, column * staleness) for tag, column in changes), *self._calendar(grid, origins)]
        by_step = [(self.target, staleness[:, None])]
        anchor = self.scaling.centre + self.scaling.spread * (level + _PRETRAINED_SHARE * (forecast - level))
        return assemble(table, by_step, window, anchor, self.scaling.spread * scale)

    def _waiting(self, rows: int) -> Self:
        return replace(self, timing=replace(self.timing, wait=rows))

    @property
    def _is_dense(self) -> bool:
        """Whether most rows have a result, as in the series that the pretrained network learnt from."""
        return self.results_per_row == 1

    def _forecasts(self, grid: Grid, latest: Sequence[LatestResults]) -> Array:
        """Return (waits, origins): the pretrained network's forecast from the newest result, in spreads.

        It is NaN beyond the network's horizon.
        """
        rows, ages = np.array([each.rows[:, 0] for each in latest]), np.array([each.ages[:, 0] for each in latest])
        forecasts, near = np.full(rows.shape, np.nan), self._is_dense & (ages <= context.STEPS)
        if near.any():
            values, (starts, start_of) = self.target_values(grid), np.unique(rows[near], return_inverse=True)
            changes = pretrained_forecast(values, starts, context.STEPS, self.seasonality).change
            forecasts[near] = values[rows[near]] + changes[start_of, ages[near].astype(int) - 1]
        return (forecasts - self.scaling.centre) / self.scaling.spread

    def _with_best_fade(self, grid: Grid, rows: Array) -> tuple[Self, float]:
        """Find how fast results lose their worth, given what the sensors explain. Also return the error at `rows`."""
        results, _ = self._results(grid)
        latest = LatestResults.at(results, rows, self.timing.wait, self.memory)
        views = [view for tag, sensor in self.sensors.items() for view in sensor.views(grid.values[tag], self.day)]
        trails = [(view[rows], self._at_results(view, results, rows, latest)) for view in (results, *views)]
        drawn_in = (self.target_values(grid)[rows] - self.scaling.centre) / self.scaling.spread - results[rows]

        def error(lasting: float, fade_rows: float) -> float:
            weights = latest.weights(lasting, fade_rows)
            outcome, *changes = np.nan_to_num([now - trail.level(weights) for now, trail in trails])
            columns = np.array(changes)
            fitted = np.linalg.solve(columns @ columns.T + _TRIAL_PENALTY * np.eye(len(columns)), columns @ outcome)
            return float(np.abs(outcome + drawn_in - fitted @ columns).mean())

        fades = [(lasting, gaps / self.results_per_row) for lasting, gaps in _FADES]
        least, lasting, fade_rows = min((error(*fade), *fade) for fade in fades)
        return replace(self, lasting=lasting, fade_rows=fade_rows), least

    def _with_surprises(self, grid: Grid, rows: Array) -> Self:
        """Measure, at each age, how far the results at these rows lay from the level that the earlier ones set."""
        results, surprises = self._results(grid)[0], []
        for wait in self.timing.waits:
            latest = LatestResults.at(results, rows, wait, self.memory)
            trail = self._waiting(wait)._at_results(results, results, rows, latest)
            surprises.append(
                series.usual_size(results[rows] - trail.level(latest.weights(self.lasting, self.fade_rows)))
            )
        return replace(self, surprises=tuple(np.maximum.accumulate(surprises).tolist()))

    def _results(self, grid: Grid) -> tuple[Array, Array]:
        """Return the results in spreads, with a lone wild one drawn in, and the change from each one to the next."""
        results = (self.target_values(grid) - self.scaling.centre) / self.scaling.spread
        rows, moves = np.flatnonzero(~np.isnan(results)), np.full(len(results), np.nan)
        three = series.at(results, LatestResults.at(results, rows, 0, self.memory).rows[:, :3])
        middle, leap = series.median_of_known(three), self.largest_leap * self.usual_move
        results[rows] = np.clip(results[rows], middle - leap, middle + leap)
        moves[rows] = three[:, 0] - three[:, 1]
        return results, moves

    def _at_results(self, values: Array, results: Array, origins: Array, latest: LatestResults) -> _Trail:
        """Read `values` at the rows of the results that were back. With none, the slow level sinks to 0, the usual."""
        mean = series.ewma(np.where(np.isnan(results), np.nan, values), self.memory, 0, self.results_per_row / 20)
        slow = np.nan_to_num(series.at(mean, origins - self.timing.wait))
        return _Trail(slow, np.nan_to_num(series.at(values, latest.rows) - slow[:, None]))

    def _calendar(self, grid: Grid, origins: Array) -> list[Column]:
        """Encode the time of day or, at daily steps, the day of the week."""
        days = grid.values.index[origins].as_unit("s").tz_localize(None).asi8 / 86_400
        turns = days if self.day > 1 else days / 7
        return [(CALENDAR, 0.7 * wave(2 * np.pi * turns * count)) for count in (1, 2) for wave in (np.sin, np.cos)]
