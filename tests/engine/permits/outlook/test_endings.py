from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from engine.domain.forecasts import Explanation, Forecast, Side
from engine.domain.measurements.readings import make_readings
from engine.domain.watching.limits import Calendar, Level, Limit, Statistic
from engine.permits.evidence import evidence_of
from engine.permits.figures import figure_at, period_figures
from engine.permits.means import short_means
from engine.permits.outlook.endings import final_figures, possible_endings, standing_of, with_endings
from engine.permits.outlook.rest import Rest, play_out, step_of
from engine.permits.outlook.simulation import PATHS, simulate
from engine.permits.periods import DAY, AveragingPeriod

HOUR = pd.Timedelta(hours=1)
MONTHLY = Limit(1, Side.ABOVE, (Level(10.0),), "mg/L", averaging=Calendar.MONTH)
DAILY = replace(MONTHLY, averaging=DAY)


def at(text):
    return pd.Timestamp(text, tz="Europe/Berlin")


def series(first, last, level=10.0, spread=1.0, freq="D", seed=0):
    times = pd.date_range(at(first), at(last), freq=freq)
    return pd.Series(level + np.random.default_rng(seed).normal(0, spread, len(times)), times)


def evidence(values):
    step = values.index[1] - values.index[0]
    readings = make_readings(values.index, values.to_numpy()).assign(flags=np.uint16(0), date_only=step > 2 * HOUR)
    return evidence_of(readings, step)


def standing(known, limit):
    """Give the means of the steps, the steps, and the figure of the period that holds the last reading."""
    last, steps = known.readings["time"].iloc[-1], AveragingPeriod(step_of(limit, are_samples=False))
    return short_means(known, limit, steps), steps, figure_at(period_figures(known, limit, last), limit, last, last)


def outlook(known, limit=MONTHLY, forecast=None):
    means, steps, figure = standing(evidence(known) if isinstance(known, pd.Series) else known, limit)
    return with_endings(standing_of(figure, "mg/L"), limit, possible_endings(means, steps, figure, forecast))


def forecast_of(level, origin, step, count, width=0.5):
    times = tuple(origin + step * ahead for ahead in range(1, count + 1))
    median, lower, upper = ((level + shift,) * count for shift in (0, -width, width))
    return Forecast("TN", "mg/L", "auto", origin, level, times, median, lower, upper, Explanation((), ()))


CALENDAR_CASES = [
    (period, statistic)
    for period in Calendar
    for statistic in Statistic
    if statistic is not Statistic.FAILURES or period is Calendar.YEAR
]


@pytest.mark.parametrize(("period", "statistic"), [*CALENDAR_CASES, (DAY, Statistic.MEAN), (DAY, Statistic.TOTAL)])
def test_given_what_really_came_it_ends_on_the_periods_own_figure(period, statistic):
    # The day, week and month that are cut all hold the change of the clocks on 26 October.
    limit, is_day = replace(MONTHLY, averaging=period, statistic=statistic, unit="kg/h"), period == DAY
    whole = series("2025-10-20", "2025-10-28", freq="15min") if is_day else series("2024-06-01", "2026-01-05").iloc[::2]
    cut = at("2025-10-26 01:20") if is_day else at("2025-10-22")
    past, steps, figure = standing(evidence(whole[:cut]), limit)
    later = short_means(evidence(whole), limit, steps).set_index("time")["value"][past["time"].iloc[-1] :]
    later, left = later[later.index < figure.end], past["left"].iloc[-1]
    later.iloc[0] = whole[cut : at("2025-10-26 01:59")].mean() if is_day else np.nan
    rest = Rest(later.index, np.append(left, np.ones(len(later) - 1)), np.tile(later, (PATHS, 1)))

    endings = final_figures(past, rest, figure, np.random.default_rng(0))

    final = figure_at(period_figures(evidence(whole), limit, whole.index[-1]), limit, cut, whole.index[-1])
    assert endings == pytest.approx(final.value, rel=1e-6)


def test_the_chance_of_independent_days_is_the_normal_one():
    known = series("2024-09-01", "2025-03-15", level=100, spread=3)
    so_far, history = known["2025-03"], known.iloc[-160:]
    centre, spread = (so_far.sum() + 16 * history.mean()) / 31, history.std() * 4 / 31

    chances = [outlook(known, replace(MONTHLY, levels=(Level(centre + n * spread),))).chance for n in (-4, 0, 1, 4)]

    assert chances == pytest.approx([1, 0.5, 0.2, 0], abs=0.13)


def test_a_plant_that_has_lately_got_worse_is_not_expected_back_at_once():
    known = series("2024-09-01", "2025-03-12", level=8, spread=0.2)
    known += lfilter([0.3], [1, -0.97], np.random.default_rng(1).normal(size=len(known)))
    known["2025-03-01":"2025-03-07"], known["2025-03-08":] = 8, [10, 11.5, 12.5, 13, 13.2]

    seen = outlook(known)

    assert seen.so_far < 10 < seen.expected
    assert seen.chance > 0.7


def test_the_season_ahead_is_taken_from_earlier_years():
    days = np.arange(3 * 365 + 200)
    history = 10 + 4 * np.cos(2 * np.pi * days / 365.25) + np.random.default_rng(0).normal(0, 0.5, len(days))

    paths = simulate(history, 165, 365.25, np.random.default_rng(0))

    assert np.median(paths[:, [0, -1]], axis=0) == pytest.approx([6.2, 14], abs=0.7)


def test_weekly_samples_go_on_weekly_and_leave_a_wider_range():
    daily = series("2024-09-01", "2025-03-09")
    means, steps, figure = standing(evidence(daily.iloc[::7]), MONTHLY)

    rest = play_out(means, steps, figure.end, None, np.random.default_rng(0))

    assert list(rest.starts[np.isfinite(rest.values).any(axis=0) & (rest.shares > 0)].day) == [16, 23, 30]
    weekly, every_day = outlook(daily.iloc[::7]), outlook(daily)
    assert weekly.upper - weekly.lower > 1.3 * (every_day.upper - every_day.lower)


def test_the_forecast_leads_within_its_horizon_and_the_history_past_it():
    known = series("2025-03-01", "2025-03-08 11:00", level=8, spread=0.3, freq="h")
    whole_day, two_hours = (forecast_of(16, known.index[-1], HOUR, hours) for hours in (13, 2))

    assert outlook(known, DAILY).chance == 0
    assert outlook(known, DAILY, whole_day).expected == pytest.approx(12, abs=0.2)
    assert 8.3 < outlook(known, DAILY, two_hours).expected < 10.5


def test_a_forecast_of_daily_samples_moves_the_month():
    known = series("2024-12-01", "2025-03-24", level=9)

    seen = outlook(known, forecast=forecast_of(20, known.index[-1], DAY, 7))

    assert seen.expected == pytest.approx((known["2025-03"].sum() + 7 * 20) / 31, abs=0.05)


def test_a_removal_is_played_out_on_both_sides():
    limit = replace(MONTHLY, side=Side.BELOW, levels=(Level(85.0),), unit="%", influent_tag_id=2)
    effluent, influent = series("2024-12-01", "2025-03-12", 20), series("2024-12-01", "2025-03-12", 100, 10, seed=1)

    seen = outlook(replace(evidence(effluent), influent=evidence(influent)), limit)

    assert (seen.expected, seen.chance) == (pytest.approx(80, abs=1), 1)


def test_wet_days_go_on_weighing_more_in_a_flow_weighted_mean():
    values = series("2024-12-01", "2025-03-03", level=6, spread=0.2)
    is_wet = np.random.default_rng(0).random(len(values)) < 0.3
    values[is_wet] += 8
    flows = evidence(values * 0 + np.where(is_wet, 900, 100)).readings

    plain, weighted = outlook(values), outlook(replace(evidence(values), flows=flows), replace(MONTHLY, flow_tag_id=2))

    assert plain.expected < 9.5
    assert weighted.expected > 10.5


def test_a_total_so_far_is_what_has_been_discharged():
    limit = replace(MONTHLY, statistic=Statistic.TOTAL, unit="kg/d", levels=(Level(3000.0),))

    seen = outlook(series("2024-12-01", "2025-03-10", level=100), limit)

    assert (seen.so_far, seen.expected, seen.unit) == (
        pytest.approx(1000, rel=0.01),
        pytest.approx(3100, rel=0.01),
        "kg",
    )


@pytest.mark.parametrize(
    "values", [[0.0] * 40, [5.0] * 40, [0] * 39 + [3], [-2, 1] * 20, [1] * 39 + [1e12], [1, 2, 3, 4]]
)
def test_awkward_histories_give_finite_futures(values):
    paths = simulate(np.array(values, float), 20, 365.25, np.random.default_rng(0))

    assert np.isfinite(paths).all()
    assert paths.min() >= 0 or min(values) < 0


def test_three_results_give_no_chance():
    seen = outlook(series("2025-03-01", "2025-03-03"))

    assert (seen.results, seen.chance, seen.expected) == (3, None, None)


def test_a_history_that_ended_years_ago_is_not_played_forward():
    means, steps, _ = standing(evidence(series("2020-03-01", "2020-03-08", freq="h")), DAILY)

    assert play_out(means, steps, at("2025-03-01"), None, np.random.default_rng(0)) is None


def test_a_week_of_history_speaks_of_the_month_but_not_of_the_year():
    known = series("2025-01-01", "2025-01-07")

    assert outlook(known).chance is not None
    assert outlook(known, replace(MONTHLY, averaging=Calendar.YEAR)).chance is None
