"""Holds all that is drawn on a trend, and the ways to group trends."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pandas as pd

from engine.domain.display.envelope import Envelope
from engine.domain.forecasts import Forecast
from engine.domain.logbook.notes import Note
from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import ClassBand, LimitLine


@dataclass(frozen=True)
class AlarmMark:
    time: pd.Timestamp
    measured: bool


@dataclass(frozen=True, eq=False)
class PeriodMeans:
    """One mean for each period that has readings."""

    starts: pd.DatetimeIndex
    ends: pd.DatetimeIndex
    values: np.ndarray


@dataclass(frozen=True)
class Trend:
    tag: Tag
    readings: Envelope
    now: pd.Timestamp | None = None
    flagged: Envelope | None = None
    limits: tuple[LimitLine, ...] = ()
    bands: tuple[ClassBand, ...] = ()
    alarms: tuple[AlarmMark, ...] = ()
    forecast: Forecast | None = None
    past_forecasts: Envelope | None = None
    """What was first forecast for each time."""
    estimates: Envelope | None = None
    estimate: Forecast | None = None
    ahead: Envelope | None = None
    """The values that are known in advance for times still to come. They are not among the `readings`."""
    earlier: Envelope | None = None
    """The readings of a day, a week or a year before, moved forward by that much."""
    means: PeriodMeans | None = None
    notes: tuple[Note, ...] = ()

    def forecast_start(self) -> tuple[float, float] | None:
        """Return the wall-clock second and the value of the reading from which the forecast's line is drawn."""
        if self.forecast is None:
            return None
        origin = self.forecast.origin.tz_localize(None).timestamp()
        # A second sample of the same time is kept a microsecond later.
        last = int(np.searchsorted(self.readings.seconds, origin + 0.001)) - 1
        if last < 0:
            return origin, self.forecast.last_value
        return float(self.readings.seconds[last]), float(self.readings.values[last])


class MeanPeriod(StrEnum):
    HOUR = "hour"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"


class Earlier(StrEnum):
    """How far back the readings lie that are drawn beside the present ones."""

    DAY = "day"
    WEEK = "week"
    YEAR = "year"

    @property
    def offset(self) -> pd.DateOffset:
        return pd.DateOffset(**{f"{self.value}s": 1})


@dataclass(frozen=True)
class TrendGroup:
    """A choice of tags and a way to show them, which can be saved under a name."""

    name: str = ""
    tag_ids: tuple[int, ...] = ()
    overlaid: bool = False
    right_axis: tuple[int, ...] = ()
    """The tags that take the second axis though they share the first one's unit."""
    span: pd.Timedelta | None = field(default_factory=lambda: pd.Timedelta(days=7))
    """How much of the latest time is shown, or None for all."""
    mean: MeanPeriod | None = None
    earlier: Earlier | None = None
