"""Passing over routine readings changes nothing that matters, as against judging every reading in full."""

import numpy as np
import pytest

from engine.alarms.routine import FULL_CHECK_EVERY
from engine.domain.forecasts import Side
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Cause, Status
from engine.domain.watching.limits import Level, Limit
from engine.workflows.alarms.handling import limit_statuses
from engine.workflows.alarms.limits import set_limit
from engine.workflows.ingest.importing import ImportOptions, import_files
from tests.alarm_plant import MONDAY, AlarmPlant, at
from tests.engine.alarms.made import DAY, MINUTE

START = 601  # the minute, chosen so that no regular full check falls in the next two


class Minutes(AlarmPlant):
    """TN is logged each minute, between 9 and 11."""

    def log(self, first, values):
        self.set_clock((first + len(values) - 0.9) / 60)
        rows = (f"{at(minute / 60).round('s'):%Y-%m-%d %H:%M},{each}" for minute, each in enumerate(values, first))
        path = self.workspace.plant.path.with_name("log.csv")
        path.write_text("\n".join(["Time,TN (mg/L)", *rows]))
        import_files(self.workspace, [path], ImportOptions(folder="scada"), Progress())
        self.check()

    @property
    def last_full_check(self):
        return self.workspace.checks.states[self.tag.id].read_at

    @property
    def statuses(self):
        return [each.status for each in limit_statuses(self.workspace)]


@pytest.fixture
def plant(workspace):
    plant = Minutes(workspace)
    wave = 10 + np.sin(np.arange(START) / 20) + np.random.default_rng(0).normal(0, 0.02, START)
    plant.log(0, wave.round(3))
    for side, level in ((Side.ABOVE, 10.8), (Side.BELOW, 5)):
        set_limit(workspace, Limit(plant.tag.id, side, (Level(level),)))
    plant.check()
    return plant


def test_routine_readings_are_shown_at_once_and_judged_in_full_within_minutes(plant):
    full_checks = set()
    for minute in range(START, START + 11):
        plant.log(minute, [value := round(9.1 + (minute - START) / 50, 2)])
        assert f"was {value:g} mg/L" in limit_statuses(plant.workspace)[0].reason
        assert plant.workspace.clock.now() - plant.last_full_check <= FULL_CHECK_EVERY
        full_checks.add(plant.last_full_check)
    assert len(full_checks) <= 4
    assert plant.statuses == [Status.OK] * 2


@pytest.mark.parametrize(("reading", "is_breach"), [(10.81, True), (4, True), (">9.5", False), (8, False), (0, True)])
def test_any_other_reading_is_judged_at_once(plant, reading, is_breach):
    plant.log(START, [9.1])
    assert plant.last_full_check < at(START / 60)
    plant.log(START + 1, [reading])
    assert plant.last_full_check > at((START + 1) / 60)
    assert (Status.BREACH in plant.statuses) is is_breach


@pytest.mark.parametrize("first", [START + 1, START])
def test_a_breach_behind_a_routine_reading_sounds_at_once_even_as_a_correction(plant, first):
    plant.log(START, [9.1])
    plant.log(first, [12, 9.12])
    assert [alarm.condition.value for alarm in plant.breaches] == [12]


def test_silence_after_routine_readings_is_still_heard(plant):
    plant.log(START, [9.1])
    plant.check(START / 60 + 72)
    assert Cause.STALE in [alarm.condition.cause for alarm in plant.alarms]
    assert plant.statuses == [Status.UNKNOWN] * 2


def test_a_reading_that_ends_an_alarm_is_not_passed_over(plant):
    plant.log(START, [11, *(9.1 + np.arange(15) / 100).round(2)])
    assert plant.statuses[0] is Status.BREACH
    plant.log(START + 16, [9.26])
    assert plant.statuses[0] is Status.OK


@pytest.mark.parametrize("settings", [{"averaging": DAY}, {"applies_from": MONDAY.date()}])
def test_the_first_reading_of_a_limits_day_is_not_passed_over(plant, settings):
    begins = (START + 1) * MINUTE
    set_limit(plant.workspace, Limit(plant.tag.id, Side.ABOVE, (Level(12),), day_starts=begins, **settings))
    plant.log(START, [9.1])
    plant.check(START / 60 + 1.05 / 60)
    plant.log(START + 1, [9.12])
    status = limit_statuses(plant.workspace)[-1]
    assert (status.status, "9.12" in status.reason) == (Status.OK, True)
