"""What a tag must meet: a water class, a permit, or the plant's own limit."""

from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum, StrEnum
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from engine.domain.forecasts import Side, Threshold
from engine.domain.language import tr
from engine.domain.quantities.rates import amount_per_day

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


class Calendar(StrEnum):
    """An averaging period of more than a day. Its figure is made from those of its days."""

    WEEK = "week"
    MONTH = "month"
    YEAR = "year"
    ROLLING_YEAR = "rolling-year"
    """Each month is judged on the mean of its own figure and those of the eleven before it."""


Averaging: TypeAlias = pd.Timedelta | Calendar | None


class Statistic(StrEnum):
    """How a period's results become its figure."""

    MEAN = "mean"
    GEOMEAN = "geomean"
    TOTAL = "total"
    """The mean daily amount times the period's days."""
    FAILURES = "failures"
    """The worst day that is left once the failures that the EU's table allows are set aside."""


class NonDetects(StrEnum):
    """What a result below the detection limit counts as."""

    ZERO = "zero"
    HALF = "half"
    LIMIT = "limit"


@dataclass(frozen=True)
class Season:
    """A run of calendar months, which may pass New Year. January is 1."""

    first: int
    last: int

    @property
    def months(self) -> tuple[int, ...]:
        return tuple((self.first + step - 1) % 12 + 1 for step in range((self.last - self.first) % 12 + 1))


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
    averaging: Averaging = None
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
    statistic: Statistic = Statistic.MEAN
    week_starts: int = 0
    """Monday is 0."""
    season: Season | None = None
    """With a yearly period, the season is the period."""
    non_detects: NonDetects | None = None
    """With no rule, one counts as its detection limit, and is left out if that is itself beyond the limit."""
    flow_tag_id: int = 0
    """The flow that weights the mean, if any."""
    influent_tag_id: int = 0
    """If set, the levels are the per cent that is removed between that tag and this one."""
    ceiling: float | None = None
    """No failure beyond this is among the allowed ones."""
    applies_from: date | None = None
    applies_until: date | None = None
    """The first and last days on which it is in force."""

    @property
    def value(self) -> float:
        return self.levels[0].value

    @property
    def figure_unit(self) -> str:
        """The unit of its levels and figures: kg for the total of a tag in kg/d."""
        return amount_per_day(self.unit).unit if self.statistic is Statistic.TOTAL else self.unit

    @property
    def is_on_tag_scale(self) -> bool:
        """Whether its level can be drawn among the readings, unlike a total, a removal or an unusual rise."""
        return not (self.basis is Basis.UNUSUAL or self.statistic is Statistic.TOTAL or self.influent_tag_id)

    @property
    def other_tag_ids(self) -> tuple[int, ...]:
        """The further tags that it is judged on."""
        thermometer = self.cold_water.temperature_tag_id if self.cold_water else 0
        return tuple(filter(None, (thermometer, self.flow_tag_id, self.influent_tag_id)))

    @property
    def thresholds(self) -> tuple[Threshold, ...]:
        """One for each level, for the forecaster, which sees single readings and plain means of up to a day."""
        if not self.is_on_tag_scale or isinstance(self.averaging, Calendar) or self.statistic is not Statistic.MEAN:
            return ()
        return tuple(Threshold(level.value, self.side, self.averaging, self.day_starts) for level in self.levels)

    @property
    def line(self) -> "LimitLine":
        label = tr("{limit}, on the mean", limit=self.title()) if self.averaging else self.title()
        return LimitLine(self.value, self.side, label, on_mean=bool(self.averaging))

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
    on_mean: bool = False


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
