"""Limits over a week or more, as the alarms meet them."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from engine.alarms.wording.alarms import describe_condition
from engine.alarms.wording.periods import describe_period
from engine.domain.forecasts import Side
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Cause, Status
from engine.domain.watching.limits import Calendar, Level, Limit, Season, Statistic
from engine.permits.figures import Verdict
from engine.permits.means import daily_means
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.alarms.handling import alarm_history, limit_statuses
from engine.workflows.alarms.limits import remove_limit, set_limit
from engine.workflows.data import flagging
from engine.workflows.data.derived import derive_load, derive_sum
from engine.workflows.data.exclusions import exclude_period
from engine.workflows.data.tags import save_tag
from engine.workflows.permits.compliance import compliance
from engine.workflows.permits.figures import TagFigures
from tests.alarm_plant import HOUR, MONDAY, AlarmPlant, at
from tests.engine.workflows.alarms.test_status import Works

WEEK = 7 * 24


@pytest.fixture
def plant(workspace):
    return AlarmPlant(workspace)


def around(level, hours):
    return np.random.default_rng(hours).normal(level, 0.3, hours).round(3)


def require(plant, value, averaging, **settings):
    limit = Limit(plant.tag.id, Side.ABOVE, (Level(value),), "mg/L", averaging=averaging, **settings)
    limit = set_limit(plant.workspace, limit, "Wei")
    plant.check()
    return limit


def statuses(plant):
    return [each.status for each in limit_statuses(plant.workspace)]


def test_each_week_in_breach_sounds_when_it_ends_and_is_unknown_until_then(plant):
    plant.deliver(0, around(8, WEEK))
    require(plant, 10, Calendar.WEEK)
    assert statuses(plant) == [Status.OK]
    plant.deliver(WEEK, around(11, WEEK - 24))
    assert (plant.breaches, statuses(plant)) == ([], [Status.UNKNOWN])
    plant.deliver(2 * WEEK - 24, around(11, WEEK + 24))
    assert sorted(alarm.condition.started for alarm in plant.breaches) == [at(WEEK), at(2 * WEEK)]
    assert statuses(plant) == [Status.BREACH]


def test_a_check_reads_only_recent_readings_and_finds_what_all_of_them_would(plant, monkeypatch):
    hours = 300 * 24
    plant.deliver(0, around(8, hours))
    limit = require(plant, 10, Calendar.YEAR, day_starts=8 * HOUR)
    starts, load = [], flagging.load_readings
    with monkeypatch.context() as patched:
        patched.setattr(flagging, "load_readings", lambda *given: starts.append(given[2]) or load(*given))
        plant.workspace.checks.states.clear()  # as after a restart
        plant.deliver(hours, around(12, 60))
    assert min(starts) > at(hours) - pd.Timedelta(days=100)

    def assert_as_if_read_whole():
        source = TagEvidence(plant.workspace, plant.tag)
        days = TagFigures(plant.workspace, source).days(limit)
        pd.testing.assert_frame_equal(days, daily_means(source.for_limit(limit), limit))

    assert_as_if_read_whole()
    late = plant.deliver(-48, around(9, 24), now=hours + 60)
    assert_as_if_read_whole()
    plant.undo(late)
    assert_as_if_read_whole()


def test_a_new_permit_leaves_the_old_ones_verdicts_and_alarms(plant):
    plant.deliver(0, [*around(11, WEEK), *around(9, 2 * WEEK)])
    old = require(plant, 10, Calendar.WEEK)
    new = set_limit(plant.workspace, replace(old, levels=(Level(8),), applies_from=date(2025, 3, 17)), "Wei")
    plant.check()
    records = compliance(plant.workspace, MONDAY, at(3 * WEEK), Progress())
    verdicts = {record.limit.id: [period.verdict for period in record.periods] for record in records}
    assert verdicts == {old.id: [Verdict.BREACH, Verdict.COMPLIANT], new.id: [Verdict.BREACH]}
    alarms = [record.alarm for record in alarm_history(plant.workspace, None, None) if not record.alarm.withdrawn]
    assert {(each.condition.limit_id, each.condition.started) for each in alarms} == {
        (old.id, at(0)),
        (new.id, at(2 * WEEK)),
    }


@pytest.mark.parametrize("averaging", [None, 24 * HOUR])
def test_a_breach_ends_with_its_season_and_none_starts_outside(plant, averaging):
    april = 29 * 24
    plant.deliver(april - 48, around(12, 48))
    require(plant, 10, averaging, season=Season(11, 3))
    assert statuses(plant) == [Status.BREACH]
    plant.deliver(april, around(12, 49))
    assert [alarm.condition.ended for alarm in plant.breaches] == [at(april)]
    assert statuses(plant) == [Status.OK]


def test_last_years_breach_gives_way_to_this_years_results(plant):
    new_year = 304 * 24
    plant.deliver(new_year - 72, around(12, 96))
    require(plant, 10, Calendar.YEAR)
    assert statuses(plant) == [Status.BREACH]
    plant.deliver(new_year + 24, around(8, 32 * 24))
    assert statuses(plant) == [Status.OK]


def test_a_load_of_samples_does_not_reread_its_online_flow(workspace, load, plant, monkeypatch):
    def table(heading, times, form):
        rows = (f"{time:{form}},{value}" for time, value in zip(times, around(10, len(times)), strict=True))
        return "\n".join([heading, *rows])

    def flow(first, last):
        plant.set_clock(last)
        return load(table("Time,Flow (m3/h)", pd.date_range(at(first), at(last), freq="2h"), "%Y-%m-%d %H:%M"))

    flow(0, 50 * WEEK)
    tags = load(table("Date,TN (mg/L)", pd.date_range(MONDAY, periods=50, freq="7D"), "%Y-%m-%d"))
    tag = derive_load(workspace, "TN load", tags["TN"].id, tags["Flow"].id)
    limit = set_limit(workspace, Limit(tag.id, Side.ABOVE, (Level(3),), averaging=Calendar.YEAR))
    plant.check()
    starts, load_readings = [], flagging.load_readings
    with monkeypatch.context() as patched:
        patched.setattr(flagging, "load_readings", lambda *given: starts.append(given[1:3]) or load_readings(*given))
        flow(50 * WEEK + 2, 50 * WEEK + 30)
        plant.check()
        load(f"Date,TN (mg/L)\n{at(50 * WEEK):%Y-%m-%d},30")
        plant.check()
    assert min(start for read, start in starts if read.name == "Flow") > at(30 * WEEK)
    source = TagEvidence(workspace, tag)
    pd.testing.assert_frame_equal(
        TagFigures(workspace, source).days(limit), daily_means(source.for_limit(limit), limit)
    )


def verdicts(plant, days):
    records = compliance(plant.workspace, at(-48), at(24 * days), Progress())
    return [period.verdict for record in records for period in record.periods]


def test_a_sample_taken_between_batches_keeps_its_weight(workspace):
    works = Works(workspace)
    works.export(0, {"Flow (m3/h)": np.tile([0, 0, 0, 1], 6 * 15) * around(900, 24 * 15)})
    works.export(7, {"TN": [8, 30, 9]}, every=WEEK + 2, now=30 * 24)
    works.limit("TN", 10, averaging=Calendar.MONTH, flow_tag_id=works.find("Flow").id)
    assert [alarm.condition.value for alarm in works.breaches] == [pytest.approx(47 / 3, rel=1e-3)]


def test_a_result_with_a_mistyped_date_does_not_end_the_running_month(workspace):
    works = Works(workspace)
    works.export(0, {"TN": [8, 9]}, every=40 * WEEK, dates=True, now=48)
    works.limit("TN", 10, averaging=Calendar.MONTH)
    assert verdicts(works, 29) == [Verdict.INCOMPLETE]


def test_a_month_whose_removal_has_no_influent_is_a_fault(workspace):
    works, weekly = Works(workspace), {"every": WEEK, "dates": True}
    works.export(0, {"Inlet BOD": [200, 210, 190], "Outlet BOD": [10, 11, 9]}, **weekly)
    works.limit("Outlet BOD", 85, Side.BELOW, averaging=Calendar.MONTH, influent_tag_id=works.find("Inlet BOD").id)
    for week in range(3, 10):
        works.export(week * WEEK, {"Outlet BOD": [50 * (week > 4) + week]}, **weekly)
    assert works.sounding == [Cause.INCOMPLETE]


@pytest.mark.parametrize("first_day", [date(2025, 4, 1), date(2025, 7, 1)])
def test_the_old_permit_holds_until_the_new_one_when_that_is_moved(plant, first_day):
    plant.deliver(0, around(8, 24))
    old = require(plant, 15, Calendar.MONTH)
    new = set_limit(plant.workspace, replace(old, levels=(Level(10),), applies_from=date(2025, 5, 1)), "Wei")
    set_limit(plant.workspace, replace(new, applies_from=first_day), "Wei")
    records = compliance(plant.workspace, at(-48), at(24 * 200), Progress())
    assert [period.start.month for record in records for period in record.periods] == [3, 4, 5, 6, 7, 8]


@pytest.mark.parametrize("period", [Calendar.MONTH, Calendar.WEEK])
@pytest.mark.parametrize(("removed_at", "months"), [(24, [3, 4, 5, 6, 7, 8]), (70 * 24, [3, 4])])
def test_the_old_permit_goes_on_if_the_new_one_is_removed_before_it_comes_into_force(plant, period, removed_at, months):
    plant.deliver(0, around(8, 24))
    old = require(plant, 15, Calendar.MONTH)
    new = replace(old, levels=(Level(10),), averaging=period, applies_from=date(2025, 5, 1))
    new = set_limit(plant.workspace, new, "Wei")
    plant.set_clock(removed_at)
    remove_limit(plant.workspace, new.id, "Wei")
    [record] = compliance(plant.workspace, at(-48), at(24 * 200), Progress())
    assert [each.start.month for each in record.periods] == months


def test_a_limit_comes_back_after_a_temporary_one(plant):
    plant.deliver(0, around(8, 24))
    old = require(plant, 10, Calendar.MONTH)
    eased = replace(old, levels=(Level(20),), applies_from=date(2025, 5, 1), applies_until=date(2025, 6, 30))
    set_limit(plant.workspace, eased, "Wei")
    records = compliance(plant.workspace, at(-48), at(24 * 200), Progress())
    by_month = sorted((period.start.month, period.threshold) for record in records for period in record.periods)
    assert by_month == [(3, 10), (4, 10), (5, 20), (6, 20), (7, 10), (8, 10)]


def test_the_alarm_of_a_total_that_was_cut_short_names_its_share_of_the_limit(workspace):
    works = Works(workspace)
    works.export(0, {"Load (kg/d)": [101, 99, 102, 100]}, every=WEEK, dates=True, now=30 * 24)
    works.limit("Load", 2790, averaging=Calendar.MONTH, statistic=Statistic.TOTAL, applies_from=date(2025, 3, 22))
    assert "1000 kg, above 900 kg" in describe_condition(works.breaches[0].condition)
    [record] = compliance(workspace, at(-48), at(29 * 24), Progress())
    assert "1000 kg (limit for these days: 900 kg)" in describe_period(record.periods[0])


def test_a_plate_with_too_many_to_count_leaves_its_month_incomplete(workspace):
    works = Works(workspace)
    works.export(0, {"Coliform (CFU/100mL)": [20, "TNTC", 30, 40]}, every=WEEK, dates=True, now=30 * 24)
    works.limit("Coliform", 200, averaging=Calendar.MONTH)
    assert verdicts(works, 29) == [Verdict.INCOMPLETE]


def march(works):
    [record] = compliance(works.workspace, at(-48), at(29 * 24), Progress())
    return record.periods[0]


def test_excluding_a_day_of_a_sum_takes_it_out_of_the_load_of_that_sum(workspace):
    works = Works(workspace)
    columns = {"TKN": [4, 5, 1, 6], "Nitrate": [7, 6, 2, 5], "Flow (m3/d)": [1000] * 4}
    works.export(0, columns, every=24 * 7, dates=True, now=31 * 24)
    total = derive_sum(workspace, "TN", [works.find(name).id for name in ("TKN", "Nitrate")])
    derive_load(workspace, "Load", total.id, works.find("Flow").id)
    works.limit("Load", 10, averaging=Calendar.MONTH)
    assert (march(works).value, works.breaches) == (9, [])
    exclude_period(workspace, [total], "2025-03-17", "2025-03-17", "The bottle was the intake's", "Wei")
    works.check()
    assert (march(works).value, len(works.breaches)) == (11, 1)


def test_a_non_detect_within_a_sum_counts_as_its_detection_limit_unless_a_rule_says_otherwise(workspace):
    works = Works(workspace)
    columns = {"TKN": ["<2", 1.5, "<2", 1.3], "Nitrate": [7.6, 9.2, 7.7, 9.1]}
    works.export(0, columns, every=24 * 7, dates=True, now=31 * 24)
    derive_sum(workspace, "TN", [works.find(name).id for name in columns])
    works.limit("TN", 10, averaging=Calendar.MONTH)
    assert (march(works).value, march(works).verdict) == (pytest.approx((9.6 + 10.7 + 9.7 + 10.4) / 4), Verdict.BREACH)


@pytest.mark.parametrize(("level", "at_first"), [(9, Verdict.INCOMPLETE), (11, Verdict.BREACH)])
def test_a_month_does_not_comply_while_its_last_samples_may_be_at_the_laboratory(workspace, level, at_first):
    works = Works(workspace)
    works.export(0, {"BOD5": around(level, 4)}, every=24 * 7, dates=True, now=30 * 24)
    save_tag(workspace, replace(works.find("BOD5"), delay=pd.Timedelta(days=6)))
    works.limit("BOD5", 10, averaging=Calendar.MONTH)
    assert march(works).verdict is at_first
    works.check(36 * 24)
    assert march(works).verdict is (Verdict.BREACH if level > 10 else Verdict.COMPLIANT)
