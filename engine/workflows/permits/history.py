"""One limit's past, for the Permit screen: a month of its days, and its periods."""

from dataclasses import dataclass, replace

import pandas as pd

from engine.domain.measurements.tags import Tag
from engine.domain.watching.limits import Calendar, Level, Limit, Statistic, outward
from engine.permits.assessment import for_single_readings
from engine.permits.figures import PeriodFigure, Verdict
from engine.permits.periods import DAY, AveragingPeriod, days_of, in_force
from engine.plant.queries import nth_reading_time
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.permits.compliance import LimitRecord, limit_record
from engine.workflows.workspace import Workspace


@dataclass(frozen=True)
class CalendarDay:
    figure: PeriodFigure
    """Its bounds and results. The value is the day's own, in the tag's unit."""
    is_breach: bool
    """It holds a reading or a period in breach."""
    is_beyond: bool
    """It works against a longer period's figure, which is no breach by itself."""


@dataclass(frozen=True)
class LimitHistory:
    record: LimitRecord
    """A week's, month's or year's limit has all its periods that results span, and another those of the month."""
    month: pd.Period
    days: dict[int, CalendarDay]
    """By day of the month, those that have a figure."""
    months: tuple[pd.Period, pd.Period]
    """The first and last in which the tag has readings."""


def limit_history(workspace: Workspace, tag: Tag, limit: Limit, month: pd.Period | None = None) -> LimitHistory:
    """Load a limit's past. The month is by default the last in which it had a reading to judge."""
    source, now = TagEvidence(workspace, tag), workspace.clock.now()
    last = min(source.last_time or now, now)
    first = min(nth_reading_time(workspace.plant, source.sources, 1) or last, last)
    months = pd.Period(first.date(), "M"), pd.Period(min(last.date(), limit.applies_until or last.date()), "M")
    month = min(max(month or months[1], months[0]), max(months))
    middle = pd.Timestamp(month.start_time + 14.5 * DAY, tz=now.tz)
    start, end = AveragingPeriod(Calendar.MONTH, limit.day_starts).bounds(middle, middle)
    if isinstance(limit.averaging, Calendar):
        record = limit_record(workspace, tag, limit, first, last + limit.day_starts)
    else:
        record = limit_record(workspace, tag, limit, start, max(min(end, now), start))
    days = record.days[record.days["time"].between(start, end, inclusive="left")]
    days = days[in_force(limit, pd.DatetimeIndex(days["time"]))]
    numbers = days_of(limit).dates(pd.DatetimeIndex(days["time"])).day.tolist()
    marked = dict(zip(numbers, (_day(record, day) for _, day in days.iterrows()), strict=True))
    return LimitHistory(record, month, marked, (months[0], max(months)))


def _day(record: LimitRecord, day: pd.Series) -> CalendarDay:
    limit, own = record.limit, [each for each in record.periods if each.start < day["end"] and each.end > day["time"]]
    figure = PeriodFigure(limit, day["time"], day["end"], day["value"], results=day["results"])
    figure = replace(figure, open_ended=day["open_ended"], is_sample=day["is_sample"], coverage=day["coverage"])
    if isinstance(limit.averaging, Calendar):
        level = for_single_readings(limit)
        if own and limit.statistic is Statistic.TOTAL:
            its_share = replace(limit, levels=(Level(own[0].threshold),))
            level = for_single_readings(its_share, round((own[0].end - own[0].start) / DAY))
        is_beyond = outward(level.side) * (day["value"] - level.value) > 0 and not limit.influent_tag_id
        return CalendarDay(figure, is_breach=False, is_beyond=bool(is_beyond))
    return CalendarDay(figure, any(period.verdict is Verdict.BREACH for period in own), is_beyond=False)
