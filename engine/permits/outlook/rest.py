"""Plays out the rest of a period: from the stored forecast as far as that goes, and from the tag's history past it."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from engine.cleaning.times import microseconds
from engine.domain.forecasts import Forecast
from engine.domain.watching.limits import Limit
from engine.permits.outlook.simulation import FEWEST_VALUES, PATHS, simulate
from engine.permits.periods import DAY, INSTANT, AveragingPeriod

_HOUR = pd.Timedelta(hours=1)
_YEAR_DAYS = 365.25
_RECENT_GAPS = 12  # a quarter of weekly samples, or a year of monthly ones, shows how they are spaced
_MOST_STEPS = 2 * 366  # a year, and as much again since the last sample; memory grows with the square
_FURTHEST_REACH = 8  # times the history's own length; by judgement, a week of readings says nothing of a year
_NORMAL_95 = 1.645


@dataclass(frozen=True)
class Rest:
    """The steps from the last reading to the period's end, in each of `PATHS` possible futures."""

    starts: pd.DatetimeIndex
    shares: np.ndarray
    """How much of each step is still to come: all of it, but for the one that is under way."""
    values: np.ndarray
    """By path and step, and NaN where no sample is taken."""


def step_of(limit: Limit, are_samples: bool) -> pd.Timedelta:
    """Choose the step in which a period is played out: a day, or for a short period of an online signal, an hour."""
    if not isinstance(limit.averaging, pd.Timedelta):
        return DAY
    if are_samples:
        return limit.averaging
    return _HOUR if limit.averaging > _HOUR and not limit.averaging % _HOUR else limit.averaging / 4


def play_out(
    past: pd.DataFrame, steps: AveragingPeriod, end: pd.Timestamp, forecast: Forecast | None, rng: np.random.Generator
) -> Rest | None:
    """Continue the steps' `value` up to `end`, or return None if too few are known or they are too long ago.

    `past` ends with the last step that has a reading. Its `sound` values are the history, `left` is the share of each
    step that is still to come, and `is_sample` tells whether later steps may go without a result.
    """
    last = past.iloc[-1]
    history = past["sound"].to_numpy(float, copy=True)
    if last["left"] > 0.5 and not last["is_sample"]:  # its mean so far shows the time of day more than the level
        history[-1] = np.nan
    step = pd.Timedelta(steps.length)
    known, ahead = np.flatnonzero(np.isfinite(history)), (end - last["time"]) / step
    if len(known) < FEWEST_VALUES or ahead > min(_MOST_STEPS, _FURTHEST_REACH * (len(history) - known[0])):
        return None
    bounds = steps.bounds(last["time"], end - INSTANT)
    cycle = _YEAR_DAYS if step == DAY else DAY / step
    drawn = simulate(history, max(len(bounds) - 2, 1), cycle, rng)
    values = np.hstack([drawn[:, :1], drawn])[:, : len(bounds) - 1]  # what is left of this step goes as the next does
    shares = np.append(last["left"], np.ones(len(bounds) - 2))
    if forecast:
        edges = microseconds(bounds).astype(float)
        edges[0] = edges[1] - last["left"] * (edges[1] - edges[0])
        values = _steered(values, *_forecast_by_step(forecast, edges, bool(last["is_sample"])))
        values = values.clip(0 if np.nanmin(history) >= 0 else -np.inf)
    if last["is_sample"]:
        values = np.where(_sampled(np.flatnonzero(past["value"].notna()), len(shares), rng), values, np.nan)
    return Rest(bounds[:-1], shares, values)


def _sampled(taken: np.ndarray, steps: int, rng: np.random.Generator) -> np.ndarray:
    """Draw which steps have a sample, by repeating the recent gaps between samples from any one of them on."""
    gaps = np.diff(taken[-_RECENT_GAPS - 1 :])
    due = np.cumsum(gaps[(rng.integers(len(gaps), size=(PATHS, 1)) + np.arange(steps)) % len(gaps)], axis=1)
    sampled = np.zeros((PATHS, steps + 1), bool)
    np.put_along_axis(sampled, np.minimum(due, steps), True, axis=1)
    sampled[:, 0] = True  # more are due in the step under way only if some of it is left
    return sampled[:, :steps]


def _forecast_by_step(forecast: Forecast, edges: np.ndarray, are_samples: bool) -> tuple[np.ndarray, np.ndarray]:
    """Give the share of each step that the forecast covers, and its mean lower bound, median and upper bound there."""
    times = microseconds(pd.DatetimeIndex([forecast.origin, *forecast.times])).astype(float)
    points = np.array([forecast.lower, forecast.median, forecast.upper])
    if are_samples:  # a point is a result at its own time
        overlap = (edges[:-1, None] <= times[1:]) & (times[1:] < edges[1:, None])
        covered = overlap.any(axis=1).astype(float)
    else:  # a point is the mean since the one before
        overlap = (np.minimum(edges[1:, None], times[1:]) - np.maximum(edges[:-1, None], times[:-1])).clip(0)
        covered = overlap.sum(axis=1) / np.diff(edges).clip(1)
    return covered, points @ overlap.T / overlap.sum(axis=1).clip(1)


def _steered(values: np.ndarray, covered: np.ndarray, forecast: np.ndarray) -> np.ndarray:
    """Give the covered steps the forecast's median and band, and let later steps follow as they do in the history.

    Each path keeps its rank at each step, so that a path which runs high goes on doing so.
    """
    if not covered.any():
        return values
    scores = np.array([NormalDist().inv_cdf((rank + 0.5) / PATHS) for rank in range(PATHS)]) / _NORMAL_95
    reach = np.flatnonzero(covered)[-1] + 1
    own, (lower, median, upper) = values[:, :reach], forecast[:, :reach]
    score = scores[own.argsort(axis=0, kind="stable").argsort(axis=0)]
    shift = median + score * np.where(score > 0, upper - median, median - lower) - own
    centred = values - values.mean(axis=0)
    follows = (centred[:, reach - 1] @ centred / (centred[:, reach - 1] @ centred[:, reach - 1] + 1e-300)).clip(0, 1)
    shifts = shift[:, -1:] * follows
    shifts[:, :reach] = shift * covered[:reach]
    # The part of the last covered step that lies past the horizon follows as the next step does.
    shifts[:, reach - 1] += shift[:, -1] * (1 - covered[reach - 1]) * follows[min(reach, len(follows) - 1)]
    return values + shifts
