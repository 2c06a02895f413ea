"""A score in the operator's words."""

from dataclasses import dataclass

import pandas as pd

from engine.domain.display.numbers import format_percent, format_value
from engine.domain.durations import describe_duration
from engine.domain.language import tr
from engine.domain.measurements.grid import Grid
from engine.forecasting.evaluation import scores
from engine.forecasting.evaluation.scores import CLEAR_GAIN, ENOUGH_TO_JUDGE, Score, Scorecard, SimpleRule

# These are judgements, set wide so that chance in thirty readings seldom trips them.
_WORSE_BY = 1.5  # a model has worsened if its error has grown by this factor
_FALLEN_BEHIND = 0.2  # or now exceeds the best simple rule's by this share


@dataclass(frozen=True)
class TrackRecord:
    sentence: str
    worsened: bool = False


def track_record(issued: pd.DataFrame, grid: Grid) -> TrackRecord:
    """Say how issued forecasts fared against what came true, and whether the latest quarter has been worse."""
    sentence = describe_scores(scores.score(issued, grid), grid.tags[grid.target].unit)
    table = scores.with_outcomes(issued, grid)
    times = table["time"].drop_duplicates().sort_values()
    if len(times) < 2 * ENOUGH_TO_JUDGE:
        return TrackRecord(sentence)
    is_recent = table["time"] >= times.iloc[-max(ENOUGH_TO_JUDGE, len(times) // 4)]
    return TrackRecord(sentence, _has_worsened(scores.score_of(table[~is_recent]), scores.score_of(table[is_recent])))


def describe_scores(card: Scorecard, unit: str) -> str:
    """Word the typical error at the middle of the horizon, and the gain over the best simple rule."""
    overall = card.overall
    if not overall.enough:
        return tr(
            "Checked against {count} later readings so far; {needed} are needed to judge.",
            count=overall.count,
            needed=ENOUGH_TO_JUDGE,
        )
    ahead = sorted(card.by_horizon)[(len(card.by_horizon) - 1) // 2]
    values = {
        "error": format_value(card.by_horizon[ahead].errors.mae, unit, 2),
        "ahead": describe_duration(ahead),
        "gain": format_percent(abs(overall.gain)),
        "count": overall.count,
    }
    if abs(overall.gain) < CLEAR_GAIN:
        return tr("Typically within {error} at {ahead}; level with the best simple rule ({count} readings).", **values)
    if overall.gain > 0:
        return tr(
            "Typically within {error} at {ahead}; {gain} better than the best simple rule ({count} readings).", **values
        )
    return tr(
        "Typically within {error} at {ahead}; {gain} worse than the best simple rule ({count} readings).", **values
    )


def describe_estimates(score: Score, unit: str) -> str:
    """Word the verdict on a replay of estimates, claiming nothing from few results."""
    if not score.count:
        return tr("Not checked yet: there are too few results to test it on. Treat it as a rough guide.")
    values = {
        "error": format_value(score.errors.mae, unit, 2),
        "last": format_value(score.rules[SimpleRule.PERSISTENCE].mae, unit, 2),
        "median": format_value(score.rules[SimpleRule.RUNNING_MEDIAN].mae, unit, 2),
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
    if score.gain > CLEAR_GAIN:
        return tr(
            "{figures} It is {gain} better than the better of those.", figures=figures, gain=format_percent(score.gain)
        )
    return tr("{figures} It does not beat them, so rely on it only when there is no recent result.", figures=figures)


def _has_worsened(earlier: Score, recent: Score) -> bool:
    return recent.errors.mae > _WORSE_BY * earlier.errors.mae or (earlier.gain > 0 and recent.gain < -_FALLEN_BEHIND)
