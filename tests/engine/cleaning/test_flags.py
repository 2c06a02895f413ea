import numpy as np
import pandas as pd
import pytest

from engine.cleaning.cadence import update_interval
from engine.cleaning.flags import flag_readings, has_flag
from engine.cleaning.rules.comparisons import above_whole, copies, is_part_of
from engine.cleaning.times import LOOKBACK
from engine.domain.measurements.flags import FAULTS, FLAT_LINE, Exclusion, Flag
from engine.domain.measurements.readings import Qualifier, Quality, make_readings
from engine.domain.measurements.tags import Place, Tag

TN, DO, PUMP = Tag("TN", "mg/L", "TN", id=1), Tag("DO", "mg/L", "DO", id=2), Tag("P1 speed", "Hz", id=3)
AMMONIA = Tag("NH3N", "mg/L", "NH3N", id=4)


def logged(values, every="15min", **columns):
    return make_readings(pd.date_range("2024-01-01", periods=len(values), freq=every, tz="UTC"), values, **columns)


def wandering(count, level=5.0, seed=0):
    rng = np.random.default_rng(seed)
    return level + np.sin(np.arange(count) / 15) + rng.normal(0, 0.05, count)


def analyser(results, repeats, jitter=0.0):
    rng = np.random.default_rng(1)
    values = np.repeat(np.round(5 + rng.normal(0, 0.4, results), 2), repeats)
    return np.round(values + jitter * rng.integers(-1, 2, len(values)), 3)


def rows_with(flag, readings, tag, **options):
    return np.flatnonzero(has_flag(flag_readings(readings, tag, **options), flag)).tolist()


def troubled(seed):
    """Half a year of a sensor or an analyser, with faults of every kind and length, gaps and uneven times."""
    rng = np.random.default_rng(seed)
    count = 17_000
    values = analyser(count // 8 + 1, 8, 0.001 * (seed % 4 == 1))[:count] if seed % 2 else wandering(count, seed=seed)
    kept = np.ones(count, bool)
    for start in rng.integers(count, size=14):
        span = slice(start, start + int(rng.choice([1, 5, 60, 400, 2600])))
        kind = rng.integers(4)
        if kind == 3:
            kept[span] = False
        else:
            values[span] = (values[start], 0, values[span] * 9)[kind]
    readings = logged(values)
    readings["time"] += pd.to_timedelta(rng.integers(0, 3, count), unit="s")
    return readings[kept].reset_index(drop=True), (TN, DO, PUMP)[seed % 3]


@pytest.mark.parametrize("seed", range(12))
def test_later_readings_change_no_flag(seed):
    readings, tag = troubled(seed)
    whole = flag_readings(readings, tag)
    assert whole.any()
    for cut in (1, 2, 65, 130, *np.random.default_rng(seed).integers(len(readings), size=10)):
        assert (flag_readings(readings[:cut], tag) == whole[:cut]).all()


@pytest.mark.parametrize("seed", range(12))
def test_readings_older_than_the_lookback_change_no_flag(seed):
    readings, tag = troubled(seed)
    whole = flag_readings(readings, tag)
    for start in readings["time"].iloc[len(readings) // 2 :: 700]:
        tail = readings[readings["time"] >= start - LOOKBACK]
        assert (flag_readings(tail, tag)[tail["time"] >= start] == whole[readings["time"] >= start]).all()


def test_a_stuck_sensor_is_flagged_until_it_moves_however_long_that_takes():
    values = wandering(7000)
    values[1000:6000] = 5.2
    assert rows_with(Flag.STUCK, logged(values), TN) == list(range(1007, 6000))


def test_an_analyser_that_stops_is_flagged_despite_its_jitter():
    values = analyser(200, 120, jitter=0.001)
    values[12_000:] = 5 + np.random.default_rng(0).integers(-1, 2, 12_000) / 1000
    readings = logged(values, "1min")
    stuck = rows_with(Flag.STUCK, readings, TN)
    assert 12_000 + 4 * 119 <= stuck[0] < 12_000 + 9 * 120
    assert stuck == list(range(stuck[0], 24_000))
    assert update_interval(readings) == pd.Timedelta("2h")


@pytest.mark.parametrize(
    ("tag", "rest"), [(DO, 0.0), (DO, 0.03), (AMMONIA, 0.025), (PUMP, 0.0), (PUMP, 50.0), (TN, 10.0)]
)
def test_a_signal_resting_at_its_floor_or_its_peak_is_no_fault(tag, rest):
    values = wandering(4000)
    values[1000:1300] = rest
    assert rows_with(FAULTS, logged(values), tag) == []


def test_results_below_the_detection_limit_are_not_stuck():
    values, qualifier = wandering(2000), np.zeros(2000)
    values[1000:], qualifier[1000:] = 5.0, Qualifier.BELOW
    assert rows_with(FAULTS, logged(values, qualifier=qualifier), TN) == []


def test_a_coarse_slow_signal_is_neither_stuck_nor_held():
    minutes = np.arange(40_000)
    smooth = 15 + 0.8 * np.sin(minutes * 2 * np.pi / 1440) + minutes / 20_000
    readings, tag = logged(np.round(smooth, 1), "1min"), Tag("T", "°C", "temperature")
    assert rows_with(FAULTS | Flag.HELD, readings, tag) == []
    assert update_interval(readings) == pd.Timedelta("1min")


def test_a_pump_on_a_timer_is_no_analyser_and_its_stops_are_no_drop_outs():
    readings = logged(np.tile(np.repeat([42.0, 0.0], 30), 100), "1min")
    assert update_interval(readings) == pd.Timedelta("1min")
    assert rows_with(FAULTS | Flag.DROP_OUT, readings, PUMP) == list(range(30, 60))  # only the first ever is news


@pytest.mark.parametrize(("every", "repeats", "jitter"), [("10s", 720, 0.001), ("10s", 720, 0), ("1h", 2, 0)])
def test_a_held_value_is_not_a_new_reading(every, repeats, jitter):
    readings = logged(analyser(100, repeats, jitter), every)
    assert update_interval(readings) == pd.Timedelta("2h")
    new = np.flatnonzero(~has_flag(flag_readings(readings, TN), Flag.HELD))
    assert set(new[new >= 50 * repeats] % repeats) == {0}
    assert np.count_nonzero(new >= 50 * repeats) >= 48


def test_a_peak_and_a_dip_are_warned_of_but_stay():
    values = wandering(500)
    values[200], values[300:], values[400:403] = 40, values[300:] + 2.5, 0
    readings = logged(values)
    assert rows_with(Flag.SPIKE, readings, DO) == [200]
    assert rows_with(Flag.RATE, readings, DO) == [300]
    assert rows_with(Flag.DROP_OUT, readings, DO) == [400, 401, 402]
    assert rows_with(FAULTS, readings, DO) == []


def test_impossible_values_depend_on_parameter_and_unit():
    readings = logged([8.0, -0.05, -9.0, 95.0, 0.0])
    assert rows_with(Flag.IMPOSSIBLE, readings, DO) == [2, 3]
    assert rows_with(Flag.IMPOSSIBLE, readings, Tag("DO", "%", "DOsat")) == []
    assert rows_with(Flag.IMPOSSIBLE, readings, Tag("pH", "", "pH")) == [1, 2, 3, 4]
    assert rows_with(Flag.IMPOSSIBLE, readings, PUMP) == []


def test_quality_and_exclusions_are_flagged():
    readings = logged([1.0, 2, 3, 4, 5], quality=[Quality.BAD, Quality.UNCERTAIN, 0, 0, 0])
    times = readings["time"]
    exclusions = [Exclusion((TN.id,), times[2], times[3], "calibration"), Exclusion((DO.id,), times[4], times[4], "")]
    expected = [Flag.BAD_QUALITY, Flag.UNCERTAIN, Flag.EXCLUDED, Flag.EXCLUDED, 0]
    assert flag_readings(readings, TN, exclusions).tolist() == expected


def test_a_copy_is_flagged_after_a_dozen_changes_but_twin_pumps_are_not():
    one, other = wandering(100), wandering(100, seed=1)
    other[40:80] = one[40:80]
    assert np.flatnonzero(copies(logged(one), logged(other))).tolist() == list(range(51, 80))
    pump = logged(np.tile([0.0, 0.0, 50.0], 40))
    assert not copies(pump, pump).any()


def test_a_part_is_compared_with_its_whole_in_its_own_unit_and_place():
    part = Tag("NH3N", "µg/L", "NH3N")
    flags = above_whole(logged([900.0, 1050, 1500]), part, logged([1.0, 1, 1]).assign(flags=np.uint16(0)), TN)
    assert flags.tolist() == [0, 0, Flag.ABOVE_WHOLE]
    assert is_part_of(part, TN)
    assert not is_part_of(Tag("NH3N in", "mg/L", "NH3N", place=Place.INLET), TN)


@pytest.mark.parametrize("hours_later", range(0, 168, 4))
def test_faster_logging_is_neither_a_held_value_nor_a_flat_line(hours_later):
    slow = pd.date_range("2024-01-01", periods=120, freq="4h", tz="UTC") + pd.Timedelta(hours=hours_later)
    times = slow.append(pd.date_range(slow[-1], periods=288 * 9, freq="5min")[1:])
    hours = np.asarray((times - times[0]) / pd.Timedelta(hours=1))
    values = 10 + np.sin(hours / 5) + np.random.default_rng(0).normal(0, np.where(times <= slow[-1], 1, 0.01))
    assert rows_with(FLAT_LINE | Flag.HELD, make_readings(times, values.round(2)), TN) == []
