"""Fits the boosted trees behind impurity, permutation and SHAP, each fold on the past of its test rows."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from xgboost import Booster

_FOLD_EDGES = (0.5, 0.75, 1.0)  # the third and the last quarter are tested, each after training on all before it
_TREES = 60  # a judgement, like the settings below: enough to rank tags, and quick enough for every fit
# Shallow trees keep TreeSHAP cheap: its cost grows with the leaves times the square of the depth.
_SETTINGS = {"max_depth": 4, "eta": 0.12, "max_bin": 48, "colsample_bynode": 0.6, "nthread": 1, "seed": 0}


@dataclass(frozen=True)
class FittedFold:
    trees: "Booster"
    later: slice
    """The rows that follow those it was fitted on."""


def fit_folds(matrix: np.ndarray, outcome: np.ndarray, overlap: int) -> tuple[FittedFold, ...]:
    import xgboost

    folds = []
    for start, stop in pairwise(round(edge * len(outcome)) for edge in _FOLD_EDGES):
        rows = start - min(overlap, start // 4)
        settings = _SETTINGS | {"min_child_weight": min(20, max(3, rows // 40))}
        earlier = xgboost.DMatrix(matrix[:rows], outcome[:rows], nthread=1)
        folds.append(FittedFold(xgboost.train(settings, earlier, _TREES), slice(start, stop)))
    return tuple(folds)
