"""Permutation importance (paper C, equation 5): how much the MAE on later data grows when a tag is shuffled.

Near-duplicate tags are shuffled together and share one score, since each would otherwise stand in for the other.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.domain.progress import Progress
from engine.selection.dataset import FEWEST_ROWS, Dataset

_NEAR_DUPLICATE = 0.95  # the rank correlation from which tags are shuffled together; a judgement, like the next two
_SHUFFLES = 3  # averaged for each tag; few, since this runs within every fit
_STRETCHES = 10  # blocks of time, long enough to be nearly independent, that give the standard error


@dataclass(frozen=True)
class PermutationLoss:
    """How much shuffling raised the MAE: in the target's unit, and as a share of the intact MAE."""

    increase: float
    relative: float
    t_statistic: float
    """The increase over its standard error between stretches of time; neighbouring rows are not independent."""


def score(dataset: Dataset, progress: Progress) -> dict[str, float]:
    return {tag: loss.increase for tag, loss in shuffle_losses(dataset, progress).items()}


def shuffle_losses(dataset: Dataset, progress: Progress) -> dict[str, PermutationLoss]:
    matrix = dataset.matrix.copy()
    later = np.arange(dataset.folds[0].later.start, len(matrix))
    random = np.random.default_rng(0)
    orders = [random.permutation(later) for _ in range(_SHUFFLES)]
    intact = _later_errors(dataset, matrix)
    groups = near_duplicates(dataset)
    losses: dict[str, PermutationLoss] = {}
    for done, group in enumerate(groups):
        progress.report(done / len(groups))
        columns = np.concatenate([dataset.columns[tag] for tag in group])
        added = []
        for order in orders:
            matrix[np.ix_(later, columns)] = dataset.matrix[np.ix_(order, columns)]
            added.append(_later_errors(dataset, matrix) - intact)
        matrix[:, columns] = dataset.matrix[:, columns]
        losses |= dict.fromkeys(group, _loss(np.mean(added, axis=0), float(intact.mean())))
    return losses


def near_duplicates(dataset: Dataset) -> list[tuple[str, ...]]:
    """Put each tag in one group, with those whose ranks correlate closely with the group's first."""
    ranks = pd.DataFrame({tag: features[:, 0] for tag, features in dataset.features.items()}).rank()
    alike = ranks.corr(min_periods=FEWEST_ROWS).abs() >= _NEAR_DUPLICATE
    groups: dict[str, list[str]] = {}
    for tag in dataset.tags:
        first = next((other for other in groups if alike.at[tag, other]), tag)
        groups.setdefault(first, []).append(tag)
    return [tuple(group) for group in groups.values()]


def _later_errors(dataset: Dataset, matrix: np.ndarray) -> np.ndarray:
    errors = [fold.trees.inplace_predict(matrix[fold.later]) - dataset.outcome[fold.later] for fold in dataset.folds]
    return np.abs(np.concatenate(errors))


def _loss(added_errors: np.ndarray, intact_mae: float) -> PermutationLoss:
    increase = float(added_errors.mean())
    stretches = [stretch.mean() for stretch in np.array_split(added_errors, _STRETCHES)]
    standard_error = float(np.std(stretches, ddof=1)) / _STRETCHES**0.5
    return PermutationLoss(increase, increase / (intact_mae or np.inf), increase / (standard_error or np.inf))
