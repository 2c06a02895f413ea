"""Issuing one forecast, with its explanation and its risks."""

from collections.abc import Sequence

from engine.domain.errors import NotEnoughHistoryError
from engine.domain.forecasts import BreachRisk, Forecast, Threshold
from engine.domain.language import tr
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.attribution import explain
from engine.forecasting.features.hindsight import with_hindsight
from engine.forecasting.forecaster import TrainedForecaster, forecast_batch, times_ahead
from engine.forecasting.uncertainty.risks import breach_chances, likely_step


def issue(trained: TrainedForecaster, grid: Grid, thresholds: Sequence[Threshold], progress: Progress) -> Forecast:
    """Forecast from the grid's last row. The last `trained.rows_needed` rows are enough."""
    if not grid.observed["mean"].count():
        raise NotEnoughHistoryError(tr("{tag} has no recent reading to forecast from.", tag=grid.target))
    grid = with_hindsight(grid.with_latest_revisions(), trained.tags)
    batch = forecast_batch(trained, grid, len(grid.values) - 1)
    times = times_ahead(grid, batch.origins, trained.metadata.task.steps)
    risks = []
    for threshold in thresholds:
        chances = breach_chances(grid, batch, trained.calibration, threshold)[0]
        step = likely_step(chances)
        risks.append(BreachRisk(threshold, min(float(chances.sum()), 1.0), None if step is None else times[step]))
    return Forecast(
        tag=grid.target,
        unit=grid.tags[grid.target].unit,
        model=trained.metadata.task.model.label,
        origin=grid.values.index[-1],
        last_value=float(grid.observed["mean"].dropna().iloc[-1]),
        times=tuple(times),
        median=tuple(batch.median[0].tolist()),
        lower=tuple(batch.lower[0].tolist()),
        upper=tuple(batch.upper[0].tolist()),
        explanation=explain(trained, grid, batch.weights[:, 0], progress),
        risks=tuple(risks),
        missing_inputs=trained.missing_now(grid),
        given_until=trained.given_until(grid),
        given_gaps=trained.given_gaps(grid),
        fell_back=trained.fell_back,
    )
