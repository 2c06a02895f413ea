"""Distance correlation (DCC, paper A): from 0 to 1, and 0 only if the two are independent."""

import numpy as np

from engine.domain.language import tr, translatable
from engine.domain.progress import Progress
from engine.selection.dataset import Dataset

# Paper A's table 3, each band from its lower edge.
_BANDS = (
    (0.8, translatable("Extremely strong")),
    (0.6, translatable("Good")),
    (0.4, translatable("Moderate")),
    (0.2, translatable("Weak")),
    (0.0, translatable("Extremely weak or none")),
)


def score(dataset: Dataset, progress: Progress) -> dict[str, float]:
    return dataset.score_pairs(distance_correlation, progress)


def distance_correlation(x: np.ndarray, y: np.ndarray) -> float:
    import dcor

    if not (np.ptp(x) and np.ptp(y)):
        return 0.0
    # The fast algorithm subtracts large sums, so it needs values near 0. DCC itself ignores offset and scale.
    squared = dcor.distance_correlation_sqr((x - x.mean()) / x.std(), (y - y.mean()) / y.std(), method="mergesort")
    return float(np.sqrt(np.clip(squared, 0, 1)))


def describe_band(dcc: float) -> str:
    """Name a score's band. It is judged at two decimals, as the table is written and the score is shown."""
    return tr(next(name for lowest, name in _BANDS if round(dcc, 2) >= lowest))
