from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.domain.forecasts import ForecastTask, Side, Threshold
from engine.domain.measurements.flags import Flag
from engine.domain.measurements.readings import make_readings
from engine.domain.progress import Progress
from engine.domain.watching.limits import Level, Limit
from engine.forecasting.evaluation.backtests import replay_risks
from engine.forecasting.forecaster import ForecastBatch
from engine.forecasting.uncertainty.intervals import Calibration
from engine.forecasting.uncertainty.risks import breach_chances, likely_step
from engine.permits.evidence import evidence_of
from engine.permits.means import counted_by_row
from tests.driven import driven_values, grid_of

DAY = pd.Timedelta(days=1)


def steady(rows, level=1.0):
    """Four-hourly from midnight."""
    return grid_of(driven_values(rows)[["TN"]].assign(TN=level))


def chances(grid, median, threshold, paths=None, widening=1, flags=0):
    if threshold.averaging:
        readings = make_readings(grid.values.index, grid.observed["mean"]).assign(flags=flags)
        limit = Limit(1, threshold.side, (Level(threshold.value),))
        counted = counted_by_row(evidence_of(readings, grid.step), limit, grid.values.index, grid.step)
        grid = replace(grid, counted={threshold: counted})
    median = np.array([median], float)
    ones = np.ones_like(median)
    batch = ForecastBatch(np.array([len(grid.values) - 1]), median, median - 1, median + 1, ones, ones, ones[:, :1])
    paths = 0 * median if paths is None else np.array(paths, float)
    return breach_chances(grid, batch, Calibration(0, ones[0], ones[0] / widening, paths), threshold)[0]


def test_each_path_counts_once_at_its_first_breach_and_the_threshold_itself_complies():
    paths = [[0, 0, 0], [1, 1, 1], [0, 2, 2], [0, 2, 0], [0, 0, 2]]
    first = chances(steady(10), [1, 1, 1], Threshold(2, Side.ABOVE), paths)
    np.testing.assert_allclose(first, [0, 0.4, 0.2])
    assert (likely_step(first), likely_step(np.zeros(3))) == (1, None)


def test_a_band_widened_by_an_event_does_not_give_each_step_a_fresh_chance():
    noise = np.random.default_rng(0).normal(size=(4000, 12))
    limit, at_one_step = Threshold(2, Side.ABOVE), 0.159  # a normal error of more than one standard deviation
    usual, storm = (chances(steady(10), [1] * 12, limit, noise, widening) for widening in (1, 1e6))
    assert [usual[0], storm[0]] == pytest.approx([at_one_step] * 2, abs=0.02)
    assert [usual.sum(), storm.sum()] == pytest.approx([1 - (1 - at_one_step) ** 12, at_one_step], abs=0.02)


def test_dips_that_a_steps_mean_hides_count_against_a_limit_on_single_readings():
    grid = steady(300, 3.0)
    dipping = replace(grid, observed=grid.observed.assign(lowest=np.where(np.arange(300) % 10, 2.9, 1.5)))
    limit, paths = Threshold(2, Side.BELOW), np.zeros((400, 3))
    assert chances(grid, [3, 3, 3], limit, paths).sum() == 0
    assert chances(dipping, [3, 3, 3], limit, paths).sum() == pytest.approx(0.3)
    assert chances(dipping, [3, 3, 3], replace(limit, averaging=DAY), paths).sum() == 0


def test_a_daily_mean_joins_the_day_so_far_to_the_forecast_and_is_judged_when_the_day_ends():
    at_noon = steady(10)
    median = [4, 4, 9, 9]  # the reading at midnight opens the next day, as it does for the verdict
    assert list(chances(at_noon, median, Threshold(1.99, Side.ABOVE, DAY))) == [0, 1, 0, 0]
    assert list(chances(at_noon, median, Threshold(2.01, Side.ABOVE, DAY))) == [0, 0, 0, 0]
    from_four = Threshold(3.3, Side.ABOVE, DAY, day_starts=pd.Timedelta(hours=4))
    assert list(chances(at_noon, median, from_four)) == [0, 0, 1, 0]


def test_a_drop_out_lowers_the_days_risk_no_more_than_its_verdict():
    grid = grid_of(driven_values(10)[["TN"]].assign(TN=[18.0] * 7 + [0, 0, 18]))
    flags = [0] * 7 + [Flag.DROP_OUT] * 2 + [0]
    assert chances(grid, [18, 18], Threshold(15, Side.ABOVE, DAY), flags=flags).sum() == 1


@pytest.mark.parametrize(("yesterday", "today", "risk"), [(18, 18, 1), (30, 10, 0), (10, 18, 0)])
def test_when_no_day_ends_within_the_horizon_both_today_and_the_last_24_hours_must_be_beyond(yesterday, today, risk):
    grid = grid_of(driven_values(7)[["TN"]].assign(TN=[float(yesterday)] * 6 + [today]))
    assert list(chances(grid, [today] * 2, Threshold(15, Side.ABOVE, DAY))) == [0, risk]


def test_replayed_probabilities_match_how_often_breaches_follow():
    values = driven_values(1200)
    table = replay_risks(grid_of(values), ForecastTask(4), [Threshold(3.4, Side.ABOVE)], values.index[900], Progress())
    said = table[0][:-4]
    happened = values["TN"].rolling(4).max().shift(-4)[said.index] > 3.4
    for low, high in ((0, 0.1), (0.1, 0.6), (0.6, 1)):
        band = said.between(low, high)
        assert happened[band].mean() == pytest.approx(said[band].mean(), abs=0.1)
