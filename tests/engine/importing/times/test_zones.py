from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from engine.importing.answers import Answers
from engine.importing.times.written import WrittenTimes
from engine.importing.times.zones import to_instants

# Clocks that change in the night, at midnight, by half an hour, by a whole day, and never.
ZONES = ["Europe/Berlin", "America/Sao_Paulo", "America/Havana", "Australia/Lord_Howe", "Pacific/Apia", "Asia/Shanghai"]


def microseconds(times):
    return np.array([time.replace(tzinfo=None) for time in times], "datetime64[us]").view(np.int64)


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("zone", ZONES)
def test_a_year_by_the_wall_clock_comes_back_as_its_instants(zone, newest_first):
    instants = [datetime(2011, 1, 9, tzinfo=UTC) + timedelta(minutes=15 * step) for step in range(365 * 96)]
    instants = instants[::-1] if newest_first else instants
    size = len(instants)
    wall = microseconds(instant.astimezone(ZoneInfo(zone)) for instant in instants)
    written = WrittenTimes(wall, np.full(size, np.nan), np.zeros(size, bool))
    assert np.array_equal(to_instants(written, np.zeros(size, int), zone, Answers({})), microseconds(instants))
