import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from engine.forecasting.evaluation.scores import SimpleRule, errors_of, score, with_outcomes
from tests.driven import driven_values, grid_of


def ramp_and_forecasts(steps_ahead):
    """Readings 0, 1, 2... every four hours, and forecasts that are 0.5 too high."""
    values = driven_values(60)[["TN"]].assign(TN=np.arange(60.0))
    origin, ahead = np.repeat(np.arange(10, 50), len(steps_ahead)), np.tile(steps_ahead, 40)
    table = pd.DataFrame({"origin": values.index[origin], "time": values.index[origin + ahead]})
    forecast = origin + ahead + 0.5
    return values, table.assign(forecast=forecast, lower=forecast - np.where(ahead == 1, 1, 0.25), upper=forecast + 1)


def test_measures_agree_with_scikit_learn():
    observed, predicted = (pd.Series(row) for row in np.random.default_rng(0).uniform(1, 5, (2, 100)))
    errors = errors_of(observed, predicted)
    assert errors.mae == pytest.approx(metrics.mean_absolute_error(observed, predicted))
    assert errors.rmse == pytest.approx(metrics.root_mean_squared_error(observed, predicted))
    assert errors.mape == pytest.approx(100 * metrics.mean_absolute_percentage_error(observed, predicted))
    assert errors.r2 == pytest.approx(metrics.r2_score(observed, predicted))
    assert errors.explained_variance == pytest.approx(metrics.explained_variance_score(observed, predicted))


def test_mape_leaves_out_zeros():
    assert errors_of(pd.Series([0.0, 2.0]), pd.Series([1.0, 3.0])).mape == 50


def test_the_simple_rules_use_only_what_was_known_at_the_origin():
    values, table = ramp_and_forecasts([1, 7])
    near, far = with_outcomes(table, grid_of(values)).iloc[:2].to_dict("records")
    assert [near[rule] for rule in SimpleRule] == [10, 5, 7]
    assert far["yesterday"] == 17 - 12


def test_a_scorecard_by_horizon_counts_readings_and_skips_gaps():
    values, table = ramp_and_forecasts([1, 2])
    card = score(table, grid_of(values))
    assert (card.overall.count, card.overall.best_rule) == (41, SimpleRule.PERSISTENCE)
    assert card.overall.gain == pytest.approx(1 - 0.5 / 1.5)
    near, far = (card.by_horizon[pd.Timedelta(hours=hours)] for hours in (4, 8))
    assert (near.coverage, near.interval_score, far.coverage, far.interval_score) == (1, 2, 0, 1.25 + 20 * 0.25)
    values.iloc[20:40] = np.nan
    assert not score(table, grid_of(values)).overall.enough


def test_nothing_come_true_is_a_count_of_zero():
    values, table = ramp_and_forecasts([1])
    assert score(table, grid_of(values[:10])).overall.count == 0
