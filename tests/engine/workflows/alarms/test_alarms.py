from dataclasses import replace

import numpy as np
import pytest

from engine.alarms.wording.alarms import describe_condition
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Side
from engine.domain.measurements.readings import make_readings
from engine.domain.watching.alarms import AlarmKind, Cause, Event, State
from engine.domain.watching.limits import Level, Limit, Priority
from engine.plant.tags import TAGS
from engine.workflows.alarms.checks import forget_source, report_source
from engine.workflows.alarms.handling import acknowledge, alarm_figures, alarm_history, journal_entries
from engine.workflows.alarms.limits import all_limits, class_scale, periods_so_far, remove_limit, set_limit
from engine.workflows.alarms.review import review_alarm
from engine.workflows.alarms.shelving import end_suppression, shelve, take_tag_out_of_service
from engine.workflows.data.derived import derive_sum
from engine.workflows.data.tags import create_tag
from engine.workflows.ingest.lab_results import store_typed_readings
from engine.workflows.plants.opening import open_plant
from tests.alarm_plant import HOUR, AlarmPlant, at

CALM = [0.7, 0.8, 0.75, 0.72]


@pytest.fixture
def plant(workspace):
    return AlarmPlant(workspace)


@pytest.fixture
def calm(plant):
    """Hours 0 to 3 are in, and TN must meet Class III."""
    plant.deliver(0, CALM)
    plant.require()
    return plant


def states(plant, cause=Cause.BREACH):
    return [alarm.state for alarm in plant.alarms if alarm.condition.cause is cause]


def acknowledge_all(plant, comment=""):
    acknowledge(plant.workspace, [alarm.id for alarm in plant.alarms], "Wei", comment)


def test_a_new_limit_floods_no_one_but_a_broken_last_reading_alarms_however_old(plant):
    plant.deliver(0, [1.2, *CALM] * 10 + [1.3], now=30_000)
    plant.require()
    assert [(alarm.state, alarm.condition.started) for alarm in plant.breaches] == [(State.UNACKNOWLEDGED, at(50))]
    assert states(plant, Cause.STALE) == [State.UNACKNOWLEDGED]
    assert sum(record.alarm.historic for record in alarm_history(plant.workspace)) == 10
    assert not plant.check()


def test_mondays_import_shows_saturdays_breach(calm):
    calm.deliver(4, [*CALM, 1.2, *CALM], now=60)
    assert states(calm) == [State.RETURNED]
    acknowledge_all(calm)
    assert not calm.alarms


def test_one_alarm_escalates_and_sounds_again_each_time_it_passes_a_class(calm):
    for hour, values in ((4, [1.2]), (5, [2.5]), (6, [1.2, 1.1, 1.7])):
        calm.deliver(hour, values)
        assert states(calm) == [State.UNACKNOWLEDGED]
        acknowledge_all(calm)
    calm.deliver(9, [1.8])
    [alarm] = calm.alarms
    assert (alarm.state, alarm.priority, alarm.condition.value) == (State.ACKNOWLEDGED, Priority.URGENT, 2.5)


def test_late_and_corrected_readings_need_acknowledging(calm):
    calm.deliver(100, CALM)
    calm.deliver(50, [1.4], now=104)
    calm.deliver(1, [1.1], now=104)
    assert sorted(alarm.condition.started for alarm in calm.breaches) == [at(1), at(50)]
    acknowledge_all(calm)
    calm.deliver(1, [1.45], now=105)
    assert states(calm) == [State.RETURNED]


def test_an_undone_import_leaves_no_phantom(calm):
    wrong = calm.deliver(4, [0.9])
    calm.forecast(4, 0.9)
    worse = calm.deliver(5, [9.0])
    assert len(calm.alarms) == 2
    calm.undo(worse)
    calm.undo(wrong)
    assert not calm.alarms
    assert Event.WITHDRAWN in [entry.event for entry in journal_entries(calm.workspace)]


def test_undoing_the_readings_that_ended_a_breach_brings_it_back(calm):
    calm.deliver(4, [1.2])
    acknowledge_all(calm)
    calm.undo(calm.deliver(5, CALM))
    assert states(calm) == [State.UNACKNOWLEDGED]


def test_undoing_the_only_import_takes_its_alarm_along(plant):
    only = plant.deliver(0, [*CALM, 1.2])
    plant.require()
    plant.undo(only)
    assert not plant.alarms


def test_a_compliant_reading_dated_in_the_future_ends_nothing(calm):
    calm.deliver(9000, CALM, now=4)
    calm.deliver(4, [1.2])
    assert states(calm) == states(calm, Cause.FUTURE) == [State.UNACKNOWLEDGED]
    calm.deliver(5, CALM)
    assert states(calm) == [State.RETURNED]


def test_with_the_clock_set_back_breaches_still_alarm_and_shelves_end(calm):
    calm.deliver(4, [1.2])
    shelve(calm.workspace, [calm.alarms[0].id], 8 * HOUR, "Wei")
    calm.deliver(5, [*CALM, 1.3], now=-9000)
    assert states(calm) == [State.UNACKNOWLEDGED] * 2
    calm.check(10)
    assert sorted(states(calm)) == [State.RETURNED, State.UNACKNOWLEDGED]


def test_readings_out_of_order_have_every_breach_reported_once(calm):
    random = np.random.default_rng(0)
    values = (0.85 + 0.4 * np.sin(np.arange(96) / 3) + random.normal(0, 0.1, 96)).round(2)
    for first in random.permutation(np.arange(0, 96, 16)):
        calm.deliver(4 + int(first), values[first : first + 16], now=100)
        spans = [
            (each.condition.started, each.condition.ended or at(999)) for each in calm.breaches if not each.withdrawn
        ]
        for hour in first + np.flatnonzero(values[first : first + 16] > 1):
            assert sum(start <= at(4 + hour) < end for start, end in spans) == 1


def test_a_warning_comes_true_and_is_reviewed_as_it_was(calm):
    calm.forecast(3, 0.29)
    assert not calm.alarms
    calm.forecast(3, 0.8)
    [warning] = calm.alarms
    assert (warning.kind, warning.priority, warning.condition.probability) == (AlarmKind.FORECAST, Priority.MEDIUM, 0.8)
    calm.forecast(3, 0.25)
    assert states(calm, Cause.FORECAST) == [State.UNACKNOWLEDGED]
    calm.deliver(3, [0.9, 0.95, 1.2])
    assert (states(calm), states(calm, Cause.FORECAST)) == ([State.UNACKNOWLEDGED], [State.RETURNED])

    review = review_alarm(calm.workspace, warning.id)
    assert review.forecast.risks[0].probability == 0.8
    assert review.trends.then.readings.values.tolist() == CALM
    assert review.trends.since.readings.values.tolist() == [*CALM[:3], 0.9, 0.95, 1.2]
    assert review.outcome == "It came true at 2025-03-03 05:00, and reached 1.2 mg/L."


def test_a_warning_that_escalates_still_counts_down_to_the_plants_own_limit(calm):
    calm.forecast(3, 0.95, 0.6, likely_times=(at(5), at(7)))
    [warning] = calm.alarms
    assert describe_condition(warning.condition, at(4)) == (
        "TN is forecast (95 %) to rise above 1 mg/L (Class III) by 2025-03-03 07:00. "
        "The likeliest time is about 2025-03-03 05:00, in 1 h. It may also pass 1.5 mg/L (Class IV)."
    )
    calm.deliver(4, [0.95, 1.2])
    assert review_alarm(calm.workspace, warning.id).outcome.startswith("It came true at 2025-03-03 05:00")


def test_during_a_breach_only_the_next_class_is_warned_of(calm):
    calm.deliver(4, [1.2])
    calm.forecast(4, 1.0, 0.1)
    assert not states(calm, Cause.FORECAST)
    calm.forecast(4, 1.0, 0.7)
    assert [alarm.condition.level for alarm in calm.alarms if alarm.kind is AlarmKind.FORECAST] == [1]


def test_a_forecast_that_the_readings_have_overtaken_warns_of_nothing(calm):
    calm.deliver(4, [1.2])
    calm.forecast(4, 1.0)
    calm.deliver(5, CALM[:2])
    assert [alarm.kind for alarm in calm.alarms] == [AlarmKind.MEASURED]


def test_a_forecast_wholly_in_the_past_sounds_nothing_but_a_fresh_estimate_does(calm):
    calm.set_clock(8)
    calm.forecast(3, 0.9)
    assert not calm.alarms
    calm.forecast(8, 0.9, estimate=True)
    assert states(calm, Cause.ESTIMATE) == [State.UNACKNOWLEDGED]


def test_a_shelf_holds_back_recurrences_and_then_ends_by_itself(calm):
    calm.deliver(4, [1.2])
    acknowledge_all(calm)
    shelve(calm.workspace, [calm.alarms[0].id], 8 * HOUR, "Wei", "Analyser being checked")
    calm.deliver(5, [*CALM, 1.3])
    assert states(calm) == [State.SHELVED]
    assert calm.check(13)
    assert states(calm) == [State.UNACKNOWLEDGED]


def test_out_of_service_lasts_until_it_is_ended(calm):
    take_tag_out_of_service(calm.workspace, calm.tag.id, "Wei")
    calm.deliver(4, [1.2], now=9000)
    assert states(calm) == [State.OUT_OF_SERVICE]
    end_suppression(calm.workspace, calm.alarms[0].suppression.target, "Wei")
    assert states(calm) == [State.UNACKNOWLEDGED]


def test_a_quiet_folder_raises_one_alarm_and_a_lost_one_takes_its_place(calm):
    for hour in range(4, 8):
        calm.deliver(hour, [CALM[hour % 4]], folder="share")
    assert not calm.check(8.5)
    calm.check(10)
    assert [alarm.condition.cause for alarm in calm.alarms] == [Cause.STALE]
    acknowledge_all(calm)
    assert report_source(calm.workspace, "share", reachable=False)
    calm.check()
    assert [alarm.condition.cause for alarm in calm.alarms] == [Cause.LOST_FOLDER]
    forget_source(calm.workspace, "share")
    calm.check()
    assert not any(alarm.active for alarm in calm.alarms)


def test_after_the_pc_has_slept_its_source_is_overdue_its_warning_is_over_and_a_missed_breach_sounds(calm):
    for hour in range(4, 8):
        calm.deliver(hour, [CALM[hour % 4]], folder="share")
    calm.forecast(7, 0.9)
    assert [alarm.condition.cause for alarm in calm.alarms if alarm.active] == [Cause.FORECAST]
    calm.check(20)
    assert [alarm.condition.cause for alarm in calm.alarms if alarm.active] == [Cause.STALE]
    calm.deliver(8, [*CALM, 1.2, *CALM, *CALM], folder="share")
    assert states(calm) == [State.RETURNED]


def test_an_averaged_limit_alarms_when_the_day_is_over(plant):
    plant.deliver(0, [12, 13] * 12)
    plant.require("1A")
    plant.deliver(24, [17, 19] * 3)
    [today] = periods_so_far(plant.workspace, plant.tag)
    assert (plant.breaches, today.value, today.rest_must_average) == ([], 18, pytest.approx(14))
    plant.check(49)
    assert not plant.breaches
    plant.check(80)
    assert [alarm.condition.doubtful for alarm in plant.breaches] == [True]
    plant.deliver(30, [9, 10] * 9, now=81)
    assert [(alarm.state, alarm.withdrawn) for alarm in plant.breaches] == [(State.RETURNED, True)]


def test_a_changed_unit_converts_the_limit_or_raises_a_fault(calm):
    TAGS.put(calm.workspace.plant, calm.tag.id, replace(calm.tag, unit="g/L"))
    calm.check()
    assert [alarm.condition.limit.value for alarm in calm.alarms] == [0.001]
    TAGS.put(calm.workspace.plant, calm.tag.id, replace(calm.tag, unit="%"))
    calm.check()
    assert states(calm, Cause.WRONG_UNIT) == [State.UNACKNOWLEDGED]


def test_a_sum_alarms_even_when_one_of_its_parts_has_since_stopped(plant):
    plant.deliver(0, CALM)
    nitrite = create_tag(plant.workspace, "Nitrite (mg/L)")
    store_typed_readings(plant.workspace, nitrite, make_readings([at(hour) for hour in range(4)], [0.1, 0.2, 0.1, 0.6]))
    plant.deliver(500, CALM)
    total = derive_sum(plant.workspace, "Sum", [plant.tag.id, nitrite.id])
    set_limit(plant.workspace, Limit(total.id, Side.ABOVE, (Level(1.2),)))
    plant.check()
    assert [alarm.condition.cause for alarm in plant.alarms] == [Cause.BREACH, Cause.STALE]


def test_changes_to_limits_are_journalled_and_a_new_note_keeps_the_alarm(plant):
    plant.deliver(0, [*CALM, 1.2])
    assert class_scale(plant.workspace, plant.tag) is None
    limit = plant.require()
    set_limit(plant.workspace, replace(limit, note="Call the chemist"), "Wei")
    assert [(alarm.id, alarm.condition.limit.note) for alarm in plant.alarms] == [(1, "Call the chemist")]
    looser = plant.require("IV", id=limit.id)
    assert not plant.alarms
    remove_limit(plant.workspace, looser.id, "Wei")
    assert not all_limits(plant.workspace)
    assert [entry.event for entry in journal_entries(plant.workspace)] == [
        *(Event.LIMIT_SET, Event.RAISED, Event.LIMIT_CHANGED),
        *(Event.RETIRED, Event.LIMIT_CHANGED, Event.LIMIT_REMOVED),
    ]


def test_an_unusable_limit_is_refused(calm):
    for settings in (
        {"unit": "%"},
        {"deadband": 2.0},
        {"warn_probability": 0},
        {"averaging": 7 * HOUR},
        {"levels": ()},
    ):
        with pytest.raises(ClearwellError):
            calm.require(**settings)


def test_an_acknowledgement_needs_a_name_is_timed_and_survives_a_restart(calm):
    calm.deliver(4, [1.2])
    with pytest.raises(ClearwellError, match="name"):
        acknowledge(calm.workspace, [calm.alarms[0].id], " ")
    calm.set_clock(4.6)
    acknowledge_all(calm, "Dosing raised")
    calm.workspace.close()
    with open_plant(calm.workspace.plant.path) as reopened:
        [record] = alarm_history(reopened)
        figures = alarm_figures(reopened)
    assert (record.alarm.state, record.remarks) == (State.ACKNOWLEDGED, "Wei: Dosing raised")
    assert (figures.count, figures.standing) == (1, (record.alarm,))
    assert figures.median_to_acknowledge.round("5min") == HOUR / 2
