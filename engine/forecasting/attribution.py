"""SHAP values of the blend itself, by tag and in the target's unit."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.domain.forecasts import Contribution, Explanation, InputRole
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.explanation.shapley import CoalitionDesign, coalition_design, interactions
from engine.forecasting.features.builder import CALENDAR
from engine.forecasting.features.hindsight import with_hindsight
from engine.forecasting.forecaster import TrainedForecaster, forecast_batch
from engine.forecasting.training.trained import TrainedModel
from engine.models.protocol import Array

_BATCH_ROWS = 2048  # predicted at once, which bounds the memory and the wait for Cancel


@dataclass(frozen=True)
class Attribution:
    """SHAP values for many origins. `base` plus the sum of `values` over tags is the forecast."""

    origins: pd.DatetimeIndex
    tags: tuple[str, ...]
    roles: tuple[InputRole, ...]
    """What each tag is to the forecast. The calendar's name in `tags` is empty."""
    base: Array
    """(origins, steps): the forecast from the baseline inputs."""
    values: Array
    """(origins, steps, tags): each tag's SHAP value."""
    interactions: Array | None
    """(origins, steps, tags, tags), summing to `values` over the last axis; None with too many tags to be exact."""
    levels: Array
    """(origins, tags): each tag's latest value in its own unit, and for the calendar the hour of the day."""


def attribute(trained: TrainedForecaster, grid: Grid, count: int, progress: Progress) -> Attribution:
    """Explain the forecasts from up to `count` origins, spread evenly over the rows at which the target has a value."""
    grid = with_hindsight(grid, trained.tags)
    rows = np.flatnonzero(grid.values[grid.target].notna())
    origins = rows[np.unique(np.linspace(len(rows) - 1, 0, count).round().astype(int))]
    weights = forecast_batch(trained, grid, len(grid.values) - 1).weights[:, 0]
    tags, design, worths = _coalition_forecasts(trained, grid, origins, weights, progress)
    pairs = interactions(design, worths).transpose(2, 3, 0, 1) if len(design.coalitions) == 2 ** len(tags) else None
    times = grid.values.index[origins]
    latest = grid.values[[tag for tag in tags if tag != CALENDAR]].ffill().iloc[origins]
    levels = np.column_stack([times.hour + times.minute / 60 if tag == CALENDAR else latest[tag] for tag in tags])
    values = np.einsum("tc,cos->ost", design.shares, worths)
    return Attribution(times, tags, tuple(_role(grid, tag) for tag in tags), worths[0], values, pairs, levels)


def explain(trained: TrainedModel, grid: Grid, weights: Array, progress: Progress) -> Explanation:
    """Explain the forecast from the last row, whose members have these weights. The largest part comes first."""
    tags, design, worths = _coalition_forecasts(trained, grid, np.array([len(grid.values) - 1]), weights, progress)
    contributions = [
        _contribution(grid, tag, values, trained.metadata.task.steps)
        for tag, values in zip(tags, design.shares @ worths[:, 0], strict=True)
    ]
    contributions.sort(key=lambda contribution: -np.abs(contribution.values).sum())
    return Explanation(tuple(worths[0, 0].tolist()), tuple(contributions))


def _coalition_forecasts(
    trained: TrainedModel, grid: Grid, origins: Array, weights: Array, progress: Progress
) -> tuple[tuple[str, ...], CoalitionDesign, Array]:
    """Return the tags, their coalitions, and the (coalitions, origins, steps) forecasts that each alone gives."""
    features = trained.features_at(grid, origins)
    sources = features.sources
    tags = tuple(dict.fromkeys((*sources.table, *sources.by_step, *sources.window)))
    design = coalition_design(len(tags))
    coalition, origin = np.divmod(np.arange(len(design.coalitions) * len(origins)), len(origins))
    worths = []
    for start in range(0, len(origin), _BATCH_ROWS):
        progress.report(start / len(origin))
        batch = slice(start, start + _BATCH_ROWS)
        rows, absent = origin[batch], dict(zip(tags, ~design.coalitions[coalition[batch]].T, strict=True))
        forecasts = trained.members.forecast(features.take(rows).without(absent, trained.baseline))
        worths.append(np.clip(np.tensordot(weights, forecasts, 1), *grid.possible))
    return tags, design, np.concatenate(worths).reshape(len(design.coalitions), len(origins), -1)


def _role(grid: Grid, tag: str) -> InputRole:
    return {CALENDAR: InputRole.CALENDAR, grid.target: InputRole.OWN_PAST}.get(tag, InputRole.OTHER_TAG)


def _contribution(grid: Grid, tag: str, values: Array, rows_back: int) -> Contribution:
    """Describe a tag's SHAP values, with where it stands and how far it has moved in the last `rows_back` rows."""
    contribution = Contribution(tag, _role(grid, tag), tuple(values.tolist()))
    if tag == CALENDAR or not grid.values[tag].count():
        return contribution
    known = grid.values[tag].dropna()
    standing = float(((known < known.iloc[-1]).mean() + (known <= known.iloc[-1]).mean()) / 2)
    given = grid.last_given(tag).loc[grid.values.index[-1] :].iloc[1:] if tag in grid.ahead else known.iloc[:0]
    coming = given.head(rows_back).ffill().fillna(known.iloc[-1])
    contribution = replace(contribution, latest=float(known.iloc[-1]), unit=grid.tags[tag].unit, coming=tuple(coming))
    earlier = known.iloc[:-1].loc[: grid.values.index[max(0, len(grid.values) - 1 - rows_back)]]
    if earlier.empty:
        return replace(contribution, standing=standing)
    return replace(
        contribution, change=float(known.iloc[-1] - earlier.iloc[-1]), since=earlier.index[-1], standing=standing
    )
