"""Reading what a tag's newest readings show against each of its limits, and when the next is due."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from engine.alarms.checking import LOOK_BACKS
from engine.alarms.faults.blind_spells import BlindSpells, find_blind_spells, with_incomplete_periods
from engine.alarms.faults.silence import LastReading, schedule_of
from engine.alarms.reconciling import CLOCK_TOLERANCE
from engine.alarms.routine import routine_range
from engine.alarms.status import Latest, TagState
from engine.domain.measurements.readings import known_from
from engine.domain.watching.alarms import Condition
from engine.domain.watching.limits import Basis, Calendar, Limit
from engine.permits.assessment import assess, lead_in
from engine.permits.evidence import Evidence
from engine.permits.figures import figure_at, period_figures
from engine.permits.periods import period_of
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.permits.figures import TagFigures


def read_state(
    figures: TagFigures, limits: Sequence[Limit], start: pd.Timestamp, now: pd.Timestamp
) -> tuple[TagState, list[Condition]]:
    """Give the tag's state, and the blind spells that have lasted and ended since `start`."""
    source = figures.evidence
    tag, times = source.tag, source.since(start).readings["time"]
    ahead = times[times > now + CLOCK_TOLERANCE]
    future = ahead.iloc[0] if len(ahead) and not tag.known_ahead else None
    present = source.since(start).until(now + CLOCK_TOLERANCE).readings
    if present.empty:
        return TagState(tag, now, future=future), []
    step, longest_pause = (pd.Timedelta(microseconds=present[name].iloc[-1]) for name in ("step", "longest_pause"))
    known, is_sample = known_from(present.tail(1), tag).iloc[0], bool(present["is_sample"].iloc[-1])
    last = LastReading(present["time"].iloc[-1], known, step, longest_pause, is_sample)
    state = with_schedule(TagState(tag, now, last, future, source.interval), source)
    source.more_is_due = state.more_is_due(now)

    latest = {limit.id: found for limit in limits if (found := _latest(figures, limit, start, now))}
    spells = [each.spells for each in latest.values()] or [_spells(source, None, start, now)[0]]
    lasting = next((each.standing for each in spells if each.has_lasted), None)
    ended = {(spell.started, spell.ended): spell for each in spells for spell in each.ended}
    state = replace(state, latest=latest, lasting=lasting)
    return replace(state, routine=routine_range(state, present, limits)), list(ended.values())


def with_schedule(state: TagState, source: TagEvidence) -> TagState:
    """Work out afresh when the next reading is due, as an import that did not bring the tag may have changed it."""
    schedule = schedule_of(state.last, source.arrivals) if state.last else None
    return replace(state, arrivals=source.arrivals, schedule=schedule)


def _latest(of_tag: TagFigures, limit: Limit, start: pd.Timestamp, now: pd.Timestamp) -> Latest | None:
    source = of_tag.evidence
    spells, evidence = _spells(source, limit, start, now)
    if evidence.readings.empty:  # the first load may still wait for the end of this limit's day
        return None
    assessed = assess(evidence, limit)
    if not limit.averaging:
        return Latest(assessed.iloc[-1], spells, None, bool(assessed["beyond"].iloc[-1]))
    is_long = isinstance(limit.averaging, Calendar)
    figures = of_tag.periods(limit, now) if is_long else period_figures(evidence, limit, now)
    period = figure_at(figures, limit, period_of(limit).place(assessed.tail(1)).iloc[0], now)
    spells = with_incomplete_periods(spells, figures, source.tag)
    return Latest(assessed.iloc[-1], spells, period, period.beyond)


def _spells(
    source: TagEvidence, limit: Limit | None, start: pd.Timestamp, now: pd.Timestamp
) -> tuple[BlindSpells, Evidence]:
    """Look further back until the start of the standing spell is in view."""
    for earlier in (start, *(start - look_back for look_back in LOOK_BACKS[1:]), None):
        if limit and limit.basis is Basis.UNUSUAL:
            earlier = earlier and earlier - lead_in(limit, source.interval)
        evidence = (source.for_limit(limit, earlier) if limit else source.since(earlier)).until(now + CLOCK_TOLERANCE)
        spells = find_blind_spells(evidence, source.tag, limit)
        times = evidence.readings["time"]
        if len(times) and (not spells.standing or spells.standing.started > times.iloc[0]):
            break
    return spells, evidence
