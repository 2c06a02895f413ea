"""Fitting a soft sensor to a tag's results, and how long it then serves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.domain.errors import ClearwellError, NotEnoughHistoryError
from engine.domain.forecasts import ForecastTask, ModelChoice
from engine.domain.language import tr
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.ensemble import Ensemble
from engine.forecasting.evaluation.scores import SimpleRule
from engine.forecasting.features import series
from engine.forecasting.features.builder import FeatureBuilder, Features
from engine.forecasting.features.hindsight import for_training
from engine.forecasting.soft_sensor.estimator import AgeBand, TrainedEstimator, simple_rules
from engine.forecasting.soft_sensor.features import SoftSensorFeatureBuilder
from engine.forecasting.soft_sensor.results import AGE_BANDS, ResultTiming
from engine.forecasting.training.trained import MOST_ROWS, ModelMetadata, measure_inputs
from engine.forecasting.uncertainty.intervals import conformal_bound, sample_paths
from engine.models.protocol import Array, Examples, Inputs
from engine.models.registry import AUTO, is_costly, refit_growth

# These are judgements. The settings of `auto` suit hundreds of results, where a forecast has thousands of examples.
_SETTINGS = {"trees": 60, "depth": 3, "min_child_weight": 10, "l2": 10, "colsample": 0.6}
_PENALTIES = (15, 120)  # the ridge's penalty is half the number of results within these, as close results say the same
_OLDER_WEIGHT = 0.3  # each result is learnt a second time with this weight, as if the ones before it had been late
_MOST_RESULTS = 6000  # only the latest results are learnt, which bounds the time for an online analyser
FEWEST_RESULTS = 12  # an estimate needs this many: a year of monthly samples, or a quarter of weekly ones
_RESULTS_FOR_TREES = 120  # with few results, trees were found only to add noise to the linear model
_FOLDS = 3  # the later half of the results is estimated in this many parts, each from all that came before it
_GROWTH = 0.08  # it is refitted once its results have grown by this share, which keeps a replay to about nine fits


def train_estimator(grid: Grid, task: ForecastTask, progress: Progress) -> TrainedEstimator:
    """Fit on every result, and size the interval from estimates of later results made from earlier ones."""
    grid, task = grid.rows(-MOST_ROWS, None), replace(task, steps=1)
    count = len(result_rows(grid))
    grid = for_training(grid)
    values = grid.values[grid.target].to_numpy(float)
    rows, timing = np.flatnonzero(~np.isnan(values))[-_MOST_RESULTS:], ResultTiming.of(grid)
    progress.report(0, tr("Choosing inputs"))
    builder = TrainedEstimator.builder_class(task).learn(grid, task, progress.part(0, 0.2))
    by_age, results = _features_by_age(builder, grid, rows, timing), values[rows, None]
    features = by_age[0]
    if task.model.name in ("persistence", "seasonal") or (task.model.recipe and grid.target in features.sources.window):
        raise ClearwellError(
            tr(
                "{model} reads the tag's own readings, so it cannot estimate. Choose another model.",
                model=task.model.label,
            )
        )
    truth = builder.target_values(grid)[rows, None]

    progress.report(0.2, tr("Learning from the history"))
    fitting, folds, estimates = progress.part(0.2, 1), 1 if is_costly(task.model) else _FOLDS, []
    for fold, (start, end) in enumerate(pairwise(np.linspace(len(rows) // 2, len(rows), folds + 1).astype(int))):
        members = _fit(task.model, len(rows), _examples(by_age, truth[:start]), fitting.share(fold, folds + 1))
        estimates.append([members.forecast(each.take(slice(start, end))).mean(axis=0)[:, 0] for each in by_age])
    baseline = features.inputs.mean()
    inputs = measure_inputs(grid, builder.tags, members, features.take(slice(start, end)), results[start:end], baseline)

    later, bands, errors = slice(len(rows) // 2, None), [], []
    for wait, each, estimated in zip(timing.waits, by_age, np.hstack(estimates), strict=False):
        rules = simple_rules(grid, rows[later], replace(timing, wait=wait))[0] if task.model.name == AUTO else {}
        rule, missed = _best_of(estimated, rules, results[later, 0])
        errors.append(missed / each.scale[later])
        bands.append(AgeBand(conformal_bound(errors[-1]), rule))

    until, gap = grid.values.index[-1], series.usual_gap(values)
    refit_due = until + grid.step * gap * results_until_refit(count, task.model)
    return TrainedEstimator(
        ModelMetadata(grid.target, grid.step, task, inputs, count, until, refit_due),
        builder,
        _fit(task.model, len(rows), _examples(by_age, truth), fitting.share(folds, folds + 1)),
        baseline,
        timing=timing,
        bands=_never_narrowing(bands, by_age),
        error_sample=sample_paths(errors[0][:, None])[:, 0],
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


def _features_by_age(builder: FeatureBuilder, grid: Grid, rows: Array, timing: ResultTiming) -> list[Features]:
    """Build the features with the newest result in each band of age. A recipe reads no results, and so has one set."""
    if isinstance(builder, SoftSensorFeatureBuilder):
        return builder.build_by_wait(grid, rows, timing.waits)
    return [builder.build(grid, rows)]


def _examples(by_age: Sequence[Features], truth: Array) -> Examples:
    """Give the first results as examples in time order, each at its real age and at one of the older ages in turn."""
    usual, *older = (features.take(slice(len(truth))).examples(truth) for features in by_age)
    if not older:
        return usual
    rows = np.arange(len(truth))

    def paired(own: Array, *others: Array) -> Array:
        return np.stack([own, np.stack(others)[rows % len(others), rows]], axis=1).reshape(
            2 * len(rows), *own.shape[1:]
        )

    inputs = Inputs(*map(paired, *(vars(each.inputs).values() for each in (usual, *older))))
    outcomes = paired(usual.outcomes, *(each.outcomes for each in older))
    return Examples(inputs, outcomes, paired(usual.weights, *(_OLDER_WEIGHT * each.weights for each in older)))


def _best_of(estimated: Array, rules: Mapping[SimpleRule, Array], results: Array) -> tuple[SimpleRule | None, Array]:
    """Return the simple rule that beat these estimates, if one did, and the errors of whichever won.

    It must win by a standard error, because a chance lead on one holdout was found to cost more than it saved.
    """
    own = results - estimated
    best, errors, best_gain = None, own, 0.0
    for rule, values in rules.items():
        missed = results - np.where(np.isnan(values), estimated, values)
        gains = np.abs(own) - np.abs(missed)
        if gains.mean() > max(best_gain, gains.std() / np.sqrt(len(gains))):
            best, errors, best_gain = rule, missed, gains.mean()
    return best, errors


def _never_narrowing(bands: Sequence[AgeBand], by_age: Sequence[Features]) -> tuple[AgeBand, ...]:
    """Give a band for every age, none of them narrower than a younger one, which could only be chance."""
    scales = np.array([features.scale.mean() for features in by_age])
    widths = np.maximum.accumulate([band.half_width for band in bands] * scales) / scales
    widened = [replace(band, half_width=float(width)) for band, width in zip(bands, widths, strict=True)]
    return tuple(widened + widened[-1:] * (AGE_BANDS - len(widened)))


def _fit(choice: ModelChoice, results: int, examples: Examples, progress: Progress) -> Ensemble:
    """Fit `auto` on all the examples. A named model keeps the latest fifth to stop early on."""
    if choice.name == AUTO:
        names = ("linear", "xgboost") if results >= _RESULTS_FOR_TREES else ("linear",)
        settings = {**_SETTINGS, "penalty": float(np.clip(results / 2, *_PENALTIES)), **choice.settings}
        return Ensemble.fit(names, settings, examples, examples.take(slice(0)), progress)
    split = len(examples) * 4 // 5
    earlier, later = examples.take(slice(split)), examples.take(slice(split, None))
    return Ensemble.fit((choice.name,), choice.settings, earlier, later, progress)
