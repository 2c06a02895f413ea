from itertools import permutations

import numpy as np
import pytest

from engine.domain.forecasts import ForecastTask, InputRole
from engine.domain.progress import Progress
from engine.explanation.shapley import coalition_design, interactions
from engine.forecasting.attribution import attribute
from engine.forecasting.forecaster import forecast_batch
from engine.forecasting.issuing import issue
from engine.forecasting.training.forecaster import train
from tests.driven import driven_values, grid_of


@pytest.fixture(scope="module")
def grid():
    return grid_of(driven_values(400))


@pytest.fixture(scope="module")
def trained(grid):
    return train(grid.rows(0, 380), ForecastTask(2, inputs=("conductivity", "noise")), Progress())


def test_values_are_the_blends_shapley_values_and_add_up_to_the_forecast(grid, trained):
    forecast = issue(trained, grid, [], Progress())
    given = {each.tag: each.values for each in forecast.explanation.contributions}
    np.testing.assert_allclose(np.sum([forecast.explanation.base, *given.values()], axis=0), forecast.median, 1e-6)

    features, weights = trained.features_at(grid, np.array([399])), forecast_batch(trained, grid, 399).weights[:, 0]

    def worth(present):
        absent = {tag: tag not in present for tag in given}
        return weights @ trained.members.forecast(features.without(absent, trained.baseline))[:, 0]

    orders = list(permutations(given))
    for tag, values in given.items():
        gains = [worth(order[: order.index(tag) + 1]) - worth(order[: order.index(tag)]) for order in orders]
        np.testing.assert_allclose(values, np.mean(gains, axis=0), atol=1e-6)


def test_a_surge_in_the_driver_leads_the_explanation_with_how_it_moved(grid, trained):
    values = grid.values.copy()
    values.loc[values.index[-1], "conductivity"] += 120
    leader = issue(trained, grid_of(values), [], Progress()).explanation.contributions[0]
    assert (leader.tag, leader.role, leader.since) == ("conductivity", InputRole.OTHER_TAG, values.index[-3])
    assert leader.change == pytest.approx(values["conductivity"].diff(2).iloc[-1])
    assert leader.values[1] > 0.3
    assert leader.standing > 0.99


def test_over_many_origins_the_driver_outweighs_noise_and_the_last_is_the_live_forecast(grid, trained):
    many = attribute(trained, grid, 40, Progress())
    sizes = dict(zip(many.tags, np.abs(many.values).mean(axis=(0, 1)), strict=True))
    assert sizes["conductivity"] > 5 * sizes["noise"]
    np.testing.assert_allclose(
        many.base[-1] + many.values[-1].sum(axis=1), issue(trained, grid, [], Progress()).median, 1e-6
    )


def test_a_product_of_two_players_is_their_interaction():
    game = coalition_design(3)
    a, b, c = game.coalitions.T
    np.testing.assert_allclose(interactions(game, a + 4.0 * b * c), [[1, 0, 0], [0, 0, 2], [0, 2, 0]], atol=1e-9)


def test_with_too_many_players_to_enumerate_an_additive_game_is_still_exact():
    game, effects = coalition_design(12), np.arange(12.0)
    assert len(game.coalitions) < 2**12
    np.testing.assert_allclose(game.shares @ (game.coalitions @ effects), effects, atol=1e-6)
