import numpy as np
import pandas as pd
import pytest

from engine.domain.errors import ClearwellError, NotEnoughHistoryError
from engine.domain.progress import Progress
from engine.selection.inputs import choose_inputs
from engine.selection.measures.registry import MEASURES
from engine.selection.ranking import RankingGoal, rank
from engine.selection.relations import relate
from tests.engine.selection.series import grid_of, planted


def test_a_lagged_driver_leads_many_noise_tags_under_every_measure():
    ranking = rank(grid_of(planted(800, lag=9, noise_tags=40) | {"dead": np.nan}), RankingGoal.LEVEL, 1, Progress())
    best, worst = ranking.tags[0], ranking.tags[-1]
    assert (best.name, best.lag, best.beats_shifted_copy) == ("driver", pd.Timedelta("9h"), True)
    assert [tag.name for tag in ranking.tags if tag.selected] == ["driver"]
    assert ranking.scores.idxmax().to_dict() == dict.fromkeys(MEASURES, "driver")
    assert (worst.name, worst.usable, set(worst.scores.values())) == ("dead", False, {0})


def test_the_change_ranking_selects_what_the_forecaster_takes_first():
    grid = grid_of(planted(500, noise_tags=3))
    selected = {tag.name for tag in rank(grid, RankingGoal.CHANGE, 4, Progress()).tags if tag.selected}
    assert "driver" in selected
    assert selected == set(choose_inputs(grid, 4, (), Progress())[: len(selected)]) == {"driver"}


def test_scores_are_reported_as_they_arrive():
    updates = []
    rank(grid_of(planted(200, noise_tags=1)), RankingGoal.LEVEL, 1, Progress(updates.append))
    assert [len(update.partial.tags[0].scores) for update in updates if update.partial] == [0, 1, 2, 3, 4, 5]
    fractions = np.array([update.fraction for update in updates])
    assert np.diff(fractions).min() > -1e-9


def test_too_little_is_refused_with_what_is_needed():
    with pytest.raises(NotEnoughHistoryError, match="needs 30 steps with a reading of TN, and there are 12"):
        rank(grid_of(planted(12)), RankingGoal.LEVEL, 1, Progress())
    with pytest.raises(ClearwellError, match="No other tag"):
        rank(grid_of({"TN": planted()["TN"], "flat": 1.0}), RankingGoal.LEVEL, 1, Progress())


def test_relations_compare_each_pair():
    columns = planted(300, lag=0, noise_tags=1)
    grid = grid_of(columns | {"double": 2 * columns["driver"]})
    relations = relate(grid, Progress())
    for matrix in (relations.dcc, relations.mic):
        assert list(matrix) == ["TN", "driver", "double", "noise 0"]
        assert matrix.at["driver", "double"] == matrix.at["double", "driver"] == pytest.approx(1)
        assert matrix.at["driver", "noise 0"] < 0.5
