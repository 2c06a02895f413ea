"""A made-up river whose TN follows its conductivity two steps later, for tests of models and studies."""

import numpy as np
import pandas as pd

from engine.domain.measurements.grid import Grid
from engine.domain.measurements.readings import make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.watching.watches import Watch
from engine.plant.readings import append_readings
from engine.plant.tags import TAGS
from engine.workflows.data.watches import save_watch


def driven_values(rows=500, step="4h"):
    rng = np.random.default_rng(0)
    driver = pd.Series(rng.normal(size=rows + 2)).ewm(alpha=0.3).mean().to_numpy()
    columns = {
        "TN": 3 + driver[:-2] + rng.normal(0, 0.03, rows),
        "conductivity": 300 + 40 * driver[2:],
        "noise": rng.normal(50, 2, rows),
    }
    return pd.DataFrame(columns, pd.date_range("2024-01-01", periods=rows, freq=step, tz="UTC", unit="us"))


def grid_of(values, target="TN"):
    observed = pd.DataFrame(dict.fromkeys(("mean", "lowest", "highest"), values[target]))
    tags = {name: Tag(name, "mg/L") for name in values}
    return Grid(target, values.index[1] - values.index[0], tags, values, observed, values[[]])


def store(workspace, values, import_id=1):
    """Put the columns in the plant as tags 1, 2..., and watch the first two steps ahead."""
    for number, name in enumerate(values, 1):
        tag, column = Tag(name, "mg/L", id=number), values[name].dropna()
        TAGS.put(workspace.plant, number, tag)
        append_readings(workspace.plant, [(tag, make_readings(column.index, column.to_numpy()))], import_id)
    watch = Watch(1, pd.Timedelta(hours=4), pd.Timedelta(hours=8))
    save_watch(workspace, watch)
    return watch
