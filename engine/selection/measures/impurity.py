"""Mean decrease in impurity (paper C, equation 3): a tag's share of the squared error that the trees' splits remove."""

import numpy as np

from engine.domain.progress import Progress
from engine.selection.dataset import Dataset


def score(dataset: Dataset, progress: Progress) -> dict[str, float]:
    by_name = dataset.folds[-1].trees.get_score(importance_type="total_gain")
    gains = np.array([by_name.get(f"f{column}", 0.0) for column in range(dataset.matrix.shape[1])])
    return {tag: float(share) for tag, share in dataset.sum_by_tag(gains / (gains.sum() or 1)).items()}
