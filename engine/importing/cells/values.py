"""Reads a column's results as numbers, settling decimal marks and detection limits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.domain.measurements.readings import Qualifier
from engine.importing.cells.sheet import Column


@dataclass(frozen=True)
class CellResults:
    value: np.ndarray
    qualifier: np.ndarray
    quality: np.ndarray
    decimal_mark: str


def proven_decimal_mark(columns: list[Column]) -> str:
    """Return the decimal mark that the cells prove: "" if they prove none, and "?" if they prove both."""
    marks = set()
    for column in columns:
        numbers = column.texts.numbers
        found = numbers.mark[column.used_texts & ~numbers.ambiguous]
        marks |= {mark for mark in ".," if (found == mark).any()}
    return "?" if len(marks) > 1 else "".join(marks)


def read_results(column: Column, mark: str) -> CellResults:
    """Read each cell's result. The decimal `mark` decides whether 1,234 is a little over one or over a thousand."""
    numbers = column.texts.numbers
    is_grouped = numbers.ambiguous & (numbers.mark != mark)
    with np.errstate(over="ignore"):
        value = column.numbers_with(np.where(is_grouped, np.round(numbers.value * 1000), numbers.value))
    return CellResults(value, numbers.qualifier[column.codes], numbers.quality[column.codes], mark)


def supply_limits(value: np.ndarray, qualifier: np.ndarray, stated: float) -> np.ndarray:
    """Give each bare "ND" the tag's stated limit, or else that of its nearest result such as <0.05."""
    below = qualifier == Qualifier.BELOW
    limits = pd.Series(value[below])
    value = value.copy()
    value[below] = limits.where(limits != 0).fillna(stated).ffill().bfill()
    return value
