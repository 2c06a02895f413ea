"""Each limit's periods with their figures and verdicts, and the results behind any one of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from engine.alarms.profiles import in_unit_of
from engine.alarms.wording.periods import describe_method
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.limits import Basis, Limit
from engine.permits.figures import PeriodFigure, figures_between
from engine.permits.periods import DAY, YEARS
from engine.permits.results import list_results, list_unpaired
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.alarms.limits import all_limits
from engine.workflows.permits.figures import TagFigures
from engine.workflows.workspace import Workspace

COLUMNS = ("limit", "tag", "start", "end", "value", "unit", "threshold", "results", "verdict")
_MOST_PERIODS = 200_000  # of one limit; a few seconds' work


@dataclass(frozen=True)
class LimitRecord:
    """How one limit fared over some stretch of time."""

    tag: Tag
    limit: Limit
    periods: tuple[PeriodFigure, ...]
    """In order, and only those in force. A limit on single readings has one for each day."""
    days: pd.DataFrame
    """The days of those periods that have results: `time`, `end`, `value` in the tag's unit, `results`, `coverage`."""
    method: str
    """How the figures are computed."""


def permit_limits(workspace: Workspace) -> list[tuple[Tag, Limit]]:
    """List the limits that can be complied with, which an unusual rise cannot."""
    return [(tag, limit) for tag, limit in all_limits(workspace) if limit.basis is not Basis.UNUSUAL]


def compliance(
    workspace: Workspace, start: pd.Timestamp, end: pd.Timestamp, progress: Progress, *, overlapping: bool = False
) -> list[LimitRecord]:
    """Judge each limit's periods whose last day is from `start` and before `end`, or all that overlap that time."""
    limits, records = permit_limits(workspace), {}
    _check_range(start, end, [limit for _, limit in limits])
    tags = list(dict.fromkeys(tag for tag, _ in limits))
    for index, tag in enumerate(tags):
        progress.report(index / len(tags), tag.name)
        figures = TagFigures(workspace, TagEvidence(workspace, tag))
        for limit in (limit for owner, limit in limits if owner == tag):
            records[limit.id] = _record(workspace, figures, limit, start, end, overlapping)
    return [records[limit.id] for _, limit in limits]


def limit_record(
    workspace: Workspace,
    tag: Tag,
    limit: Limit,
    start: pd.Timestamp,
    end: pd.Timestamp,
    figures: TagFigures | None = None,
) -> LimitRecord:
    """Judge one limit's periods that overlap the time from `start` up to `end`. A tag's limits can share `figures`."""
    figures = figures or TagFigures(workspace, TagEvidence(workspace, tag))
    return _record(workspace, figures, limit, start, end, overlapping=True)


def compliance_table(records: Sequence[LimitRecord]) -> pd.DataFrame:
    rows = [
        (record.limit.id, record.tag.name, *(getattr(period, name) for name in COLUMNS[2:-1]), period.verdict.value)
        for record in records
        for period in record.periods
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def period_results(workspace: Workspace, tag: Tag, period: PeriodFigure) -> pd.DataFrame:
    """List every reading of a period as `list_results` does, with the name of its `tag`."""
    source = TagEvidence(workspace, tag)
    results, influent = results_behind(source, period), _name(source, period.limit.influent_tag_id)
    return results.assign(tag=results["is_influent"].map({False: tag.name, True: influent}))


def results_behind(source: TagEvidence, period: PeriodFigure) -> pd.DataFrame:
    """Give a period's `list_results`, and for a derived tag also the samples that gave none."""
    evidence = source.for_limit(period.limit, period.start - 2 * DAY)
    results = list_results(evidence, period)
    if evidence.unpaired is None:
        return results
    return pd.concat([results, list_unpaired(evidence.unpaired, period)], ignore_index=True)


def _check_range(start: pd.Timestamp, end: pd.Timestamp, limits: Sequence[Limit]) -> None:
    if start.year not in YEARS or end.year not in YEARS:
        raise ClearwellError(tr("Dates must lie between 1900 and 2199."))
    if end <= start:
        raise ClearwellError(tr("The end must come after the start."))
    lengths = [limit.averaging for limit in limits if isinstance(limit.averaging, pd.Timedelta)]
    if (end - start).days * (DAY / min(lengths, default=DAY)) > _MOST_PERIODS:
        raise ClearwellError(tr("That is more than {count} periods. Take a shorter time.", count=f"{_MOST_PERIODS:,}"))


def _record(
    workspace: Workspace, figures: TagFigures, limit: Limit, start: pd.Timestamp, end: pd.Timestamp, overlapping: bool
) -> LimitRecord:
    source, now = figures.evidence, workspace.clock.now()
    if not overlapping:  # a permit day that starts at 08:00 has the date on which it starts
        start, end = (_wall_shifted(time, limit.day_starts) for time in (start, end))
    table = figures.periods(limit, now, start)
    if in_unit_of(source.tag, limit) is None:
        table = table[:0]
    periods = figures_between(table, limit, start, end, now)
    periods = [period for period in periods if overlapping or period.end <= end]
    first, last = (periods[0].start, periods[-1].end) if periods else (start, start)
    days = figures.days(limit, first) if limit.averaging else table
    days = days.loc[(days["end"] > first) & (days["time"] < last) & days["value"].notna()]
    method = describe_method(limit, _name(source, limit.flow_tag_id), _name(source, limit.influent_tag_id))
    return LimitRecord(source.tag, limit, tuple(periods), days.reset_index(drop=True), method)


def _wall_shifted(time: pd.Timestamp, shift: pd.Timedelta) -> pd.Timestamp:
    if not shift or time != time.normalize():
        return time
    return (time.tz_localize(None) + shift).tz_localize(time.tz, ambiguous=True, nonexistent="shift_forward")


def _name(source: TagEvidence, tag_id: int) -> str:
    other = source.other(tag_id)
    return other.tag.name if other else tr("a tag that no longer exists")
