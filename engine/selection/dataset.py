"""The table that every measure of relevance reads, and the boosted trees behind impurity, permutation and SHAP."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from engine.domain.progress import Progress
from engine.selection.lags import Lag

if TYPE_CHECKING:
    from xgboost import Booster

_FOLD_EDGES = (0.5, 0.75, 1.0)  # the third and the last quarter are tested, each after training on all before it
_TREES = 60  # a judgement, like the settings below: enough to rank tags, and quick enough for every fit
# Shallow trees keep TreeSHAP cheap: its cost grows with the leaves times the square of the depth.
_SETTINGS = {"max_depth": 4, "eta": 0.12, "max_bin": 48, "colsample_bynode": 0.6, "nthread": 1, "seed": 0}

FEWEST_ROWS = 30  # the same count under which any score is too thin to judge

PairMeasure = Callable[[np.ndarray, np.ndarray], float]


@dataclass(frozen=True)
class FittedFold:
    trees: "Booster"
    later: slice
    """The rows that follow those it was fitted on."""


@dataclass(frozen=True)
class Dataset:
    """An outcome and the candidates' features, in time order. Features may have gaps; the outcome has none."""

    outcome: np.ndarray
    features: Mapping[str, np.ndarray]
    """For each candidate tag, a column or more that describe it. The first is the one to compare tags by."""
    covariates: np.ndarray
    """Columns that a model has whichever tags are chosen, so a tag counts only for what it adds to them."""
    lags: Mapping[str, Lag]
    overlap: int = 0
    """How many neighbouring rows share part of one outcome."""

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self.features)

    @cached_property
    def matrix(self) -> np.ndarray:
        return np.column_stack([*self.features.values(), self.covariates]).astype(np.float32)

    @cached_property
    def columns(self) -> dict[str, np.ndarray]:
        """Map each tag to its columns in `matrix`."""
        widths = [block.shape[1] for block in self.features.values()]
        return dict(zip(self.tags, np.split(np.arange(sum(widths)), np.cumsum(widths)[:-1]), strict=True))

    @cached_property
    def folds(self) -> tuple[FittedFold, ...]:
        """Fit the trees of each fold on the past of its test rows."""
        import xgboost

        folds = []
        for start, stop in pairwise(round(edge * len(self.outcome)) for edge in _FOLD_EDGES):
            rows = start - min(self.overlap, start // 4)
            settings = _SETTINGS | {"min_child_weight": min(20, max(3, rows // 40))}
            earlier = xgboost.DMatrix(self.matrix[:rows], self.outcome[:rows], nthread=1)
            folds.append(FittedFold(xgboost.train(settings, earlier, _TREES), slice(start, stop)))
        return tuple(folds)

    def only(self, tags: Collection[str]) -> "Dataset":
        if set(tags) == set(self.tags):
            return self
        return replace(self, features={tag: block for tag, block in self.features.items() if tag in tags})

    def score_pairs(self, measure: PairMeasure, progress: Progress) -> dict[str, float]:
        """Score each tag by its most telling feature."""
        scores = {}
        for done, (tag, features) in enumerate(self.features.items()):
            progress.report(done / len(self.features))
            scores[tag] = max(score_pair(measure, column, self.outcome) for column in features.T)
        return scores

    def sum_by_tag(self, by_column: np.ndarray) -> dict[str, np.ndarray]:
        return {tag: by_column[..., columns].sum(axis=-1) for tag, columns in self.columns.items()}


def score_pair(measure: PairMeasure, x: np.ndarray, y: np.ndarray) -> float:
    """Score the rows where both are known. A handful of points always looks related, so too few score 0."""
    known = np.isfinite(x) & np.isfinite(y)
    return measure(x[known], y[known]) if known.sum() >= FEWEST_ROWS else 0.0
