"""Small made-up inputs for the alarm tests."""

import numpy as np
import pandas as pd

from engine.cleaning.flags import flag_readings
from engine.domain.forecasts import Side
from engine.domain.measurements.flags import Flag
from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import Basis, Level, Limit
from engine.permits.evidence import evidence_of

START = pd.Timestamp("2025-03-03", tz="UTC")
LATER = pd.Timestamp("2026-01-01", tz="UTC")
MINUTE, HOUR, DAY = pd.Timedelta(minutes=1), pd.Timedelta(hours=1), pd.Timedelta(days=1)
CLASS_III = Limit(1, Side.ABOVE, (Level(1.0, "III"), Level(1.5, "IV"), Level(2.0, "V")), "mg/L", Basis.CLASS, id=1)
PERMIT = Limit(1, Side.ABOVE, (Level(15.0),), "mg/L", averaging=DAY, id=1)


def evidence(values, step=HOUR, *, start=START, interval=None, flags=0, **columns):
    """Readings at a regular step, with only these flags and their quality's. A NaN is a gap."""
    values = np.asarray(values, float)
    readings = make_readings(pd.date_range(start, periods=len(values), freq=step), values, **columns)
    flags = np.array(flags, np.uint16) | np.array([0, Flag.UNCERTAIN, Flag.BAD_QUALITY], np.uint16)[readings["quality"]]
    return evidence_of(readings.assign(flags=flags).dropna().reset_index(drop=True), interval or step)


def cleaned(times, values, parameter="TN", **columns):
    """Readings with the flags that cleaning gives them."""
    readings = make_readings(times, values, **columns)
    return evidence_of(readings.assign(flags=flag_readings(readings, Tag("X", "mg/L", parameter))), HOUR)


def noisy(values, seed=0):
    """With enough noise that a steady level is no flat line. Zeros and gap codes stay exact."""
    values = np.asarray(values, float)
    return np.where(values > 0, values * np.random.default_rng(seed).normal(1, 0.002, len(values)), values)
