"""Looking back: one alarm as things stood when it was raised, and how warnings would have done over history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.alarms.checking import check_all
from engine.alarms.outcomes import describe_outcome
from engine.alarms.profiles import in_unit_of
from engine.alarms.replay import Replay, ReplayScore, WarningRule, breaches_as_met
from engine.alarms.states import CALLS_FOR_ATTENTION
from engine.alarms.wording.periods import describe_period
from engine.domain.display.envelope import Envelope, gap_threshold
from engine.domain.display.numbers import format_percent, format_value
from engine.domain.display.trends import AlarmMark, PeriodMeans, Trend
from engine.domain.durations import describe_duration
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Forecast, Side
from engine.domain.language import tr
from engine.domain.measurements.readings import known_from
from engine.domain.progress import Progress
from engine.domain.watching.alarms import AlarmKind, Cause, Condition, JournalEntry
from engine.domain.watching.limits import Limit
from engine.forecasting.evaluation import backtests
from engine.permits.periods import INSTANT, period_of
from engine.plant import journal
from engine.plant.readings import load_readings
from engine.plant.tags import TAGS, get_tag
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.alarms.handling import AlarmRecord, alarm_record
from engine.workflows.data.watches import watch_of
from engine.workflows.forecasts.forecasting import forecast_task
from engine.workflows.forecasts.grids import load_grid, with_counted
from engine.workflows.permits.compliance import limit_record
from engine.workflows.trends.loading import load_trend
from engine.workflows.trends.means import limit_means
from engine.workflows.workspace import Workspace

USUAL_PROBABILITIES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)

# How much of the trend before an alarm is shown: a judgement of what reads well.
_LEAST_CONTEXT = pd.Timedelta(hours=12)
_CONTEXT_UPDATES = 18


@dataclass(frozen=True)
class ThenAndSince:
    then: Trend
    since: Trend
    start: pd.Timestamp
    end: pd.Timestamp
    figures: tuple[Trend, ...] = ()
    """A total's or a removal's figures and limit, then and since. They are not on the scale of the readings."""


@dataclass(frozen=True)
class Review:
    record: AlarmRecord
    moments: tuple[JournalEntry, ...]
    """Each time that it called for attention."""
    moment: JournalEntry
    trends: ThenAndSince | None = None
    forecast: Forecast | None = None
    step: int = 0
    """The forecast's point nearest to the breach."""
    outcome: str = ""


def review_alarm(workspace: Workspace, alarm_id: int, moment: int = -1) -> Review:
    record = alarm_record(workspace, alarm_id)
    moments = tuple(entry for entry in record.entries if entry.event in CALLS_FOR_ATTENTION) or record.entries[:1]
    entry = moments[moment]
    condition = entry.condition or record.alarm.condition
    tag = TAGS.get(workspace.plant, condition.tag_id)
    if tag is None:
        return Review(record, moments, entry)
    evidence = TagEvidence(workspace, tag)
    began = max(spell.started for spell in condition.spells)
    forecast = _forecast_then(workspace, entry, condition, began)
    context = max(_LEAST_CONTEXT, _CONTEXT_UPDATES * evidence.interval)
    start, limit = began - context, condition.limit
    known = _readings_then(workspace, evidence, entry, start, condition.ended and condition.ended + context / 3)
    ends = [
        record.alarm.condition.ended if condition.cause is Cause.BREACH else None,
        *(forecast.times if forecast else ()),
        period_of(limit).bounds(began, began)[-1] if limit and limit.averaging else None,
    ]
    end = max([began, *known["time"].tail(1), *filter(None, ends)]) + context / 3
    then = Envelope(known["time"], known["value"].to_numpy(), gap_threshold(known["time"], evidence.interval))
    since = replace(
        load_trend(workspace, tag, start, end),
        limits=(limit.line,) if limit and limit.is_on_tag_scale else (),
        alarms=(AlarmMark(began, record.alarm.kind is AlarmKind.MEASURED),) if limit else (),
        forecast=forecast,
        past_forecasts=None,
        estimates=None,
        estimate=None,
        means=_means(workspace, evidence, limit, start, end),
    )
    means_then = _as_judged(_means(workspace, evidence, limit, start, min(entry.time, end)), condition)
    notes_then = tuple(note for note in since.notes if note.written_at <= entry.time)
    as_known = replace(since, readings=then, flagged=None, now=None, ahead=None, means=means_then, notes=notes_then)
    trends = ThenAndSince(as_known, since, start, end)
    if limit and since.means and not limit.is_on_tag_scale:
        trends = _with_figures_apart(trends, limit)
    later = evidence.for_limit(limit, start) if limit and forecast else None
    outcome = describe_outcome(record.alarm, condition, forecast, later, workspace.clock.now())
    if limit and condition.outlook and not record.alarm.withdrawn:  # what came of it is how its period stands
        last = condition.outlook.end - INSTANT
        outcome = " ".join(map(describe_period, limit_record(workspace, tag, limit, last, last).periods))
    return Review(record, moments, entry, trends, forecast, _step_nearest(forecast, condition, began), outcome)


def replay_warnings(workspace: Workspace, limit: Limit, test_from: pd.Timestamp | None, progress: Progress) -> Replay:
    """Forecast each step from `test_from`, or over the last quarter of the history, as live use would have."""
    tag = get_tag(workspace.plant, limit.tag_id)
    usable = in_unit_of(tag, limit)
    if usable is None or not usable.thresholds:
        raise ClearwellError(tr("This limit raises no forecast warnings, so there is nothing to replay."))
    watch = watch_of(workspace, tag.id)
    grid = load_grid(workspace, watch, progress=progress.part(0, 0.05))
    task = forecast_task(workspace, watch)
    test_from = backtests.default_test_from(grid) if test_from is None else test_from
    evidence, horizon = TagEvidence(workspace, tag), task.steps * grid.step
    arguments = (
        with_counted(grid, evidence, [usable], min(test_from, grid.values.index[-1])),
        task,
        usable.thresholds[:1],
        test_from,
    )
    risks = workspace.heavy.run(backtests.replay_risks, *arguments, progress=progress.part(0.05, 1))
    found = check_all(evidence.for_limit(usable), usable, tag.name, workspace.clock.now()).breaches
    readings = evidence.since(None).readings
    breaches = breaches_as_met(found, readings.assign(known=known_from(readings, tag)), usable, horizon)
    nearest = grid.observed["highest" if usable.side is Side.ABOVE else "lowest"].ffill()
    return Replay(usable, risks[0], nearest.reindex(risks.index), horizon, breaches)


def replay_table(replay: Replay, probabilities: Sequence[float]) -> pd.DataFrame:
    """Return the scores as data. A pre-alarm has the `warn_at` of the forecast that it is matched with."""
    rows = [
        (
            score.rule.value,
            round(100 * probability),
            score.warned,
            score.missed,
            score.warnings,
            score.false_warnings,
            None if score.median_lead is None else round(score.median_lead / pd.Timedelta(hours=1), 2),
        )
        for probability, score in _side_by_side(replay, probabilities)
    ]
    return pd.DataFrame(rows, columns=["rule", "warn_at", "warned", "missed", "warnings", "false", "lead_hours"])


def replay_rows(replay: Replay, probabilities: Sequence[float]) -> tuple[list[str], list[tuple[object, ...]]]:
    """Return the scores in words, as headings and rows."""
    headings = [
        tr("Rule"),
        tr("Warn at"),
        tr("Breaches warned of"),
        tr("Breaches missed"),
        tr("False warnings"),
        tr("Median lead time"),
    ]
    rows: list[tuple[object, ...]] = [
        (
            tr("Forecast") if score.rule is WarningRule.FORECAST else tr("Pre-alarm"),
            describe_setting(replay, score),
            score.warned,
            score.missed,
            tr("{count} of {total}", count=score.false_warnings, total=score.warnings),
            describe_duration(score.median_lead) if score.median_lead else "–",
        )
        for _, score in _side_by_side(replay, probabilities)
    ]
    return headings, rows


def describe_setting(replay: Replay, score: ReplayScore) -> str:
    if score.rule is WarningRule.FORECAST:
        return format_percent(score.setting)
    return format_value(score.setting, replay.limit.unit)


def _side_by_side(replay: Replay, probabilities: Sequence[float]) -> Iterator[tuple[float, ReplayScore]]:
    for probability in probabilities:
        forecast = replay.score(probability)
        yield probability, forecast
        yield probability, replay.pre_alarm_like(forecast)


def _forecast_then(
    workspace: Workspace, entry: JournalEntry, condition: Condition, began: pd.Timestamp
) -> Forecast | None:
    """Find the forecast behind a warning. For a breach, find the last from before it, or else the latest then."""
    plant, tag_id = workspace.plant, condition.tag_id
    latest = journal.forecast_known_at(plant, entry, tag_id, estimate=condition.cause is Cause.ESTIMATE)
    if condition.cause is not Cause.BREACH:
        return latest if condition.limit else None
    before = journal.forecast_known_at(plant, entry, tag_id, estimate=False, origin_before=began)
    covering = (
        forecast
        for forecast in filter(None, (before, latest))
        if began <= forecast.times[-1] and (condition.ended is None or forecast.origin < condition.ended)
    )
    return next(covering, None)


def _readings_then(
    workspace: Workspace, evidence: TagEvidence, entry: JournalEntry, start: pd.Timestamp, end: pd.Timestamp | None
) -> pd.DataFrame:
    """Load the readings that had been imported by then. A sum has no imports of its own, so it goes by the time."""
    if not evidence.tag.parts:
        return load_readings(workspace.plant, evidence.tag, start, end, up_to_import=entry.last_import)
    readings = evidence.since(start).readings
    return readings[readings["time"] <= min(entry.time, end or entry.time)]


def _means(
    workspace: Workspace, evidence: TagEvidence, limit: Limit | None, start: pd.Timestamp, until: pd.Timestamp
) -> PeriodMeans | None:
    return limit_means(workspace, evidence, limit, start, until) if limit and limit.averaging else None


def _with_figures_apart(trends: ThenAndSince, limit: Limit) -> ThenAndSince:
    """Move the periods' figures to trends of their own, which have the limit's unit and line, and no readings."""
    tag, line = replace(trends.since.tag, unit=limit.figure_unit), replace(limit.line, label=limit.title())
    no_readings = Envelope(pd.DatetimeIndex([]), np.empty(0), pd.Timedelta(0))
    both = trends.then, trends.since
    figures = tuple(Trend(tag, no_readings, limits=(line,), means=each.means) for each in both)
    then, since = (replace(each, means=None) for each in both)
    return replace(trends, then=then, since=since, figures=figures)


def _as_judged(means: PeriodMeans | None, condition: Condition) -> PeriodMeans | None:
    """Give the period in breach the figure that raised the alarm, whatever has been corrected since."""
    if means is None or condition.cause is not Cause.BREACH or condition.value is None:
        return means
    in_breach = (means.starts <= condition.started) & (condition.started < means.ends)
    return replace(means, values=np.where(in_breach, condition.value, means.values))


def _step_nearest(forecast: Forecast | None, condition: Condition, began: pd.Timestamp) -> int:
    when = condition.likely_time or began
    return min(range(len(forecast.times)), key=lambda step: abs(forecast.times[step] - when)) if forecast else 0
