from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.advice.levers import with_courses
from engine.domain.forecasts import ForecastTask
from engine.domain.progress import Progress
from engine.forecasting.evaluation.backtests import backtest
from engine.forecasting.evaluation.scores import SimpleRule, score
from engine.forecasting.features.seasonality import Seasonality, find_periods
from engine.forecasting.forecaster import forecast_batch
from engine.forecasting.issuing import issue
from engine.forecasting.training.forecaster import train
from tests.driven import driven_values, grid_of

TASK = ForecastTask(2)


@pytest.fixture(scope="module")
def river():
    return driven_values(700)


@pytest.fixture(scope="module")
def trained(river):
    return train(grid_of(river[:600]), TASK, Progress())


def forecast_of(trained, values):
    return issue(trained, grid_of(values), [], Progress())


def width(forecast):
    return np.mean(np.subtract(forecast.upper, forecast.lower))


def noisy_level(rows, step, seed=0):
    """A slowly wandering level under measurement noise of 0.2."""
    rng = np.random.default_rng(seed)
    level = 5 + np.cumsum(rng.normal(0, 0.03, rows))
    return driven_values(rows, step)[["TN"]].assign(TN=level + rng.normal(0, 0.2, rows))


def overall(grid, task, first):
    return score(backtest(grid, task, grid.values.index[first], Progress()), grid).overall


def against_persistence(result):
    return result.errors.mae / result.rules[SimpleRule.PERSISTENCE].mae


def test_sixty_days_of_daily_results_beat_the_last_reading():
    result = overall(grid_of(noisy_level(110, "1D")), ForecastTask(3), 59)
    assert against_persistence(result) < 0.9
    assert result.coverage > 0.8


@pytest.mark.parametrize(("step", "every"), [("7D", 1), ("1D", 7)])
def test_a_year_of_weekly_results_is_enough_on_a_weekly_or_a_daily_step(step, every):
    values = driven_values(52 * every + 1, step)
    values["TN"] = noisy_level(len(values), step)["TN"][::every]
    forecast = forecast_of(train(grid_of(values), ForecastTask(2 * every), Progress()), values)
    np.testing.assert_allclose(forecast.median, values["TN"].dropna()[-5:].mean(), atol=0.4)
    assert 0.4 < width(forecast) < 2.5


def test_a_dead_input_is_named_and_widens_the_band(river, trained):
    dead = river.copy()
    dead.loc[dead.index[-6:], "conductivity"] = np.nan
    whole, without = forecast_of(trained, river), forecast_of(trained, dead)
    assert (whole.missing_inputs, without.missing_inputs) == ((), ("conductivity",))
    assert width(without) > 2 * width(whole)
    dead.loc[dead.index[600:], "conductivity"] = np.nan
    assert overall(grid_of(dead[:650]), TASK, 599).coverage > 0.8
    (share,) = (each.values for each in without.explanation.contributions if each.tag == "conductivity")
    np.testing.assert_allclose(share, 0, atol=1e-6)


def test_an_input_that_sticks_unnoticed_does_little_harm_and_the_band_adapts(river, trained):
    stuck = river.copy()
    stuck.loc[stuck.index[610:], "conductivity"] = 300
    result = overall(grid_of(stuck[:650]), TASK, 599)
    assert against_persistence(result) < 1.1
    assert width(forecast_of(trained, stuck)) > 2 * width(forecast_of(trained, river))


def test_the_forecast_follows_a_step_change_after_recalibration():
    values = noisy_level(330, "4h")
    model = train(grid_of(values[:300]), TASK, Progress())
    values.iloc[-6:] += 3
    np.testing.assert_allclose(forecast_of(model, values).median, values["TN"][-6:].mean(), atol=0.6)


def test_a_single_spike_as_the_last_reading_widens_the_band_and_is_not_carried_on():
    values = noisy_level(300, "4h")
    model = train(grid_of(values[:-5]), ForecastTask(4), Progress())
    calm = forecast_of(model, values)
    values.iloc[-1] += 5
    spiked = forecast_of(model, values)
    assert spiked.last_value == values["TN"].iloc[-1]
    assert spiked.median[-1] - calm.median[-1] < 1.5
    assert width(spiked) > 2 * width(calm)


def test_the_band_widens_in_an_unsettled_period_and_through_a_gap(river, trained):
    rough, stale = river.copy(), river.copy()
    rough.loc[rough.index[-12:], "TN"] += np.random.default_rng(0).normal(0, 1, 12)
    stale.loc[stale.index[-8:], "TN"] = np.nan
    usual = width(forecast_of(trained, river))
    assert width(forecast_of(trained, rough)) > 1.5 * usual
    assert width(forecast_of(trained, stale)) > 1.3 * usual


def test_the_band_still_holds_a_wandering_tag_while_its_analyser_is_down():
    values = driven_values(1500)[["TN"]].assign(TN=50 + np.cumsum(np.random.default_rng(0).normal(0, 0.2, 1500)))
    rows = np.arange(1500)
    is_down = (rows > 600) & (rows % 20 >= 12)
    model = train(grid_of(values[:600]), TASK, Progress())
    batch = forecast_batch(model, grid_of(values.assign(TN=values["TN"].mask(is_down))[:-1]), 600)
    truth = values["TN"].to_numpy()[batch.origins + 1]
    held = (batch.lower[:, 0] <= truth) & (truth <= batch.upper[:, 0])
    assert 0.8 < held[is_down[batch.origins]].mean() < 0.98


def test_the_driver_is_found_among_two_hundred_tags(river):
    noise = np.random.default_rng(5).normal(size=(400, 198))
    values = river[:400].join(pd.DataFrame(noise, river.index[:400]).add_prefix("tag "))
    model = train(grid_of(values), TASK, Progress())
    assert model.tags[0] == "conductivity"
    assert len(model.tags) <= 8


@pytest.mark.parametrize("size", [1, 0])
def test_a_random_walk_or_a_constant_falls_back_to_the_last_reading_and_says_so(size):
    values = driven_values(900)[["TN"]].assign(TN=100 + size * np.cumsum(np.random.default_rng(3).normal(size=900)))
    forecast = forecast_of(train(grid_of(values), TASK, Progress()), values)
    assert forecast.fell_back
    assert forecast.median == (values["TN"].iloc[-1],) * 2
    assert width(forecast) == pytest.approx(4 * size, rel=0.3, abs=1e-3)


def test_nothing_is_forecast_below_what_is_possible():
    values = noisy_level(200, "4h")
    grid = replace(grid_of((values - values.quantile(0.5)).clip(lower=0)), possible=(0, np.inf))
    table = backtest(grid, TASK, values.index[185], Progress())
    assert table["lower"].min() == 0
    assert (table["forecast"] >= 0).all()


def test_a_tag_known_in_advance_is_used_and_missed_when_its_table_runs_out():
    values = noisy_level(402, "4h")
    values["flow"] = np.random.default_rng(1).normal(size=402)
    values["TN"] += values["flow"]
    untold = grid_of(values[:400])
    told = replace(untold, ahead=values[["flow"]])
    assert overall(told, TASK, 370).errors.mae < 0.5 * overall(untold, TASK, 370).errors.mae
    model = train(told, TASK, Progress())
    values["flow"] = values["flow"][:390]
    forecast = issue(model, replace(grid_of(values[:400]), ahead=values[["flow"]]), [], Progress())
    assert (forecast.missing_inputs, forecast.given_until) == (("flow",), ())


def test_a_storm_counts_though_the_rain_is_given_for_only_part_of_the_horizon():
    random, values = np.random.default_rng(2), noisy_level(1212, "1h")
    values["rain"] = (random.random(1212) < 0.05) * random.uniform(5, 15, 1212)
    values.loc[values.index[1190] :, "rain"] = 0.0
    values.loc[values.index[1201], "rain"] = 12.0
    values["TN"] += values["rain"].shift(fill_value=0) / 4
    told = replace(grid_of(values[:1200]), ahead=values[["rain"]])
    model = train(told, ForecastTask(12), Progress())
    short = replace(told, ahead=told.ahead.assign(rain=told.ahead["rain"][:1203]))
    whole, part = (issue(model, grid, [], Progress()) for grid in (told, short))
    assert part.median[2] - part.median[0] == pytest.approx(12 / 4, rel=0.25)
    assert part.median == pytest.approx(whole.median)
    assert (whole.given_until, part.given_until) == ((), (("rain", values.index[1202]),))
    widening = np.subtract(part.upper, part.lower) / np.subtract(whole.upper, whole.lower)
    assert widening[:3] == pytest.approx(1, abs=0.02)
    assert widening[-3:] == pytest.approx(model.metadata.inputs["rain"].widening[-3:], rel=0.02)

    # The gauge's export is 40 hours behind, and the rain forecast starts only in the second hour.
    values.loc[values.index[1160:1201], "rain"] = np.nan
    late = issue(model, replace(grid_of(values[:1200]), ahead=values[["rain"]]), [], Progress())
    assert late.median[2] - late.median[0] == pytest.approx(12 / 4, rel=0.25)
    assert (late.missing_inputs, late.given_gaps) == ((), (("rain", values.index[1159], values.index[1201]),))


def test_a_dose_that_is_logged_only_when_it_changes_stands_until_the_next():
    random, values = np.random.default_rng(3), noisy_level(812, "1h")
    values["dose"] = np.where(random.random(812) < 0.1, random.uniform(20, 40, 812), np.nan)
    values.loc[values.index[750] :, "dose"] = np.nan
    values.loc[values.index[[0, 750]], "dose"] = 40.0
    values["TN"] += (40 - values["dose"].ffill().shift().bfill()) / 5
    grid = replace(grid_of(values[:800]), ahead=values[["dose"]])
    model = train(grid, ForecastTask(12, pinned=("dose",)), Progress())
    held = issue(model, grid, [], Progress())
    cut = issue(model, with_courses(grid, held.times, {"dose": (30.0,) * 12}), [], Progress())
    assert (held.missing_inputs, held.given_until, held.given_gaps) == ((), (), ())
    assert cut.median[5] - held.median[5] == pytest.approx(10 / 5, rel=0.3)


def test_a_tide_is_found_beside_the_day_and_noise_has_no_period():
    values, hours = noisy_level(3000, "1h"), np.arange(3000)
    seasonality = Seasonality.of(grid_of(values))
    assert find_periods(values["TN"].to_numpy(), seasonality) == ()
    tidal = values["TN"].to_numpy() + np.sin(2 * np.pi * hours / 24) + 0.3 * np.sin(2 * np.pi * hours / 12.42)
    assert find_periods(tidal, seasonality)[0] == pytest.approx(12.42, abs=0.01)


def test_the_band_reaches_higher_at_the_hour_when_jumps_have_come():
    values = noisy_level(1800, "4h")
    jumps = (values.index.hour == 8) & (np.random.default_rng(2).random(len(values)) < 0.15)
    values.loc[jumps, "TN"] += 1
    model = train(grid_of(values[:1700]), TASK, Progress())
    batch = forecast_batch(model, grid_of(values), 1700)
    next_is_eight = values.index[batch.origins].hour == 4
    assert batch.above[next_is_eight, 0].mean() > 1.15 * batch.above[~next_is_eight, 0].mean()


def test_the_band_holds_soon_after_the_noise_has_trebled():
    values = noisy_level(700, "1h")
    values.iloc[600:, 0] += np.random.default_rng(4).normal(0, 0.57, 100)
    table = backtest(grid_of(values), TASK, values.index[599], Progress())
    assert score(table[table["origin"] >= values.index[615]], grid_of(values)).overall.coverage > 0.82


def test_rain_known_in_advance_is_followed_through_the_sewers_delay():
    values, rng = noisy_level(1206, "1h"), np.random.default_rng(6)
    values["rain"] = rng.exponential(3, 1206) * (rng.random(1206) < 0.06)
    runoff = 2 * values["rain"].shift(2, fill_value=0).ewm(alpha=0.3, adjust=False).mean()
    values["TN"] += runoff
    grid = replace(grid_of(values[:1200]), ahead=values[["rain"]])
    model = train(grid.rows(0, 1000), ForecastTask(6, inputs=("rain",)), Progress())
    batch = forecast_batch(model, grid, 1000)
    truth, wet = values["TN"].to_numpy()[batch.origins + 6], runoff.to_numpy()[batch.origins + 6]
    assert np.abs(batch.median[:, 5] - truth)[wet > 1].mean() < 0.35 * wet[wet > 1].mean()
