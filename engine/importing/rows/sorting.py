"""Sorts a table's usable rows by series and then by time, so that each series is one slice."""

from dataclasses import dataclass

import numpy as np

from engine.importing.arrays import runs


@dataclass(frozen=True, eq=False)
class RowOrder:
    """Holds a table's usable rows in sorted order."""

    rows: np.ndarray
    series: list[slice]
    """Where each series stands in `rows`."""
    time: np.ndarray

    def of(self, cells: np.ndarray) -> np.ndarray:
        """Return a column's cells in this order."""
        return cells[self.rows]


def sort_rows(time: np.ndarray, usable: np.ndarray, groups: np.ndarray) -> RowOrder:
    """Sort the usable rows by group and then by time. Rows of one group and one time keep their order."""
    rows = np.flatnonzero(usable).astype(np.int32)
    groups = groups[rows].astype(np.min_scalar_type(groups.max(initial=0)))  # small integers sort in linear time
    by_group = np.argsort(groups, kind="stable")
    rows, series = rows[by_group], runs(groups[by_group])
    time = time[rows]
    for part in series:
        by_time = np.argsort(time[part], kind="stable")
        rows[part], time[part] = rows[part][by_time], time[part][by_time]
    return RowOrder(rows, series, time)
