"""Cells as bytes of one width, which can be told apart without making a Python string of each."""

import numpy as np
import pandas as pd

WORD = 8


def distinct_cells(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's position among the distinct ones, and those in order of appearance. Widths are whole words."""
    words = np.ascontiguousarray(cells).view(np.uint64).reshape(len(cells), -1).T
    starts_run = np.zeros(len(cells), bool)
    starts_run[:1] = True
    for word in words:
        starts_run[1:] |= word[1:] != word[:-1]
    runs = np.flatnonzero(starts_run)
    codes, _ = pd.factorize(words[0, runs])
    for word in words[1:]:
        word_codes, seen = pd.factorize(word[runs])
        codes, _ = pd.factorize(codes * len(seen) + word_codes)
    one_of_each = np.empty(codes.max() + 1, np.intp)
    one_of_each[codes] = runs
    return np.repeat(codes.astype(np.int32), np.diff(runs, append=len(cells))), cells[one_of_each]


def may_be_cut_short(cells: np.ndarray) -> bool:
    return bool(np.ascontiguousarray(cells).view(np.uint8)[cells.itemsize - 1 :: cells.itemsize].any())


def decoded(cells: np.ndarray) -> list[str]:
    return b"\0".join(cells.tolist()).decode().split("\0")
