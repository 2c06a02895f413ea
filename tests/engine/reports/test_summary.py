import numpy as np
import pandas as pd
import pytest

from engine.domain.forecasts import Side
from engine.domain.measurements.flags import Flag
from engine.domain.measurements.readings import make_readings
from engine.domain.watching.limits import ClassScale, Level, Limit
from engine.permits.evidence import evidence_of
from engine.reports.periods import ReportPeriod
from engine.reports.shift.summary import gaps_in, summarise_period, trend_of
from tests.alarm_plant import HOUR, at

SCALE = ClassScale(Side.ABOVE, (Level(1.0, "III"), Level(1.5, "IV")), ("", ""))


def readings(hours, values, flags=0):
    return make_readings(pd.DatetimeIndex([at(hour) for hour in hours], tz="UTC"), values).assign(flags=flags)


def figures_in(logged, period, limits=()):
    return summarise_period(evidence_of(logged, HOUR), limits, SCALE, period)


def hours_in_class(figures):
    return [hours for _, hours in figures.in_class]


def test_time_in_class_counts_time_not_readings_and_a_gap_is_in_no_class():
    # 1.0 stands until 1:00, a burst of 1.2 fills the next hour, and 2.0 stands for one step before a gap.
    logged = readings([-2, -1, 0, 1, 1.25, 1.5, 1.75, 2, 7, 7.25], [1.0] * 3 + [1.2] * 4 + [2.0, 0.5, 0.5])

    figures = figures_in(logged, ReportPeriod(at(0.5), at(7.5)))

    assert hours_in_class(figures) == [1, 1, 0.25]
    assert (figures.count, figures.covered) == (7, 2.25 * HOUR)
    assert figures.mean == pytest.approx((0.5 * 1.0 + 1.2 + 2.0 * 0.25 + 0.5 * 0.5) / 2.25)


def test_a_spike_counts_but_a_reading_marked_bad_does_not():
    logged = readings(range(4), [0.8, 3.0, 0.1, 0.9], flags=[0, Flag.SPIKE, Flag.BAD_QUALITY, 0])

    figures = figures_in(logged, ReportPeriod(at(0), at(4)), [Limit(1, Side.ABOVE, SCALE.levels)])

    assert (figures.lowest, figures.highest, figures.last, figures.doubtful) == (0.8, 3.0, 0.9, 2)
    assert hours_in_class(figures) == [2, 0, 1]


def test_a_change_of_logging_rate_changes_no_weight():
    hours = [*range(480), *(480 + np.arange(4 * 288) / 12)]

    figures = figures_in(readings(hours, [20] * 480 + [10] * 1152), ReportPeriod(at(0), at(576)))

    assert (figures.mean, figures.covered / HOUR) == pytest.approx((18.33, 576), abs=0.01)


def test_a_shift_without_a_sample_has_no_mean_and_no_coverage():
    figures = figures_in(readings([0, 24, 48], [11.0, 11.3, 12.0]), ReportPeriod(at(30), at(38)))

    assert (figures.count, figures.mean, figures.covered) == (0, None, None)


def test_samples_are_counted_in_their_classes_and_cover_no_time():
    figures = figures_in(readings([0, 24, 48, 72], [0.5, 1.2, 1.3, 0.7]), ReportPeriod(at(20), at(80)))

    assert (figures.count, figures.covered, [count for _, count in figures.in_class]) == (3, None, [1, 2, 0])


def test_no_readings_give_no_figures():
    figures = figures_in(readings([], []), ReportPeriod(at(0), at(4)))

    assert (figures.count, figures.mean, figures.highest, hours_in_class(figures)) == (0, None, None, [0, 0, 0])


@pytest.mark.parametrize(
    ("hours", "gaps"),
    [
        (range(21), []),
        ([*range(5), *range(12, 16)], [(4, 12), (15, 20)]),
        ([-100, *range(6, 21)], [(-100, 6)]),
        ([-100], [(-100, 20)]),
        (range(10, 21), [(0, 10)]),
        ([], [(0, 20)]),
    ],
)
def test_gaps(hours, gaps):
    found = gaps_in(readings(hours, 1.0)["time"], HOUR, ReportPeriod(at(0), at(20)))

    assert found == [pd.Interval(at(start), at(end)) for start, end in gaps]


def test_a_thinned_trend_keeps_its_peak_its_dip_and_its_gap():
    times = pd.date_range(at(0), periods=200_000, freq="min").delete(slice(90_000, 100_000))
    values = np.random.default_rng(0).normal(1, 0.01, len(times))
    values[[12_345, 150_001]] = 9, -9

    trend = trend_of(make_readings(times, values), HOUR / 60, ReportPeriod(at(0), at(4000)))

    assert len(trend) < 3_100
    assert (trend.max(), trend.min(), trend.isna().sum()) == (9, -9, 1)
    assert trend.idxmax() == times[12_345].tz_localize(None)
