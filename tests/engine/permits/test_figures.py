from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.alarms.checking import check_all
from engine.domain.forecasts import Side
from engine.domain.measurements.flags import Flag
from engine.domain.measurements.readings import make_readings
from engine.domain.watching.limits import Calendar
from engine.permits.evidence import evidence_of
from engine.permits.figures import Verdict, figure_at, period_figures
from tests.engine.alarms.made import DAY, HOUR, LATER, MINUTE, PERMIT, START, cleaned, evidence, noisy


def means(known, limit=PERMIT, **settings):
    return period_figures(known, replace(limit, **settings), LATER)


def standing(values, now=LATER, **columns):
    return figure_at(period_figures(evidence(values, **columns), PERMIT, now), PERMIT, START, now)


def test_weights_by_time_not_by_count():
    times = pd.date_range(START, periods=60, freq=MINUTE).append(pd.date_range(START + HOUR, periods=23, freq=HOUR))
    table = means(evidence_of(make_readings(times, [34] * 60 + [10] * 23).assign(flags=0), HOUR))
    assert table[["value", "coverage"]].to_numpy().tolist() == [[11, 1]]


def test_a_signal_logged_on_change_stands_through_its_calm_hours():
    random = np.random.default_rng(0)
    busy = [day * DAY + minute * MINUTE for day in range(10) for minute in range(0, 240, 5)]
    calm = [day * DAY + random.uniform(4, 5) * HOUR for day in range(10)]
    logged = pd.Series([8.0] * len(busy) + [19.0] * 10, [START + time for time in busy + calm]).sort_index()
    table = means(cleaned(logged.index, noisy(logged)))[:-1]
    assert table["value"].between(16.5, 17.3).all()
    assert (table["coverage"] == 1).all()


def test_samples_count_once_each_whatever_their_hours():
    times = [START + day * DAY + hour * HOUR for day in range(5) for hour in (8, 9)]
    assert means(cleaned(times, [10, 22] * 5))["value"].tolist() == [16] * 5


def test_a_laboratory_result_is_not_diluted_by_the_online_signal_beside_it():
    times = pd.date_range(START + MINUTE, periods=48, freq=HOUR).insert(0, START)
    known = cleaned(times, noisy([17] + [10] * 48), date_only=[True] + [False] * 48)
    assert means(known)["verdict"].tolist() == [Verdict.BREACH, Verdict.COMPLIANT]


def test_the_day_starts_where_the_permit_says():
    table = means(evidence([10] * 8 + [20] * 24), replace(PERMIT, day_starts=8 * HOUR))
    assert table["time"].tolist() == [START - 16 * HOUR, START + 8 * HOUR]
    assert table["value"].tolist() == [10, 20]


def test_the_day_of_a_clock_change_has_23_hours():
    table = means(evidence(np.arange(23), start=pd.Timestamp("2025-03-30", tz="Europe/Berlin")))
    assert table[["value", "coverage"]].to_numpy().tolist() == [[11, 1]]


def test_a_daily_result_is_not_blended_into_its_neighbours():
    table = means(evidence([11.7, 17.98, 9.0], DAY, start=START + 12 * HOUR))
    assert table["value"].tolist() == [11.7, 17.98, 9.0]


def test_a_dated_result_belongs_to_the_permit_day_that_starts_on_its_date():
    table = means(evidence([16], DAY, date_only=True), replace(PERMIT, day_starts=8 * HOUR))
    assert table["time"].tolist() == [START + 8 * HOUR]


def test_a_month_with_no_result_is_incomplete():
    table = means(cleaned([START, START + 60 * DAY], [8, 9]), averaging=Calendar.MONTH)
    assert table["verdict"].tolist() == [Verdict.COMPLIANT, Verdict.INCOMPLETE, Verdict.COMPLIANT]


def test_too_few_readings_are_incomplete_never_compliant():
    assert standing([5] * 10 + [np.nan] * 13 + [5]).verdict is Verdict.INCOMPLETE
    assert standing([15] * 24).verdict is Verdict.COMPLIANT


@pytest.mark.parametrize("flag", [Flag.EXCLUDED, Flag.DROP_OUT, Flag.STUCK, Flag.BAD_QUALITY, Flag.SPIKE])
def test_a_doubtful_reading_never_helps_a_mean_to_comply(flag):
    day = standing([15.99, 15.99, 15.99, 15.99, 0.5, 15.99] * 4, flags=[0, 0, 0, 0, flag, 0] * 4)
    assert (day.value, day.verdict) == (15.99, Verdict.BREACH)


def test_a_doubtful_reading_on_the_wrong_side_counts_unless_someone_excluded_it():
    values = [14] * 23 + [60]
    [breach] = check_all(evidence(values, flags=[0] * 23 + [Flag.SPIKE]), PERMIT, "TN", LATER).breaches
    assert breach.doubtful
    assert standing(values, flags=[0] * 23 + [Flag.EXCLUDED]).verdict is Verdict.COMPLIANT


@pytest.mark.parametrize("side", Side)
@pytest.mark.parametrize(
    ("past_the_limit", "qualifier", "verdict"),
    [
        (0, 1, Verdict.BREACH),
        (-5, 1, Verdict.INCOMPLETE),
        (0, -1, Verdict.COMPLIANT),
        (5, -1, Verdict.INCOMPLETE),
    ],
)
def test_a_result_outside_the_methods_range_shows_only_what_it_must(side, past_the_limit, qualifier, verdict):
    sign = 1 if side is Side.ABOVE else -1
    known = evidence([15 + sign * past_the_limit], qualifier=sign * qualifier, date_only=True)
    assert means(known, replace(PERMIT, side=side))["verdict"].tolist() == [verdict]


def test_one_absurd_reading_leaves_later_days_exact():
    assert means(evidence([1e29] + [15] * 71))["verdict"].tolist()[1:] == [Verdict.COMPLIANT] * 2


def test_says_what_the_rest_of_the_day_must_average():
    period = standing([18] * 6, START + 6 * HOUR)
    assert (period.value, period.coverage, period.verdict) == (18, 0.25, Verdict.INCOMPLETE)
    assert period.rest_must_average == pytest.approx(14)


@pytest.mark.parametrize(
    ("values", "now", "doubtful"),
    [
        ([18] * 6, START + 6 * HOUR, []),
        ([70] * 6, START + 6 * HOUR, [False]),
        ([18] * 6, LATER, [True]),
        ([18] * 24, START + 23 * HOUR, [False]),
        ([18] * 72, LATER, [False] * 3),
    ],
    ids=["can still comply", "already lost", "over and incomplete", "complete", "each day by itself"],
)
def test_when_a_day_alarms(values, now, doubtful):
    assert [breach.doubtful for breach in check_all(evidence(values), PERMIT, "TN", now).breaches] == doubtful


def test_a_day_waits_for_the_rest_of_its_readings_while_they_are_due():
    morning = replace(evidence([18] * 8), more_is_due=True)
    assert not check_all(morning, PERMIT, "TN", START + 30 * HOUR).breaches


def test_an_incomplete_day_ends_no_alarm():
    (breach,) = check_all(evidence([18] * 24 + [5] * 3 + [np.nan] * 21 + [5] * 24), PERMIT, "TN", LATER).breaches
    assert breach.ended == START + 2 * DAY
