"""Fitting a forecaster to a grid, and how long it then serves."""

from dataclasses import replace

import numpy as np

from engine.domain.forecasts import ForecastTask, ModelChoice
from engine.domain.language import tr
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.ensemble import Ensemble
from engine.forecasting.features import series
from engine.forecasting.features.seasonality import Seasonality
from engine.forecasting.forecaster import TrainedForecaster, history_rows
from engine.forecasting.training.trained import MOST_ROWS, ModelMetadata, measure_inputs
from engine.forecasting.training.training_set import make_training_set
from engine.forecasting.uncertainty.history import ForecastHistory, forecast_history
from engine.forecasting.uncertainty.intervals import calibrate
from engine.models.protocol import PRETRAINED, Array, Examples
from engine.models.registry import AUTO, member_names, refit_growth

# These are judgements. The growth gives a backtest of the last quarter four fits, which its time budget allows.
_GROWTH = 0.09  # a forecaster is refitted when its history has grown by this share
_FEWEST_NEW_READINGS = 7  # and by at least this many values
_LEAST_GAIN = 0.01  # `auto` repeats the last reading unless its holdout error is lower by this share


def train(grid: Grid, task: ForecastTask, progress: Progress) -> TrainedForecaster:
    """Select inputs, fit the members, and calibrate the interval on a holdout that they have not seen.

    A named model stops early on that holdout. `auto` does not, and is then fitted again on everything.
    """
    is_auto, names, settings = task.model.name == AUTO, member_names(task.model), task.model.settings
    progress.report(0, tr("Choosing inputs"))
    data = make_training_set(grid, task, progress.part(0, 0.2))
    refit_due = grid.values.index[-1] + grid.step * refit_rows(grid, task)
    grid, builder, nothing = data.grid, data.feature_builder, data.examples.take(slice(0))

    progress.report(0.2, tr("Learning from the history"))
    validation = nothing if is_auto else data.validation
    members = Ensemble.fit(names, settings, data.training, validation, progress.part(0.2, 0.55 if is_auto else 0.95))
    holdout = builder.build(grid, np.arange(data.holdout_from, len(grid.values)))
    history = forecast_history(grid, holdout, members.forecast(holdout), Seasonality.of(grid))
    weights, median = history.blend()
    if is_auto and not _beats_last_reading(history, median, data.examples):
        fallback = train(grid, ForecastTask(task.steps, ModelChoice("persistence"), inputs=()), progress.part(0.55, 1))
        return replace(fallback, metadata=replace(fallback.metadata, task=task, refit_due=refit_due), fell_back=True)

    values = grid.values[grid.target]
    if is_auto:
        members = Ensemble.fit(names, settings, data.examples, nothing, progress.part(0.55, 0.95))

    baseline = data.examples.inputs.mean()
    inputs = measure_inputs(grid, builder.tags, members, holdout, history.outcomes, baseline, weights[:, -1])
    progress.report(1)
    return TrainedForecaster(
        ModelMetadata(grid.target, grid.step, task, inputs, int(values.count()), values.index[-1], refit_due),
        builder,
        members,
        baseline,
        seasonality=history.seasonality,
        calibration=calibrate(history, median),
        holdout_forecasts=history.forecasts[:, -history_rows(task.steps) - 1 : -1],
    )


def refit_rows(grid: Grid, task: ForecastTask) -> int:
    """Count the rows for which a forecaster that is trained on this grid serves before it is refitted."""
    values = grid.values[grid.target].to_numpy(float)[-MOST_ROWS:]
    new_readings = np.count_nonzero(~np.isnan(values)) * refit_growth(task.model, _GROWTH)
    return max(_FEWEST_NEW_READINGS, round(new_readings)) * series.usual_gap(values)


def _beats_last_reading(history: ForecastHistory, median: Array, examples: Examples) -> bool:
    """Tell whether the blend did on the holdout, or the pretrained network on the whole history, which it never saw."""
    naive = np.nansum(np.abs(history.outcomes - history.values[:, None]))
    if np.nansum(np.abs(history.outcomes - median)) < (1 - _LEAST_GAIN) * naive:
        return True
    pretrained = examples.inputs.by_step[:, :, PRETRAINED]
    return examples.error(pretrained) < (1 - _LEAST_GAIN) * examples.error(np.zeros_like(pretrained))
