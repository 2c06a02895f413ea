"""The settings that a search may vary, and how a position in the optimisers' cube becomes settings."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

Settings = Mapping[str, float]

_SIGNIFICANT_DIGITS = 3  # so that learning rates of 0.01003 and 0.01004 are one trial, not two


@dataclass(frozen=True)
class Dimension:
    """One setting, from `low` to `high` inclusive."""

    name: str
    low: float
    high: float
    integer: bool = False
    log: bool = False
    """Give each tenfold range an equal share of the search."""

    def __post_init__(self) -> None:
        if self.low > self.high or (self.log and self.low <= 0):
            raise ValueError(f"{self.name} cannot be searched from {self.low} to {self.high}")

    def value_at(self, share: float) -> float:
        """Return the value that lies `share` of the way, 0 to 1, through the range."""
        # Half a unit either side gives the first and last integers as much room as the others.
        margin = 0.5 if self.integer else 0.0
        low, high = self.low - margin, self.high + margin
        value = low * (high / low) ** share if self.log else low + (high - low) * share
        if self.integer:
            return min(max(round(value), math.ceil(self.low)), math.floor(self.high))
        return min(max(float(f"{value:.{_SIGNIFICANT_DIGITS}g}"), self.low), self.high)


def settings_at(space: Sequence[Dimension], position: np.ndarray) -> Settings:
    """Return the settings at a position from -1 to 1 on each axis.

    Several optimisers pull towards zero, so zero is the middle of every range rather than a corner.
    """
    return {axis.name: axis.value_at((float(x) + 1) / 2) for axis, x in zip(space, position, strict=True)}
