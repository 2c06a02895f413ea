"""Fitting a soft sensor to a tag's results, and how long it then serves."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.domain.errors import ClearwellError, NotEnoughHistoryError
from engine.domain.forecasts import ForecastTask, ModelChoice
from engine.domain.grid import Grid
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.forecasting.ensemble import Ensemble
from engine.forecasting.features import series
from engine.forecasting.features.hindsight import for_training
from engine.forecasting.soft_sensor.estimator import TrainedEstimator
from engine.forecasting.training.trained import MOST_ROWS, ModelMetadata, measure_inputs
from engine.forecasting.uncertainty.intervals import conformal_bound, sample_paths
from engine.models.protocol import Array, Examples
from engine.models.registry import AUTO, is_costly, refit_growth

# These are judgements. The settings of `auto` suit hundreds of results, where a forecast has thousands of examples.
_SETTINGS = {"penalty": 30, "depth": 3, "learning_rate": 0.05, "min_child_weight": 10, "l2": 10, "colsample": 0.6}
FEWEST_RESULTS = 12  # an estimate needs this many: a year of monthly samples, or a quarter of weekly ones
_RESULTS_FOR_TREES = 300  # with few results, trees were found only to add noise to the linear model
_FOLDS = 3  # the later half of the results is estimated in this many parts, each from all that came before it
_GROWTH = 0.15  # it is refitted once its results have grown by this share, which keeps a replay to about five fits


def train_estimator(grid: Grid, task: ForecastTask, progress: Progress) -> TrainedEstimator:
    """Fit on every result, and size the interval from estimates of later results made from earlier ones."""
    grid, task = grid.rows(-MOST_ROWS, None), replace(task, steps=1)
    count = len(result_rows(grid))
    grid = for_training(grid)
    values = grid.values[grid.target].to_numpy(float)
    rows = np.flatnonzero(~np.isnan(values))
    progress.report(0, tr("Choosing inputs"))
    builder = TrainedEstimator.builder_class(task).learn(grid, task, progress.part(0, 0.2))
    features, results = builder.build(grid, rows), values[rows, None]
    if task.model.name in ("persistence", "seasonal") or (task.model.recipe and grid.target in features.sources.window):
        raise ClearwellError(
            tr(
                "{model} reads the tag's own readings, so it cannot estimate. Choose another model.",
                model=task.model.label,
            )
        )
    examples = features.examples(builder.target_values(grid)[rows, None])

    progress.report(0.2, tr("Learning from the history"))
    names, fitting = _member_names(task.model, len(rows)), progress.part(0.2, 1)
    folds, fold_errors = 1 if is_costly(task.model) else _FOLDS, []
    for fold, (start, end) in enumerate(pairwise(np.linspace(len(rows) // 2, len(rows), folds + 1).astype(int))):
        members = _fit(names, task.model, examples.take(slice(start)), fitting.share(fold, folds + 1))
        holdout, truth = features.take(slice(start, end)), results[start:end]
        fold_errors.append(truth - members.forecast(holdout).mean(axis=0))
    baseline, errors = examples.inputs.mean(), np.concatenate(fold_errors)
    inputs = measure_inputs(grid, builder.tags, members, holdout, truth, baseline)

    until, gap = grid.values.index[-1], series.usual_gap(values)
    refit_due = until + grid.step * gap * results_until_refit(count, task.model)
    return TrainedEstimator(
        ModelMetadata(grid.target, grid.step, task, inputs, count, until, refit_due),
        builder,
        _fit(names, task.model, examples, fitting.share(folds, folds + 1)),
        baseline,
        half_width=conformal_bound(errors),
        error_sample=sample_paths(errors)[:, 0],
        rows_between_results=gap,
    )


def result_rows(grid: Grid) -> Array:
    """Find the rows that hold a sound result of the target, and refuse a grid with too few."""
    rows = np.flatnonzero(grid.values[grid.target].notna())
    if len(rows) < FEWEST_RESULTS:
        raise NotEnoughHistoryError(
            tr(
                "{tag} has too few results to estimate it: {have}, where {needed} are needed. Import more of them.",
                tag=grid.target,
                have=len(rows),
                needed=FEWEST_RESULTS,
            )
        )
    return rows


def results_until_refit(results: int, choice: ModelChoice) -> int:
    """Count the further results for which an estimator that was trained on this many serves."""
    return max(1, round(results * refit_growth(choice, _GROWTH)))


def _member_names(choice: ModelChoice, results: int) -> tuple[str, ...]:
    if choice.name != AUTO:
        return (choice.name,)
    return ("linear", "xgboost") if results >= _RESULTS_FOR_TREES else ("linear",)


def _fit(names: tuple[str, ...], choice: ModelChoice, examples: Examples, progress: Progress) -> Ensemble:
    """Fit `auto` on all the examples. A named model keeps the latest fifth to stop early on."""
    if choice.name == AUTO:
        return Ensemble.fit(names, {**_SETTINGS, **choice.settings}, examples, examples.take(slice(0)), progress)
    split = len(examples) * 4 // 5
    earlier, later = examples.take(slice(split)), examples.take(slice(split, None))
    return Ensemble.fit(names, choice.settings, earlier, later, progress)
