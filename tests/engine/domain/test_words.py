import pandas as pd
import pytest

from engine.domain.clock import PlantClock
from engine.domain.display.numbers import format_number
from engine.domain.durations import format_duration, parse_duration
from engine.domain.errors import ClearwellError


@pytest.mark.parametrize(("text", "seconds"), [("15min", 900), ("4H", 14_400), (" 1 d ", 86_400), ("1.5h", 5400)])
def test_durations_are_read_and_written_back(text, seconds):
    duration = parse_duration(text)
    assert duration.total_seconds() == seconds
    assert parse_duration(format_duration(duration)) == duration


@pytest.mark.parametrize("text", ["", "4", "-1h", "1m", "999999d", "soon"])
def test_an_unclear_duration_is_refused_with_examples(text):
    with pytest.raises(ClearwellError, match="15min"):
        parse_duration(text)


@pytest.mark.parametrize(
    ("value", "text"), [(1.0, "1.00"), (0.01234, "0.0123"), (26025.4, "26025"), (-7.456, "-7.46"), (0.0, "0")]
)
def test_numbers_keep_three_digits_and_their_whole_part(value, text):
    assert format_number(value) == text


def test_a_typed_time_is_the_plants_own_unless_it_states_an_offset():
    clock = PlantClock("Asia/Shanghai")
    assert clock.parse("2025-03-04T08:00") == clock.parse("2025-03-04T00:00Z") == pd.Timestamp("2025-03-04", tz="UTC")


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../etc", "Europe"])
def test_an_unknown_zone_is_refused(zone):
    with pytest.raises(ClearwellError, match="not a time zone"):
        PlantClock(zone)
