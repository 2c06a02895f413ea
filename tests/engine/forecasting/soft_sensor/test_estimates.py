from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.domain.errors import ClearwellError, NotEnoughHistoryError
from engine.domain.forecasts import ForecastTask, ModelChoice, Side, Threshold
from engine.domain.progress import Progress
from engine.domain.tags import Tag
from engine.forecasting.evaluation.track_record import describe_estimates
from engine.forecasting.features.recipes import choice_named
from engine.forecasting.soft_sensor.estimator import TrainedEstimator, issue_estimate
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


def test_it_reads_none_of_the_targets_recent_results(plant):
    values, _, trained = plant
    changed = values.copy()
    changed.loc[changed.index[-36:], "TN"] = 50
    before, after = (issue_estimate(trained, grid_of(each), [], Progress()) for each in (values, changed))
    assert after.median == before.median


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
