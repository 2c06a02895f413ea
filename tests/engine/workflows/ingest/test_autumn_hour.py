"""Both passes of the hour that comes twice. The oracle is the true instants, written by the wall clock."""

import time
from dataclasses import replace
from datetime import datetime

import pandas as pd
import pytest

from engine.domain import clock
from engine.domain.measurements.readings import stated_times

NIGHTS = {
    "Europe/Berlin": "2025-10-26 01:00",
    "America/Chicago": "2025-11-02 07:00",
    "Australia/Sydney": "2025-04-05 16:00",
}


def night(zone, step="15min"):
    """Distinct readings from two hours before the clocks go back until two hours after."""
    change = pd.Timestamp(NIGHTS[zone], tz="UTC")
    times = pd.date_range(change - pd.Timedelta("2h"), change + pd.Timedelta("2h"), freq=step).tz_convert(zone)
    return pd.Series(range(1, len(times) + 1), times, float)


def written(readings, form="%Y-%m-%d %H:%M"):
    return "Time,TN\n" + "".join(f"{moment:{form}},{value}\n" for moment, value in readings.items())


def assert_holds(inbox, truth):
    stored = inbox.readings()
    if inbox.workspace.clock.zone:
        assert list(zip(stored["time"], stored["value"], strict=True)) == list(truth.items())
    else:
        found = zip(stated_times(stored["time"]).dt.tz_localize(None), stored["value"], strict=True)
        assert sorted(found) == sorted(truth.tz_localize(None).items())


@pytest.mark.parametrize("has_zone", [True, False])
@pytest.mark.parametrize(
    ("rows", "advance"), [(17, 17), (1, 1), (2, 1), (3, 3), (4, 4), (5, 5), (4, 1), (6, 3), (9, 9)]
)
def test_both_passes_are_kept_however_the_night_is_cut_into_files(inbox_in, has_zone, rows, advance):
    inbox, truth = inbox_in("Europe/Berlin" if has_zone else None), night("Europe/Berlin")
    files = [written(truth.iloc[start : start + rows]) for start in range(0, len(truth), advance)]
    assert sum(inbox.bring(file).corrected for file in files) == 0
    assert_holds(inbox, truth)
    assert not any(inbox.bring(file).import_ids for file in [*files, written(truth)])


@pytest.mark.parametrize("has_zone", [True, False])
@pytest.mark.parametrize("zone", NIGHTS)
def test_so_are_those_of_an_hourly_log_that_grows_or_is_overwritten(inbox_in, has_zone, zone):
    truth = night(zone, "1h")
    for name, first in (("grows", lambda _: 0), ("overwritten", lambda end: end - 1)):
        inbox = inbox_in(zone if has_zone else None, name)
        for end in range(1, len(truth) + 1):
            inbox.bring(written(truth.iloc[first(end) : end]), "log.csv", live=True)
        assert_holds(inbox, truth)


@pytest.mark.parametrize("zone", ["Europe/Berlin", None])
def test_a_logger_that_writes_the_second_pass_over_the_first_loses_nothing(inbox_in, zone):
    inbox, truth = inbox_in(zone), night("Europe/Berlin")
    for end in range(4, len(truth) + 1):
        so_far = truth.iloc[:end].tz_localize(None)
        inbox.bring(written(so_far.groupby(level=0).last()), "log.csv")
    assert_holds(inbox, truth)


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M%z"])
def test_a_plant_with_no_zone_keeps_equal_passes_through_an_export(inbox_in, form):
    inbox, other, truth = inbox_in(None), inbox_in(None, "other"), night("Europe/Berlin", "5min") * 0 + 0.8
    inbox.bring(written(truth, form))
    other.bring(inbox.exported())
    assert_holds(inbox, truth)
    assert_holds(other, truth)


def test_times_that_never_fall_together_are_told_apart_by_the_step_back(inbox_in):
    inbox, truth = inbox_in("Europe/Berlin"), night("Europe/Berlin", "7min")
    for row in range(len(truth)):
        inbox.bring(written(truth.iloc[[row]]))
    assert_holds(inbox, truth)


@pytest.mark.parametrize("zone", ["Europe/Berlin", None])
@pytest.mark.parametrize("row", [5, 9])
def test_either_pass_is_corrected_by_a_file_that_shows_both(inbox_in, zone, row):
    inbox, truth = inbox_in(zone), night("Europe/Berlin")
    inbox.bring(written(truth))
    truth.iloc[row] = 50
    assert inbox.bring(written(truth)).corrected == 1
    assert_holds(inbox, truth)


def test_a_correction_during_the_first_pass_is_not_put_in_the_future(inbox_in):
    inbox, truth = inbox_in("Europe/Berlin"), night("Europe/Berlin").iloc[:6]
    plant = inbox.workspace.plant
    plant.clock = replace(plant.clock, ahead=truth.index[-1] - plant.clock.now())
    inbox.bring(written(truth))
    truth.iloc[-1] = 50
    inbox.bring(written(truth.iloc[-1:]))
    assert_holds(inbox, truth)


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="The PC's zone cannot be set for one process")
def test_the_clock_of_a_plant_with_no_zone_does_not_go_back(monkeypatch):
    seen = []
    try:
        monkeypatch.setenv("TZ", "Europe/Berlin")
        time.tzset()
        for moment in night("Europe/Berlin").index:
            wall = datetime.fromtimestamp(moment.timestamp())
            monkeypatch.setattr(clock, "datetime", type("Frozen", (datetime,), {"now": lambda wall=wall: wall}))
            seen.append(f"{clock.PlantClock().now():%H:%M}")
    finally:
        monkeypatch.undo()
        time.tzset()
    assert seen[6:14] == ["02:30", "02:45", "03:00", "03:00", "03:00", "03:00", "03:00", "03:15"]
