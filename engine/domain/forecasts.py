"""What is asked of a forecaster, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

import pandas as pd


@dataclass(frozen=True)
class ModelChoice:
    """A model by name, with its settings."""

    name: str = "auto"
    settings: Mapping[str, float] = field(default_factory=dict)
    """Departures from the model's defaults, as tuning found them."""
    recipe: str = ""
    """A paper's way of cleaning, choosing and scaling inputs, in place of the product's own."""

    @property
    def label(self) -> str:
        return self.recipe or self.name


@dataclass(frozen=True)
class ForecastTask:
    """Says how to forecast a grid's target: how many steps ahead, with which model and from which tags."""

    steps: int
    model: ModelChoice = field(default_factory=ModelChoice)
    pinned: tuple[str, ...] = ()
    """Tags that are inputs whatever selection finds. Barred tags never reach the grid."""
    inputs: tuple[str, ...] | None = None
    """Exactly these other tags, with no selection; None leaves it to selection."""


class Side(StrEnum):
    """The side of a threshold that is a breach. The threshold itself complies."""

    ABOVE = "above"
    BELOW = "below"


@dataclass(frozen=True)
class Threshold:
    """One value of a limit, whose chance of being passed is wanted."""

    value: float
    side: Side
    averaging: pd.Timedelta | None = None
    """The period whose mean is judged, or None for single readings."""
    day_starts: pd.Timedelta = field(default_factory=lambda: pd.Timedelta(0))
    """The time of day from which averaging periods are counted."""


@dataclass(frozen=True)
class BreachRisk:
    threshold: Threshold
    probability: float
    """The chance of being on the wrong side at some time within the horizon."""
    likely_time: pd.Timestamp | None


class InputRole(StrEnum):
    OWN_PAST = "own past"
    OTHER_TAG = "other tag"
    CALENDAR = "calendar"


@dataclass(frozen=True)
class Contribution:
    """One tag's SHAP values, in the target's unit, for each step ahead."""

    tag: str
    role: InputRole
    values: tuple[float, ...]
    change: float = 0.0
    """How far that tag has moved, in its own unit, since `since`."""
    since: pd.Timestamp | None = None
    standing: float = 0.5
    """Where its latest value lies among its recent ones: near 0 the lowest, near 1 the highest."""
    latest: float | None = None
    unit: str = ""
    """That of the tag's own values, unlike `values`."""
    coming: tuple[float, ...] = ()
    """For a tag that is known in advance, the value that was given for each step ahead."""


@dataclass(frozen=True)
class Explanation:
    """At each step ahead, `base` plus all contributions is the forecast."""

    base: tuple[float, ...]
    contributions: tuple[Contribution, ...]


@dataclass(frozen=True)
class Forecast:
    """The median and the central 90 % interval at each of `times`. An estimate is one whose only time is its origin."""

    tag: str
    unit: str
    model: str
    origin: pd.Timestamp
    last_value: float
    times: tuple[pd.Timestamp, ...]
    median: tuple[float, ...]
    lower: tuple[float, ...]
    upper: tuple[float, ...]
    explanation: Explanation
    risks: tuple[BreachRisk, ...] = ()
    missing_inputs: tuple[str, ...] = ()
    fell_back: bool = False
    """Whether no model beat the last reading, so that this repeats it. An estimate may repeat their median."""
    is_estimate: bool = False
    """Whether this is the tag's present value, told from other tags."""
    measured_gain: float | None = None
    """Its model's gain over the best simple rule, where a study has measured a model other than the default."""
    given_until: tuple[tuple[str, pd.Timestamp], ...] = ()
    """Each input that is known in advance for only part of the horizon, with the last time that it was given for."""
    given_gaps: tuple[tuple[str, pd.Timestamp, pd.Timestamp], ...] = ()
    """Each such input that is given again after a gap, with the times on either side of the gap."""
    respaced: tuple[tuple[str, pd.Timedelta, pd.Timedelta], ...] = ()
    """Each rain input whose coming amounts are for other periods than its past ones, with both of those periods."""
