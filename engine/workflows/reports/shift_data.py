"""Reads all that a shift or period report says out of the plant file, one tag at a time."""

from collections.abc import Iterator, Sequence

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.limits import Limit
from engine.permits.figures import PeriodFigure
from engine.plant.forecasts import FORECASTS
from engine.plant.queries import nth_reading_time
from engine.reports.periods import ReportPeriod
from engine.reports.shift.data import ReportData, ReportedForecast, TagReport
from engine.reports.shift.summary import gaps_in, summarise_period, trend_of
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.alarms.handling import alarm_history, journal_entries, limit_statuses
from engine.workflows.alarms.limits import class_scale, limits_of
from engine.workflows.data.flagging import tag_interval
from engine.workflows.data.watches import list_tags, list_watches
from engine.workflows.forecasts.headlines import cautions, headline, is_past
from engine.workflows.permits.compliance import limit_record
from engine.workflows.permits.outlooks import period_outlooks
from engine.workflows.plants.opening import plant_details
from engine.workflows.reports.notes import reported_notes
from engine.workflows.workspace import Workspace


def gather_report_data(
    workspace: Workspace, period: ReportPeriod, tags: Sequence[Tag], progress: Progress
) -> ReportData:
    """Read a report's data. Alarms are the whole plant's, whichever tags are shown."""
    tags = list(dict.fromkeys(tags)) or usual_tags(workspace)
    if not tags:
        raise ClearwellError(tr("{file} has no readings yet. Import some first.", file=workspace.plant.path))
    shown = []
    for index, tag in enumerate(tags):
        progress.report(index / len(tags), tag.name)
        shown.append(_tag_report(workspace, tag, period))
    records = sorted(alarm_history(workspace, period.start, period.end), key=lambda each: each.alarm.condition.started)
    return ReportData(
        plant=workspace.plant.path.stem,
        simulated=plant_details(workspace).simulated,
        zone=workspace.clock.zone,
        period=period,
        made=workspace.clock.now(),
        tags=tuple(shown),
        statuses=tuple(limit_statuses(workspace)),
        alarms=tuple(record.alarm for record in records),
        entries={record.alarm.id: record.entries for record in records},
        changes=tuple(entry for entry in journal_entries(workspace, period.start, period.end) if not entry.alarm_id),
        outlooks=period_outlooks(workspace),
        notes=reported_notes(workspace, period),
    )


def usual_tags(workspace: Workspace) -> list[Tag]:
    """List the watched tags, or all of them in a plant where none is."""
    return [tag for tag, _ in list_watches(workspace)] or list_tags(workspace)


def _tag_report(workspace: Workspace, tag: Tag, period: ReportPeriod) -> TagReport:
    interval, limits = tag_interval(workspace, tag, period.end), limits_of(workspace, tag.id)
    evidence = TagEvidence(workspace, tag)
    means = tuple(mean for limit in limits if limit.averaging for mean in _means(workspace, evidence, limit, period))
    last_before = nth_reading_time(workspace.plant, evidence.sources, 1, end=period.start, backwards=True)
    during = evidence.since(last_before or period.start).until(period.end)
    earlier = during.readings[during.readings["time"] < period.start]
    return TagReport(
        tag,
        summarise_period(during, limits, class_scale(workspace, tag), period),
        trend_of(during.readings, interval, period),
        earlier.iloc[-1] if len(earlier) else None,
        tuple(gaps_in(during.readings["time"], interval, period)),
        tuple(limits),
        means,
        _reported_forecast(workspace, tag, limits, period),
    )


def _means(workspace: Workspace, evidence: TagEvidence, limit: Limit, period: ReportPeriod) -> Iterator[PeriodFigure]:
    """Judge every averaging period that overlaps the report's, each of them whole."""
    return iter(limit_record(workspace, evidence.tag, limit, period.start, period.end).periods)


def _reported_forecast(
    workspace: Workspace, tag: Tag, limits: Sequence[Limit], period: ReportPeriod
) -> ReportedForecast | None:
    """Return the forecast that stood when the period ended."""
    forecast = FORECASTS.latest(workspace.plant, tag.id, origin=period.end)
    if forecast is None or is_past(forecast, period.start):
        return None
    now = workspace.clock.now()
    summary = headline(forecast, limits, now)
    return ReportedForecast(forecast, (summary.text, *cautions(forecast, period.end)), summary.step)
