"""Weeks, months and years: worked examples, and what doubt, gaps, seasons and dates do to them."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from engine.domain.forecasts import Side
from engine.domain.measurements.flags import Flag
from engine.domain.measurements.readings import make_readings
from engine.domain.watching.limits import Calendar, Level, Limit, NonDetects, Season, Statistic
from engine.permits.evidence import evidence_of
from engine.permits.figures import Verdict, figures_between, period_figures
from engine.permits.results import list_results
from tests.engine.alarms.made import DAY, HOUR, evidence

MONDAYS = ["2026-03-02", "2026-03-09", "2026-03-16", "2026-03-23"]
BREACH, COMPLIANT, INCOMPLETE = Verdict.BREACH, Verdict.COMPLIANT, Verdict.INCOMPLETE


def at(text):
    return pd.Timestamp(text, tz="UTC")


def samples(dates, values, flags=0, qualifier=0, **others):
    readings = make_readings(pd.to_datetime(dates, utc=True), values, qualifier, date_only=True)
    return replace(evidence_of(readings.assign(flags=np.array(flags, np.uint16)), 7 * DAY), **others)


def limit(value, averaging=Calendar.MONTH, side=Side.ABOVE, **settings):
    return Limit(1, side, (Level(value),), averaging=averaging, **settings)


def periods(known, limit, start="2026-03-01", end="2026-04-01", now="2028-01-01"):
    return figures_between(period_figures(known, limit, at(now)), limit, at(start), at(end), at(now))


def judged(known, limit, *span, **now):
    [period] = periods(known, limit, *span, **now)
    return round(period.value, 2), period.verdict


def test_a_geometric_mean_is_not_wiped_out_by_a_zero():
    bacteria = limit(120, statistic=Statistic.GEOMEAN)
    assert judged(samples(MONDAYS, [50, 100, 150, 200]), bacteria) == (110.67, COMPLIANT)
    assert judged(samples(MONDAYS, [0, 1000, 1000, 1000]), bacteria) == (177.83, BREACH)


@pytest.mark.parametrize(("rule", "value"), [(NonDetects.ZERO, 1), (NonDetects.HALF, 1.67), (NonDetects.LIMIT, 2.33)])
def test_a_stated_rule_counts_even_a_detection_limit_above_the_limit(rule, value):
    known = samples(MONDAYS[:3], [1, 2, 4], qualifier=[0, 0, -1])
    assert judged(known, limit(3, non_detects=rule)) == (value, COMPLIANT)
    assert judged(known, limit(3)) == (1.5, INCOMPLETE)


@pytest.mark.parametrize(("unit", "total", "in_unit"), [("kg/d", 310, "kg"), ("m³/h", 7440, "m³"), ("MGD", 310, "MG")])
def test_a_total_is_a_days_amount_times_the_days(unit, total, in_unit):
    [period] = periods(samples(MONDAYS[:2], [8, 12]), limit(9000, unit=unit, statistic=Statistic.TOTAL))
    assert (period.value, period.unit) == (total, in_unit)


def test_removal_compares_the_means_and_needs_an_influent():
    removal = limit(85, side=Side.BELOW, influent_tag_id=2)
    assert judged(samples(MONDAYS[:2], [25, 20], influent=samples(MONDAYS[2:], [100, 300])), removal) == (
        88.75,
        COMPLIANT,
    )
    [period] = periods(samples(MONDAYS[:2], [25, 20], influent=samples(["2026-02-02"], [300])), removal)
    assert (period.verdict, period.results) == (INCOMPLETE, 2)


@pytest.mark.parametrize(("effluent", "influent"), [([0, 0, 0, 1], 0), (0, [0, 0, 0, 1])])
def test_doubt_never_helps_a_removal(effluent, influent):
    inlet = samples(MONDAYS, [100, 100, 100, 900 if influent else 100], np.multiply(influent, Flag.UNCERTAIN))
    outlet = samples(
        MONDAYS, [18, 18, 18, 1 if effluent else 18], np.multiply(effluent, Flag.UNCERTAIN), influent=inlet
    )
    assert judged(outlet, limit(85, side=Side.BELOW, influent_tag_id=2)) == (82, BREACH)


def test_a_doubtful_reading_beyond_the_limit_cannot_lower_a_month():
    dates = pd.to_datetime([MONDAYS[0], MONDAYS[0], *MONDAYS[1:]]) + pd.to_timedelta([0, 1, 0, 0, 0], "us")
    known = samples(dates, [30, 11, 4, 4, 4], [0, Flag.UNCERTAIN, 0, 0, 0])
    [period] = periods(known, limit(10))
    assert (period.value, period.verdict) == (10.5, BREACH)
    assert list_results(known, period)["counts"].tolist() == [True, False, True, True, True]


def test_readings_with_no_flow_can_break_a_weighted_mean_but_never_meet_it():
    start, weighted = at("2026-03-02"), limit(15, DAY, flow_tag_id=2)
    flows = evidence([100] * 6, start=start).readings
    for value, verdict in ((12, INCOMPLETE), (18, BREACH)):
        known = replace(evidence([value] * 24, start=start), flows=flows)
        assert judged(known, weighted, "2026-03-02", "2026-03-03") == (value, verdict)


@pytest.mark.parametrize("averaging", [DAY, Calendar.MONTH])
@pytest.mark.parametrize(("calm", "storm", "is_breach"), [(10, 25, True), (18, 3, False)])
def test_a_storm_that_pins_the_flow_meter_weighs_against_a_mean_and_never_for_it(averaging, calm, storm, is_breach):
    start, is_storm = at("2026-03-02"), np.isin(np.arange(24), range(9, 14))
    flow, values = np.where(is_storm, 1000, 100), np.where(is_storm, storm, calm)
    flows = evidence(flow, start=start, flags=is_storm * Flag.PINNED).readings
    known = replace(evidence(values, start=start), flows=flows)
    [period] = periods(known, limit(15, averaging, flow_tag_id=2), "2026-03-02", "2026-03-03")
    assert period.value == pytest.approx(np.average(values, weights=flow if is_breach else None))


def test_a_day_on_which_the_flow_meter_is_pinned_keeps_its_weight_in_the_month():
    flow = np.repeat([100, 100, 1000, 100], 24)
    flows = evidence(flow, start=at("2026-03-02"), flags=(flow > 100) * Flag.PINNED).readings
    known = samples(pd.date_range("2026-03-02", periods=4), [10, 10, 23, 10], flows=flows)
    assert judged(known, limit(15, flow_tag_id=2)) == (20, BREACH)


def test_a_rolling_year_is_lost_early_once_zeros_in_its_missing_months_could_not_save_it():
    known = samples(pd.date_range("2026-01-01", periods=6, freq="MS") + 14 * DAY, [25, 26, 24, 27, 23, 26])
    found = periods(known, limit(10, Calendar.ROLLING_YEAR), "2026-01-01", "2026-07-01")
    assert [period.verdict for period in found] == [INCOMPLETE] * 4 + [BREACH] * 2  # 102 and 125, against 12 times 10


def test_a_total_that_dates_cut_short_has_its_share_of_the_limit():
    known = samples(pd.date_range("2026-01-05", periods=52, freq="7D"), np.linspace(29, 31, 52))
    total = limit(10_000, Calendar.YEAR, statistic=Statistic.TOTAL, unit="kg/d")
    halves = (replace(total, applies_until=date(2026, 6, 30)), replace(total, applies_from=date(2026, 7, 1)))
    found = [period for half in halves for period in periods(known, half, "2026-01-01", "2027-01-01")]
    assert [period.verdict for period in found] == [BREACH, BREACH]
    assert [period.threshold for period in found] == pytest.approx([10_000 * 181 / 365, 10_000 * 184 / 365])


def test_a_rolling_year_waits_for_twelve_months_and_says_what_the_last_must_be():
    dates = [*pd.date_range("2025-04-01", periods=11, freq="MS") + 14 * DAY, pd.Timestamp("2026-03-01")]
    known, rolling = samples(dates, [520] + [476] * 10 + [760]), limit(500, Calendar.ROLLING_YEAR)
    found = periods(known, rolling, "2025-04-01")
    assert [period.verdict for period in found] == [INCOMPLETE] * 11 + [BREACH]
    assert (round(found[-1].value, 2), found[-1].start) == (503.33, at("2025-04-01"))
    [running] = periods(known, rolling, now="2026-03-02")
    assert running.rest_must_average == pytest.approx(680)  # with 760, the month's 720


@pytest.mark.parametrize(
    ("failed", "verdict"), [([28, 31, 44], COMPLIANT), ([28, 31, 44, 26], BREACH), ([51], BREACH), ([50], COMPLIANT)]
)
def test_three_of_24_samples_may_fail_but_none_past_the_ceiling(failed, verdict):
    known = samples(pd.date_range("2026-01-05", periods=24, freq="15D"), failed + [10] * (24 - len(failed)))
    [year] = periods(known, limit(25, Calendar.YEAR, statistic=Statistic.FAILURES, ceiling=50))
    assert (year.verdict, year.exceedances, year.allowed_failures) == (verdict, len(failed), 3)


@pytest.mark.parametrize(("first", "verdict"), [(30, INCOMPLETE), (60, BREACH)])
def test_a_years_first_failure_decides_it_only_past_the_ceiling(first, verdict):
    failures = limit(25, Calendar.YEAR, statistic=Statistic.FAILURES, ceiling=50)
    [year] = periods(samples(MONDAYS[:1], [first]), failures, now="2026-03-03")
    assert (year.verdict, year.beyond) == (verdict, verdict is BREACH)


def test_a_year_with_results_in_one_quarter_is_not_compliant():
    assert judged(samples(MONDAYS, [5, 6, 5, 6]), limit(10, Calendar.YEAR)) == (5.5, INCOMPLETE)
    quarterly = samples(["2026-02-15", "2026-05-15", "2026-08-15", "2026-11-15"], [5, 6, 5, 6])
    assert judged(quarterly, limit(10, Calendar.YEAR)) == (5.5, COMPLIANT)


def test_a_season_that_passes_new_year_is_one_period():
    known = samples(["2025-10-15", "2025-11-15", "2026-03-15", "2026-04-15"], [90, 2, 4, 90])
    [winter] = periods(known, limit(5, Calendar.YEAR, season=Season(11, 3)), "2025-06-01", "2026-09-01")
    assert (winter.start, winter.end, winter.value) == (at("2025-11-01"), at("2026-04-01"), 3)


def test_a_limit_judges_only_the_days_between_its_dates():
    known = samples(MONDAYS, [20, 8, 6, 20])
    [part] = periods(known, limit(10, applies_from=date(2026, 3, 9), applies_until=date(2026, 3, 16)))
    assert (part.start, part.end, part.value, part.verdict) == (at("2026-03-09"), at("2026-03-17"), 7, COMPLIANT)


def test_a_month_runs_until_its_last_hour():
    known = evidence([11] * (30 * 24 + 2), start=at("2026-03-01"))
    [month] = periods(known, limit(10.9), now="2026-03-31 02:00")
    assert month.verdict is INCOMPLETE
    assert (722 * 11 + 22 * month.rest_must_average) / 744 == pytest.approx(10.9)


def test_the_rest_is_that_of_the_samples_still_expected():
    known = samples(MONDAYS[:3], [12, 12, 12])
    [month] = periods(known, limit(10), now="2026-03-17")
    assert (month.verdict, month.rest_must_average) == (INCOMPLETE, pytest.approx(7))
    assert periods(known, limit(1.9), now="2026-03-17")[0].verdict is BREACH


def test_single_readings_give_each_day_its_worst_and_count_the_spells():
    known = evidence([5, 12, 13, 5, 11] + [5] * 43, HOUR, start=at("2026-03-02"))
    found = periods(known, limit(10, None), "2026-03-02", "2026-03-05")
    assert [(each.verdict, each.exceedances) for each in found] == [(BREACH, 2), (COMPLIANT, 0), (INCOMPLETE, 0)]
    assert found[0].value == 13


def test_each_result_that_is_left_out_has_its_reason():
    known = samples(MONDAYS, [8, 2, 30, 20], [0, Flag.BAD_QUALITY, Flag.EXCLUDED, 0], [-1, 0, 0, -1])
    results = list_results(known, periods(known, limit(10))[0])
    assert results["counts"].tolist() == [True, False, False, False]
    reasons = ["Below the detection limit", "Bad quality", "Excluded", "It may lie on either side of the limit."]
    assert results["remark"].tolist() == reasons
