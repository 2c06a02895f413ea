"""Small made-up inputs for the alarm tests."""

import numpy as np
import pandas as pd

from engine.alarms.series import Evidence
from engine.domain.forecasts import Side
from engine.domain.limits import Basis, Level, Limit
from engine.domain.readings import make_readings

START = pd.Timestamp("2025-03-03", tz="UTC")
LATER = pd.Timestamp("2026-01-01", tz="UTC")
MINUTE, HOUR, DAY = pd.Timedelta(minutes=1), pd.Timedelta(hours=1), pd.Timedelta(days=1)
CLASS_III = Limit(1, Side.ABOVE, (Level(1.0, "III"), Level(1.5, "IV"), Level(2.0, "V")), "mg/L", Basis.CLASS, id=1)
PERMIT = Limit(1, Side.ABOVE, (Level(15.0),), "mg/L", averaging=DAY, id=1)


def evidence(values, step=HOUR, *, start=START, interval=None, suspect=False, **columns):
    """Readings at a regular step; a NaN is a gap."""
    values = np.asarray(values, float)
    readings = make_readings(pd.date_range(start, periods=len(values), freq=step), values, **columns)
    return Evidence(readings.assign(suspect=suspect).dropna().reset_index(drop=True), interval or step)
