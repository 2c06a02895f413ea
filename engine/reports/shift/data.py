"""What happened in a period, as the plant file has it and before it is laid out."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from engine.alarms.status import LimitStatus
from engine.domain.forecasts import Forecast
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import Alarm, JournalEntry
from engine.domain.watching.limits import Limit
from engine.domain.watching.outlooks import PeriodOutlook
from engine.permits.figures import PeriodFigure
from engine.reports.notes import ReportedNote
from engine.reports.periods import ReportPeriod
from engine.reports.shift.summary import PeriodSummary


@dataclass(frozen=True)
class ReportedForecast:
    """A forecast, with what the Overview says of it."""

    forecast: Forecast
    sentences: tuple[str, ...]
    step: int
    """The point that the sentences speak of."""


@dataclass(frozen=True)
class TagReport:
    tag: Tag
    summary: PeriodSummary
    trend: pd.Series
    """The readings to draw, by the time on the plant's clocks, with a NaN in each gap."""
    last_before: pd.Series | None
    """The last reading before the period."""
    gaps: tuple[pd.Interval, ...]
    limits: tuple[Limit, ...]
    means: tuple[PeriodFigure, ...]
    """For each averaged limit, each of its periods."""
    latest_forecast: ReportedForecast | None


@dataclass(frozen=True)
class ReportData:
    plant: str
    simulated: bool
    zone: str | None
    period: ReportPeriod
    made: pd.Timestamp
    tags: tuple[TagReport, ...]
    statuses: tuple[LimitStatus, ...]
    """How each of the plant's limits stands as the report is made."""
    alarms: tuple[Alarm, ...]
    """Earliest first."""
    entries: dict[int, tuple[JournalEntry, ...]]
    """All that was done about each of those alarms, by its id."""
    changes: tuple[JournalEntry, ...]
    """The period's entries that are about no alarm, such as changes to limits."""
    outlooks: Mapping[int, PeriodOutlook]
    """By limit, where its running period is heading as the report is made."""
    notes: tuple[ReportedNote, ...]
