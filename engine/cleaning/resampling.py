"""Turns a tag's flagged readings into one value for each row of the grid."""

import numpy as np
import pandas as pd

from engine.cleaning.flags import has_flag, usable_values
from engine.cleaning.times import microseconds
from engine.domain.measurements.flags import FAULTS, NOT_MEASURED, Flag


def step_means(readings: pd.DataFrame, known: pd.Series, edges: pd.DatetimeIndex) -> np.ndarray:
    """Average the sound readings that became known after each edge, up to and at the next."""
    return _means(*_by_row(readings, known, edges, FAULTS), len(edges) - 1)


def step_observations(readings: pd.DataFrame, known: pd.Series, edges: pd.DatetimeIndex) -> pd.DataFrame:
    """Return the mean, lowest and highest of what was measured in each step, doubtful or not."""
    rows, values = _by_row(readings, known, edges, NOT_MEASURED)
    lowest, highest = np.full((2, len(edges) - 1), np.nan)
    np.fmin.at(lowest, rows, values)
    np.fmax.at(highest, rows, values)
    return pd.DataFrame({"mean": _means(rows, values, len(lowest)), "lowest": lowest, "highest": highest}, edges[1:])


def step_revisions(versions: pd.DataFrame, known: pd.Series, edges: pd.DatetimeIndex) -> pd.DataFrame:
    """Return each step's `time`, and its mean `value` after each revision, in the order in which they `arrived`.

    `versions` holds every value stored for each time, the first with no `arrived`.
    """
    counts = ~has_flag(versions["flags"], FAULTS)
    shares = pd.DataFrame({"total": usable_values(versions) * counts, "count": counts.astype(int)}, versions.index)
    changes = shares - shares.groupby(versions["time"]).shift(fill_value=0)
    changes = changes.assign(row=_row_of(known, edges), arrived=versions["arrived"])
    changes = changes[changes["row"].between(0, len(edges) - 2)]
    changes = changes.sort_values("arrived", na_position="first", kind="stable")
    changes[["total", "count"]] = changes.groupby("row")[["total", "count"]].cumsum()
    revised = changes.dropna(subset="arrived").drop_duplicates(["row", "arrived"], keep="last")
    value = revised["total"] / revised["count"].where(revised["count"] > 0)
    return pd.DataFrame({"time": edges[revised["row"] + 1], "value": value, "arrived": revised["arrived"]})


def _row_of(known: pd.Series, edges: pd.DatetimeIndex) -> np.ndarray:
    return np.searchsorted(microseconds(edges), microseconds(known)) - 1


def _by_row(
    readings: pd.DataFrame, known: pd.Series, edges: pd.DatetimeIndex, unwanted: Flag
) -> tuple[np.ndarray, np.ndarray]:
    """Return the row and value of each reading that counts. Held values count only in a step with no new result."""
    rows = _row_of(known, edges)
    counted = (rows >= 0) & (rows < len(edges) - 1) & ~has_flag(readings["flags"], unwanted)
    held = has_flag(readings["flags"], Flag.HELD)
    if held.any():
        renewed = np.zeros(len(edges), bool)
        renewed[rows[counted & ~held]] = True
        counted &= ~(held & renewed[rows])
    return rows[counted], usable_values(readings)[counted]


def _means(rows: np.ndarray, values: np.ndarray, length: int) -> np.ndarray:
    counts = np.bincount(rows, minlength=length)
    return np.divide(np.bincount(rows, values, length), counts, out=np.full(length, np.nan), where=counts > 0)
