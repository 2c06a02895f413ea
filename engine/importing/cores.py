"""Work on millions of cells, done in blocks that fit the processor's cache and shared among its cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np
import pandas as pd

T = TypeVar("T")
R = TypeVar("R")

BLOCK = 1 << 17
_THREADS = min(4, os.cpu_count() or 1)


def blocks(size: int) -> list[slice]:
    """At least one, though it be empty."""
    return [slice(start, start + BLOCK) for start in range(0, size or 1, BLOCK)]


def streamed(function: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """The results in order, each as soon as it is there. Work that has not begun is dropped when the caller stops."""
    if len(items) < 2:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(_THREADS)
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)


def on_all_cores(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    return list(streamed(function, items))


def by_block(function: Callable[..., np.ndarray], *arrays: np.ndarray) -> np.ndarray:
    """`function(*arrays)`, where each row of the result follows from the same row of the arrays."""
    size = len(arrays[0])
    if size <= BLOCK:
        return function(*arrays)
    result = np.empty(size, function(*(array[:1] for array in arrays)).dtype)

    def fill(rows: slice) -> None:
        result[rows] = function(*(array[rows] for array in arrays))

    on_all_cores(fill, blocks(size))
    return result


def looked_up(table: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """`table[positions]`"""
    return by_block(np.ascontiguousarray(table).take, positions)


def runs(values: np.ndarray) -> list[slice]:
    """The stretches in which the value stays the same."""
    edges = [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]
    return [slice(start, end) for start, end in pairwise(edges) if start < end]


def position_of_each(codes: np.ndarray, count: int) -> np.ndarray:
    """For each code below `count`, the last place that holds it, or -1."""
    positions = np.full(count, -1)
    for rows in blocks(len(codes)):
        positions[codes[rows]] = np.arange(*rows.indices(len(codes)))
    return positions


def in_order_of_appearance(codes: np.ndarray) -> np.ndarray:
    """Each of them once."""
    return pd.unique(np.concatenate(on_all_cores(lambda rows: pd.unique(codes[rows]), blocks(len(codes)))))


def grouped_positions(codes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """A stable argsort of codes below `count`, and where in it each code's positions end."""
    parts, small = blocks(len(codes)), np.min_scalar_type(count)  # small integers sort in linear time
    sizes = np.array(on_all_cores(lambda rows: np.bincount(codes[rows], minlength=count), parts))
    ends = sizes.T.cumsum().reshape(count, len(parts)).T
    positions = np.empty(len(codes), np.int32)

    def place(block: int) -> None:
        order = np.argsort(codes[parts[block]].astype(small), kind="stable")
        shifts = np.repeat(ends[block] - sizes[block].cumsum(), sizes[block])
        positions[shifts + np.arange(len(order))] = order + parts[block].start

    on_all_cores(place, range(len(parts)))
    return positions, ends[-1]
