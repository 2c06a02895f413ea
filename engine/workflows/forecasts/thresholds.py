"""Giving the forecaster what a limit has measured so far, so that its risks use the permit's own arithmetic."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from engine.domain.forecasts import Threshold
from engine.domain.grid import Counted, Grid
from engine.domain.limits import Limit
from engine.permits.assessment import TEMPERATURE_HOLDS
from engine.permits.figures import counted_by_row
from engine.workflows.alarms.evidence import TagEvidence


def with_counted(grid: Grid, evidence: TagEvidence, limits: Sequence[Limit], start: pd.Timestamp) -> Grid:
    """Add what counts against each limit that is averaged or eases in cold water, in the rows from `start` on."""
    rows = grid.values.index[grid.values.index >= start - TEMPERATURE_HOLDS - grid.step]
    counted: dict[Threshold, Counted] = {}
    for limit in (each for each in limits if each.averaging or each.cold_water):
        known = evidence.for_limit(limit, rows[0] - grid.step)
        counted |= dict.fromkeys(limit.thresholds, counted_by_row(known, limit, rows, grid.step))
    return replace(grid, counted=counted)
