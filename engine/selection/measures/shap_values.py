"""SHAP importance (paper C, equation 8): the mean size of a tag's exact TreeSHAP value, in the target's unit."""

import numpy as np

from engine.domain.progress import Progress
from engine.selection.dataset import Dataset

_MOST_ROWS = 300  # a judgement: the mean of this many is steady enough to order tags by


def score(dataset: Dataset, progress: Progress) -> dict[str, float]:
    import xgboost

    rows = xgboost.DMatrix(np.random.default_rng(0).permutation(dataset.matrix)[:_MOST_ROWS], nthread=1)
    values = dataset.folds[-1].trees.predict(rows, pred_contribs=True)
    return {tag: float(np.abs(summed).mean()) for tag, summed in dataset.sum_by_tag(values).items()}
