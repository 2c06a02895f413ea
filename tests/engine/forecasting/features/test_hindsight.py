from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.domain.forecasts import ForecastTask, Side, Threshold
from engine.domain.progress import Progress
from engine.forecasting.evaluation.backtests import backtest
from engine.forecasting.features.glitches import Glitch, find_glitches
from engine.forecasting.features.hindsight import with_hindsight
from engine.forecasting.issuing import issue
from engine.forecasting.soft_sensor.estimator import issue_estimate
from engine.forecasting.soft_sensor.training import train_estimator
from engine.forecasting.training.forecaster import train
from tests.driven import driven_values, grid_of

TASK = ForecastTask(6)


@pytest.fixture(scope="module")
def river():
    values = driven_values(500, "1h")
    return values.assign(TN=values["TN"] + 7 + np.sin(np.arange(500) * np.pi / 12))


@pytest.fixture(scope="module")
def trained(river):
    return train(grid_of(river[:470]), TASK, Progress())


def band(trained, values):
    forecast = issue(trained, grid_of(values), [], Progress())
    return np.array([forecast.lower, forecast.median, forecast.upper])


def spoilt(values, tag, row, *wild):
    values = values.copy()
    values.iloc[np.arange(len(wild)) + row, values.columns.get_loc(tag)] = wild
    return values


@pytest.mark.parametrize(
    ("wild", "rows"), [([999], 1), ([0.1], 1), ([999, 500], 2), ([999] * 8, 8), ([999, np.nan, np.nan], 3)]
)
def test_a_glitch_is_exposed_by_the_next_ordinary_value(river, wild, rows):
    assert find_glitches(spoilt(river, "TN", 300, *wild)["TN"].to_numpy()) == [Glitch(300, 300 + rows, 300 + rows)]


def test_noise_a_peak_that_lasts_and_rain_are_no_glitches(river):
    rng = np.random.default_rng(0)
    peak = spoilt(river, "TN", 300, 60, 45, 33, 25, 19, 15, 12)["TN"].to_numpy()
    rain = np.where(rng.random(2000) < 0.02, rng.exponential(5, 2000), 0)
    for values in (rng.normal(size=5000), peak, rain, np.array([]), np.array([np.nan, 1.0])):
        assert find_glitches(values) == []


@pytest.mark.parametrize(("tag", "wild"), [("TN", 999), ("TN", 0.1), ("conductivity", 99_999), ("conductivity", 1)])
@pytest.mark.parametrize("ago", [2, 5, 22])
def test_a_recent_glitch_leaves_the_forecast_and_its_band_much_as_they_were(river, trained, tag, wild, ago):
    np.testing.assert_allclose(band(trained, spoilt(river, tag, -ago, wild)), band(trained, river), atol=0.6)


@pytest.mark.parametrize(
    ("tag", "row"), [("TN", 0), ("TN", 3), ("TN", 100), ("TN", 400), ("TN", 469), ("conductivity", 400)]
)
def test_a_glitch_in_the_history_does_not_spoil_training(river, trained, tag, row):
    values = spoilt(river, tag, row, 9999)
    model = train(grid_of(values[:470]), TASK, Progress())
    np.testing.assert_allclose(band(model, values), band(trained, river), atol=0.4)


def test_the_newest_reading_is_heard_and_a_peak_that_lasts_is_followed(river, trained):
    assert band(trained, spoilt(river, "TN", -1, 30))[2, 0] > 20
    assert band(trained, spoilt(river, "TN", -5, 30, 31, 29.5, 30.5, 30))[1, 0] > 22


def test_a_backtest_learns_of_a_glitch_when_live_use_does(river, trained):
    values = spoilt(spoilt(river, "TN", 480, 999, 998), "conductivity", 490, 99_999)
    table = backtest(grid_of(values), TASK, values.index[469], Progress())
    for row in (479, 480, 481, 482, 490, 491, 499):
        replayed = table.loc[table["origin"] == values.index[row], ["lower", "forecast", "upper"]]
        np.testing.assert_allclose(replayed.T, band(trained, values[: row + 1]), rtol=1e-4)


def test_a_glitch_within_a_step_is_no_swing_to_expect_again(river, trained):
    grid = grid_of(river)
    grid = replace(grid, observed=spoilt(grid.observed, "highest", -20, 999))
    [risk] = issue(trained, grid, [Threshold(20, Side.ABOVE)], Progress()).risks
    assert risk.probability == 0


def test_an_estimate_passes_over_a_glitch_in_an_input(river):
    model = train_estimator(grid_of(river[:470]), TASK, Progress())
    sound, glitched = (
        issue_estimate(model, grid_of(values), [], Progress())
        for values in (river, spoilt(river, "conductivity", -2, 99_999))
    )
    assert glitched.median == pytest.approx(sound.median, abs=0.1)


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        ([50, 60, 70], (0, 100)),
        ([-0.1, -0.1, -0.1], (0, 100)),
        ([-999, 50, 120], (0, 100)),
        ([-20, -30, -40], (-np.inf, 100)),
        ([101, 104, 102], (0, np.inf)),
    ],
)
def test_a_presumed_bound_holds_until_the_readings_disprove_it(river, last, expected):
    grid = replace(grid_of(spoilt(river, "TN", -3, *last)), presumed=(0, 100))
    assert with_hindsight(grid, ()).possible == expected
    assert with_hindsight(grid.rows(0, -3), ()).possible == (0, 100)


def test_a_switch_is_never_forecast_above_one(river):
    pump = pd.DataFrame({"TN": (np.random.default_rng(0).random(500) < 0.7) * 1.0}, river.index)
    model = train(grid_of(pump), TASK, Progress())
    forecast = issue(model, grid_of(pump), [Threshold(1, Side.ABOVE), Threshold(0, Side.BELOW)], Progress())
    assert [risk.probability for risk in forecast.risks] == [0, 0]
    assert (min(forecast.lower), max(forecast.upper)) == (0, 1)
