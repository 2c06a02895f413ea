"""The product's own inputs: everything is a change, measured against how much that tag has been moving lately."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from engine.domain.forecasts import ForecastTask
from engine.domain.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting import series
from engine.forecasting.framing import CALENDAR, Framed, Sources
from engine.models.protocol import Array, Inputs
from engine.models.registry import window_rows

DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class ProductFraming:
    target: str
    steps: int
    window: int
    day: int
    usual: float
    others: dict[str, float]

    @classmethod
    def learn(cls, grid: Grid, task: ForecastTask, progress: Progress) -> Self:
        tags = task.inputs
        if tags is None:
            from engine.selection import choose_inputs

            tags = choose_inputs(grid, task.steps, task.pinned, progress)
        usual = {tag: series.usual_size(np.diff(grid.values[tag].dropna().to_numpy())) for tag in (grid.target, *tags)}
        day = round(DAY / grid.step) if grid.step < DAY else 7
        return cls(grid.target, task.steps, window_rows(task.model), day, usual.pop(grid.target), usual)

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self.others)

    @property
    def rows_needed(self) -> int:
        return 8 * self.day + 200 + self.steps + self.window

    def lessons(self, grid: Grid) -> Array:
        return grid.values[self.target].to_numpy(float)

    def frame(self, grid: Grid, origins: Array) -> Framed:
        values = self.lessons(grid)
        level = series.held(values, len(values))
        anchor = level[origins]
        scale = series.fading_mean(np.abs(series.change(values, 1)), 96, self.usual, 0.1)[origins]
        lags = series.at(level, origins[:, None] - np.array([1, 2, 3, 4, 6, 8, 12]))
        medians = np.column_stack([series.running_median(values, rows)[origins] for rows in (3, 6, 12, 24, 96)])
        own = (np.hstack([lags, medians]) - anchor[:, None]) / scale[:, None]
        others = list(self._others(grid, origins))
        ahead = np.arange(1, self.steps + 1)[:, None]
        back = self.day * (np.arange(7) + -(-ahead // self.day))
        then = origins[:, None, None] - back
        past = (series.at(values, then + ahead) - series.at(values, then)) / scale[:, None, None]
        by_step = np.stack([series.median_of_known(past), series.mean_of_known(past), past[..., 0]], axis=-1)
        phase = 2 * np.pi * grid.values.index[origins].hour.to_numpy() / 24
        rows = origins[:, None] - np.arange(self.window)[::-1]
        channels = [(series.at(level, rows) - anchor[:, None]) / scale[:, None]]
        for tag, usual in self.others.items():
            other = series.held(grid.values[tag].to_numpy(float), 48)
            channels.append(np.arcsinh((series.at(other, rows) - other[origins, None]) / usual / 3))
        table = np.column_stack([own, *others, np.sin(phase), np.cos(phase)])
        parts = (table, by_step, np.stack(channels, axis=-1))
        sources = Sources(
            (self.target,) * own.shape[1] + tuple(tag for tag in self.others for _ in range(2)) + (CALENDAR,) * 2,
            (self.target,) * 3,
            (self.target, *self.others),
        )
        inputs = Inputs(*(np.nan_to_num(part / 3).astype(np.float32) for part in parts))
        return Framed(inputs, sources, anchor, 3 * scale)

    def _others(self, grid: Grid, origins: Array) -> Iterator[Array]:
        for tag, usual in self.others.items():
            values = series.held(grid.values[tag].to_numpy(float), 48)
            yield np.arcsinh(series.change(values, 1)[origins] / usual)
            yield np.arcsinh((values - series.fading_mean(values, 24))[origins] / usual)
