"""A column's results as numbers: decimal marks and detection limits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.domain.readings import Qualifier
from engine.importing.cells.sheet import Column


@dataclass(frozen=True)
class Results:
    value: np.ndarray
    qualifier: np.ndarray
    quality: np.ndarray


def proven_mark(columns: list[Column]) -> str:
    """The decimal mark that some cell proves and none contradicts; "" if there is none, "?" if both are."""
    marks = set()
    for column in columns:
        numbers = column.texts.numbers
        found = numbers.mark[column.used_texts & ~numbers.in_doubt]
        marks |= {mark for mark in ".," if (found == mark).any()}
    return "?" if len(marks) > 1 else "".join(marks)


def read_results(column: Column, mark: str) -> Results:
    """`mark` decides whether 1,234 is a little over one or over a thousand."""
    numbers = column.texts.numbers
    is_grouped = numbers.in_doubt & (numbers.mark != mark)
    with np.errstate(over="ignore"):
        value = column.numbers_with(np.where(is_grouped, np.round(numbers.value * 1000), numbers.value))
    return Results(value, numbers.qualifier[column.codes], numbers.quality[column.codes])


def supply_limits(value: np.ndarray, qualifier: np.ndarray, stated: float) -> np.ndarray:
    """A bare "ND" takes the limit that is stated for the tag, or else that of its nearest result such as <0.05."""
    below = qualifier == Qualifier.BELOW
    limits = pd.Series(value[below])
    value = value.copy()
    value[below] = limits.where(limits != 0).fillna(stated).ffill().bfill()
    return value
