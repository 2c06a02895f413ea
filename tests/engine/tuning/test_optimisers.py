import numpy as np
import pytest

from engine.tuning.optimisers import OPTIMISERS
from engine.tuning.optimisers.butterflies import fly_towards
from engine.tuning.optimisers.sparrows import tent_map
from engine.tuning.optimisers.swarm import Problem

RUNS, AXES = 10, 5


def minimised(name, minimum, iterations=150):
    problem = Problem(lambda x: ((x - minimum) ** 2).sum(-1), AXES, 100, 20, iterations, RUNS)
    swarm = OPTIMISERS[name](problem, np.random.default_rng(0))
    for iteration in range(iterations):
        swarm.advance(iteration / iterations)
    return swarm


@pytest.mark.parametrize("name", ["issa", "ssa", "pso", "woa"])
def test_each_run_finds_its_own_shifted_minimum_better_than_random_search_with_more_evaluations(name):
    minimum = np.random.default_rng(1).uniform(-60, 60, (RUNS, 1, AXES))

    found = ((minimised(name, minimum).best - minimum) ** 2).sum(-1)

    assert np.median(found) < np.median(minimised("random", minimum, 320).loss.min(axis=1)) / 2


def test_butterflies_close_in_on_a_minimum_at_the_origin():
    assert minimised("boa", 0.0, 600).loss.min(axis=1).max() < 1


@pytest.mark.parametrize("name", OPTIMISERS)
def test_members_stay_in_bounds_and_keep_the_loss_of_their_own_position(name):
    swarm = minimised(name, 150.0, 30)

    assert np.abs(swarm.position).max() <= 100
    np.testing.assert_allclose(swarm.loss, ((swarm.position - 150) ** 2).sum(-1))


def test_the_tent_map_stays_spread_long_after_plain_doubling_has_reached_zero():
    late = tent_map(np.random.default_rng(0), runs=1, length=5100, axes=1)[0, 100:, 0]

    assert np.histogram(late, bins=5, range=(0, 1))[0] == pytest.approx([1000] * 5, rel=0.15)


@pytest.mark.parametrize("loss", [1024.0, -1024.0])
def test_the_butterfly_step_matches_equation_6_worked_by_hand(loss):
    # Fragrance 0.01 × 1024^0.1 = 0.02, so 10 + (0.5² × 8 - 10) × 0.02.
    step = fly_towards(np.array([8.0]), np.array([10.0]), np.array(loss), np.array([0.5]))

    assert step == pytest.approx([9.84])
