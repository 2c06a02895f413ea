"""Reads all that a compliance report says out of the plant file."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from engine.cleaning.derived.wording import describe_method
from engine.domain.errors import ClearwellError
from engine.domain.language import tr, translatable
from engine.domain.measurements.flags import Exclusion
from engine.domain.measurements.tags import Place, Tag
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Cause
from engine.domain.watching.limits import Basis, Calendar, Limit, outward
from engine.permits.figures import PeriodFigure, Verdict, figure_at, figures_from_days
from engine.permits.means import DECIMALS
from engine.permits.periods import DAY, INSTANT, days_of, has_lapsed
from engine.permits.weighting import means_between
from engine.plant import journal
from engine.reports.compliance.data import ComplianceData, LimitReport
from engine.reports.periods import ReportPeriod, localize_wall_time
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.alarms.handling import AlarmRecord
from engine.workflows.data.flagging import EXCLUSIONS
from engine.workflows.data.watches import list_tags
from engine.workflows.permits.compliance import limit_record, permit_limits, results_behind
from engine.workflows.permits.figures import TagFigures
from engine.workflows.plants.opening import plant_details
from engine.workflows.reports.notes import reported_notes
from engine.workflows.workspace import Workspace

NO_LIMITS = translatable("There is no limit to report on. Set the permit's limits first.")
_LONGEST_PERIOD = 367 * DAY


def reported_limits(workspace: Workspace) -> list[tuple[Tag, Limit]]:
    """List the limits that a compliance report can hold. A site action level is the plant's own business."""
    return [(tag, limit) for tag, limit in permit_limits(workspace) if limit.basis is not Basis.ACTION]


def usual_limits(workspace: Workspace) -> list[tuple[Tag, Limit]]:
    """List the limits that a report holds unless others are chosen: the permit's, or all if the plant has no permit."""
    every, now = reported_limits(workspace), workspace.clock.now()
    standards = [limit for _, limit in every if limit.basis is Basis.PERMIT and not has_lapsed(limit, now)]
    return [(tag, limit) for tag, limit in every if _is_of_permit(tag, limit, standards)] or every


def _is_of_permit(tag: Tag, limit: Limit, standards: Sequence[Limit]) -> bool:
    """Tell a permit's limit, which may have been typed in like any other, from one that only runs the plant."""
    if limit.basis is Basis.PERMIT or isinstance(limit.averaging, Calendar):
        return True
    is_early_warning = not limit.averaging and any(
        (each.tag_id, each.side) == (tag.id, limit.side)
        and each.is_on_tag_scale
        and outward(limit.side) * (each.value - limit.value) > 0
        for each in standards
    )
    return tag.place not in (Place.INLET, Place.PROCESS) and not is_early_warning


def gather_compliance_data(
    workspace: Workspace, period: ReportPeriod, tags: Collection[Tag], limit_ids: Collection[int], progress: Progress
) -> ComplianceData:
    """Read a report's data, for the limits that have these numbers or are on these tags, or else the usual ones."""
    every = reported_limits(workspace)
    if unknown := set(limit_ids) - {limit.id for _, limit in every}:
        raise ClearwellError(tr("There is no limit {number} to report on.", number=min(unknown)))
    chosen = [(tag, limit) for tag, limit in every if tag in tags or limit.id in limit_ids]
    chosen = chosen if tags or limit_ids else usual_limits(workspace)
    if not chosen:
        raise ClearwellError(tr(NO_LIMITS))
    breaches = _breaches(workspace, period)
    by_id = {number: tag for tag in list_tags(workspace) for number in (tag.id, *tag.stored_ids)}
    reports, figures = [], {tag: TagFigures(workspace, TagEvidence(workspace, tag)) for tag, _ in chosen}
    for index, (tag, limit) in enumerate(chosen):
        progress.report(index / len(chosen), tag.name)
        reports.append(_limit_report(workspace, figures[tag], limit, period, breaches, by_id))
        if all(other != tag for other, _ in chosen[index + 1 :]):
            del figures[tag]  # a year of readings for each of many tags would not fit in memory
    in_force = tuple(report for report in reports if report.periods)
    return ComplianceData(
        plant=workspace.plant.path.stem,
        simulated=plant_details(workspace).simulated,
        zone=workspace.clock.zone,
        period=period,
        made=workspace.clock.now(),
        limits=in_force,
        limits_left_out=len(every) - len(chosen),
        tags=by_id,
        exclusions=tuple(_exclusions(workspace, period, in_force)),
        notes=reported_notes(workspace, period, [report.tag for report in in_force]),
    )


def _exclusions(
    workspace: Workspace, period: ReportPeriod, reports: Sequence[LimitReport]
) -> Iterator[tuple[Exclusion, list[Tag]]]:
    """Yield what was set aside in the period of any tag that a figure rests on, such as a load's concentration."""
    witnesses = dict.fromkeys(
        tag for each in reports for tag in TagEvidence(workspace, each.tag).witnesses([each.limit])
    )
    for exclusion in EXCLUSIONS.all(workspace.plant):
        tags = list(filter(exclusion.applies_to, witnesses))
        if tags and exclusion.start < period.end and exclusion.end > period.start:
            yield exclusion, tags


def _breaches(workspace: Workspace, period: ReportPeriod) -> list[AlarmRecord]:
    """List the breaches that may bear on the report, with their comments. Those filed as history can have some too."""
    during = journal.alarms_during(workspace.plant, period.start - _LONGEST_PERIOD, period.end + DAY, None)
    alarms = [alarm for alarm in during if alarm.condition.cause is Cause.BREACH and not alarm.withdrawn]
    entries = defaultdict(list)
    for entry in journal.entries_of(workspace.plant, [alarm.id for alarm in alarms]):
        entries[entry.alarm_id].append(entry)
    return [AlarmRecord(alarm, tuple(entries[alarm.id])) for alarm in alarms]


def _is_on_same_figure(one: Limit | None, other: Limit) -> bool:
    """Tell whether two limits judge the same figure, so that a comment outlives a change of the limit's value."""
    fields = ("tag_id", "side", "averaging", "statistic", "influent_tag_id")
    return all(getattr(one, name, None) == getattr(other, name) for name in fields)


def _limit_report(
    workspace: Workspace,
    figures: TagFigures,
    limit: Limit,
    period: ReportPeriod,
    breaches: Sequence[AlarmRecord],
    tags: Mapping[int, Tag],
) -> LimitReport:
    assert period.calendar
    calendar, zone = period.calendar, workspace.clock.tz
    start, end = (localize_wall_time(each.start_time + limit.day_starts, zone) for each in (calendar, calendar + 1))
    now, source, tag = workspace.clock.now(), figures.evidence, figures.evidence.tag
    span = replace(period, start=start, end=max(min(end, now), start + INSTANT))
    record = limit_record(workspace, tag, limit, span.start, span.end, figures)
    ended = tuple(each for each in record.periods if each.end <= span.end)
    running = next((each for each in record.periods if each.end > span.end), None)
    if running and isinstance(limit.averaging, Calendar):
        running = _as_it_stood(figures, limit, span.end)
    # A week that ends next month belongs in that month's report, and today has only a breach to tell of yet.
    is_due_later = end <= now or not isinstance(limit.averaging, Calendar)
    if running and ended and is_due_later and not (running.verdict is Verdict.BREACH and end > now):
        running = None
    days = record.days[record.days["time"] < span.end]
    is_sampled = bool(len(days) and days["is_sample"].all())
    derivation = [f"{describe_method(tag, tags).rstrip('.。')}."] if tag.parts else []
    return LimitReport(
        tag=tag,
        limit=limit,
        span=span,
        ended=ended,
        running=running,
        days=days,
        method=" ".join((*derivation, record.method)),
        parts=tuple(
            (part.tag, _daily_means(part.on_days_of(limit), limit, span))
            for part in filter(None, map(source.other, tag.load_of))
        ),
        interval=source.interval,
        samples=_samples(source, limit, span) if is_sampled else None,
        alarms=tuple(
            (each.alarm, each.entries) for each in breaches if _is_on_same_figure(each.alarm.condition.limit, limit)
        ),
    )


def _daily_means(source: TagEvidence, limit: Limit, span: ReportPeriod) -> pd.Series:
    """Give each permit day's mean of a tag's sound readings, from the week before the report's period on."""
    days, start = days_of(limit), span.start - 7 * DAY
    readings, bounds = source.since(start - DAY).until(span.end).readings, days.bounds(start, span.end)
    placed = readings.assign(time=days.place(readings)).sort_values("time", kind="stable")
    means = means_between(placed, (placed["doubt"] == 0).to_numpy(float), bounds)
    return pd.Series(means.round(DECIMALS), bounds[:-1])


def _samples(source: TagEvidence, limit: Limit, span: ReportPeriod) -> pd.DataFrame:
    results = results_behind(source, PeriodFigure(limit, span.start, span.end))
    return results[~results["is_influent"]]


def _as_it_stood(figures: TagFigures, limit: Limit, end: pd.Timestamp) -> PeriodFigure:
    """Judge a period on its days up to the report's end, so that the report reads the same whenever it is made."""
    days, then = figures.days(limit), end - INSTANT
    return figure_at(figures_from_days(days[days["time"] < end], limit, then, True), limit, then, then)
