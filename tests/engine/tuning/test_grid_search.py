import numpy as np
import pytest
from sklearn.model_selection import TimeSeriesSplit

from engine.domain.errors import NotEnoughHistoryError
from engine.domain.progress import Progress
from engine.tuning.grid_search import grid_search, time_ordered_folds
from engine.tuning.trials import Budget

GRID = {"depth": [2, 4, 6], "trees": [50, 100]}


def fold_loss(settings, fold):
    return abs(settings["depth"] - 4) + 100 / settings["trees"] + fold.validation.start


@pytest.mark.parametrize(("rows", "count", "gap"), [(100, 5, 0), (365, 5, 7), (20, 2, 3), (101, 3, 40)])
def test_folds_agree_with_scikit_learn(rows, count, gap):
    folds = time_ordered_folds(rows, count, gap)
    index = np.arange(rows)
    expected = TimeSeriesSplit(count, gap=gap, test_size=(rows - gap) // (count + 1)).split(index)

    assert [(list(index[f.train]), list(index[f.validation])) for f in folds] == [
        (list(train), list(validation)) for train, validation in expected
    ]


def test_too_few_rows_says_how_many_are_needed():
    with pytest.raises(NotEnoughHistoryError, match="at least 18 rows"):
        time_ordered_folds(17, 5, gap=6)


def test_every_combination_is_tried_once_and_scored_by_its_mean_over_the_folds():
    start = {"depth": 6, "trees": 50}

    result = grid_search(fold_loss, GRID, time_ordered_folds(30, 2), Budget(), Progress(), start)

    assert len(result.trials) == 6
    assert result.trials[0].settings == start
    assert (result.best.settings, result.best.loss) == ({"depth": 4, "trees": 100}, 1 + (10 + 20) / 2)


def test_a_budget_cuts_the_grid_short():
    assert len(grid_search(fold_loss, GRID, time_ordered_folds(30, 2), Budget(trials=4), Progress()).trials) == 4
