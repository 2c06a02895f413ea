from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.alarms.averages import Verdict, period_means, period_so_far
from engine.alarms.checking import check_all
from engine.alarms.series import Evidence, reading_series
from engine.domain.readings import make_readings
from tests.engine.alarms.made import DAY, HOUR, LATER, MINUTE, PERMIT, START, evidence


def means(known, limit=PERMIT):
    return period_means(reading_series(known, limit), limit, known.interval)


def standing(values, now):
    return period_so_far(means(evidence(values)), PERMIT, now)


def test_weights_by_time_not_by_count():
    times = pd.date_range(START, periods=60, freq=MINUTE).append(pd.date_range(START + HOUR, periods=23, freq=HOUR))
    readings = make_readings(times, [34] * 60 + [10] * 23).assign(suspect=False)
    assert means(Evidence(readings, HOUR))["value"].tolist() == [11]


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


def test_too_few_readings_are_incomplete_never_compliant():
    assert standing([5] * 10 + [np.nan] * 13 + [5], LATER).verdict is Verdict.INCOMPLETE
    assert standing([15] * 24, LATER).verdict is Verdict.COMPLIANT


def test_says_what_the_rest_of_the_day_must_average():
    period = standing([18] * 6, START + 6 * HOUR)
    assert (period.mean, period.coverage, period.verdict) == (18, 0.25, Verdict.INCOMPLETE)
    assert period.rest_must_average == pytest.approx(14)


@pytest.mark.parametrize(
    ("values", "now", "doubtful"),
    [
        ([18] * 6, START + 6 * HOUR, []),
        ([70] * 6, START + 6 * HOUR, [False]),
        ([18] * 6, LATER, [True]),
        ([18] * 24, START + 23 * HOUR, [False]),
    ],
    ids=["can still comply", "already lost", "over and incomplete", "complete"],
)
def test_when_a_day_alarms(values, now, doubtful):
    assert [breach.doubtful for breach in check_all(evidence(values), PERMIT, "TN", now).breaches] == doubtful


def test_an_incomplete_day_ends_no_alarm():
    (breach,) = check_all(evidence([18] * 24 + [5] * 3 + [np.nan] * 21 + [5] * 24), PERMIT, "TN", LATER).breaches
    assert breach.ended == START + 2 * DAY
