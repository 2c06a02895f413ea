"""A soft sensor: a tag's value now, from other tags, while its analyser is down or its lab result is not back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from engine.domain.errors import ClearwellError, NotEnoughHistoryError
from engine.domain.forecasts import BreachRisk, Forecast, ForecastTask, Threshold
from engine.domain.grid import Grid
from engine.domain.language import tr
from engine.domain.numbers import format_percent, format_value
from engine.domain.progress import Progress
from engine.forecasting.attribution import explain
from engine.forecasting.batches import frame_at, missing_inputs, widening_for_inputs
from engine.forecasting.evaluation.scores import ENOUGH_TO_JUDGE, FEWEST_IN_MEDIAN, Rule, Score, score_of
from engine.forecasting.features import series
from engine.forecasting.features.hindsight import for_training, stretches, with_hindsight
from engine.forecasting.features.seasonality import Seasonality
from engine.forecasting.soft_sensor.features import BLIND
from engine.forecasting.training.fitting import examples_of, fit_members, input_tags, usual_inputs
from engine.forecasting.training.forecaster import MOST_ROWS
from engine.forecasting.training.trained import ModelMetadata, TrainedForecaster, framing_class
from engine.forecasting.uncertainty.history import forecasts_of
from engine.forecasting.uncertainty.intervals import Calibration, conformal_bound, sample_paths
from engine.forecasting.uncertainty.risks import breaches, easing
from engine.models.protocol import Array, Examples, Model
from engine.models.registry import AUTO, is_costly

FEWEST_RESULTS = 12

_RESULTS_FOR_TREES = 300
"""With fewer, trees only add noise to the linear model."""
_SETTINGS = {"penalty": 30, "depth": 3, "learning_rate": 0.05, "min_child_weight": 10, "l2": 10, "colsample": 0.6}
_FOLDS = 3
_CLEAR_GAIN = 0.02
_GROWTH = 0.15
"""It is refitted once its results have grown by this share."""


@dataclass(frozen=True)
class EstimateReplay:
    table: pd.DataFrame
    """`time, forecast, lower, upper, observed`, with the last known result as `persistence`, and `running_median`."""
    score: Score


def train_estimator(grid: Grid, task: ForecastTask, progress: Progress) -> TrainedForecaster:
    """Fit on every result, and size the interval from estimates of later results made from earlier ones."""
    grid, task = grid.rows(-MOST_ROWS, None), replace(task, steps=1)
    count = len(_result_rows(grid))
    grid = for_training(grid)
    rows = np.flatnonzero(grid.values[grid.target].notna())
    progress.report(0, tr("Choosing inputs"))
    framing = framing_class(task, is_estimate=True).learn(grid, task, progress.part(0, 0.2))
    framed = framing.frame(grid, rows)
    if task.model.name in ("persistence", "seasonal") or (task.model.recipe and grid.target in framed.sources.window):
        raise ClearwellError(
            tr(
                "{model} reads the tag's own readings, so it cannot estimate. Choose another model.",
                model=task.model.label,
            )
        )
    examples = examples_of(framed, framing.lessons(grid)[rows, None])
    results = grid.values[grid.target].to_numpy(float)[rows, None]

    progress.report(0.2, tr("Learning from the history"))
    names = _members_for(task, len(rows))
    folds = 1 if is_costly(task.model) else _FOLDS
    errors = []
    for fold, (start, end) in enumerate(pairwise(np.linspace(len(rows) // 2, len(rows), folds + 1).astype(int))):
        members = _fit(names, task, examples.take(slice(start)), progress.part(0.2, 1).share(fold, folds + 1))
        errors.append(results[start:end] - forecasts_of(members, framed.take(slice(start, end))).mean(axis=0))
    usual = usual_inputs(examples.inputs)
    inputs = input_tags(grid, framing.tags, members, framed.take(slice(start, end)), results[start:end], usual)
    members = _fit(names, task, examples, progress.part(0.2, 1).share(folds, folds + 1))

    misses, until = np.concatenate(errors), grid.values.index[-1]
    calibration = Calibration(np.empty(0), np.array([conformal_bound(misses)]), sample_paths(misses))
    gap = series.usual_gap(grid.values[grid.target].to_numpy(float))
    due = until + grid.step * gap * _served(count, task)
    facts = ModelMetadata(grid.target, grid.step, task, names, inputs, Seasonality.of(grid), count, gap, until, due)
    return TrainedForecaster(replace(facts, is_estimate=True), framing, members, usual, calibration, np.empty(0))


def issue_estimate(
    trained: TrainedForecaster, grid: Grid, thresholds: Sequence[Threshold], progress: Progress
) -> Forecast:
    """The estimate at the grid's last row. The last `trained.rows_needed` rows are enough."""
    grid = with_hindsight(grid.with_latest_revisions(), trained.tags)
    now, row = grid.values.index[-1], np.array([len(grid.values) - 1])
    (median,), (width,) = _estimates(trained, grid, row)
    lower, upper = np.clip([median - width, median + width], *grid.possible).tolist()
    possible = np.clip(median + width * trained.calibration.paths, *grid.possible)
    chances = [
        float(breaches(possible - easing(grid, np.array([-1]), threshold), threshold).mean())
        for threshold in thresholds
    ]
    results = grid.observed["mean"].dropna()
    return Forecast(
        tag=grid.target,
        unit=grid.tags[grid.target].unit,
        model=trained.facts.task.model.label,
        origin=now,
        last_value=float(results.iloc[-1] if len(results) else median),
        times=(now,),
        median=(float(median),),
        lower=(lower,),
        upper=(upper,),
        explanation=explain(trained, grid, np.full(len(trained.members), 1 / len(trained.members)), progress),
        risks=tuple(BreachRisk(each, p, now if p else None) for each, p in zip(thresholds, chances, strict=True)),
        missing_inputs=tuple(tag for tag, gone in missing_inputs(trained, grid, row).items() if gone[0]),
        is_estimate=True,
    )


def estimate_history(trained: TrainedForecaster, grid: Grid, since: pd.Timestamp) -> pd.DataFrame:
    """`time, forecast, lower, upper` at each row from `since`. Rows that it was trained on flatter it."""
    return _table(trained, grid, np.flatnonzero(grid.values.index >= min(since, grid.values.index[-1])))


def replay_estimates(
    grid: Grid, task: ForecastTask, test_from: pd.Timestamp | None, progress: Progress
) -> EstimateReplay:
    """Estimate each result from `test_from` on, by default the later half, from results known before its sample."""
    results, delay = grid.observed["mean"].dropna(), grid.tags[grid.target].delay
    sound = grid.values.index[_result_rows(grid)]
    # The last moment whose result was back when each sample was taken.
    known_until = results.index - max(delay, pd.Timedelta(seconds=1))
    known = sound.searchsorted(known_until, side="right")
    wanted = np.arange(len(results)) >= len(results) // 2 if test_from is None else results.index >= test_from
    waiting, tables = np.flatnonzero(wanted & (known >= FEWEST_RESULTS)), []
    count = len(waiting)
    while len(waiting):
        batch = waiting[known[waiting] < known[waiting[0]] + _served(known[waiting[0]], task)]
        part = progress.part(1 - len(waiting) / count, 1 - (len(waiting) - len(batch)) / count)
        trained = train_estimator(grid.until(known_until[batch[0]]), task, part)
        tables.append(_table(trained, grid, grid.values.index.get_indexer(results.index[batch])))
        waiting = waiting[len(batch) :]
    empty = pd.DataFrame({"time": results.index[:0], "forecast": np.nan, "lower": np.nan, "upper": np.nan})
    table = pd.concat(tables or [empty], ignore_index=True)
    then = known_until[results.index.get_indexer(table["time"])]
    table["observed"] = results.reindex(table["time"]).to_numpy()
    table["persistence"] = results.reindex(then, method="ffill").to_numpy()
    running = results.rolling(FEWEST_IN_MEDIAN, min_periods=1).median()
    table["running_median"] = running.reindex(then, method="ffill").to_numpy()
    return EstimateReplay(table, score_of(table))


def describe_estimates(score: Score, unit: str) -> str:
    """The verdict on a replay, which claims nothing from few results."""
    if not score.count:
        return tr("Not checked yet: there are too few results to test it on. Treat it as a rough guide.")
    values = {
        "error": format_value(score.errors.mae, unit, 2),
        "last": format_value(score.rules[Rule.PERSISTENCE].mae, unit, 2),
        "median": format_value(score.rules[Rule.RUNNING_MEDIAN].mae, unit, 2),
        "count": score.count,
    }
    figures = tr(
        "On {count} later results it was typically off by {error}; the last known result was off by {last}, "
        "and the median of recent results by {median}.",
        **values,
    )
    if not score.enough:
        return tr(
            "{figures} That is too few results to judge; {needed} are needed.", figures=figures, needed=ENOUGH_TO_JUDGE
        )
    if score.gain > _CLEAR_GAIN:
        return tr(
            "{figures} It is {gain} better than the better of those.", figures=figures, gain=format_percent(score.gain)
        )
    return tr("{figures} It does not beat them, so rely on it only when there is no recent result.", figures=figures)


def _table(trained: TrainedForecaster, grid: Grid, rows: Array) -> pd.DataFrame:
    parts = []
    for start, seen in stretches(grid.rows(0, rows[-1] + 1), trained.tags, rows[0]):
        if len(within := rows[(rows >= start) & (rows < len(seen.values))]):
            median, width = _estimates(trained, seen, within)
            parts.append(np.clip([median, median - width, median + width], *seen.possible))
    median, lower, upper = np.hstack(parts)
    return pd.DataFrame({"time": grid.values.index[rows], "forecast": median, "lower": lower, "upper": upper})


def _estimates(trained: TrainedForecaster, grid: Grid, rows: Array) -> tuple[Array, Array]:
    """The median and the interval's half-width, which grows when inputs are missing or the last result is old."""
    median = forecasts_of(trained.members, frame_at(trained, grid, rows)).mean(axis=0)[:, 0]
    values = grid.values[grid.target].to_numpy(float)
    blind = -(-BLIND // grid.step)
    last = series.at(series.last_known_row(values), rows - blind)
    age = np.where(last >= 0, rows - last, np.inf)
    staleness = np.clip(age / (blind + 2 * trained.facts.gap), 1, 3) ** 0.3
    width = trained.calibration.reach * staleness * widening_for_inputs(trained, grid, rows)[:, 0]
    return np.clip(median, *grid.possible), width


def _result_rows(grid: Grid) -> Array:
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


def _fit(names: tuple[str, ...], task: ForecastTask, examples: Examples, progress: Progress) -> tuple[Model, ...]:
    if task.model.name == AUTO:
        settings = {**_SETTINGS, **task.model.settings}
        return fit_members(names, settings, examples, examples.take(slice(0)), progress)
    split = len(examples) * 4 // 5
    earlier, later = examples.take(slice(split)), examples.take(slice(split, None))
    return fit_members(names, task.model.settings, earlier, later, progress)


def _members_for(task: ForecastTask, results: int) -> tuple[str, ...]:
    if task.model.name != AUTO:
        return (task.model.name,)
    return ("linear", "xgboost") if results >= _RESULTS_FOR_TREES else ("linear",)


def _served(results: int, task: ForecastTask) -> int:
    """How many further results an estimator serves for."""
    return max(1, round(results * (0.5 if is_costly(task.model) else _GROWTH)))
