import numpy as np
import pytest

from engine.domain.errors import CancelledError
from engine.domain.progress import Progress
from engine.selection.consensus import select
from engine.selection.features import change_dataset
from engine.selection.inputs import choose_estimate_inputs, choose_inputs
from tests.engine.selection.series import grid_of, planted, wander


@pytest.mark.parametrize("lag", [2, 20])
def test_a_tag_that_leads_the_target_is_chosen_first(lag):
    assert choose_inputs(grid_of(planted(lag=lag)), 4, (), Progress())[0] == "driver"


def confirmed(grid, steps):
    return select(change_dataset(grid, steps, Progress()), Progress())


def test_too_few_confirmed_tags_are_topped_up_to_four():
    grid = grid_of(planted())
    assert confirmed(grid, 4) == ("driver",)
    assert len(choose_inputs(grid, 4, (), Progress())) == 4


def test_unrelated_tags_are_seldom_confirmed():
    grids = [grid_of({**planted(600, noise_tags=8, seed=seed), "driver": 0.0}) for seed in range(8)]
    assert sum(len(confirmed(grid, 4)) for grid in grids) <= 4


def test_a_tag_that_only_moves_with_the_target_estimates_it_but_does_not_forecast_it():
    random = np.random.default_rng(0)
    target = wander(random, 1500)
    grid = grid_of({"DO": target, "other": wander(random, 1500), "echo": target + random.normal(0, 0.5, 1500)})
    assert confirmed(grid, 3) == ()
    assert choose_estimate_inputs(grid, (), Progress())[0] == "echo"


def test_a_tag_known_ahead_is_judged_by_its_future():
    columns = planted(lag=0, memory=0, noise_tags=1)
    columns["TN"] = columns["driver"].cumsum()
    assert confirmed(grid_of(columns, ahead=["driver"]), 3) == ("driver",)
    assert confirmed(grid_of(columns), 3) == ()


def test_pinned_tags_come_first_and_once():
    chosen = choose_inputs(grid_of(planted()), 4, ("noise 3", "driver", "TN", "removed"), Progress())
    assert chosen[:2] == ("noise 3", "driver")
    assert len(set(chosen) - {"TN", "removed"}) == len(chosen)


def test_a_sparse_driver_is_found_among_gaps_and_dead_tags():
    columns = planted(3000, lag=12, memory=0.97) | {"dead": np.nan, "flat": 7.0}
    columns["driver"] = np.where(np.arange(3000) % 6, np.nan, columns["driver"])
    columns["TN"][1000:1300] = np.nan
    grid = grid_of(columns)
    chosen = choose_inputs(grid, 6, (), Progress())
    assert chosen[0] == "driver"
    assert choose_inputs(grid, 6, (), Progress()) == chosen


def test_sixty_rows_are_enough_for_a_plain_driver():
    assert choose_inputs(grid_of(planted(60, lag=1, memory=0), "24h"), 1, (), Progress())[0] == "driver"


@pytest.mark.parametrize(
    "columns",
    [planted(10), planted() | {"TN": 1.0}, planted() | {"TN": np.nan}, {"TN": planted()["TN"]}],
    ids=["short", "flat target", "no target", "no other tag"],
)
def test_with_nothing_to_learn_nothing_is_chosen(columns):
    assert choose_inputs(grid_of(columns), 4, (), Progress()) == ()


def test_an_estimate_always_gets_inputs():
    assert len(choose_estimate_inputs(grid_of(planted(400) | {"driver": 0.0}), (), Progress())) >= 3


def test_it_can_be_cancelled():
    progress = Progress()
    progress.cancel()
    with pytest.raises(CancelledError):
        choose_inputs(grid_of(planted()), 4, (), progress)
