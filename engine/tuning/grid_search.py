"""Grid search, with folds that never train on rows later than those they are judged on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from engine.domain.errors import NotEnoughHistoryError
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.tuning.space import Settings
from engine.tuning.trials import Budget, SearchResult, Trials


@dataclass(frozen=True)
class Fold:
    train: slice
    validation: slice


def time_ordered_folds(rows: int, count: int = 5, gap: int = 0) -> list[Fold]:
    """Validate on each of the last `count` equal blocks of rows, after training on all that came before it.

    `gap` rows are left out before each block. Make it the horizon, or the last training targets lie inside the block.
    """
    size = (rows - gap) // (count + 1)
    if size < 2:
        raise NotEnoughHistoryError(
            tr(
                "{count} folds need at least {needed} rows, and there are {rows}. Import more history.",
                count=count,
                needed=2 * (count + 1) + gap,
                rows=rows,
            )
        )
    starts = range(rows - count * size, rows, size)
    return [Fold(slice(0, start - gap), slice(start, start + size)) for start in starts]


def grid_search(
    fold_loss: Callable[[Settings, Fold], float],
    grid: Mapping[str, Sequence[float]],
    folds: Sequence[Fold],
    budget: Budget,
    progress: Progress,
    start: Settings | None = None,
) -> SearchResult:
    """Try `start`, then every combination in `grid`, each by its mean loss over the folds."""
    combinations = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    # Shuffled, a search that is cut short has sampled the whole grid rather than one edge of it.
    candidates: list[Settings] = [combinations[i] for i in np.random.default_rng(0).permutation(len(combinations))]
    if start is not None:
        candidates = [start, *(settings for settings in candidates if settings != start)]

    def mean_loss(settings: Settings, trial_progress: Progress) -> float:
        losses = []
        for index, fold in enumerate(folds):
            trial_progress.report(index / len(folds))
            losses.append(fold_loss(settings, fold))
        return float(np.mean(losses))

    most = min(budget.trials or len(candidates), len(candidates))
    trials = Trials(mean_loss, Budget(most, budget.seconds), progress)

    def try_all() -> None:
        for settings in candidates:
            trials.loss(settings)

    return trials.run(try_all)
