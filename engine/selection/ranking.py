"""Ranks every candidate tag under every measure, and by the consensus."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

import pandas as pd

from engine.domain.errors import ClearwellError, NotEnoughHistoryError
from engine.domain.language import tr
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.selection.consensus import select
from engine.selection.dataset import FEWEST_ROWS, Dataset
from engine.selection.drivers import Driver, describe_drivers
from engine.selection.features import change_dataset, level_dataset, unlagged_dataset
from engine.selection.lags import Lag
from engine.selection.measures.registry import MEASURES


class RankingGoal(StrEnum):
    LEVEL = "level"
    CHANGE = "change"


@dataclass(frozen=True)
class RankedTag:
    name: str
    scores: Mapping[str, float]
    lag: pd.Timedelta
    beats_shifted_copy: bool
    selected: bool
    usable: bool
    """False for a tag that never varies or has hardly a reading. It scores 0 throughout."""
    direction: int = 0


@dataclass(frozen=True)
class Ranking:
    target: str
    unit: str
    question: RankingGoal
    step: pd.Timedelta
    until: pd.Timestamp
    rows: int
    tags: tuple[RankedTag, ...]
    """Best first: the selected tags, then the rest, each by their weighted mean place."""

    @property
    def conclusion(self) -> str:
        selected = [Driver(tag.name, tag.lag, tag.direction) for tag in self.tags if tag.selected]
        return describe_drivers(self.target, selected)

    @property
    def scores(self) -> pd.DataFrame:
        """Tabulate the scores, with a row for each tag and a column for each measure that has been scored."""
        table = pd.DataFrame([tag.scores for tag in self.tags], index=[tag.name for tag in self.tags])
        return table[[name for name in MEASURES if name in table]]

    @property
    def places(self) -> pd.DataFrame:
        """Give each tag's place, from 1, under each of paper C's measures. Equal scores share the lower place."""
        scores = self.scores
        return scores[[name for name in scores if MEASURES[name].votes]].rank(ascending=False, method="max").astype(int)


def rank(grid: Grid, goal: RankingGoal, steps: int, progress: Progress) -> Ranking:
    """Rank the tags, reporting the ranking so far after each measure. `steps` is the horizon of a change."""
    progress.report(0, tr("Finding each tag's lag"))
    preparing = progress.part(0, 0.1)
    dataset = level_dataset(grid, preparing) if goal is RankingGoal.LEVEL else change_dataset(grid, steps, preparing)
    require_enough(grid, dataset)
    ranking = _unscored(grid, goal, dataset, select(dataset, progress.part(0.1, 0.2)))
    names = sorted(MEASURES, key=lambda name: MEASURES[name].slowness)
    for done, name in enumerate(names):
        scoring = progress.part(0.2, 1).share(done, len(names))
        scoring.report(0, tr("Scoring tags: {measure}", measure=tr(MEASURES[name].title)), ranking)
        ranking = _with_scores(ranking, name, MEASURES[name].score(dataset, scoring))
    return ranking


def rank_by(measure: str, values: pd.DataFrame, target: str, progress: Progress) -> pd.Series:
    """Score the other columns under one measure, with no lags, best first."""
    scores = MEASURES[measure].score(unlagged_dataset(values, target), progress)
    return pd.Series(scores, dtype=float).sort_values(ascending=False, kind="stable")


def require_enough(grid: Grid, dataset: Dataset) -> None:
    if len(dataset.outcome) < FEWEST_ROWS:
        raise NotEnoughHistoryError(
            tr(
                "Ranking needs {needed} steps with a reading of {tag}, and there are {count}. Import more history.",
                needed=FEWEST_ROWS,
                tag=grid.target,
                count=len(dataset.outcome),
            )
        )
    if not dataset.tags:
        raise ClearwellError(
            tr("No other tag at the site of {tag} varies over the same period. Import more tags.", tag=grid.target)
        )


def _unscored(grid: Grid, goal: RankingGoal, dataset: Dataset, selected: tuple[str, ...]) -> Ranking:
    lags = {name: dataset.lags.get(name, Lag()) for name in grid.values if name != grid.target}
    tags = tuple(
        RankedTag(
            name,
            {},
            lag.steps * grid.step,
            lag.beats_shifted_copy,
            name in selected,
            name in dataset.features,
            lag.direction,
        )
        for name, lag in lags.items()
    )
    unit = grid.tags[grid.target].unit
    return Ranking(grid.target, unit, goal, grid.step, grid.values.index[-1], len(dataset.outcome), tags)


def _with_scores(ranking: Ranking, measure: str, scores: Mapping[str, float]) -> Ranking:
    tags = [replace(tag, scores={**tag.scores, measure: scores.get(tag.name, 0.0)}) for tag in ranking.tags]
    places = replace(ranking, tags=tuple(tags)).places
    weighted = places.mul([MEASURES[name].votes for name in places]).sum(axis=1)
    tags.sort(key=lambda tag: (not tag.selected, not tag.usable, weighted[tag.name], -tag.scores.get("shap", 0)))
    return replace(ranking, tags=tuple(tags))
