import pandas as pd
import pytest

from engine.domain.watching.alarms import Cause
from engine.workflows.plants import watch_log
from engine.workflows.plants.watch_log import WatchLog, unwatched_spells
from tests.alarm_plant import MONDAY, AlarmPlant

NOON, SECOND = pd.Timestamp("2025-03-03 12:00", tz="UTC"), pd.Timedelta(seconds=1)


@pytest.fixture
def plant(workspace, monkeypatch):
    monkeypatch.setattr(watch_log, "is_live", lambda _: True)
    plant = AlarmPlant(workspace)
    plant.deliver(0, [0.7, 0.8, 0.75])
    plant.require()
    return plant


def check_at(log, *seconds, has_sounded=False):
    return [log.note_check(NOON + each * SECOND, has_sounded=has_sounded) for each in seconds]


def gaps(plant):
    return [(spell.ended - spell.started) / SECOND for spell in unwatched_spells(plant.workspace, MONDAY)]


def sounding(plant):
    return [alarm.condition.cause for alarm in plant.alarms if alarm.needs_acknowledging]


def test_regular_checks_and_a_quick_restart_leave_no_gap(plant):
    log = WatchLog(plant.workspace)
    assert not any(check_at(log, *range(0, 100, 15)))
    log.save()
    assert check_at(WatchLog(plant.workspace), 110) == [False]
    assert gaps(plant) == []


def test_a_short_sleep_is_journalled_and_a_long_one_sounds(plant):
    log = WatchLog(plant.workspace)
    assert (check_at(log, 0, 120), sounding(plant)) == ([False, True], [])
    check_at(log, 135, 3735)
    assert (gaps(plant), sounding(plant)) == ([120, 3600], [Cause.CHECKS_STOPPED])


def test_after_a_crash_the_gap_is_never_understated(plant):
    check_at(WatchLog(plant.workspace), *range(0, 106, 15))
    check_at(WatchLog(plant.workspace), 1105)
    [gap] = gaps(plant)
    assert 1000 <= gap <= 1060


@pytest.mark.parametrize(("is_live", "has_sounded"), [(False, False), (True, True)])
def test_no_alarm_is_added_for_a_plant_fed_by_hand_or_for_a_stall_that_has_sounded(
    plant, monkeypatch, is_live, has_sounded
):
    monkeypatch.setattr(watch_log, "is_live", lambda _: is_live)
    check_at(WatchLog(plant.workspace), 0, 7200, has_sounded=has_sounded)
    assert (gaps(plant), sounding(plant)) == ([7200], [])
