"""Finds the past situations that were most like the present, or like the start of an alarm, and what came of them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from engine.advice.precedents import Happening, Precedents, Situation
from engine.advice.similarity import find_matches, rows_compared
from engine.alarms.wording.alarms import describe_condition, describe_entry
from engine.alarms.wording.names import name_of
from engine.cleaning.physical_ranges import physical_range
from engine.cleaning.resampling import step_means
from engine.cleaning.timing import Timing
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import Forecast, InputRole
from engine.domain.language import tr
from engine.domain.logbook.notes import Note
from engine.domain.measurements.readings import known_from
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.alarms import Alarm, AlarmKind, Cause, Condition
from engine.plant import journal
from engine.plant.forecasts import FORECASTS
from engine.plant.queries import nth_reading_time
from engine.plant.readings import load_step_means
from engine.plant.tags import get_tag
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.alarms.handling import alarm_record
from engine.workflows.alarms.limits import limit_lines
from engine.workflows.data.flagging import EXCLUSIONS, Flagger, on_site_of
from engine.workflows.data.watches import list_tags, watch_of
from engine.workflows.forecasts.grids import candidate_tags, resolve_timing
from engine.workflows.forecasts.known_ahead import LONGEST_DAY
from engine.workflows.forecasts.updates import current_forecast
from engine.workflows.logbook.notes import list_notes
from engine.workflows.workspace import Workspace

_MOST_DRIVERS = 4  # a judgement: with more, no two situations are alike
_MOST_ROWS = 200_000  # that are searched, which bounds the time: nearly six years of 15-minute steps


def like_the_present(workspace: Workspace, tag_id: int, progress: Progress) -> Precedents:
    tag = get_tag(workspace.plant, tag_id)
    timing, last = resolve_timing(workspace, watch_of(workspace, tag_id)), TagEvidence(workspace, tag).last_time
    assert last is not None  # or there would be no timing
    forecast = current_forecast(workspace, tag_id)
    return _search(workspace, tag, _when_known(workspace, tag, last), timing, forecast, progress, is_present=True)


def like_an_alarm(workspace: Workspace, alarm_id: int, progress: Progress) -> Precedents:
    """Search the history before an alarm began, or before the end of the period that it is about."""
    record = alarm_record(workspace, alarm_id)
    condition = record.alarm.condition
    if not condition.tag_id:
        raise ClearwellError(tr("This alarm is not about one tag, so there are no readings to compare."))
    tag, origin = get_tag(workspace.plant, condition.tag_id), condition.started
    timing = resolve_timing(workspace, watch_of(workspace, tag.id))
    if condition.cause is Cause.BREACH:
        last = TagEvidence(workspace, tag).last_time or origin
        origin = _when_known(workspace, tag, min(condition.period_ends or origin, last))
    then = (journal.forecast_known_at(workspace.plant, entry, tag.id, estimate=False) for entry in record.entries[:1])
    forecast = next(then, None) or FORECASTS.latest(workspace.plant, tag.id)
    return _search(workspace, tag, origin, timing, forecast, progress, is_present=False)


def _search(
    workspace: Workspace,
    tag: Tag,
    origin: pd.Timestamp,
    timing: Timing,
    forecast: Forecast | None,
    progress: Progress,
    *,
    is_present: bool,
) -> Precedents:
    weights, back = _weights(workspace, tag, forecast), rows_compared(timing.steps)
    first = nth_reading_time(workspace.plant, TagEvidence(workspace, tag).sources, 1) or origin
    rows = int(np.clip((origin - first) // timing.step + 1, 0, _MOST_ROWS)) + back + timing.steps
    # Steps of equal length, since a day with a clock change would otherwise be a calendar day.
    edges = pd.date_range(end=origin.tz_convert("UTC") + timing.horizon, periods=rows + 2, freq=timing.step)
    edges = edges.tz_convert(origin.tz)
    columns = {}
    for index, each in enumerate(weights):
        progress.report(index / len(weights), tr("Reading {tag}", tag=each.name))
        columns[each.name] = _step_means(workspace, each, edges)
    values = pd.DataFrame(columns, edges[1:])
    offsets = pd.TimedeltaIndex(np.arange(-back, timing.steps + 1) * timing.step)

    elsewhere = {number for each in list_tags(workspace) if not on_site_of(tag, each) for number in each.stored_ids}

    def situation(time: pd.Timestamp, distance: float) -> Situation:
        start, end = time + offsets[0], time + offsets[-1]
        alarms = [each for each in _alarms_during(workspace, start, end) if each.condition.tag_id not in elsewhere]
        notes = [
            note for note in list_notes(workspace, start, end) if not (note.tag_ids and elsewhere >= {*note.tag_ids})
        ]
        breached = _is_followed_by_breach(workspace, tag, time, timing)
        happenings = sorted(_happenings(workspace, alarms, notes, start, end), key=lambda each: each.time)
        return Situation(time, values.reindex(time + offsets).set_axis(offsets), distance, breached, tuple(happenings))

    matches = find_matches(values.loc[:origin], {each.name: weight for each, weight in weights.items()}, timing.steps)
    return Precedents(
        {each.name: each for each in weights},
        timing.horizon,
        max(first, edges[0]),
        situation(origin, 0),
        tuple(situation(values.index[match.row], match.distance) for match in matches),
        limit_lines(workspace, tag.id),
        forecast if is_present else None,
    )


def _when_known(workspace: Workspace, tag: Tag, time: pd.Timestamp) -> pd.Timestamp:
    """Return when the tag's reading of this time became known, so that a situation includes it."""
    readings = Flagger(workspace, time, time).readings(tag, warnings=False)
    return known_from(readings, tag).iloc[0] if len(readings) else time + tag.delay


def _weights(workspace: Workspace, target: Tag, forecast: Forecast | None) -> dict[Tag, float]:
    """Give the target half of the weight. Its drivers share a quarter evenly, and a quarter by their SHAP values.

    They are the inputs that pull hardest on the forecast or, while there is none, the pinned tags.
    """
    watch = watch_of(workspace, target.id)
    candidates = {tag.name: tag for tag in candidate_tags(workspace, watch)}
    pulls = {tag: 0.0 for tag in candidates.values() if tag.id in watch.pinned}
    for each in forecast.explanation.contributions if forecast else ():
        if each.role is InputRole.OTHER_TAG and each.tag in candidates:
            pulls[candidates[each.tag]] = float(np.abs(each.values).mean())
    drivers = sorted(pulls, key=lambda tag: -pulls[tag])[:_MOST_DRIVERS]
    total = sum(pulls[tag] for tag in drivers) or 1
    return {target: 0.5, **{tag: (1 / len(drivers) + pulls[tag] / total) / 4 for tag in drivers}}


def _step_means(workspace: Workspace, tag: Tag, edges: pd.DatetimeIndex) -> np.ndarray:
    """Have the database average a stored tag, since flagging years of readings would take many seconds."""
    if tag.parts:
        readings = Flagger(workspace, edges[0] - tag.delay, edges[-1]).readings(tag, warnings=False)
        return step_means(readings, known_from(readings, tag), edges)
    physical = physical_range(tag)
    possible = physical.possible[0] - physical.offset, physical.possible[1]
    excluded = [each for each in EXCLUSIONS.all(workspace.plant) if each.applies_to(tag)]
    return load_step_means(workspace.plant, tag, edges, possible, excluded)


def _alarms_during(workspace: Workspace, start: pd.Timestamp, end: pd.Timestamp) -> list[Alarm]:
    """List the alarms whose conditions held in this time, however much later their readings were imported."""
    alarms = (alarm for alarm in journal.alarms_during(workspace.plant, start, end) if not alarm.withdrawn)
    return [alarm for alarm in alarms if alarm.condition.started <= end and (alarm.condition.ended or end) >= start]


def _is_followed_by_breach(workspace: Workspace, target: Tag, origin: pd.Timestamp, timing: Timing) -> bool:
    """Tell whether any of the target's readings that became known in the horizon after the origin was in breach."""
    # Alarms go by when a sample was taken, and situations by when its result was known.
    start = origin - target.delay
    end = start + timing.horizon

    def counts(breach: Condition) -> bool:
        if breach.period_ends:
            return breach.started < end and breach.period_ends > start
        if breach.by_itself:
            return origin < _when_known(workspace, target, breach.started) <= origin + timing.horizon
        return breach.started > start or breach.ended is None or breach.ended > start + timing.step

    return any(
        alarm.kind is AlarmKind.MEASURED and alarm.condition.tag_id in target.stored_ids and counts(alarm.condition)
        for alarm in _alarms_during(workspace, start - LONGEST_DAY, end)
    )


def _happenings(
    workspace: Workspace, alarms: list[Alarm], notes: list[Note], start: pd.Timestamp, end: pd.Timestamp
) -> Iterator[Happening]:
    """Yield the alarms with what was said of them, the notes, and the changes that people signed in that time."""
    for alarm in alarms:
        yield Happening(alarm.condition.started, name_of(alarm.kind), describe_condition(alarm.condition))
    for note in notes:
        yield Happening(note.start, tr("Note"), f"{note.signers}: {note.text}")
    for entry in journal.entries_of(workspace.plant, [alarm.id for alarm in alarms]):
        if entry.comment:
            yield Happening(entry.time, name_of(entry.event), f"{entry.by}: {entry.comment}")
    for entry in journal.entries_between(workspace.plant, start, end):
        if entry.by and not entry.alarm_id:
            signature = f"{entry.by}: {entry.comment}" if entry.comment else entry.by
            parts = filter(None, (entry.subject, describe_entry(entry), signature))
            yield Happening(entry.time, name_of(entry.event), " · ".join(parts))
