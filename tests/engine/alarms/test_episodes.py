from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.alarms.checking import check_all, check_since
from engine.domain.forecasts import Side
from engine.domain.measurements.flags import Flag
from engine.domain.measurements.readings import Qualifier, Quality
from engine.domain.watching.limits import Basis, ColdWater, Level, Limit
from tests.engine.alarms.made import CLASS_III, DAY, HOUR, LATER, MINUTE, START, evidence

AT_ONCE = replace(CLASS_III, deadband=0.0, off_delay=pd.Timedelta(0))


def breaches(known, limit):
    return check_all(known, limit, "TN", LATER).breaches


def spans(known, limit, step=HOUR):
    return [((b.started - START) / step, b.ended and (b.ended - START) / step) for b in breaches(known, limit)]


def one_at_a_time(values, bound, deadband, on, off):
    """The timers of a control system, with delays counted in readings."""
    found, in_alarm, run = [], False, 0
    for index, value in enumerate(values):
        run = run + 1 if (value <= bound - deadband if in_alarm else value > bound) else 0
        if run > (off if in_alarm else on):
            found[-1:] = [(found[-1][0], index - run + 1)] if in_alarm else [*found[-1:], (index - run + 1, None)]
            in_alarm, run = not in_alarm, 0
    return found


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_timers_run_one_reading_at_a_time(seed):
    random = np.random.default_rng(seed)
    values = (1 + random.normal(0, 0.2, 300)).round(1)
    deadband, on, off = random.choice([0, 0.15]), *random.integers(0, 3, 2)
    limit = replace(CLASS_III, deadband=deadband, on_delay=on * HOUR, off_delay=off * HOUR)
    assert spans(evidence(values), limit) == one_at_a_time(values, 1.0, deadband, on, off)


@pytest.mark.parametrize("seed", range(24))
def test_resuming_finds_what_a_full_check_finds(seed):
    random = np.random.default_rng(seed)
    values = 1.3 + np.sin(np.arange(500) / random.uniform(3, 60)) * 0.6 + random.normal(0, 0.2, 500)
    values[random.integers(0, 400) :][: random.integers(0, 80)] = np.nan
    limit = [
        replace(CLASS_III, on_delay=random.integers(3) * HOUR, off_delay=random.integers(4) * HOUR),
        replace(CLASS_III, averaging=DAY, day_starts=8 * HOUR),
        Limit(1, Side.ABOVE, (Level(0.4),), basis=Basis.UNUSUAL),
    ][seed % 3]
    cut = random.integers(250, 500)
    earlier = np.concatenate([values[:cut], random.uniform(0, 4, random.integers(0, 3))])
    known, whole = breaches(evidence(earlier), limit), evidence(values)

    def since(start):
        return replace(whole, readings=whole.readings[whole.readings["time"] >= (start or START)])

    def not_over(found, time):
        return [each for each in found if each.ended is None or time is None or each.ended > time]

    findings = check_since(START + cut * HOUR, since, lambda time: not_over(known, time), limit, "TN", LATER)
    assert findings.breaches == not_over(breaches(whole, limit), findings.resumed)


def test_a_value_on_the_limit_complies_and_a_single_peak_alarms():
    assert spans(evidence([1.0, 1.0, 1.01, 0.5, 0.5]), CLASS_III) == [(2, 3)]


def test_a_low_limit_mirrors_a_high_one():
    limit = Limit(1, Side.BELOW, (Level(5), Level(3), Level(2)))
    (dip,) = breaches(evidence([6, 5, 4, 2.5, 4, 6, 6]), limit)
    assert (dip.started, dip.ended, dip.value, dip.level) == (START + 2 * HOUR, START + 5 * HOUR, 2.5, 1)


def test_hovering_at_the_limit_does_not_chatter():
    hovering = evidence(1 + np.random.default_rng(0).normal(0, 0.02, 1440), MINUTE)
    assert len(breaches(hovering, AT_ONCE)) > 300
    assert len(breaches(hovering, CLASS_III)) == 1


def test_crossing_several_classes_at_once_is_one_breach():
    (breach,) = breaches(evidence([0.8, 2.4, 0.8]), AT_ONCE)
    assert breach.level == 2


def test_a_held_value_does_not_run_out_an_on_delay():
    limit = replace(CLASS_III, on_delay=10 * MINUTE)
    once, twice = (np.repeat(values, 120) for values in ([0.5, 1.2, 0.5, 0.5], [0.5, 1.2, 1.3, 0.5]))
    assert not breaches(evidence(once, MINUTE, interval=2 * HOUR), limit)
    assert breaches(evidence(twice, MINUTE, interval=2 * HOUR), limit)


def test_a_flagged_reading_alarms_as_doubtful_until_a_sound_one_agrees():
    flagged = [0, Flag.SPIKE, 0]
    assert [each.doubtful for each in breaches(evidence([0.5, 9, 0.5], flags=flagged), CLASS_III)] == [True]
    assert [each.doubtful for each in breaches(evidence([0.5, 9, 1.2], flags=flagged), CLASS_III)] == [False]


def test_a_bad_reading_ends_no_alarm():
    assert spans(evidence([1.2, 0, 0], quality=[Quality.GOOD, Quality.BAD, Quality.BAD]), AT_ONCE) == [(0, None)]


def test_results_outside_the_methods_range():
    assert not breaches(evidence([1.0], qualifier=Qualifier.ABOVE), CLASS_III)[0].doubtful
    assert not breaches(evidence([1.2], qualifier=Qualifier.BELOW), CLASS_III)
    assert spans(evidence([1.2, 0.5, 0.5], qualifier=[0, 1, 1]), AT_ONCE) == [(0, None)]
    assert spans(evidence([1.2, 1.1, 0.5], qualifier=[0, -1, -1]), AT_ONCE) == [(0, 2)]


def test_each_sample_in_breach_is_an_alarm_and_no_deadband_or_delay_applies():
    limit = replace(CLASS_III, on_delay=3 * DAY)
    assert spans(evidence([0.8, 1.2, 1.6, 0.99, 1.9], DAY), limit, DAY) == [(1, 2), (2, 3), (4, None)]


def test_a_day_within_the_deadband_ends_the_alarm_so_that_the_next_breach_sounds():
    assert spans(evidence([1.2] + [0.99] * 30 + [1.9]), CLASS_III) == [(0, 25), (31, None)]


@pytest.mark.parametrize("flag", [Flag.STUCK, Flag.DROP_OUT, Flag.IMPOSSIBLE, Flag.EXCLUDED, Flag.UNCERTAIN])
def test_no_doubtful_reading_ends_an_alarm(flag):
    assert spans(evidence([1.2, 0.3, 0.4, 0.3], flags=[0, flag, flag, flag]), AT_ONCE) == [(0, None)]


def test_a_flat_line_is_in_doubt_from_its_first_reading():
    values = np.array([1.2] + [0.5] * 11)
    assert spans(evidence(values, flags=[0] * 8 + [Flag.STUCK] * 4), CLASS_III) == [(0, None)]


def test_an_unusual_rise_is_measured_from_the_recent_level():
    values = np.linspace(3, 6, 2000)
    values[1500:1510] += 2
    assert spans(evidence(values), Limit(1, Side.ABOVE, (Level(1.0),), basis=Basis.UNUSUAL)) == [(1500, 1510)]


def test_cold_water_eases_the_limit_only_while_it_is_cold():
    limit = Limit(1, Side.ABOVE, (Level(5),), cold_water=ColdWater(8, 12, 2))
    known = replace(evidence([7, 7, 7], DAY), temperatures=evidence([11, 12, 13], DAY).readings)
    assert spans(known, limit, DAY) == [(2, None)]
