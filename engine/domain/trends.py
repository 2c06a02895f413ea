"""All that is drawn on one tag's trend."""

from dataclasses import dataclass

import pandas as pd

from engine.domain.envelope import Envelope
from engine.domain.forecasts import Forecast
from engine.domain.limits import ClassBand, LimitLine
from engine.domain.tags import Tag


@dataclass(frozen=True)
class AlarmMark:
    time: pd.Timestamp
    measured: bool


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
