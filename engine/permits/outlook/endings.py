"""Gives the figure with which a period would end in each possible future, and from those its outlook."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.domain.forecasts import Forecast
from engine.domain.quantities.rates import amount_per_day
from engine.domain.watching.limits import Calendar, Limit, Statistic, outward
from engine.domain.watching.outlooks import PeriodOutlook
from engine.permits.failures import allowed_failures, worst_not_allowed
from engine.permits.figures import PeriodFigure, Verdict
from engine.permits.means import DECIMALS, zero_in_geomean
from engine.permits.outlook.rest import Rest, play_out
from engine.permits.outlook.simulation import PATHS
from engine.permits.periods import DAY, AveragingPeriod, period_of

_RANGE = (0.05, 0.5, 0.95)
_RECENT_FLOWS = 90  # steps from which a future value takes its flow; a judgement


def standing_of(figure: PeriodFigure, rest_unit: str) -> PeriodOutlook:
    """Give the part of an outlook that is measured, with nothing yet about how the period may end."""
    limit = figure.limit
    so_far = figure.value * (1 - figure.left) if limit.statistic is Statistic.TOTAL else figure.value
    return PeriodOutlook(
        figure.start,
        figure.end,
        figure.unit,
        figure.threshold,
        figure.results,
        so_far=float(so_far) if np.isfinite(so_far) else None,
        rest_must_average=figure.rest_must_average,
        rest_unit=rest_unit,
        failures=figure.exceedances if limit.statistic is Statistic.FAILURES else 0,
        allowed_failures=figure.allowed_failures,
        is_lost=figure.verdict is Verdict.BREACH,
    )


def with_endings(outlook: PeriodOutlook, limit: Limit, endings: np.ndarray) -> PeriodOutlook:
    """Add the range and the chance that the possible final figures give. Without any, nothing is added."""
    if not len(endings):
        return outlook
    lower, expected, upper = map(float, np.quantile(endings, _RANGE))
    chance = 1.0 if outlook.is_lost else float(np.mean(outward(limit.side) * (endings - outlook.threshold) > 0))
    return replace(outlook, expected=expected, lower=lower, upper=upper, chance=chance)


def possible_endings(
    means: pd.DataFrame, steps: AveragingPeriod, figure: PeriodFigure, forecast: Forecast | None = None
) -> np.ndarray:
    """Draw final figures for a running period, given the `short_means` of its steps and of those before it.

    There are none if the history is too short. The draws are seeded, so the same readings give the same outlook.
    """
    rng, past = np.random.default_rng(0), _up_to_last_value(means)
    rest = play_out(past, steps, figure.end, forecast, rng) if len(past) else None
    if rest is None:
        return np.zeros(0)
    endings = final_figures(past, rest, figure, rng)
    if figure.limit.influent_tag_id:
        influent = _up_to_last_value(_influent_of(means))
        rest = play_out(influent, steps, figure.end, None, rng) if len(influent) else None
        if rest is None:
            return np.zeros(0)
        entering = final_figures(influent, rest, figure, rng)
        endings = 100 * (1 - endings / np.where(entering > 0, entering, np.nan))
    return endings[np.isfinite(endings)].round(DECIMALS)


def final_figures(past: pd.DataFrame, rest: Rest, figure: PeriodFigure, rng: np.random.Generator) -> np.ndarray:
    """Work out the period's statistic for each path, as `calendar_means` does for what was measured."""
    limit = figure.limit
    starts = pd.DatetimeIndex(past["time"]).append(rest.starts)
    within = starts >= figure.start
    measured = past["value"].to_numpy()[within[: len(past)]]
    values = np.hstack([np.tile(measured, (PATHS, 1)), rest.values[:, within[len(past) :]]])
    if limit.statistic is Statistic.FAILURES:  # each day is one sample, and the day under way has had its own
        days = (path[np.isfinite(path)] for path in values[:, ~starts[within].duplicated()])
        return np.array([worst_not_allowed(each, allowed_failures(len(each)), limit) for each in days])
    weights = _weights(past, rest, figure)[within] * np.isfinite(values)
    if "flow" in past:
        weights *= _flows(past, rest, within, rng)
    is_geometric = limit.statistic is Statistic.GEOMEAN
    terms = np.log(np.where(values > 0, values, zero_in_geomean(limit))) if is_geometric else np.nan_to_num(values)
    mean = _mean(terms, weights, starts[within], figure)
    if limit.statistic is Statistic.TOTAL:
        length = (figure.end.tz_localize(None) - figure.start.tz_localize(None)) / DAY
        return mean * length * amount_per_day(limit.unit).factor
    return np.exp(mean) if is_geometric else mean


def _weights(past: pd.DataFrame, rest: Rest, figure: PeriodFigure) -> np.ndarray:
    """Weigh the steps so far and those to come. In a week or more each day counts alike, and in a day each moment."""
    if isinstance(figure.limit.averaging, Calendar):
        return np.concatenate([np.ones(len(past) - 1), 1 - rest.shares[:1], rest.shares])
    lengths = np.diff(rest.starts.insert(len(rest.starts), figure.end)) / DAY
    return np.append(past["counted"] * ((past["end"] - past["time"]) / DAY), rest.shares * lengths.astype(float))


def _mean(terms: np.ndarray, weights: np.ndarray, starts: pd.DatetimeIndex, figure: PeriodFigure) -> np.ndarray:
    """Average each path over the period. A rolling year is the mean of its months, and any other has one part."""
    limit = figure.limit
    bounds = period_of(limit).bounds(starts[0], starts[-1])
    in_part = bounds.searchsorted(starts, "right")[:, None] == np.arange(1, len(bounds))
    lengths = np.diff(bounds.tz_localize(None)) / DAY if limit.statistic is Statistic.TOTAL else 1
    with np.errstate(invalid="ignore"):  # a part with no result has no mean
        parts = (terms * weights) @ in_part / (weights @ in_part)
        return np.nansum(parts * lengths, axis=1) / (np.isfinite(parts) * lengths).sum(axis=1)


def _flows(past: pd.DataFrame, rest: Rest, within: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give each value its flow. A future one takes that of a recent value like it, since rain moves both."""
    known = past.dropna(subset=["value", "flow"]).tail(_RECENT_FLOWS).sort_values("value")
    if known.empty:
        return np.ones(1)
    ranks = known["value"].searchsorted(rest.values) + rng.integers(-2, 2, rest.values.shape)
    measured = np.tile(past["flow"].fillna(known["flow"].mean()), (PATHS, 1))
    return np.hstack([measured, known["flow"].to_numpy().take(ranks, mode="clip")])[:, within]


def _influent_of(means: pd.DataFrame) -> pd.DataFrame:
    """Put the influent in the effluent's place. It is taken as sampled, which a value in every step also suits."""
    influent = means["influent"]
    return means.assign(value=influent, sound=influent, counted=1.0, left=0.0, is_sample=True)


def _up_to_last_value(means: pd.DataFrame) -> pd.DataFrame:
    return means.iloc[: max(np.flatnonzero(means["value"].notna()), default=-1) + 1]
