"""Holds how each limit fared in a report's period, and sums that up into its one verdict."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from engine.domain.measurements.flags import Exclusion
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import Alarm, JournalEntry
from engine.domain.watching.limits import Calendar, Limit, outward
from engine.permits.figures import PeriodFigure, Verdict
from engine.permits.periods import DAY, days_of
from engine.reports.notes import ReportedNote
from engine.reports.periods import ReportPeriod

_GAP_INTERVALS = 2.5  # as for a gap in a trend
_LONG_WEEKEND = 4 * DAY  # a laboratory that samples on working days has not left a gap


@dataclass(frozen=True)
class LimitReport:
    tag: Tag
    limit: Limit
    span: ReportPeriod
    """The report's period, in the limit's own permit days."""
    ended: tuple[PeriodFigure, ...]
    """The periods whose last day lies in the report's."""
    running: PeriodFigure | None
    """One that goes on past the report's end, as it stood then, such as the year in a month's report."""
    days: pd.DataFrame
    """The days with a figure, from the first period's start to the report's end."""
    method: str
    parts: tuple[tuple[Tag, pd.Series], ...]
    """For a load, its concentration and its flow, with each day's mean by the day's start."""
    interval: pd.Timedelta
    """The usual time between the tag's readings."""
    samples: pd.DataFrame | None
    """For a sampled tag, its results in the report's period, as `list_results` gives them."""
    alarms: tuple[tuple[Alarm, tuple[JournalEntry, ...]], ...]
    """Its breaches, each with all that was done about it."""

    @property
    def periods(self) -> tuple[PeriodFigure, ...]:
        return (*self.ended, self.running) if self.running else self.ended

    @property
    def measured(self) -> list[PeriodFigure]:
        return [period for period in self.periods if np.isfinite(period.value)]

    @property
    def worst(self) -> PeriodFigure | None:
        """The period in breach that is furthest out, or else the ended one that comes nearest to the limit."""
        sign = outward(self.limit.side)
        return max(
            self.measured,
            key=lambda each: (
                each.verdict is Verdict.BREACH,
                each is not self.running,
                sign * (each.value - each.threshold),
            ),
            default=None,
        )

    @property
    def results(self) -> int:
        """How many readings went in. Rolling years overlap, so theirs are counted by the day."""
        if self.limit.averaging is Calendar.ROLLING_YEAR:
            return int(self.days["results"].sum())
        return sum(period.results for period in self.periods)

    @property
    def exceedances(self) -> int:
        return sum(period.exceedances for period in self.periods)

    @cached_property
    def verdict(self) -> Verdict | None:
        """Give the gravest verdict of its periods, or None while one is still running and none has failed.

        A daily limit on weekly samples is not incomplete for the days between them, unless the sampling had a gap.
        """
        if any(period.verdict is Verdict.BREACH for period in self.periods):
            return Verdict.BREACH
        if not self.measured:
            return Verdict.INCOMPLETE
        judged = self.ended
        if self.samples is not None and not isinstance(self.limit.averaging, Calendar) and not self.sampling_gap:
            sampled = set(self.dates(self.samples["time"], self.samples["date_only"]))
            judged = tuple(period for period in judged if period.results or self.date_of(period.start) in sampled)
        if any(period.verdict is Verdict.INCOMPLETE for period in judged):
            return Verdict.INCOMPLETE
        return Verdict.COMPLIANT if judged and not self.running else None

    @cached_property
    def sampling_gap(self) -> tuple[date, date] | None:
        """The first and last day of the longest run without a result, if that is longer than the sampling explains."""
        start, end = max(self.span.start, self.periods[0].start), min(self.span.end, self.periods[-1].end)
        days = self.days[self.days["time"] >= start]
        runs = zip([start, *days["end"]], [*days["time"], end], strict=True)
        first, after = max(runs, key=lambda run: run[1] - run[0])
        if after - first < max(_GAP_INTERVALS * self.interval, _LONG_WEEKEND):
            return None
        return self.date_of(first), self.date_of(after - DAY / 2)

    @property
    def coverage(self) -> float:
        """The share of the report's time, while the limit was in force, that has sound online readings."""
        days = self.days[self.days["time"] >= self.span.start]
        overlaps = (min(each.end, self.span.end) - max(each.start, self.span.start) for each in self.periods)
        in_force = min(sum(overlaps, pd.Timedelta(0)), self.span.end - self.span.start)
        return float(((days["end"] - days["time"]) / in_force * days["coverage"]).sum())

    def date_of(self, time: pd.Timestamp) -> date:
        """Give the date of the permit day that holds a time."""
        return (time.tz_localize(None) - self.limit.day_starts).date()

    def dates(self, times: pd.Series, date_only: pd.Series | bool = False) -> list[date]:
        days = days_of(self.limit)
        return list(
            days.dates(pd.DatetimeIndex(days.place(pd.DataFrame({"time": times, "date_only": date_only})))).date
        )


@dataclass(frozen=True)
class ComplianceData:
    plant: str
    simulated: bool
    zone: str | None
    period: ReportPeriod
    made: pd.Timestamp
    limits: tuple[LimitReport, ...]
    """Those that were in force at some time in the period."""
    limits_left_out: int
    """How many more the plant has that could be reported on, but were not chosen."""
    tags: Mapping[int, Tag]
    exclusions: tuple[tuple[Exclusion, list[Tag]], ...]
    """Those of the period, each with the tags that it touches of those on which the figures rest."""
    notes: tuple[ReportedNote, ...]
