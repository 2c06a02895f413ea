"""A source that is polled every few seconds is soon missed, whatever its past deliveries were like."""

import numpy as np
import pytest

from engine.alarms.faults.silence import LastReading, schedule_of, source_fault
from engine.plant import deliveries
from engine.plant.polls import pack_polls
from tests.alarm_plant import at
from tests.engine.alarms.made import HOUR, MINUTE

_POLLS = """
    INSERT INTO imports
    SELECT id, time, 'db', 'db', 'key', 'SQL', false, min(id) OVER (PARTITION BY time::DATE)
    FROM (SELECT unnest($1) AS time, generate_subscripts($1, 1) AS id)
"""


def polled(plant, seconds):
    """Record a poll at each of these seconds, with a reading of that moment, and pack the older ones."""
    times = [at(each / 3600).tz_localize(None).to_pydatetime(warn=False) for each in seconds]
    with plant.transaction("imports") as cursor:
        cursor.execute(_POLLS, [times])
        cursor.execute("INSERT INTO import_tags SELECT id, 1, imported_at, imported_at, 1, 0 FROM imports")
    pack_polls(plant, "db", ())


EARLIER_DAYS = [day * 86_400 + second for day in range(-12, 0) for second in (0, 10)]


@pytest.mark.parametrize(
    "waits",
    [[29.9, 30.1] * 15, [10] * 60 + [90] + [10] * 12, [10] * 60 + [40_000] + [10] * 6],
    ids=["every half minute", "after a hiccup", "after a night switched off"],
)
def test_a_stream_that_stops_is_overdue_within_the_hour(workspace, waits):
    seconds = np.cumsum(waits).tolist()
    polled(workspace.plant, EARLIER_DAYS + seconds)
    last, [source] = at(seconds[-1] / 3600), deliveries.sources(workspace.plant)
    schedule = schedule_of(LastReading(last, last, MINUTE, 15 * MINUTE), deliveries.arrivals_of(workspace.plant, [1]))
    assert [bool(source_fault(source, last + quiet)) for quiet in (10 * MINUTE, HOUR)] == [False, True]
    assert [schedule.is_overdue(last + quiet) for quiet in (10 * MINUTE, HOUR)] == [False, True]
