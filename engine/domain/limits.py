"""What a tag must meet: a water class, a permit, or the plant's own limit."""

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from engine.domain.forecasts import Side, Threshold
from engine.domain.language import tr

WARN_PROBABILITY = 0.3
"""The chance of a breach at which a new limit warns. At 0.5, replays on real plants missed three times as many."""


class Priority(IntEnum):
    LOW = 1
    MEDIUM = 2
    HIGH = 3
    URGENT = 4


class Basis(StrEnum):
    """Where a limit comes from."""

    CLASS = "class"
    PERMIT = "permit"
    OWN = "own"
    ACTION = "action"
    """A level that the site's own history seldom passes."""
    UNUSUAL = "unusual"
    """A departure from the tag's recent median: its level is a distance, negative for a fall."""


@dataclass(frozen=True)
class Level:
    value: float
    grade: str = ""
    """The class or permit grade that this value still meets, such as III or 1A."""


@dataclass(frozen=True)
class ColdWater:
    """A permit's easier value for when the water is cold."""

    value: float
    up_to_celsius: float
    temperature_tag_id: int = 0
    """With no temperature to go by, the stricter value applies."""


@dataclass(frozen=True)
class Limit:
    tag_id: int
    side: Side
    levels: tuple[Level, ...]
    """In the tag's unit. The first must be met; passing each further one escalates the same alarm."""
    unit: str = ""
    basis: Basis = Basis.OWN
    name: str = ""
    """The plant's own name for it, or the standard's number."""
    profile_row: str = ""
    """The row of a profile that it was taken from, if any."""
    averaging: pd.Timedelta | None = None
    day_starts: pd.Timedelta = field(default_factory=lambda: pd.Timedelta(0))
    cold_water: ColdWater | None = None
    deadband: float | None = None
    """How far back inside a value must come to end an alarm. None leaves it to the program, as for `off_delay`."""
    on_delay: pd.Timedelta = field(default_factory=lambda: pd.Timedelta(0))
    off_delay: pd.Timedelta | None = None
    priority: Priority = Priority.HIGH
    warn_probability: float = WARN_PROBABILITY
    note: str = ""
    """What the plant wants done when it alarms."""
    id: int = 0
    """0 until it is stored."""

    @property
    def value(self) -> float:
        return self.levels[0].value

    @property
    def thresholds(self) -> tuple[Threshold, ...]:
        """One for each level, for the forecaster. An unusual rise has no fixed level to forecast."""
        if self.basis is Basis.UNUSUAL:
            return ()
        return tuple(Threshold(level.value, self.side, self.averaging, self.day_starts) for level in self.levels)

    @property
    def line(self) -> "LimitLine":
        label = tr("{limit}, on the mean", limit=self.title()) if self.averaging else self.title()
        return LimitLine(self.value, self.side, label)

    def title(self, level: int = 0) -> str:
        """Return a short name, such as "Class III"."""
        grade = self.levels[level].grade
        if self.basis is Basis.CLASS and grade:
            return class_name(grade)
        if self.basis is Basis.PERMIT and grade:
            return tr("Permit grade {grade}", grade=tr(grade))
        if self.name:
            return self.name
        if self.basis is Basis.ACTION:
            return tr("Site action level")
        if self.basis is Basis.UNUSUAL:
            return tr("Unusual rise") if self.side is Side.ABOVE else tr("Unusual fall")
        return tr("High limit") if self.side is Side.ABOVE else tr("Low limit")


@dataclass(frozen=True)
class LimitLine:
    """A limit as a plot draws it."""

    value: float
    side: Side
    label: str


@dataclass(frozen=True)
class ClassBand:
    """The values that fall in one class. The outermost two reach to infinity."""

    rank: int
    """0 for the best class."""
    label: str
    low: float
    high: float
    use: str


@dataclass(frozen=True)
class ClassScale:
    """One parameter's classes, best first, in a tag's unit."""

    side: Side
    levels: tuple[Level, ...]
    uses: tuple[str, ...]

    def ranks(self, values: ArrayLike) -> np.ndarray:
        """Return each value's index in `bands`. A value on a bound is in the better class."""
        bounds = np.array([level.value for level in self.levels])
        return np.searchsorted(outward(self.side) * bounds, outward(self.side) * np.asarray(values), side="left")

    def band_of(self, value: float) -> ClassBand:
        return self.bands[int(self.ranks(value))]

    @property
    def bands(self) -> tuple[ClassBand, ...]:
        far = outward(self.side) * float("inf")
        edges = [-far, *(level.value for level in self.levels), far]
        labels = [class_name(level.grade) for level in self.levels] + [worse_than(self.levels[-1].grade)]
        uses = [*self.uses, tr("Fit for none of the designated uses")]
        return tuple(
            ClassBand(rank, label, min(edges[rank : rank + 2]), max(edges[rank : rank + 2]), uses[rank])
            for rank, label in enumerate(labels)
        )


def outward(side: Side) -> int:
    """Return the sign that makes worse values larger, so that one comparison serves high and low limits."""
    return 1 if side is Side.ABOVE else -1


def class_name(grade: str) -> str:
    return tr("Class {grade}", grade=tr(grade))


def worse_than(grade: str) -> str:
    return tr("Worse than Class {grade}", grade=tr(grade))
