"""A grid's history as examples to learn from, and the check that there is enough of it."""

from dataclasses import dataclass

import numpy as np

from engine.domain.durations import describe_duration
from engine.domain.errors import NotEnoughHistoryError
from engine.domain.forecasts import ForecastTask
from engine.domain.language import tr
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.features import series
from engine.forecasting.features.builder import FeatureBuilder
from engine.forecasting.features.hindsight import for_training
from engine.forecasting.forecaster import TrainedForecaster
from engine.forecasting.training.trained import MOST_ROWS
from engine.models.protocol import SEED, Array, Examples
from engine.models.registry import AUTO

_FEWEST_ORIGINS = 30
"""A forecast needs this many usable origins, or four horizons. It is a judgement that leaves `auto` ten to hold out."""
_MOST_OUTCOMES, _MOST_ORIGINS, _MOST_HOLDOUT_ORIGINS = 300_000, 15_000, 3000
"""These caps are judgements that keep the first forecast of a long history within its time budget."""


@dataclass(frozen=True)
class TrainingSet:
    """Examples in time order, of which the latest are held out to judge models by."""

    grid: Grid
    feature_builder: FeatureBuilder
    origins: Array
    examples: Examples
    holdout_from: int
    """The grid's row at which the holdout begins."""

    @property
    def training(self) -> Examples:
        """The examples as they stood when the holdout began, with later outcomes unknown."""
        count = int(np.searchsorted(self.origins, self.holdout_from))
        examples = self.examples.take(slice(count))
        known = self.origins[:count, None] + np.arange(1, examples.inputs.steps + 1) <= self.holdout_from
        return Examples(examples.inputs, examples.outcomes * known, examples.weights * known)

    @property
    def validation(self) -> Examples:
        return self.examples.take(self.origins >= self.holdout_from)


def make_training_set(grid: Grid, task: ForecastTask, progress: Progress) -> TrainingSet:
    """Choose the inputs and build the examples, which is all that tuning needs to try one model after another."""
    grid = for_training(grid.rows(-MOST_ROWS, None))
    origins = _usable_origins(grid, task.steps)
    _check_history(grid, task.steps, len(origins))
    builder = TrainedForecaster.builder_class(task).learn(grid, task, progress)
    # `auto` can hold out more, since it is then fitted again on everything.
    held_out = min(len(origins) // (3 if task.model.name == AUTO else 5), _MOST_HOLDOUT_ORIGINS)
    holdout_from = int(origins[-held_out])
    origins = np.sort(
        np.random.default_rng(SEED).permutation(origins)[: min(_MOST_OUTCOMES // task.steps, _MOST_ORIGINS)]
    )
    truth = series.ahead_of(builder.target_values(grid), origins, task.steps)
    examples = builder.build(grid, origins).examples(truth)
    return TrainingSet(grid, builder, origins, examples, holdout_from)


def _usable_origins(grid: Grid, steps: int) -> Array:
    """Find the rows that have a value, and another within the horizon."""
    rows = np.flatnonzero(grid.values[grid.target].notna())
    return rows[:-1][np.diff(rows) <= steps]


def _check_history(grid: Grid, steps: int, usable: int) -> None:
    gap = series.usual_gap(grid.values[grid.target].to_numpy(float))
    needed = max(_FEWEST_ORIGINS, 4 * steps // gap)
    if gap > steps and usable < needed <= grid.values[grid.target].count():
        raise NotEnoughHistoryError(
            tr(
                "{tag} has a reading about every {interval}, which is longer than the horizon. Choose a longer one.",
                tag=grid.target,
                interval=describe_duration(grid.step * gap),
            )
        )
    if usable < needed:
        raise NotEnoughHistoryError(
            tr(
                "{tag} has too little history to forecast: {have} usable steps of {step}, where {needed} are needed "
                "({span} without gaps). Import earlier readings, or choose a shorter horizon.",
                tag=grid.target,
                have=usable,
                step=describe_duration(grid.step),
                needed=needed,
                span=describe_duration(grid.step * gap * (needed + 1)),
            )
        )
