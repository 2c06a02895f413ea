"""Mutual information (paper C, equation 6), in nats, between equally filled bins."""

import numpy as np

from engine.domain.progress import Progress
from engine.selection.dataset import Dataset

_MOST_BINS = 16  # on each axis; a judgement, since finer bins add more noise than detail
_ROWS_PER_CELL = 10  # on average; twice the five that is usually asked of a contingency table


def score(dataset: Dataset, progress: Progress) -> dict[str, float]:
    return dataset.score_pairs(mutual_information, progress)


def mutual_information(x: np.ndarray, y: np.ndarray) -> float:
    """Estimate it less what chance would give (Miller and Madow), so that sparse tags are not flattered."""
    bins = int(np.clip(np.sqrt(len(x) / _ROWS_PER_CELL), 2, _MOST_BINS))
    x_bin, y_bin = _bin(x, bins), _bin(y, bins)
    information = _entropy(x_bin) + _entropy(y_bin) - _entropy(x_bin * 2 * bins + y_bin)
    chance = (len(np.unique(x_bin)) - 1) * (len(np.unique(y_bin)) - 1) / (2 * len(x))
    return max(0.0, information - chance)


def _bin(values: np.ndarray, bins: int) -> np.ndarray:
    """Number each value's bin, below `2 * bins`. A value that fills a bin by itself, like a pump's 0, is kept apart."""
    edges = np.quantile(values, np.arange(bins + 1) / bins)
    first, last = np.searchsorted(edges, values, "left"), np.searchsorted(edges, values, "right")
    return np.where(last - first > 1, bins + first, np.clip(first - 1, 0, bins - 1))


def _entropy(labels: np.ndarray) -> float:
    counts = np.bincount(labels)
    shares = counts[counts > 0] / len(labels)
    return float(-shares @ np.log(shares))
