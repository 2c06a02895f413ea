"""Sums and loads of tags that a historian logs only when they change, against the same signals logged in full."""

import numpy as np
import pandas as pd
import pytest

from engine.domain.progress import Progress
from engine.domain.watching.alarms import Cause
from engine.permits.periods import DAY
from engine.workflows.data.derived import derive_load, derive_sum
from engine.workflows.permits.compliance import compliance
from tests.alarm_plant import at
from tests.engine.alarms.made import noisy
from tests.engine.workflows.alarms.test_status import Works

STEP, PER_DAY = 0.25, 96
STEPS, LAST_DAY = 8 * PER_DAY, 7 * PER_DAY
STORM = slice(LAST_DAY + 30, LAST_DAY + 48)


def coarse(level):
    """Give a signal that rests for up to six hours at a time, and all through the storm."""
    rng = np.random.default_rng(0)
    waits = rng.choice([1, 1, 2, 3, 5, 14, 24], STEPS)
    signal = np.repeat(level + np.arange(STEPS) % 7 / 10, waits)[:STEPS]
    signal[STORM.start - 8 : STORM.stop + 2] = level + 0.05
    return signal


def on_change(signal):
    return pd.Series(signal).where(np.diff(signal, prepend=np.nan) != 0)


def with_storm(level, peak):
    signal = noisy([level] * STEPS)
    signal[STORM] *= peak / level
    return signal


def test_a_load_keeps_a_storm_through_which_the_concentration_did_not_move(workspace):
    works, concentration, flow = Works(workspace), coarse(10), with_storm(500, 3000)
    works.export(0, {"TN": on_change(concentration), "Flow (m3/h)": flow}, every=STEP, now=8 * 24 + 1)
    derive_load(workspace, "Load", works.find("TN").id, works.find("Flow").id)
    works.limit("Load", 150, averaging=DAY)
    [record] = compliance(workspace, at(7 * 24), at(8 * 24), Progress())
    assert record.periods[0].value == pytest.approx((concentration * flow)[LAST_DAY:].mean() * 0.024, rel=0.01)


@pytest.mark.parametrize("is_load", [False, True])
def test_a_breach_sounds_at_once_while_the_other_part_is_at_rest(workspace, is_load):
    works, other = Works(workspace), "Flow (m3/d)" if is_load else "Nitrite"
    table = pd.DataFrame({"Nitrate": with_storm(5, 9), other: on_change(coarse(4))})
    works.export(0, table[: STORM.start].to_dict("list"), every=STEP)
    parts = works.find("Nitrate").id, works.find(other.split()[0]).id
    derive_load(workspace, "Whole", *parts) if is_load else derive_sum(workspace, "Whole", parts)
    works.limit("Whole", 0.03 if is_load else 12)
    assert not works.sounding
    works.export(STORM.start * STEP, table[STORM][:4].to_dict("list"), every=STEP)
    assert works.sounding == [Cause.BREACH]
