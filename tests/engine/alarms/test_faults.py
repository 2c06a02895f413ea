import pandas as pd
import pytest

from engine.alarms.faults import Source, source_fault, tag_faults
from engine.domain.alarms import Cause
from engine.domain.readings import Quality
from engine.domain.tags import Tag
from tests.engine.alarms.made import DAY, HOUR, MINUTE, START, evidence

MONDAY = START + 9 * HOUR


@pytest.mark.parametrize(
    ("by_hand", "gap", "count", "quiet_for", "overdue"),
    [
        (True, DAY, 1, 400 * DAY, False),
        (True, MINUTE, 30, 30 * DAY, False),
        (True, DAY, 9, 1.4 * DAY, False),
        (True, DAY, 9, 2.1 * DAY, True),
        (True, DAY, 5, 3.2 * DAY, False),
        (True, DAY, 5, 4.2 * DAY, True),
        (True, 7 * DAY, 4, 9 * DAY, False),
        (True, 7 * DAY, 4, 15 * DAY, True),
        (False, 15 * MINUTE, 9, 25 * MINUTE, False),
        (False, 15 * MINUTE, 9, 35 * MINUTE, True),
    ],
)
def test_a_source_is_overdue_against_its_own_rhythm(by_hand, gap, count, quiet_for, overdue):
    deliveries = list(pd.date_range(MONDAY, periods=count, freq=gap))
    fault = source_fault(Source("SCADA", "" if by_hand else "exports", deliveries), deliveries[-1] + quiet_for)
    assert (fault and fault.cause) == (Cause.STALE if overdue else None)


def test_a_clock_set_back_is_a_fault_rather_than_an_excuse_for_silence():
    assert source_fault(Source("SCADA", "exports", [MONDAY]), MONDAY - 30 * DAY).cause is Cause.FUTURE


def faults(readings, source_reaches, now):
    return {each.cause: each.started for each in tag_faults(Tag("TN", id=1), readings, HOUR, source_reaches, now)}


def test_flat_and_bad_ends_are_faults_from_where_they_began():
    readings = evidence([1, 2, 2, 2], quality=[Quality.BAD, Quality.GOOD, Quality.BAD, Quality.BAD]).readings
    found = faults(readings.assign(flat=[False, True, True, True]), START + 3 * HOUR, START + DAY)
    assert found == {Cause.FLAT: START + HOUR, Cause.BAD_QUALITY: START + 2 * HOUR}


def test_a_tag_that_stops_while_its_source_goes_on_is_stale():
    readings = evidence([1, 2]).readings.assign(flat=False)
    assert faults(readings, START + 2 * HOUR, START + DAY) == {}
    assert faults(readings, START + 9 * HOUR, START + DAY) == {Cause.STALE: START + HOUR}


def test_a_tag_that_is_logged_only_when_it_changes_may_pause_as_it_usually_does():
    readings = evidence([1, 2, *[float("nan")] * 5] * 3 + [1]).readings.assign(flat=False)
    assert faults(readings, START + 30 * HOUR, START + 2 * DAY) == {}
    assert Cause.STALE in faults(readings, START + 40 * HOUR, START + 2 * DAY)


def test_a_reading_from_the_future_is_a_fault_and_hides_no_silence():
    readings = evidence([1, 2], 400 * DAY).readings.assign(flat=False)
    assert set(faults(readings, START + 400 * DAY, START + DAY)) == {Cause.FUTURE, Cause.STALE}
