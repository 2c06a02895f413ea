"""A study's results: each entrant's backtest, scored, with enough of its forecasts to plot, and a table of them all."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from engine.domain.durations import format_duration
from engine.domain.forecasts import ForecastTask, ModelChoice
from engine.domain.language import tr, translatable
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.evaluation.backtests import backtest
from engine.forecasting.evaluation.scores import ErrorMetrics, Score, Scorecard, SimpleRule, score, with_outcomes
from engine.forecasting.features.recipes import choose_tags, describe_departures
from engine.forecasting.soft_sensor.replay import replay_estimates
from engine.forecasting.studies.plans import TRIALS_IN_ABLATION, Entrant, StudyKind, describe_entrant
from engine.forecasting.training.searches import tune, with_settings
from engine.models.registry import AUTO, make_model
from engine.tuning.trials import Budget

_MOST_POINTS = 2000  # forecasts kept for the plots; a judgement, about one for each pixel of a wide screen

RULE_TITLES = {
    SimpleRule.PERSISTENCE: translatable("The last reading"),
    SimpleRule.YESTERDAY: translatable("The same time yesterday"),
    SimpleRule.RUNNING_MEDIAN: translatable("The running median"),
}


@dataclass(frozen=True)
class PlotPoints:
    """The latest forecasts made `ahead` of their time, with what came true."""

    ahead: pd.Timedelta
    epoch_seconds: tuple[int, ...]
    observed: tuple[float, ...]
    forecast: tuple[float, ...]
    lower: tuple[float, ...]
    upper: tuple[float, ...]

    @property
    def times(self) -> pd.DatetimeIndex:
        return pd.to_datetime(np.array(self.epoch_seconds, np.int64), unit="s", utc=True)

    @property
    def residuals(self) -> np.ndarray:
        return np.subtract(self.forecast, self.observed)

    @property
    def residual_band(self) -> tuple[float, float]:
        """The range that holds the central 95 % of the residuals."""
        low, high = np.quantile(self.residuals, [0.025, 0.975])
        return float(low), float(high)


@dataclass(frozen=True)
class StudyResult:
    entrant: Entrant
    choice: ModelChoice
    """The entrant's model as it ran, after any tuning."""
    inputs: tuple[str, ...]
    """The other tags that a recipe chose."""
    overall: Score
    by_horizon: tuple[tuple[pd.Timedelta, Score], ...]
    correlation: float
    spread_ratio: float
    """The forecasts' standard deviation over the readings': with `correlation`, a place on a Taylor diagram."""
    seconds: float
    """The time to tune, train and forecast, once the libraries are loaded."""
    points: PlotPoints

    @property
    def card(self) -> Scorecard:
        return Scorecard(self.overall, dict(self.by_horizon))


def evaluate(
    grid: Grid, task: ForecastTask, entrant: Entrant, test_from: pd.Timestamp, progress: Progress
) -> StudyResult:
    """Tune the entrant if it asks for that, replay it from `test_from`, and score it."""
    task, history = replace(task, model=entrant.choice), grid.until(test_from)
    if task.model.name != AUTO:
        make_model(task.model.name, {})
    if task.model.recipe and len(history.values):
        task = replace(task, inputs=choose_tags(history, task, progress.part(0, 0)))
    started = time.perf_counter()
    if entrant.optimiser:
        found = tune(history, task, entrant.optimiser, Budget(trials=TRIALS_IN_ABLATION), progress.part(0, 0.9))
        progress.check()  # a search that was cut short is not this row
        task, progress = replace(task, model=with_settings(task.model, found.best.settings)), progress.part(0.9, 1)
    if entrant.estimates:
        replayed = replay_estimates(grid, task, test_from, progress)
        card, table = Scorecard(replayed.score, {}), replayed.table.assign(origin=replayed.table["time"])
    else:
        forecasts = backtest(grid, task, test_from, progress)
        card, table = score(forecasts, grid), with_outcomes(forecasts, grid)
    seconds = time.perf_counter() - started

    spread, forecast_spread = (float(table[name].std(ddof=0)) for name in ("observed", "forecast"))
    return StudyResult(
        entrant,
        task.model,
        task.inputs or (),
        card.overall,
        tuple(card.by_horizon.items()),
        float(table["forecast"].corr(table["observed"])) if spread > 0 and forecast_spread > 0 else 0.0,
        forecast_spread / spread if spread else np.nan,
        seconds,
        _points(table, card, grid.step),
    )


def scoreboard(kind: StudyKind, results: Sequence[StudyResult]) -> pd.DataFrame:
    """Tabulate the results in order, and then the simple rules. Errors are in the tag's unit, and MAPE in per cent."""
    if not results:
        return pd.DataFrame()
    first = results[0]
    persistence = first.overall.rules[SimpleRule.PERSISTENCE].mae or np.nan

    def row(
        name: str, errors: ErrorMetrics, by_horizon: dict[pd.Timedelta, ErrorMetrics], **more: object
    ) -> dict[str, object]:
        each = {f"mae_{format_duration(ahead)}": scored.mae for ahead, scored in by_horizon.items()}
        relative = errors.mae / persistence
        return {"model": name, "relative_mae": relative, **asdict(errors), "count": first.overall.count, **more, **each}

    models = [
        row(
            describe_entrant(kind, result.entrant),
            result.overall.errors,
            {ahead: score.errors for ahead, score in result.by_horizon},
            coverage=result.overall.coverage,
            seconds=result.seconds,
            inputs=", ".join(result.inputs),
            settings=describe_departures(result.choice),
        )
        for result in results
    ]
    rules = [
        row(tr(RULE_TITLES[rule]), errors, {ahead: score.rules[rule] for ahead, score in first.by_horizon})
        for rule, errors in first.overall.rules.items()
    ]
    return pd.DataFrame([*models, *rules]).fillna({"inputs": "", "settings": ""})


def _points(table: pd.DataFrame, card: Scorecard, step: pd.Timedelta) -> PlotPoints:
    """Take the latest forecasts for the middle of the horizon, rounded so that they are small to store."""
    horizons = sorted(card.by_horizon) or [pd.Timedelta(0)]
    ahead = horizons[(len(horizons) - 1) // 2]
    rows = table[((table["time"] - table["origin"]) / step).round() == ahead / step].tail(_MOST_POINTS)
    seconds = pd.DatetimeIndex(rows["time"]).as_unit("s").asi8
    columns = (
        tuple(float(f"{value:.5g}") for value in rows[name]) for name in ("observed", "forecast", "lower", "upper")
    )
    return PlotPoints(ahead, tuple(seconds.tolist()), *columns)
