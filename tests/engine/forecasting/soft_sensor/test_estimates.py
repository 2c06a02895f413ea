from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.domain.errors import ClearwellError, NotEnoughHistoryError
from engine.domain.forecasts import ForecastTask, ModelChoice, Side, Threshold
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.explanation.wording import main_reason
from engine.forecasting.evaluation.track_record import describe_estimates
from engine.forecasting.features.recipes import choice_named
from engine.forecasting.soft_sensor.estimator import TrainedEstimator, estimate_table, issue_estimate
from engine.forecasting.soft_sensor.replay import replay_estimates
from engine.forecasting.soft_sensor.training import train_estimator
from engine.forecasting.training.storage import from_bytes, to_bytes
from tests.driven import driven_values, grid_of

TASK = ForecastTask(1)


def lab_results(count, every=12):
    """TN is sampled every `every` rows; the sensors read on after its last result."""
    values = driven_values(count * every)
    return values.assign(TN=values["TN"][::every]), values["TN"]


@pytest.fixture(scope="module")
def plant():
    values, truth = lab_results(130)
    return values, truth, train_estimator(grid_of(values), TASK, Progress())


def test_it_estimates_at_the_sensors_newest_time_and_explains_itself(plant):
    values, truth, trained = plant
    stored = from_bytes(TrainedEstimator, to_bytes(trained))
    limits = [Threshold(truth.iloc[-1] + offset, Side.ABOVE) for offset in (-1, 1)]
    estimate = issue_estimate(stored, grid_of(values[-stored.rows_needed :]), limits, Progress())
    assert (estimate.is_estimate, estimate.times) == (True, (values.index[-1],))
    assert estimate.lower[0] < truth.iloc[-1] < estimate.upper[0]
    assert [risk.probability for risk in estimate.risks] == [1, 0]
    parts = [each.values[0] for each in estimate.explanation.contributions]
    assert estimate.explanation.base[0] + sum(parts) == pytest.approx(estimate.median[0])
    assert estimate.median == pytest.approx(issue_estimate(trained, grid_of(values), [], Progress()).median)


def wandering(days, delay_days):
    """Daily results that wander in a way that no sensor shows, so that only the latest results tell of them."""
    values = driven_values(days, "1D")
    values["TN"] = 10 + np.cumsum(np.random.default_rng(7).normal(0, 0.3, days))
    tags = {name: Tag(name, delay=pd.Timedelta(days=delay_days * (name == "TN"))) for name in values}
    return replace(grid_of(values), tags=tags)


def with_results(grid, rows, value):
    values = grid.values.copy()
    values.loc[values.index[rows], "TN"] = value
    return replace(grid_of(values), tags=grid.tags)


def test_it_reads_a_result_as_soon_as_it_is_back_and_no_sooner():
    grid = wandering(100, delay_days=3)
    trained = train_estimator(grid.rows(0, 90), TASK, Progress())

    def moved_by(rows):
        changed = with_results(grid, rows, grid.values["TN"].iloc[rows] + 1)
        before, after = (issue_estimate(trained, each, [], Progress()).median[0] for each in (grid, changed))
        return after - before

    assert moved_by(slice(-3, None)) == 0
    assert moved_by(slice(-4, -3)) > 0.5


def test_daily_results_are_carried_on_through_their_own_cycle_while_the_next_are_at_the_lab():
    cycle = 10 + 2 * np.sin(2 * np.pi * np.arange(240) / 9) + np.random.default_rng(0).normal(0, 0.1, 240)
    grid = with_results(wandering(240, delay_days=3), slice(None), cycle)
    trained, rows = train_estimator(grid.rows(0, 200), TASK, Progress()), np.arange(200, 240)
    estimates = estimate_table(trained, grid, rows)["forecast"]
    assert np.abs(estimates - cycle[rows]).mean() < 0.25 * np.abs(cycle[rows - 3] - cycle[rows]).mean()
    live = issue_estimate(trained, grid, [], Progress())
    parts = [each.values[0] for each in live.explanation.contributions]
    assert live.explanation.base[0] + sum(parts) == pytest.approx(estimates.iloc[-1], rel=1e-4)


def test_a_result_that_is_not_back_cannot_expose_the_one_before_it_as_a_glitch():
    grid = with_results(wandering(100, delay_days=2), [97], 60.0)
    trained = train_estimator(grid.rows(0, 90), TASK, Progress())
    came_back, stayed = (
        estimate_table(trained, each, np.array([99])) for each in (grid, with_results(grid, [98, 99], [61.0, 62.0]))
    )
    pd.testing.assert_frame_equal(came_back, stayed)


def test_the_band_widens_as_the_last_result_ages_and_still_holds():
    grid = wandering(400, delay_days=1)
    trained, truth = train_estimator(grid.rows(0, 250), TASK, Progress()), grid.values["TN"].to_numpy()
    lost = np.flatnonzero((np.arange(400) >= 250) & (np.arange(400) % 15 != 0))
    table = estimate_table(trained, with_results(grid, lost, np.nan), lost)
    widths = (table["upper"] - table["lower"]).groupby(lost % 15).mean()
    assert widths[[1, 2, 4, 8, 14]].is_monotonic_increasing
    assert widths[14] > 2.5 * widths[1]
    assert ((table["lower"] < truth[lost]) & (truth[lost] < table["upper"])).mean() > 0.8


def test_where_the_last_result_is_better_it_is_the_estimate_and_that_is_said():
    grid = wandering(100, delay_days=1)
    grid = with_results(grid, slice(None), grid.values["TN"].to_numpy()[::10].repeat(10))
    estimate = issue_estimate(train_estimator(grid, TASK, Progress()), grid, [], Progress())
    assert (estimate.fell_back, estimate.median) == (True, (grid.values["TN"].iloc[-2],))
    assert estimate.explanation.base == pytest.approx(estimate.median)
    assert "latest results" in main_reason(estimate, 0)


def test_through_a_long_failure_of_an_analyser_it_follows_the_sensors():
    values = driven_values(700, "1h")
    values["TN"] = values["conductivity"] / 40 + np.random.default_rng(8).normal(0, 0.03, 700)
    failed = grid_of(values.assign(TN=values["TN"][:500]))
    table = estimate_table(train_estimator(failed.rows(0, 500), TASK, Progress()), failed, np.arange(600, 700))
    assert np.abs(table["forecast"] - values["TN"].to_numpy()[600:]).mean() < 0.08


def test_a_dead_sensor_or_a_long_wait_for_results_widens_it(plant):
    values, _, trained = plant

    def width(blanked, rows):
        changed = values.copy()
        changed.loc[changed.index[-rows:], blanked] = np.nan
        estimate = issue_estimate(trained, grid_of(changed), [], Progress())
        return estimate.upper[0] - estimate.lower[0]

    assert width("conductivity", 10) > 2 * width("TN", 1)
    assert width("TN", 300) > 1.2 * width("TN", 1)


def test_the_replay_beats_the_last_known_result_where_a_sensor_tells(plant):
    replay = replay_estimates(grid_of(plant[0]), TASK, None, Progress())
    assert replay.score.count == 65
    assert replay.score.gain > 0.5
    assert replay.score.coverage > 0.8
    assert "better than" in describe_estimates(replay.score, "mg/L")


def test_a_replay_waits_for_the_lab_and_claims_nothing_from_few_results():
    values, _ = lab_results(24)
    slow_lab = {name: Tag(name, delay=pd.Timedelta(days=3 * (name == "TN"))) for name in values}
    replay = replay_estimates(replace(grid_of(values), tags=slow_lab), TASK, None, Progress())
    assert list(replay.table["persistence"]) == list(values["TN"].dropna().shift(2)[replay.table["time"]])
    assert "too few results to judge" in describe_estimates(replay.score, "mg/L")

    values.loc[replay.table["time"].iloc[-2] :, "TN"] *= 5
    again = replay_estimates(replace(grid_of(values), tags=slow_lab), TASK, None, Progress())
    assert list(again.table["forecast"]) == list(replay.table["forecast"])


def test_with_no_result_left_to_test_on_it_says_so():
    replay = replay_estimates(grid_of(lab_results(12)[0]), TASK, None, Progress())
    assert describe_estimates(replay.score, "mg/L").startswith("Not checked yet")


def test_a_papers_recipe_estimates_from_the_inputs_given():
    values = driven_values(300).assign(TN=lambda frame: frame["conductivity"] / 100)
    task = ForecastTask(1, choice_named("paper-c"), inputs=("conductivity",))
    assert replay_estimates(grid_of(values), task, values.index[250], Progress()).score.errors.r2 > 0.8


def test_what_cannot_be_estimated_is_refused_with_the_reason():
    values, _ = lab_results(20)
    with pytest.raises(NotEnoughHistoryError, match="5, where 12 are needed"):
        train_estimator(grid_of(values[:60]), TASK, Progress())
    with pytest.raises(ClearwellError, match="no other tag"):
        train_estimator(grid_of(values[["TN"]]), TASK, Progress())
    with pytest.raises(ClearwellError, match="own readings"):
        train_estimator(grid_of(values), ForecastTask(1, ModelChoice("persistence")), Progress())


def test_other_analyses_of_the_same_sample_are_used_only_if_pinned():
    values, _ = lab_results(40)
    grid = grid_of(values.assign(TKN=values["TN"] - 1))
    assert "TKN" not in train_estimator(grid, TASK, Progress()).tags
    assert "TKN" in train_estimator(grid, replace(TASK, pinned=("TKN",)), Progress()).tags
