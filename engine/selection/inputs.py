"""The inputs of a model: the pinned tags, then those that the consensus finds. The target is never among them."""

from collections.abc import Sequence

from engine.domain.grid import Grid
from engine.domain.progress import Progress
from engine.selection.consensus import screen, select
from engine.selection.evidence import FEWEST_ROWS
from engine.selection.questions import change_evidence, level_evidence

_FEWEST_ESTIMATE_INPUTS = 3


def choose_inputs(grid: Grid, steps: int, pinned: Sequence[str], progress: Progress) -> tuple[str, ...]:
    """Tags that help forecast the target's change over the next `steps`. Often there are none."""
    evidence = change_evidence(grid, steps, progress.part(0, 0.4))
    return _after_pinned(grid, pinned, select(evidence, progress.part(0.4, 1)))


def choose_estimate_inputs(grid: Grid, pinned: Sequence[str], progress: Progress) -> tuple[str, ...]:
    """Tags that tell the target's level now. An estimate has nothing else, so the screen tops up too few."""
    evidence = level_evidence(grid, progress.part(0, 0.4))
    chosen = select(evidence, progress.part(0.4, 1))
    if len(chosen) < _FEWEST_ESTIMATE_INPUTS and len(evidence.outcome) >= FEWEST_ROWS:
        chosen += screen(evidence, _FEWEST_ESTIMATE_INPUTS, progress.part(1, 1))
    return _after_pinned(grid, pinned, chosen)


def _after_pinned(grid: Grid, pinned: Sequence[str], chosen: Sequence[str]) -> tuple[str, ...]:
    return tuple(tag for tag in dict.fromkeys([*pinned, *chosen]) if tag in grid.values and tag != grid.target)
