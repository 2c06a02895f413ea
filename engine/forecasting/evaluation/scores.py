"""Scores of any table of forecasts, in the tag's unit, against raw readings and beside the simple rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from engine.domain.measurements.grid import Grid
from engine.forecasting.uncertainty.intervals import MISS_RATE

ENOUGH_TO_JUDGE = 30  # a score on fewer readings claims nothing; the usual rule of thumb for trusting a mean
CLEAR_GAIN = 0.02  # an error within this share of the best simple rule's is judged to be level with it
FEWEST_IN_MEDIAN = 7  # the running median takes a day of values, and at least this many: a week of a daily tag
_DAY = pd.Timedelta(days=1)


class SimpleRule(StrEnum):
    """A forecast that needs no model, beside which every score is shown."""

    PERSISTENCE = "persistence"
    YESTERDAY = "yesterday"
    RUNNING_MEDIAN = "running_median"


@dataclass(frozen=True)
class ErrorMetrics:
    """The usual measures of error. One that is undefined, such as R² of a constant, is NaN."""

    mae: float
    mse: float
    rmse: float
    mape: float
    """In per cent, leaving out readings at or next to zero."""
    r2: float
    explained_variance: float


@dataclass(frozen=True)
class Score:
    """How a set of forecasts fared, beside the simple rules."""

    count: int
    """The number of different readings that the forecasts were compared with."""
    errors: ErrorMetrics
    rules: Mapping[SimpleRule, ErrorMetrics]
    coverage: float
    """The share of readings that lay within the interval."""
    interval_score: float
    """The interval's width plus a penalty for each miss (Winkler's score); lower is better."""

    @property
    def enough(self) -> bool:
        return self.count >= ENOUGH_TO_JUDGE

    @property
    def best_rule(self) -> SimpleRule:
        return min(self.rules, key=lambda rule: self.rules[rule].mae)

    @property
    def gain(self) -> float:
        """The share by which the error is below the best simple rule's; negative when it is above."""
        best = self.rules[self.best_rule].mae
        if best == 0:
            return -1.0 if self.errors.mae else 0.0
        return 1 - self.errors.mae / best


@dataclass(frozen=True)
class Scorecard:
    overall: Score
    by_horizon: Mapping[pd.Timedelta, Score]


def with_outcomes(forecasts: pd.DataFrame, grid: Grid) -> pd.DataFrame:
    """Return the forecasts whose time has a reading, with `observed` and a column for each `SimpleRule`."""
    readings = grid.observed["mean"].dropna()
    origin, time = (pd.DatetimeIndex(forecasts[name]) for name in ("origin", "time"))
    last = readings.reindex(origin, method="ffill").to_numpy()
    days_back = np.maximum(np.ceil((time - origin) / _DAY), 1)
    yesterday = readings.reindex(time - pd.to_timedelta(days_back, unit="D")).to_numpy()
    median = readings.rolling(max(FEWEST_IN_MEDIAN, round(_DAY / grid.step)), min_periods=1).median()
    table = forecasts.assign(
        observed=readings.reindex(time).to_numpy(),
        persistence=last,
        yesterday=np.where(np.isnan(yesterday), last, yesterday),
        running_median=median.reindex(origin, method="ffill").to_numpy(),
    )
    return table.dropna(subset=["forecast", "observed", "persistence"])


def score(forecasts: pd.DataFrame, grid: Grid) -> Scorecard:
    """Score a backtest or a record of issued forecasts. With nothing come true, the count is 0 and the rest NaN."""
    table = with_outcomes(forecasts, grid)
    steps_ahead = ((table["time"] - table["origin"]) / grid.step).round()
    return Scorecard(score_of(table), {grid.step * int(n): score_of(rows) for n, rows in table.groupby(steps_ahead)})


def score_of(table: pd.DataFrame) -> Score:
    """Score any rows of `with_outcomes`."""
    observed = table["observed"]
    outside = (table["lower"] - observed).clip(lower=0) + (observed - table["upper"]).clip(lower=0)
    return Score(
        count=int(table["time"].nunique()),
        errors=errors_of(observed, table["forecast"]),
        rules={rule: errors_of(observed, table[rule.value]) for rule in SimpleRule if rule.value in table},
        coverage=float((outside == 0).mean()),
        interval_score=float((table["upper"] - table["lower"] + 2 / MISS_RATE * outside).mean()),
    )


def errors_of(observed: pd.Series, predicted: pd.Series) -> ErrorMetrics:
    error, size = predicted - observed, observed.abs()
    mse, variance = float((error**2).mean()), float(observed.var(ddof=0)) or np.nan
    return ErrorMetrics(
        mae=float(error.abs().mean()),
        mse=mse,
        rmse=mse**0.5,
        mape=float(100 * (error.abs() / size)[size > 0.01 * size.mean()].mean()),
        r2=1 - mse / variance,
        explained_variance=1 - float(error.var(ddof=0)) / variance,
    )
