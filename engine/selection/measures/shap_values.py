"""SHAP importance (paper C, equation 8): the mean size of a tag's exact TreeSHAP value, in the target's unit."""

import numpy as np

from engine.domain.progress import Progress
from engine.selection.dataset import Dataset

_MOST_ROWS = 300


def score(evidence: Dataset, progress: Progress) -> dict[str, float]:
    import xgboost

    rows = xgboost.DMatrix(np.random.default_rng(0).permutation(evidence.matrix)[:_MOST_ROWS], nthread=1)
    values = evidence.folds[-1].trees.predict(rows, pred_contribs=True)
    return {tag: float(np.abs(summed).mean()) for tag, summed in evidence.sum_by_tag(values).items()}
