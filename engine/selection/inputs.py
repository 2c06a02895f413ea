"""Chooses a model's inputs: the pinned tags, then those that the consensus finds. The target is never among them."""

from collections.abc import Sequence

import numpy as np

from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.selection.consensus import screen, select
from engine.selection.dataset import FEWEST_ROWS, Dataset
from engine.selection.features import change_dataset, level_dataset

# Judgements: tags that are each too weak to be confirmed still help together.
_FEWEST_FORECAST_INPUTS = 4
_FEWEST_ESTIMATE_INPUTS = 3


def choose_inputs(grid: Grid, steps: int, pinned: Sequence[str], progress: Progress) -> tuple[str, ...]:
    """Choose the tags that help forecast the target's change over the next `steps`."""
    dataset = change_dataset(grid, steps, progress.part(0, 0.4))
    return _choose(grid, pinned, dataset, _FEWEST_FORECAST_INPUTS, progress.part(0.4, 1))


def choose_estimate_inputs(grid: Grid, pinned: Sequence[str], progress: Progress) -> tuple[str, ...]:
    """Choose the tags that tell the target's level now."""
    dataset = level_dataset(grid, progress.part(0, 0.4))
    return _choose(grid, pinned, dataset, _FEWEST_ESTIMATE_INPUTS, progress.part(0.4, 1))


def _choose(grid: Grid, pinned: Sequence[str], dataset: Dataset, fewest: int, progress: Progress) -> tuple[str, ...]:
    """Select by consensus, top up to `fewest` tags from the screen, and put the pinned tags first."""
    chosen = select(dataset, progress)
    if len(chosen) < fewest and len(dataset.outcome) >= FEWEST_ROWS and np.ptp(dataset.outcome):
        chosen = tuple(dict.fromkeys([*chosen, *screen(dataset, fewest, progress.part(1, 1))]))[:fewest]
    return tuple(tag for tag in dict.fromkeys([*pinned, *chosen]) if tag in grid.values and tag != grid.target)
