"""Made-up series whose true drivers are known."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from engine.domain.measurements.grid import Grid
from engine.domain.measurements.tags import Tag


def wander(random, rows, memory=0.9):
    """Unit variance, each value remembering the one before."""
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.normal(size=rows))


def planted(rows=1500, lag=6, noise_tags=5, seed=0, memory=0.9):
    """TN follows `driver` after `lag` rows; the other tags are as smooth, and unrelated."""
    random = np.random.default_rng(seed)
    driver = wander(random, rows + lag, memory)
    noise = {f"noise {number}": wander(random, rows, memory) for number in range(noise_tags)}
    return {"TN": 2 + 0.4 * driver[:rows] + random.normal(0, 0.1, rows), **noise, "driver": driver[lag:]}


def frame_of(columns, step="1h"):
    frame = pd.DataFrame(columns)
    return frame.set_axis(pd.date_range("2024-01-01", periods=len(frame), freq=step, tz="UTC"))


def grid_of(columns, step="1h", ahead=()):
    """The first column is the target."""
    values = frame_of(columns, step)
    target = values.iloc[:, 0]
    observed = pd.DataFrame(dict.fromkeys(("mean", "lowest", "highest"), target))
    tags = {name: Tag(name, "mg/L") for name in values}
    return Grid(target.name, pd.Timedelta(step), tags, values, observed, values[list(ahead)])
