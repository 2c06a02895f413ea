"""A table's usable rows, series by series, and each series in order of time."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.importing.cores import by_block, grouped_positions, looked_up, runs


@dataclass(frozen=True, eq=False)
class Arrangement:
    rows: np.ndarray
    series: list[slice]
    """Where each stands in `rows`."""
    time: np.ndarray
    is_as_written: bool

    def of(self, cells: np.ndarray) -> np.ndarray:
        """A column in this order. It may share the column's memory."""
        if self.is_as_written:
            return cells[self.rows[0] : self.rows[-1] + 1]
        if cells.itemsize == 1 and not cells.any():
            return np.zeros(len(self.rows), cells.dtype)
        return looked_up(cells, self.rows)


def arrange(time: np.ndarray, usable: np.ndarray, groups: np.ndarray) -> Arrangement:
    """Rows of one group and one time keep their order."""
    if len(time) and (as_written := _as_written(time, usable, groups)):
        return as_written
    left_out = int(groups.max(initial=0)) + 1
    if not usable.all():
        groups = by_block(lambda group, is_usable: np.where(is_usable, group, left_out), groups, usable)
    rows, ends = grouped_positions(groups, left_out + 1)
    rows = rows[: ends[-2]]
    series = [slice(start, end) for start, end in pairwise([0, *ends[:-1].tolist()]) if start < end]
    time = looked_up(time, rows)
    for part in series:
        if _steps_back(time[part]):
            order = np.argsort(time[part], kind="stable")
            rows[part], time[part] = rows[part][order], time[part][order]
    return Arrangement(rows, series, time, is_as_written=False)


def _as_written(time: np.ndarray, usable: np.ndarray, groups: np.ndarray) -> Arrangement | None:
    """Where the usable rows stand together and in order already."""
    first = int(usable.argmax())
    rows = slice(first, first + np.count_nonzero(usable))
    time, groups = time[rows], groups[rows]
    if not len(time) or not usable[rows].all() or _steps_back(groups):
        return None
    series = runs(groups)
    if any(_steps_back(time[part]) for part in series):
        return None
    return Arrangement(np.arange(rows.start, rows.stop, dtype=np.int32), series, time, is_as_written=True)


def _steps_back(values: np.ndarray) -> bool:
    return bool((values[1:] < values[:-1]).any())
