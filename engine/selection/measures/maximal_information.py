"""The maximal information coefficient (MIC, paper B), by ApproxMaxMI of Reshef et al. 2011.

Over every grid of at most n^0.6 cells, one axis is cut into equally filled rows and the other wherever that tells most
about the row. MIC is the greatest mutual information found, as a share of the most that such a grid could hold.
"""

import numpy as np

from engine.domain.progress import Progress
from engine.selection.dataset import Dataset

_ALPHA = 0.6  # the exponent of the grid's size: Reshef et al.'s default
_CLUMPS_PER_COLUMN = 15  # their c, also the default
_MOST_POINTS = 200_000  # shared among all tags; a judgement that keeps a wide ranking inside a minute
_FEWEST_SAMPLED = 1_000  # rows for each tag, however many tags there are


def score(dataset: Dataset, progress: Progress) -> dict[str, float]:
    """Score each tag by MIC. The work grows nearly as the square of the rows, so very many tags get fewer each."""
    rows = max(_FEWEST_SAMPLED, _MOST_POINTS // max(1, dataset.matrix.shape[1]))

    def sampled_mic(x: np.ndarray, y: np.ndarray) -> float:
        sample = np.random.default_rng(0).permutation(len(x))[:rows]
        return mic(x[sample], y[sample])

    return dataset.score_pairs(sampled_mic, progress)


def mic(x: np.ndarray, y: np.ndarray) -> float:
    cells = max(len(x) ** _ALPHA, 4)
    return min(1.0, max(_best_grid(x, y, cells), _best_grid(y, x, cells)))


def _best_grid(x: np.ndarray, y: np.ndarray, cells: float) -> float:
    """Return the best score of any grid whose rows share `y` out equally."""
    from engine.selection.measures.partitions import equal_parts, least_entropy

    order = np.argsort(x)
    _, x_starts = np.unique(x[order], return_index=True)
    _, y_value, y_counts = np.unique(y[order], return_inverse=True, return_counts=True)
    counts = np.arange(len(x) + 1)
    count_log_count = counts * np.log(np.maximum(counts, 1))
    best = 0.0
    for wanted_rows in range(2, int(cells / 2) + 1):
        columns = int(cells / wanted_rows)
        row = equal_parts(y_counts, wanted_rows)[y_value]
        rows = row.max() + 1
        if rows < 2:
            continue
        sizes = _clump_sizes(row, x_starts)
        clump = np.arange(len(sizes))
        if len(sizes) > _CLUMPS_PER_COLUMN * columns:
            clump = equal_parts(sizes, _CLUMPS_PER_COLUMN * columns)
        entropy = least_entropy(_running_counts(np.repeat(clump, sizes), row), columns, count_log_count)
        information = (entropy[0] - entropy[1:]) / len(x)
        best = max(best, float((information / np.log(np.minimum(np.arange(2, columns + 1), rows))).max()))
    return best


def _clump_sizes(row: np.ndarray, x_starts: np.ndarray) -> np.ndarray:
    """Measure the runs of points, in order of x, that no best cut would part: those in one row or at one x."""
    lowest, highest = np.minimum.reduceat(row, x_starts), np.maximum.reduceat(row, x_starts)
    one_row = lowest == highest
    continues = one_row[1:] & one_row[:-1] & (lowest[1:] == lowest[:-1])
    return np.diff(np.concatenate([[0], x_starts[1:][~continues], [len(row)]]))


def _running_counts(clump: np.ndarray, row: np.ndarray) -> np.ndarray:
    """Count, at [r, k], the points of row r that lie in the first k clumps."""
    shape = (row.max() + 1, clump[-1] + 2)
    return np.bincount(row * shape[1] + clump + 1, minlength=shape[0] * shape[1]).reshape(shape).cumsum(axis=1)
