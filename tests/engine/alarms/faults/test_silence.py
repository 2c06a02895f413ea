import pandas as pd
import pytest

from engine.alarms.faults.silence import Arrivals, LastReading, SourceHistory, schedule_of, source_fault
from engine.domain.watching.alarms import Cause
from tests.engine.alarms.made import DAY, HOUR, MINUTE, START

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
        (False, MINUTE / 6, 12, 35 * MINUTE, False),
        (False, MINUTE / 6, 400, 20 * MINUTE, True),
    ],
)
def test_a_source_is_overdue_against_its_own_rhythm(by_hand, gap, count, quiet_for, overdue):
    deliveries = pd.date_range(MONDAY, periods=count, freq=gap)
    newest = pd.date_range(end=MONDAY, periods=count, freq=DAY)  # each is a day's file
    source = SourceHistory("", "SCADA", "" if by_hand else "exports", deliveries, newest)
    fault = source_fault(source, deliveries[-1] + quiet_for)
    assert (fault and fault.cause) == (Cause.STALE if overdue else None)


def test_a_clock_set_back_is_a_fault_rather_than_an_excuse_for_silence():
    source = SourceHistory("", "SCADA", "exports", *[pd.DatetimeIndex([MONDAY])] * 2)
    assert source_fault(source, MONDAY - 30 * DAY).cause is Cause.FUTURE


@pytest.mark.parametrize(
    ("folder", "gap", "count", "lag", "pause", "quiet_for", "overdue"),
    [
        ("", DAY, 1, 9 * HOUR, HOUR, 1.5 * DAY, False),
        ("", DAY, 1, 9 * HOUR, HOUR, 2.1 * DAY, True),
        ("", DAY, 1, 4 * DAY, HOUR, 0 * DAY, True),
        ("", 7 * DAY, 1, 2 * DAY, 14 * DAY, 9 * DAY, False),
        ("", 7 * DAY, 5, 10 * DAY, 14 * DAY, 9 * DAY, False),
        ("", 7 * DAY, 5, 10 * DAY, 14 * DAY, 15 * DAY, True),
        ("", DAY, 9, 900 * DAY, HOUR, 0 * DAY, True),
        ("share", 5 * MINUTE, 9, MINUTE, 15 * MINUTE, 10 * MINUTE, False),
        ("share", 5 * MINUTE, 9, MINUTE, 15 * MINUTE, 20 * MINUTE, True),
    ],
    ids=[
        *("first export on time", "first export overdue", "old when first imported", "first weekly sample"),
        *("slow laboratory on time", "slow laboratory overdue", "an archive", "live on time", "live overdue"),
    ],
)
def test_a_tag_is_overdue_against_its_own_history(folder, gap, count, lag, pause, quiet_for, overdue):
    deliveries = pd.date_range(MONDAY, periods=count, freq=gap)
    newest = deliveries - lag
    last = LastReading(newest[-1], newest[-1], pause / 2, pause)
    schedule = schedule_of(last, Arrivals(deliveries, newest, newest, "", folder, newest[-1], newest[-1]))
    assert schedule.is_overdue(deliveries[-1] + quiet_for) is overdue


@pytest.mark.parametrize(("usually_behind", "left_behind"), [(0 * DAY, True), (5 * DAY, False)])
def test_a_result_that_always_trails_the_others_in_its_file_is_not_left_behind(usually_behind, left_behind):
    deliveries = pd.date_range(MONDAY, periods=6, freq=DAY)
    last = LastReading(deliveries[-1] - 5 * DAY, deliveries[-1] - 5 * DAY, DAY, 2 * DAY)
    arrivals = Arrivals(deliveries, deliveries - usually_behind, deliveries, "", "", deliveries[-1], deliveries[-1])
    assert schedule_of(last, arrivals).left_behind is left_behind
