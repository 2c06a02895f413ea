"""Fit a forecaster to a grid, and say when it should be fitted again."""

from dataclasses import dataclass, replace

import numpy as np

from engine.domain.durations import describe_duration
from engine.domain.errors import ClearwellError, NotEnoughHistoryError
from engine.domain.forecasts import ForecastTask, ModelChoice
from engine.domain.grid import Grid
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.forecasting.blending import MEMBERS, blend
from engine.forecasting.features import series
from engine.forecasting.features.builder import FeatureBuilder
from engine.forecasting.features.hindsight import for_training
from engine.forecasting.features.seasonality import Seasonality
from engine.forecasting.pretrained.network import prior_of
from engine.forecasting.training.fitting import examples_of, fit_members, input_tags, usual_inputs
from engine.forecasting.training.trained import ModelMetadata, TrainedForecaster, framing_class, track_rows
from engine.forecasting.uncertainty.history import ForecastHistory, forecasts_of, track_of
from engine.forecasting.uncertainty.intervals import calibrate
from engine.forecasting.uncertainty.tails import fit_tails
from engine.models.protocol import SEED, Array, Examples, Model
from engine.models.registry import AUTO, is_costly

MOST_STEPS = 400
MOST_ROWS = 30_000
"""Training reads no further back than this, so a longer grid need not be loaded."""

_FEWEST_READINGS = 30
_FEWEST_SERVED = 7
_MOST_OUTCOMES = 300_000
_MOST_HELD_OUT = 3000


@dataclass(frozen=True)
class Lessons:
    """A grid's history as examples. The latest part is held out to judge models by."""

    grid: Grid
    framing: FeatureBuilder
    origins: Array
    examples: Examples
    scale: Array
    held_out_from: int

    def before(self, row: int) -> Examples:
        """The examples as they stood at `row`, with later outcomes unknown."""
        count = int(np.searchsorted(self.origins, row))
        examples = self.examples.take(slice(count))
        known = self.origins[:count, None] + np.arange(1, examples.inputs.steps + 1) <= row
        return Examples(examples.inputs, examples.outcomes * known, examples.weights * known)

    @property
    def training(self) -> Examples:
        return self.before(self.held_out_from)

    @property
    def validation(self) -> Examples:
        return self.examples.take(self.origins >= self.held_out_from)


def prepare(grid: Grid, task: ForecastTask, progress: Progress) -> Lessons:
    """Choose inputs and build the examples; all that tuning needs to try one model after another."""
    grid = for_training(grid.rows(-MOST_ROWS, None))
    _check(grid, task)
    framing = framing_class(task).learn(grid, task, progress)
    origins = _teachable(grid, task.steps)
    held_out = min(len(origins) // (3 if task.model.name == AUTO else 5), _MOST_HELD_OUT)
    held_out_from = int(origins[-held_out])
    origins = np.sort(np.random.default_rng(SEED).permutation(origins)[: _MOST_OUTCOMES // task.steps])
    framed = framing.frame(grid, origins)
    examples = examples_of(framed, series.ahead_of(framing.lessons(grid), origins, task.steps))
    return Lessons(grid, framing, origins, examples, framed.scale, held_out_from)


def train(grid: Grid, task: ForecastTask, progress: Progress) -> TrainedForecaster:
    """Select inputs, fit, and calibrate on later data that the models had not seen.

    A named model stops early on that data. `auto` does not, and is then fitted again on everything.
    """
    auto, settings = task.model.name == AUTO, task.model.settings
    names = MEMBERS if auto else (task.model.name,)
    progress.report(0, tr("Choosing inputs"))
    lessons = prepare(grid, task, progress.part(0, 0.2))
    due = grid.values.index[-1] + grid.step * refit_rows(grid, task)
    grid, first, nothing = lessons.grid, lessons.held_out_from, lessons.examples.take(slice(0))

    progress.report(0.2, tr("Learning from the history"))
    validation = nothing if auto else lessons.validation
    members = fit_members(names, settings, lessons.training, validation, progress.part(0.2, 0.55 if auto else 0.95))
    held_out = lessons.framing.frame(grid, np.arange(first, len(grid.values)))
    track = track_of(grid, first, forecasts_of(members, held_out), Seasonality.of(grid))
    weights, median = blend(track)
    if auto and not _beats_last_reading(track, median):
        fallback = train(grid, ForecastTask(task.steps, ModelChoice("persistence"), inputs=()), progress.part(0.55, 1))
        return replace(fallback, facts=replace(fallback.facts, task=task, refit_due=due, fell_back=True))
    values, until = grid.values[grid.target], grid.values.index[-1]
    tails: tuple[Model, ...] = ()
    if auto:
        members = fit_members(names, settings, lessons.examples, nothing, progress.part(0.55, 0.85))
        prior = prior_of(values.to_numpy(float), lessons.origins, task.steps, track.rhythm)
        tails = fit_tails(members, lessons.examples, lessons.scale, prior, progress.part(0.85, 1))

    usual = usual_inputs(lessons.examples.inputs)
    inputs = input_tags(grid, lessons.framing.tags, members, held_out, track.outcomes, usual, weights[:, -1])
    gap = series.usual_gap(values.to_numpy(float))
    facts = ModelMetadata(
        grid.target, grid.step, task, names, inputs, track.rhythm, int(values.count()), gap, until, due
    )
    rehearsal = track.forecasts[:, -track_rows(task.steps) - 1 : -1]
    progress.report(1)
    return TrainedForecaster(facts, lessons.framing, members, usual, calibrate(track, median), rehearsal, tails)


def refit_rows(grid: Grid, task: ForecastTask) -> int:
    """How many rows a forecaster trained on `grid` serves for: until its history has grown by a set share."""
    values = grid.values[grid.target].to_numpy(float)[-MOST_ROWS:]
    growth = np.count_nonzero(~np.isnan(values)) * (0.5 if is_costly(task.model) else 0.09)
    return max(_FEWEST_SERVED, round(growth)) * series.usual_gap(values)


def needs_refit(trained: TrainedForecaster, grid: Grid) -> bool:
    """True once enough has arrived since training, or when the grid is no longer the one it learnt from."""
    facts = trained.facts
    if (grid.target, grid.step) != (facts.target, facts.step) or not set(trained.tags) <= set(grid.values):
        return True
    if any(tag.known_ahead != (name in grid.ahead) for name, tag in facts.inputs.items()):
        return True
    history = grid.values[grid.target].loc[: facts.trained_until].iloc[-MOST_ROWS:]
    back_filled = history.count() > 1.2 * facts.readings
    return bool(back_filled) or not facts.trained_until <= grid.values.index[-1] < facts.refit_due


def _check(grid: Grid, task: ForecastTask) -> None:
    if not 1 <= task.steps <= MOST_STEPS:
        raise ClearwellError(
            tr(
                "The horizon is {steps} steps, and it must be 1 to {most}. Change the horizon or the step.",
                steps=task.steps,
                most=MOST_STEPS,
            )
        )
    gap = series.usual_gap(grid.values[grid.target].to_numpy(float))
    needed = max(_FEWEST_READINGS, 4 * task.steps // gap)
    usable = len(_teachable(grid, task.steps))
    if gap > task.steps and usable < needed <= grid.values[grid.target].count():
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


def _teachable(grid: Grid, steps: int) -> Array:
    """The rows that have a value, and another within the horizon."""
    rows = np.flatnonzero(grid.values[grid.target].notna())
    return rows[:-1][np.diff(rows) <= steps]


def _beats_last_reading(track: ForecastHistory, median: Array) -> bool:
    naive = np.nansum(np.abs(track.outcomes - track.values[:, None]))
    return bool(np.nansum(np.abs(track.outcomes - median)) < 0.99 * naive)
