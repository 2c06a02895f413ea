"""The two inner loops of MIC, compiled. Importing this loads numba."""

import numpy as np
from numba import njit


@njit(cache=True)
def equal_parts(sizes: np.ndarray, parts: int) -> np.ndarray:
    """Deal runs, in order and unbroken, into parts of near equal size, and return the part of each."""
    part_of = np.empty(len(sizes), np.int64)
    left = sizes.sum()
    part, filled, wanted = 0, 0, left / parts
    for run in range(len(sizes)):
        if filled and abs(filled + sizes[run] - wanted) >= abs(filled - wanted):
            part, filled = part + 1, 0
            wanted = left / (parts - part)
        part_of[run] = part
        filled += sizes[run]
        left -= sizes[run]
    return part_of


@njit(cache=True, nogil=True)
def least_entropy(running: np.ndarray, columns: int, count_log_count: np.ndarray) -> np.ndarray:
    """Find, at [c], the least n * H(row | column) of any cut of the clumps into at most c + 1 columns.

    Entropy adds up over columns, so the best cut that ends at an edge extends the best cut to some earlier edge.
    Each last column is costed once for all numbers of cuts, from a table of logarithms.
    """
    rows, edges = running.shape
    least = np.zeros((edges, columns))
    for end in range(1, edges):
        best = least[end]
        for start in range(end):
            points, last_column = 0, 0.0
            for row in range(rows):
                count = running[row, end] - running[row, start]
                points += count
                last_column -= count_log_count[count]
            last_column += count_log_count[points]
            if start == 0:
                best[:] = last_column
            for cuts in range(columns - 1):
                extended = least[start, cuts] + last_column
                best[cuts + 1] = extended if extended < best[cuts + 1] else best[cuts + 1]
    return least[-1]
