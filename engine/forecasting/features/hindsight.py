"""A grid as a forecaster sees it at an origin, with what the readings up to then have shown about the earlier ones.

They show which values were glitches, and what range the target keeps to.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from engine.domain.measurements.grid import Grid
from engine.forecasting.features.glitches import MEMORY, Glitch, find_glitches, first_suspect
from engine.models.protocol import Array

# These are judgements, made so that an odd fault or a small zero error does not lift a bound.
_MOST_STRAYS = 2  # this many rows beyond a presumed bound may be faults; one more disproves it
_OFFSET = 0.1  # a sound instrument may read below its floor by this share of its highest recent reading
_OFFSET_ROWS = 200  # a reading is recent for this many rows

ROWS_NEEDED = MEMORY + _OFFSET_ROWS  # hindsight about a row rests on no more than this many before it


def with_hindsight(grid: Grid, tags: Iterable[str]) -> Grid:
    """Return the grid as seen from its last row. Glitches become gaps in the target and in these other tags."""
    if grid.values.empty:
        return grid
    [(_, seen)] = hindsight_segments(grid, tags, len(grid.values) - 1)
    return seen


def for_training(grid: Grid) -> Grid:
    """Return the grid without its glitches, and without wild last values of the target that may yet prove to be one."""
    seen = with_hindsight(grid, grid.values)
    target = seen.values[grid.target].to_numpy(float, copy=True)
    target[first_suspect(target) :] = np.nan
    values = seen.values.copy()
    values[grid.target] = target
    return replace(seen, values=values)


def hindsight_segments(grid: Grid, tags: Iterable[str], first: int) -> Iterator[tuple[int, Grid]]:
    """Divide the rows from `first` on into stretches whose origins all see the past alike.

    Each is given as its first row, and the grid up to its last row as those origins see it.
    """
    in_values = {tag: find_glitches(grid.values[tag].to_numpy(float)) for tag in (grid.target, *tags)}
    in_extremes = {name: find_glitches(grid.observed[name].to_numpy(float)) for name in ("lowest", "highest")}
    ranges = _ranges(grid)
    cuts = {glitch.exposed for found in (*in_values.values(), *in_extremes.values()) for glitch in found}
    cuts.update((np.flatnonzero((ranges[1:] != ranges[:-1]).any(axis=1)) + 1).tolist())
    for start, end in pairwise([first, *sorted(cut for cut in cuts if cut > first), len(grid.values)]):
        seen = grid.rows(0, end)
        values = seen.values.mask(_exposed(seen.values, in_values))
        # A glitch still counts in scores and in a period's mean, but is no swing to expect again.
        observed = seen.observed.mask(_exposed(seen.observed, in_extremes), seen.observed["mean"], axis=0)
        yield start, replace(seen, values=values, observed=observed, possible=tuple(ranges[start].tolist()))


def _exposed(table: pd.DataFrame, glitches: dict[str, list[Glitch]]) -> Array:
    """Mark the cells of the glitches that have been exposed by the table's last row."""
    marked = np.zeros(table.shape, bool)
    for name, found in glitches.items():
        for glitch in found:
            marked[glitch.start : glitch.stop, table.columns.get_loc(name)] |= glitch.exposed < len(table)
    return marked


def _ranges(grid: Grid) -> Array:
    """Return (rows, 2): the range that a forecast from each row keeps to.

    A presumed bound holds until the readings disprove it. A tag that reads only 0 and 1 is a switch.
    """

    def recent_count(rows: pd.Series) -> Array:
        return rows.rolling(MEMORY, min_periods=1).sum().to_numpy()

    lowest, highest = grid.observed["lowest"], grid.observed["highest"]
    floor, ceiling = grid.presumed
    offset = _OFFSET * highest.abs().rolling(_OFFSET_ROWS, min_periods=1).max()
    floors = np.where(recent_count(lowest < floor - offset) > _MOST_STRAYS, -np.inf, floor)
    ceilings = np.where(recent_count(highest > ceiling) > _MOST_STRAYS, np.inf, ceiling)
    is_switch = recent_count(highest.notna() & ~(lowest.isin((0, 1)) & highest.isin((0, 1)))) == 0
    is_switch &= recent_count(highest.notna()) > 0
    return np.where(is_switch[:, None], (0, 1), np.column_stack([floors, ceilings])).clip(*grid.possible)
