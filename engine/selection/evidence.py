"""The table that every measure of relevance reads."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.selection.lags import Lag
from engine.selection.trees import Fold, fit_folds

FEWEST_ROWS = 30


@dataclass(frozen=True)
class Evidence:
    """Rows in time order. Features may have gaps; the outcome has none."""

    outcome: np.ndarray
    features: Mapping[str, np.ndarray]
    """For each candidate tag, a column or more that describe it. The first is the one to compare tags by."""
    given: np.ndarray
    """Columns that a model has whichever tags are chosen, so a tag counts only for what it adds to them."""
    lags: Mapping[str, Lag]
    overlap: int = 0
    """How many neighbouring rows share part of one outcome."""

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self.features)

    @cached_property
    def matrix(self) -> np.ndarray:
        return np.column_stack([*self.features.values(), self.given]).astype(np.float32)

    @cached_property
    def columns(self) -> dict[str, np.ndarray]:
        """Where each tag's features lie in `matrix`."""
        widths = [block.shape[1] for block in self.features.values()]
        return dict(zip(self.tags, np.split(np.arange(sum(widths)), np.cumsum(widths)[:-1]), strict=True))

    @cached_property
    def folds(self) -> tuple[Fold, ...]:
        return fit_folds(self.matrix, self.outcome, self.overlap)

    def only(self, tags: Collection[str]) -> "Evidence":
        if set(tags) == set(self.tags):
            return self
        return replace(self, features={tag: block for tag, block in self.features.items() if tag in tags})

    def sum_by_tag(self, by_column: np.ndarray) -> dict[str, np.ndarray]:
        return {tag: by_column[..., columns].sum(axis=-1) for tag, columns in self.columns.items()}


def complete_pairs(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    known = np.isfinite(x) & np.isfinite(y)
    return x[known], y[known]
