"""Each limit is ok, in breach or unknown, and an unknown that lasts is one data fault."""

import numpy as np
import pandas as pd
import pytest

from engine.alarms.wording.names import describe_state
from engine.domain.errors import NeedsAnswerError
from engine.domain.forecasts import Side
from engine.domain.progress import Progress
from engine.domain.watching.alarms import AlarmKind, Cause, State, Status
from engine.domain.watching.limits import ColdWater, Level, Limit
from engine.workflows.alarms import check_state, checks, tag_checks
from engine.workflows.alarms.handling import acknowledge, alarm_history, alarm_summary, limit_statuses
from engine.workflows.alarms.limits import periods_so_far, set_limit, stop_watching
from engine.workflows.alarms.shelving import shelve, take_out_of_service
from engine.workflows.data.derived import derive_sum
from engine.workflows.data.exclusions import exclude_period
from engine.workflows.data.merges import merge_tags
from engine.workflows.data.watches import find_tag, list_watches
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.forecasts.updates import any_model_is_due, refit_models
from engine.workflows.ingest.importing import ImportOptions, import_files
from engine.workflows.ingest.lab_results import enter_result
from tests.alarm_plant import HOUR, AlarmPlant, at
from tests.engine.alarms.made import noisy

DAY = 24 * HOUR


class Works(AlarmPlant):
    def export(self, first_hour, columns, every=1, dates=False, now=None):
        """Import columns of cells, by hand and just after the last of them, and check the alarms."""
        table = pd.DataFrame({name if "(" in name else f"{name} (mg/L)": cells for name, cells in columns.items()})
        hours = first_hour + every * np.arange(len(table))
        table.index = pd.Index([f"{at(hour):%Y-%m-%d}" + f" {at(hour):%H:%M}" * (not dates) for hour in hours])
        self.set_clock(now or hours[-1] + (32 if dates else 0.1))
        path = self.workspace.plant.path.with_name("export.csv")
        table.rename_axis("Date" if dates else "Time").to_csv(path)
        try:
            import_files(self.workspace, [path], ImportOptions(), Progress())
        finally:
            self.check()

    def limit(self, name, value, side=Side.ABOVE, **settings):
        set_limit(self.workspace, Limit(self.find(name).id, side, (Level(value),), **settings), "Wei")
        self.check()

    def find(self, name):
        return find_tag(self.workspace, name)

    def acknowledge(self):
        acknowledge(self.workspace, [alarm.id for alarm in self.alarms], "Wei")

    @property
    def statuses(self):
        return [each.status for each in limit_statuses(self.workspace)]

    @property
    def sounding(self):
        return [alarm.condition.cause for alarm in self.alarms if alarm.needs_acknowledging]


@pytest.fixture
def works(workspace):
    return Works(workspace)


@pytest.fixture
def three(works):
    """Three days of TN, NH3-N and COD, each with a limit that it meets."""
    works.export(0, {"TN": noisy([10] * 72), "NH3-N": noisy([2] * 72, 1), "COD": noisy([30] * 72, 2)})
    for name, value in (("TN", 15), ("NH3-N", 5), ("COD", 50)):
        works.limit(name, value)
    assert (works.statuses, works.alarms) == ([Status.OK] * 3, [])
    return works


def going_on(count, **changed):
    columns = {"TN": noisy([10] * count, 3), "NH3-N": noisy([2] * count, 4), "COD": noisy([30] * count, 5)}
    return columns | {name.replace("_", "-"): cells for name, cells in changed.items()}


@pytest.mark.parametrize(
    ("cell", "cause"),
    [(0, Cause.ZERO), (2.5, Cause.FLAT), (">3", Cause.INCONCLUSIVE), (-50, Cause.IMPOSSIBLE), ("Bad", Cause.STALE)],
)
def test_what_shows_nothing_is_unknown_and_one_fault_until_a_sound_reading_comes(three, cell, cause):
    three.export(72, going_on(12, NH3_N=[cell] * 12))
    assert (three.statuses, three.sounding) == ([Status.OK, Status.UNKNOWN, Status.OK], [cause])
    assert not alarm_summary(three.workspace).all_is_well
    three.acknowledge()
    three.export(84, going_on(12, NH3_N=[cell] * 12))
    assert not three.sounding
    three.export(96, going_on(3))
    assert (three.alarms, alarm_summary(three.workspace).all_is_well) == ([], True)


@pytest.mark.parametrize("cell", [0, 2.5, ">3", "Bad"])
def test_a_blind_spell_that_is_over_when_its_file_comes_still_sounds_once(three, cell):
    three.export(72, going_on(48, NH3_N=[*noisy([2] * 6), *[cell] * 12] * 2 + list(noisy([2] * 12))))
    [alarm] = three.alarms
    assert (alarm.kind, alarm.state, alarm.condition.occasions) == (AlarmKind.FAULT, State.RETURNED, 2)
    three.acknowledge()
    three.export(120, going_on(3))
    assert not three.alarms


def test_one_doubtful_reading_is_unknown_but_no_fault(three):
    three.export(72, going_on(1, TN=[0]))
    assert (three.statuses[0], three.alarms) == (Status.UNKNOWN, [])


@pytest.mark.parametrize("name", ["NH3-N", "COD", "Turbidity (NTU)", "Iron"])
def test_a_tag_that_sinks_to_zero_and_stays_there_is_a_fault_for_as_long_as_it_does(works, name):
    works.export(0, {name: [*np.random.default_rng(0).uniform(0.01, 0.5, 200).round(3), *[0] * 48]})
    works.limit(name, 5)
    assert works.sounding == [Cause.ZERO]
    works.export(248, {name: [0] * 24 * 120})
    works.export(248 + 24 * 120, {name: [0] * 24})
    assert (works.statuses, [alarm.active for alarm in works.alarms]) == ([Status.UNKNOWN], [True])


def test_ammonia_that_rests_at_zero_every_night_is_sound(works):
    nights = np.maximum(np.sin(np.arange(24 * 20) * np.pi / 12) + 0.3, 0) * noisy([1] * 24 * 20)
    works.export(0, {"NH3-N": nights[:240].round(3)})
    works.limit("NH3-N", 5)
    works.export(240, {"NH3-N": nights[240:-5].round(3)})
    assert (works.statuses, works.alarms) == ([Status.OK], [])


def test_a_laboratorys_results_may_rest_at_their_detection_limit(works):
    works.export(0, {"NH3-N": [*noisy([0.2] * 30).round(4), *[0.025] * 30]}, every=24, dates=True)
    works.limit("NH3-N", 1)
    assert (works.statuses, works.alarms) == ([Status.OK], [])


@pytest.mark.parametrize("cell", [0, "Bad"])
def test_tags_that_fail_together_are_one_alarm_and_go_out_of_service_together(three, cell):
    three.export(72, {"Flow (m3/h)": noisy([500] * 12), **going_on(12, TN=[cell] * 12, NH3_N=[cell] * 12)})
    [alarm] = three.alarms
    assert alarm.condition.subject == "TN, NH3-N"
    take_out_of_service(three.workspace, [alarm.id], "Wei")
    three.check()
    assert not three.sounding


def test_a_source_that_stops_is_one_alarm_and_leaves_every_limit_unknown(three):
    for day in range(3, 8):
        three.export(24 * day, going_on(24))
    three.check(24 * 9.5)
    assert (three.statuses, three.alarms) == ([Status.OK] * 3, [])
    three.check(24 * 11)
    assert (three.statuses, three.sounding) == ([Status.UNKNOWN] * 3, [Cause.STALE])


def test_a_renamed_column_is_one_fault_and_its_hidden_breach_sounds_on_merging(three):
    for day in range(3, 7):
        three.export(24 * day, going_on(24))
    for day, level in enumerate((10, 19, 10, 10), 7):
        columns = going_on(24)
        three.export(24 * day, {"Total N": noisy([level] * 24)} | {name: columns[name] for name in ("NH3-N", "COD")})
        assert (three.statuses[0], three.sounding) == (Status.UNKNOWN, [Cause.STALE])
    three.acknowledge()
    merge_tags(three.workspace, three.find("Total N").id, three.find("TN (mg/L)").id, "Wei")
    three.check()
    assert (three.statuses, three.sounding) == ([Status.OK] * 3, [Cause.BREACH])


@pytest.mark.parametrize(("every_days", "on_time", "overdue"), [(7, 12, 17), (30, 40, 65), (91, 120, 190)])
def test_a_sample_is_recent_for_as_long_as_its_own_rhythm_says(works, every_days, on_time, overdue):
    works.export(0, {"TP": [0.2, 0.3, 0.25, 0.22, 0.31]}, every=24 * every_days, dates=True)
    works.limit("TP", 0.5)
    works.check(24 * (4 * every_days + on_time))
    assert (works.statuses, works.alarms) == ([Status.OK], [])
    works.check(24 * (4 * every_days + overdue))
    assert (works.statuses, works.sounding) == ([Status.UNKNOWN], [Cause.STALE])


@pytest.mark.parametrize("averaging", [None, DAY])
def test_each_result_in_breach_sounds_but_years_of_them_ask_for_one_acknowledgement(works, averaging):
    works.export(0, {"TN": noisy([11, 18] * 500)}, every=24, dates=True)
    works.limit("TN", 15, averaging=averaging)
    assert works.sounding == [Cause.BREACH]
    works.acknowledge()
    works.export(24_000, {"TN": [17, 28]}, every=24, dates=True)
    assert sorted(alarm.condition.value for alarm in works.alarms) == [17, 28]
    works.export(-24_000, {"TN": noisy([11, 18] * 500)}, every=24, dates=True, now=24_060)
    assert len(works.alarms) == 22


def test_a_corrected_result_keeps_its_alarm_until_it_is_acknowledged_and_a_worse_one_sounds_again(works):
    works.export(0, {"TN": [11, 12, 10, 16]}, every=24, dates=True)
    works.limit("TN", 15)
    works.acknowledge()
    works.export(0, {"TN": [11, 12, 10, 26]}, every=24, dates=True)
    assert works.sounding == [Cause.BREACH]
    works.export(0, {"TN": [11, 12, 10, 12.6]}, every=24, dates=True)
    assert (works.statuses, list(map(describe_state, works.alarms))) == (
        [Status.OK],
        ["Returned, unacknowledged (corrected)"],
    )
    works.acknowledge()
    assert [describe_state(record.alarm) for record in alarm_history(works.workspace)] == ["Withdrawn"]


def test_a_real_breach_sounds_after_a_dead_probes_doubtful_one_was_acknowledged(works):
    works.export(0, {"DO": [*noisy([6] * 48), 0, 0, 0, 0]})
    works.limit("DO", 2, Side.BELOW)
    works.acknowledge()
    works.export(52, {"DO": [1.4, 1.3]})
    assert works.sounding == [Cause.BREACH]


def test_excluding_a_calibration_leaves_the_day_in_breach(works):
    works.export(0, {"TN": [*noisy([15.99] * 10), 0.5, 0.4, 0.6, *noisy([15.99] * 11)]})
    exclude_period(works.workspace, [works.tag], "2025-03-03 10:00", "2025-03-03 12:00", "Calibration", by="Wei")
    works.limit("TN", 15, averaging=DAY)
    [day] = periods_so_far(works.workspace, works.tag)
    assert (works.statuses, day.value) == ([Status.BREACH], pytest.approx(15.99, abs=0.03))


def test_a_day_that_many_short_losses_leave_without_a_verdict_is_a_fault(works):
    works.export(0, {"TN": noisy([12] * 72)})
    works.limit("TN", 15, averaging=DAY)
    works.export(72, {"TN": noisy([12, 0] * 12 + [12] * 12)})
    assert works.sounding == [Cause.INCOMPLETE]


def test_today_is_warned_of_while_yesterdays_breach_stands(works):
    works.export(0, {"TN": noisy([18] * 40)})
    works.limit("TN", 15, averaging=DAY)
    works.forecast(39, 0.99)
    assert sorted(works.sounding) == [Cause.BREACH, Cause.FORECAST]


@pytest.fixture
def cold(works):
    """Ammonia at 7 mg/L in water at 9 °C, where its limit eases from 5 to 8."""
    works.export(0, {"NH3-N": noisy([7] * 72), "Water temp (°C)": noisy([9] * 72)})
    works.limit("NH3-N", 5, cold_water=ColdWater(8, 12, works.find("Water temp").id))
    return works


def test_a_cold_water_limit_follows_its_temperature_through_a_merge(cold):
    cold.export(72, {"NH3-N": noisy([7] * 24), "Temperature (°C)": noisy([9] * 24)})
    merge_tags(cold.workspace, cold.find("Temperature").id, cold.find("Water temp").id, "Wei")
    cold.export(96, {"NH3-N": noisy([7] * 96), "Temperature (°C)": noisy([9] * 96)})
    assert (cold.statuses, cold.alarms) == ([Status.OK], [])


def test_a_frozen_thermometer_eases_no_limit(cold):
    cold.export(72, {"NH3-N": noisy([7] * 72), "Water temp (°C)": [9.0] * 72})
    assert cold.statuses == [Status.BREACH]


def test_readings_that_wait_on_a_question_leave_only_their_own_limit_unknown(three):
    with pytest.raises(NeedsAnswerError):
        three.export(60, {"TN": noisy([19] * 14)})
    assert (three.statuses, three.sounding) == ([Status.UNKNOWN, Status.OK, Status.OK], [Cause.HELD_FILE])


def test_a_logger_that_keeps_hours_does_not_stretch_its_last_reading_over_the_night(works):
    days = [[10] * 10] * 12 + [[20] * 9 + [9]] + [[10] * 10] * 2
    works.export(0, {"TN": np.concatenate([[np.nan] * 8 + list(noisy(day)) + [np.nan] * 6 for day in days])})
    works.limit("TN", 15, averaging=DAY)
    [day] = [record.alarm.condition for record in alarm_history(works.workspace)]
    assert (day.started, day.value) == (at(12 * 24), pytest.approx(18.9, abs=0.5))


def test_a_day_that_is_exported_each_evening_waits_for_its_night(works):
    day = [17] * 18 + [7] * 6
    works.export(0, {"TN": noisy(day * 2 + day[:18])})
    works.limit("TN", 15, averaging=DAY)
    works.check(24 * 3 + 1)
    works.export(24 * 2 + 18, {"TN": noisy(day[18:] + day[:18])})
    assert not works.breaches


@pytest.mark.parametrize("settings", [{"averaging": DAY}, {"on_delay": 3 * HOUR}])
def test_a_typed_result_is_a_sample_even_amid_an_online_signal(works, settings):
    works.export(0, {"TN": noisy([10] * 72)})
    works.limit("TN", 15, **settings)
    enter_result(works.workspace, works.tag.id, "2025-03-04 09:07", "25")
    works.check()
    assert [alarm.condition.value for alarm in works.alarms] == [25]


def test_each_daily_result_that_a_control_system_repeats_is_an_alarm(works):
    works.export(0, {"TN": np.repeat([10.2, 9.1, 11.4, 10.8, 9.7, 10.1, 11.9, 10.5, 16], 24)})
    works.limit("TN", 15)
    works.acknowledge()
    works.export(9 * 24, {"TN": [28] * 3})
    assert works.sounding == [Cause.BREACH]


@pytest.mark.parametrize(
    ("name", "limit", "dead"),
    [
        ("TP", 20, np.linspace(-0.5, -0.6, 30) * 10),
        ("TN", 15, [10.2, 10.21, 10.21] * 20),
        ("TN", 15, np.linspace(0.02, 0.03, 30)),
        ("COD", 50, [6] * 12),
    ],
    ids=["negative", "flickering", "a trace above zero", "stuck below its range"],
)
def test_a_dead_instrument_is_a_fault_whatever_it_shows(works, name, limit, dead):
    scale = 0.02 if name == "TP" else 1  # within the offset that cleaning allows any concentration
    works.export(0, {name: (scale * noisy([10] * 100)).round(5)})
    works.limit(name, scale * limit)
    works.export(100, {name: scale * np.array(dead)})
    assert (works.statuses, [alarm.kind for alarm in works.alarms]) == ([Status.UNKNOWN], [AlarmKind.FAULT])


def test_excluded_results_leave_a_mean_unknown(works):
    works.export(0, {"TN": [11, 12, 10]}, every=24, dates=True)
    works.limit("TN", 15, averaging=DAY)
    exclude_period(works.workspace, [works.tag], "2025-03-05 12:00", "2025-04-01 00:00", "Repairs", by="Wei")
    works.export(72, {"TN": [22, 25, 30]}, every=24, dates=True)
    assert (works.statuses, works.sounding) == ([Status.UNKNOWN], [Cause.EXCLUDED])


@pytest.mark.parametrize(
    ("kjeldahl", "nitrate", "status"), [(25, np.nan, Status.BREACH), ("<10", 9, Status.UNKNOWN), ("<1", 9, Status.OK)]
)
def test_a_sum_shows_only_what_its_parts_do(works, kjeldahl, nitrate, status):
    works.export(0, {"TKN": [2, 2.2, kjeldahl], "NO3-N": [8, 7.5, nitrate]}, every=24, dates=True)
    derive_sum(works.workspace, "TN", [works.find("TKN").id, works.find("NO3-N").id])
    works.limit("TN", 15)
    assert works.statuses == [status]


def test_a_dated_part_is_added_to_the_daily_mean_of_an_online_one(works):
    works.export(0, {"NO3-N": noisy([8] * 26 + [20] * 22)})
    works.export(0, {"TKN": [2, 2.2]}, every=24, dates=True)
    derive_sum(works.workspace, "TN", [works.find("TKN").id, works.find("NO3-N").id])
    works.limit("TN", 15, averaging=DAY)
    assert [alarm.condition.value for alarm in works.breaches] == [pytest.approx(21.2, abs=0.05)]


def test_a_dated_result_goes_by_its_days_mean_temperature(works):
    works.export(0, {"Water temp (°C)": 13.5 - 2 * np.cos(np.arange(48) * np.pi / 12)})
    works.export(0, {"NH3-N": [3, 7]}, every=24, dates=True)
    works.limit("NH3-N", 5, cold_water=ColdWater(8, 12, works.find("Water temp").id))
    assert works.statuses == [Status.BREACH]


def failing_for(name, original, tag_of):
    def fail(self, *arguments):
        if tag_of(self) == name:
            raise ZeroDivisionError
        return original(self, *arguments)

    return fail


def test_one_tags_failed_check_is_a_standing_fault_and_stops_no_other(three, monkeypatch):
    with monkeypatch.context() as patch:
        read = failing_for("TN", tag_checks.TagCheck.read, lambda check: check._tag.name)
        patch.setattr(tag_checks.TagCheck, "read", read)
        three.export(72, going_on(6, TN=noisy([19, 19, 10, 10, 10, 10]), COD=noisy([70] * 6)))
        three.check()
        assert three.statuses == [Status.UNKNOWN, Status.OK, Status.BREACH]
        assert sorted(three.sounding) == [Cause.BREACH, Cause.CHECK_FAILED]
        three.acknowledge()
    three.check()
    assert (three.statuses[0], three.sounding) == (Status.OK, [Cause.BREACH])


def test_one_tags_failed_forecast_is_a_standing_fault_and_stops_no_other(three, monkeypatch):
    tried = []
    monkeypatch.setattr(Forecaster, "forecast", lambda model, _: tried.append(model._watch.tag_id))
    with monkeypatch.context() as patch:
        patch.setattr(Forecaster, "forecast", failing_for(three.tag.id, Forecaster.forecast, lambda m: m._watch.tag_id))
        refit_models(three.workspace, Progress())
        assert any_model_is_due(three.workspace, Progress())
    three.check()
    assert (len(tried), three.sounding) == (2, [Cause.FORECAST_FAILED])
    assert three.statuses == [Status.UNKNOWN, Status.OK, Status.OK]
    refit_models(three.workspace, Progress())
    three.check()
    assert three.statuses == [Status.OK] * 3


def test_when_the_whole_check_fails_nothing_is_ok_and_the_journal_says_so_afterwards(three, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(checks, "DataFaults", None)
        with pytest.raises(TypeError):
            three.check()
        assert three.statuses == [Status.UNKNOWN] * 3
    three.check()
    assert (three.statuses, three.sounding) == ([Status.OK] * 3, [Cause.CHECKS_STOPPED])


def test_a_status_lapses_when_no_check_renews_it(three, monkeypatch):
    monkeypatch.setattr(check_state, "STALLED_SECONDS", -1)
    assert three.statuses == [Status.UNKNOWN] * 3


def test_a_reading_beyond_the_limit_is_not_ok_while_its_on_delay_runs(works):
    works.export(0, {"TN": noisy([10] * 20 + [19])})
    works.limit("TN", 15, on_delay=3 * HOUR)
    assert (works.statuses, works.alarms) == ([Status.BREACH], [])


def test_a_tag_is_watched_for_as_long_as_it_has_a_limit(three):
    assert [tag.name for tag, _ in list_watches(three.workspace)] == ["TN", "NH3-N", "COD"]
    stop_watching(three.workspace, three.tag.id, "Wei")
    assert (len(list_watches(three.workspace)), len(three.statuses)) == (2, 2)


@pytest.mark.parametrize("word", ["TNTC", "多不可计"])
def test_a_count_too_high_to_make_is_never_fine(works, word):
    works.export(0, {"E. coli (CFU/100mL)": [10, 22, 8, 30, 14, 9, 12]}, every=24, dates=True)
    works.limit("E. coli", 200)
    works.export(7 * 24, {"E. coli (CFU/100mL)": [15, word]}, every=24, dates=True)
    assert works.statuses == [Status.UNKNOWN]
    assert len(works.sounding) == 1


@pytest.mark.parametrize("cell", ["~18", "ca. 18", "约18", "≥18".encode().decode("cp1252")])
def test_a_breach_behind_an_unknown_sign_sounds(works, cell):
    works.export(0, {"TN": [10, 12, 9, 11, 10.5, 9.5, 12]}, every=24, dates=True)
    works.limit("TN", 15)
    works.export(7 * 24, {"TN": [11, cell]}, every=24, dates=True)
    assert works.statuses == [Status.BREACH]
    assert works.sounding


def test_a_file_that_comes_out_of_order_does_not_hide_that_a_tag_has_stopped(three):
    three.export(84, going_on(12, COD=[""] * 12))
    three.export(72, going_on(3), now=95.2)
    assert three.statuses == [Status.OK, Status.OK, Status.UNKNOWN]


def test_a_file_that_comes_out_of_order_does_not_hide_that_a_column_was_renamed(three):
    renamed = going_on(12)
    renamed["COD new"] = renamed.pop("COD")
    three.export(84, renamed)
    three.export(72, going_on(12), now=95.1)
    assert three.statuses == [Status.OK, Status.OK, Status.UNKNOWN]


def test_a_gap_sounds_though_another_source_has_long_been_overdue(works):
    for day in range(3):
        works.import_csv(f"Date,Colour\n{at(24 * day):%Y-%m-%d},{day + 3}", now=24 * day + 30)
    works.export(200, {"TN": noisy([10] * 48)})
    works.limit("TN", 15)
    assert works.sounding == [Cause.STALE]
    works.acknowledge()
    works.export(258, {"TN": noisy([10] * 4, 1)})
    assert [alarm.condition.subject for alarm in works.alarms if alarm.needs_acknowledging] == ["TN"]


def test_a_shelved_fault_hides_no_other_tags_but_a_shared_one_is_shelved_whole(three):
    three.export(72, going_on(6, TN=[0] * 6))
    shelve(three.workspace, [three.alarms[0].id], 7 * DAY, "Wei")
    three.export(78, going_on(6))
    three.export(84, {name: [0] * 6 for name in ("TN", "NH3-N", "COD")})
    [heard] = [alarm for alarm in three.alarms if alarm.needs_acknowledging]
    assert heard.condition.subject == "NH3-N, COD"
    shelve(three.workspace, [heard.id], DAY, "Wei")
    three.check()
    assert three.sounding == []


def test_a_second_tags_failed_check_sounds_though_the_firsts_was_acknowledged(three, monkeypatch):
    failing, read = {"TN"}, tag_checks.TagCheck.read
    monkeypatch.setattr(
        tag_checks.TagCheck, "read", lambda own, state: (own._tag.name in failing and 1 / 0) or read(own, state)
    )
    three.check()
    three.acknowledge()
    failing.add("COD")
    three.check(75)
    assert three.sounding == [Cause.CHECK_FAILED]


@pytest.mark.parametrize("is_asked_meanwhile", [True, False])
def test_an_on_delay_runs_while_a_historian_that_logs_only_changes_is_quiet(works, is_asked_meanwhile):
    def log(minutes, values):
        rows = (
            f"{at(minute / 60).round('s'):%Y-%m-%d %H:%M},{value}"
            for minute, value in zip(minutes, values, strict=True)
        )
        works.import_csv("\n".join(["Time,TN (mg/L)", *rows]), now=minutes[-1] / 60 + 0.01)
        works.check()

    minutes = np.cumsum(np.random.default_rng(0).choice([1, 2, 3, 5, 10, 40, 120, 200], 150))
    log(minutes, noisy([9.9] * 150))
    works.limit("TN", 10, on_delay=pd.Timedelta("10min"))
    log([minutes[-1] + 5], [10.1])
    assert works.breaches == []
    if is_asked_meanwhile:
        works.check(minutes[-1] / 60 + 1)
    else:
        log([minutes[-1] + 180], [9.9])
    assert [alarm.condition.value for alarm in works.breaches] == [10.1]
