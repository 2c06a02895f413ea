"""Paper C's selection against plain library calls, MIC, and a ranking of 200 tags. All on made-up series."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.selection.consensus import select
from engine.selection.features import level_dataset
from engine.selection.inputs import choose_inputs
from engine.selection.measures.maximal_information import mic
from engine.selection.measures.registry import MEASURES
from engine.selection.ranking import RankingGoal, rank
from tests.benchmarks.measure import Result, seconds
from tests.engine.selection.series import grid_of, planted, wander

MINEPY_SECONDS = 4.9
"""minepy 1.2.6 on the same kind of machine. It is under the GPL, so it is not installed to be timed here."""


def run(scratch: Path) -> Iterator[Result]:
    yield from _two_hundred_tags()  # first, so that it pays for loading the libraries
    yield from _paper_c()
    x = np.random.default_rng(0).random(10_000)
    y = x + np.random.default_rng(1).normal(0, 0.3, len(x))
    yield Result("MIC of one pair, n = 10,000", seconds(lambda: mic(x, y)), "s", at_most=MINEPY_SECONDS / 2)


def _two_hundred_tags() -> Iterator[Result]:
    grid = grid_of(planted(8760, lag=6, noise_tags=199))
    rankings = []
    taken = seconds(lambda: rankings.append(rank(grid, RankingGoal.LEVEL, 1, Progress())))
    best, selected = rankings[0].tags[0], sum(tag.selected for tag in rankings[0].tags)
    detail = f"first: {best.name}, lag {best.lag // grid.step} of 6; {selected} selected"
    yield Result("Rank 200 tags by all six measures, a year of hours", taken, "s", at_most=60, detail=detail)
    yield Result("Choose a forecast's inputs from them", seconds(lambda: choose_inputs(grid, 6, (), Progress())), "s")


def _paper_c() -> Iterator[Result]:
    import shap  # noqa: F401 - loaded before the clock starts, as ours are
    import sklearn.ensemble  # noqa: F401

    grid = _ten_years_of_days()
    tops = []
    ours = seconds(lambda: tops.append(_top_three(_our_scores(grid))))
    plain = seconds(lambda: tops.append(_top_three(_plain_scores(grid))))
    detail = f"{ours:.2f} s against {plain:.1f} s"
    yield Result("Paper C's selection, 3,650 rows of 7 tags", plain / ours, "x faster", at_least=5, detail=detail)
    same = sum(mine == theirs for mine, theirs in zip(*tops, strict=True))
    yield Result("Its top three that match, in order", same, "tags", at_least=3, detail=", ".join(tops[0]))


def _ten_years_of_days() -> Grid:
    random, days = np.random.default_rng(0), 3650
    tags = {name: wander(random, days, 0.8) for name in ("NO2", "chloride", "conductivity", "turbidity", "pH")}
    temperature = np.sin(np.arange(days) * 2 * np.pi / 365.25) + 0.4 * wander(random, days)
    inlet = wander(random, days, 0.7) - 0.5 * temperature
    outlet = 7 + 0.7 * inlet - 0.35 * temperature - 0.2 * np.tanh(tags["turbidity"]) + random.normal(0, 0.2, days)
    return grid_of({"outlet DO": outlet, **tags, "temperature": temperature, "inlet DO": inlet}, "24h")


def _our_scores(grid: Grid) -> pd.DataFrame:
    dataset = level_dataset(grid, Progress())
    select(dataset, Progress())
    return pd.DataFrame({name: each.score(dataset, Progress()) for name, each in MEASURES.items() if each.votes})


def _plain_scores(grid: Grid) -> pd.DataFrame:
    import shap
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.feature_selection import mutual_info_regression
    from sklearn.inspection import permutation_importance

    tags, target = grid.values.drop(columns=grid.target), grid.values[grid.target]
    split = len(tags) * 4 // 5
    forest = RandomForestRegressor(random_state=0).fit(tags[:split], target[:split])
    shuffled = permutation_importance(
        forest, tags[split:], target[split:], scoring="neg_mean_absolute_error", random_state=0
    )
    scores = {
        "mi": mutual_info_regression(tags, target, random_state=0),
        "mdi": forest.feature_importances_,
        "permutation": shuffled.importances_mean,
        "shap": np.abs(shap.TreeExplainer(forest).shap_values(tags[split:])).mean(axis=0),
    }
    return pd.DataFrame(scores, index=tags.columns)


def _top_three(scores: pd.DataFrame) -> list[str]:
    return list(scores.rank(ascending=False).mean(axis=1).nsmallest(3).index)
