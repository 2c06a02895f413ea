"""The inputs of a model: the pinned tags, then those that the consensus finds. The target is never among them."""

from collections.abc import Sequence

import numpy as np

from engine.domain.grid import Grid
from engine.domain.progress import Progress
from engine.selection.consensus import screen, select
from engine.selection.dataset import FEWEST_ROWS, Dataset
from engine.selection.features import change_dataset, level_dataset

_FEWEST_FORECAST_INPUTS = 4
_FEWEST_ESTIMATE_INPUTS = 3


def choose_inputs(grid: Grid, steps: int, pinned: Sequence[str], progress: Progress) -> tuple[str, ...]:
    """Tags that help forecast the target's change over the next `steps`."""
    evidence = change_dataset(grid, steps, progress.part(0, 0.4))
    return _after_pinned(grid, pinned, _at_least(_FEWEST_FORECAST_INPUTS, evidence, progress.part(0.4, 1)))


def choose_estimate_inputs(grid: Grid, pinned: Sequence[str], progress: Progress) -> tuple[str, ...]:
    """Tags that tell the target's level now."""
    evidence = level_dataset(grid, progress.part(0, 0.4))
    return _after_pinned(grid, pinned, _at_least(_FEWEST_ESTIMATE_INPUTS, evidence, progress.part(0.4, 1)))


def _at_least(count: int, evidence: Dataset, progress: Progress) -> Sequence[str]:
    """The screen tops up too few: tags that are each too weak to be confirmed still help together."""
    chosen = select(evidence, progress)
    if len(chosen) >= count or len(evidence.outcome) < FEWEST_ROWS or not np.ptp(evidence.outcome):
        return chosen
    return list(dict.fromkeys([*chosen, *screen(evidence, count, progress.part(1, 1))]))[:count]


def _after_pinned(grid: Grid, pinned: Sequence[str], chosen: Sequence[str]) -> tuple[str, ...]:
    return tuple(tag for tag in dict.fromkeys([*pinned, *chosen]) if tag in grid.values and tag != grid.target)
