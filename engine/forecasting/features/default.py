"""The product's own inputs. Nearly all are changes, measured against how much that tag has been moving lately."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from engine.domain.forecasts import ForecastTask
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.features import series
from engine.forecasting.features.builder import CALENDAR, Column, FeatureBuilder, Features, assemble
from engine.forecasting.features.covariates import CovariateFeatures
from engine.forecasting.features.seasonality import Seasonality, find_periods
from engine.forecasting.pretrained import context
from engine.forecasting.pretrained.network import PretrainedForecast, pretrained_forecast
from engine.models.protocol import Array
from engine.models.registry import window_rows

# How far back the inputs look, in rows and cycles. These are judgements: enough repeats for a steady mean, and few
# enough that a live forecast needs only a short history.
_LAGS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 48)
_DAYS_BACK = 14
_PERIODS_BACK = 8
_LONGEST_FOLLOWED_PERIOD = 400


@dataclass(frozen=True)
class DefaultFeatureBuilder(FeatureBuilder):
    target: str
    steps: int
    window: int
    seasonality: Seasonality
    usual_change: float
    """The usual size of the target's changes, as `_changes` measures them."""
    periods: tuple[float, ...]
    """The target's cycles other than the day, in rows."""
    covariates: Mapping[str, CovariateFeatures]

    @classmethod
    def learn(cls, grid: Grid, task: ForecastTask, progress: Progress) -> Self:
        from engine.selection.inputs import choose_inputs

        tags = choose_inputs(grid, task.steps, task.pinned, progress) if task.inputs is None else task.inputs
        values, seasonality = grid.values[grid.target].to_numpy(float), Seasonality.of(grid)
        return cls(
            target=grid.target,
            steps=task.steps,
            window=window_rows(task.model),
            seasonality=seasonality,
            usual_change=series.usual_size(_changes(values, task.steps)),
            periods=find_periods(values, seasonality),
            covariates={tag: CovariateFeatures.learn(grid, tag, task.steps) for tag in tags},
        )

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self.covariates)

    @property
    def rows_needed(self) -> int:
        periods = (round(_PERIODS_BACK * period) for period in self._followed_periods)
        cycles = max([_DAYS_BACK * self.seasonality.cycle, *periods])
        longest_gap = max((covariate.max_gap_rows for covariate in self.covariates.values()), default=0)
        return (
            max(cycles, context.rows_needed(self.seasonality.cycle)) + 10 * self.steps + self.window + longest_gap + 1
        )

    def build(self, grid: Grid, origins: Array) -> Features:
        anchor = latest_values(grid)[origins]
        grid, origins = crop_to_origins(grid, origins, self.rows_needed)
        values = self.target_values(grid)
        memory = max(96, 3 * self.seasonality.cycle)
        scale = series.running_size(_changes(values, self.steps), memory, self.usual_change)[origins]
        level = series.forward_fill(values, context.MAX_FILL_ROWS)
        rows = origins[:, None] - np.arange(self.window)[::-1]

        own = [column[origins] / scale for column in self._own_past(values, level)]
        table = [(self.target, column) for column in (*own, *self._volatility(values, origins, scale))]
        table += self._calendar(grid, origins)
        pretrained = pretrained_forecast(values, origins, self.steps, self.seasonality)
        expected = self._expected_changes(values, origins, pretrained)
        by_step = [(self.target, column / scale[:, None]) for column in expected]
        window = [(self.target, np.arcsinh((series.at(level, rows) - level[origins, None]) / scale[:, None]))]
        for tag, covariate in self.covariates.items():
            movements, coming, responses, recent = covariate.columns(
                grid, origins, self.seasonality, memory, self.window
            )
            # The same rain adds the same flow whether or not the target has been calm, so its scale is taken out.
            responses *= (self.usual_change / scale)[:, None, None]
            coming = np.concatenate([coming, responses[:, 1:] - responses[:, :1]], axis=-1)
            table += [(tag, column) for column in (*movements.T, *responses[:, 0].T)]
            by_step += [(tag, column) for column in np.moveaxis(coming, -1, 0)]
            window.append((tag, recent))
        return replace(assemble(table, by_step, window, anchor, scale), pretrained=pretrained)

    def _own_past(self, values: Array, level: Array) -> Iterator[Array]:
        """Yield, for every row, how far earlier levels lie from the present one, and the cycle's recent moves."""
        yield from (-series.change(level, lag) for lag in _LAGS if lag <= max(6, 2 * self.steps))
        yield from (series.running_median(values, rows) - level for rows in (3, 6, 12, 24, 48, 96, 288))
        yield from (series.ewma(values, rows) - level for rows in (6, 18, 54))
        if self.seasonality.daily:
            day = self.seasonality.cycle
            yield series.running_median(values, day) - level
            yield pd.Series(values).rolling(day, min_periods=1).mean().to_numpy() - level
            earlier_days = np.arange(len(values))[:, None] - day * np.arange(1, 8)
            for lag in sorted({1, 2, max(3, self.steps // 4), max(4, self.steps // 2), day}):
                yield series.median_of_known(series.at(series.change(values, lag), earlier_days))

    def _volatility(self, values: Array, origins: Array, scale: Array) -> Iterator[Array]:
        """Yield how volatile the target is against its history, from row to row and lately, and then an intercept."""
        moves, usual = np.abs(series.change(values, 1)), self.seasonality.usual_move
        recent = series.running_size(moves, 96, usual)[origins]
        yield np.log(scale / self.usual_change)
        yield np.log(recent / usual * self.usual_change / scale)
        yield np.log(series.ewma(moves, 8, usual, 0.1)[origins] / recent) / 2
        yield np.full(len(origins), 0.5)

    def _expected_changes(self, values: Array, origins: Array, pretrained: PretrainedForecast) -> Iterator[Array]:
        """Yield simple forecasts of the change. The first two are `USUAL_CYCLE` and `PRETRAINED`."""
        daily, cycle = self.seasonality.daily, self.seasonality.cycle
        cycles = series.cycle_changes(values, origins, self.steps, cycle, _DAYS_BACK if daily else _PERIODS_BACK)
        age = np.arange(cycles.shape[2], dtype=np.float32)
        yield series.median_of_known(cycles[..., :7])
        yield pretrained.change
        yield from np.moveaxis(pretrained.precedents, 1, 0)
        yield series.mean_of_known(cycles, 0.9**age)
        if daily:
            yield from (series.mean_of_known(cycles, 0.6**age), cycles[..., 0], cycles[..., 1])
        for period in self._followed_periods:
            repeats = series.cycle_changes(values, origins, self.steps, period, _PERIODS_BACK)
            yield from (series.mean_of_known(repeats, 0.8 ** age[:_PERIODS_BACK]), repeats[..., 0])

    def _calendar(self, grid: Grid, origins: Array) -> list[Column]:
        """Encode where each origin falls in the day and the week, by the wall clock, and in each other period."""
        times = grid.values.index[origins].as_unit("s")
        days = times.tz_localize(None).asi8 / 86_400
        turns = [days * count for count in (1, 2, 3) if self.seasonality.daily and 2 * count <= self.seasonality.cycle]
        if grid.step < pd.Timedelta(days=4):
            turns.append(days / 7)
        turns += [times.asi8 / grid.step.total_seconds() / period for period in self.periods]
        return [(CALENDAR, 0.7 * wave(2 * np.pi * turn)) for turn in turns for wave in (np.sin, np.cos)]

    @property
    def _followed_periods(self) -> list[float]:
        return [period for period in self.periods if period <= _LONGEST_FOLLOWED_PERIOD]


def latest_values(grid: Grid) -> Array:
    """Return the target's last sound value at each row or, after a long run of faults, its last of any kind."""
    sound = series.forward_fill(grid.values[grid.target].to_numpy(float), context.MAX_FILL_ROWS)
    return np.where(np.isnan(sound), grid.observed["mean"].ffill(), sound)


def crop_to_origins(grid: Grid, origins: Array, rows_needed: int) -> tuple[Grid, Array]:
    """Keep only the rows that these origins depend on, and return the origins' new row numbers too."""
    start = max(0, origins.min() + 1 - rows_needed)
    return grid.rows(start, origins.max() + 1), origins - start


def _changes(values: Array, steps: int) -> Array:
    """Return the size of the change into each row, as the mean over one step, half the horizon and all of it."""
    level, rows = series.forward_fill(values, context.MAX_FILL_ROWS), np.arange(len(values))
    spans = np.array([1, max(1, steps // 2), steps])
    return series.mean_of_known(np.abs(values[:, None] - series.at(level, rows[:, None] - spans)))
