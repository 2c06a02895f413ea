"""Recognises readings that can bring no news, so that a quiet online tag need not be judged afresh at every poll.

A routine reading is plain, on time, within the last day's range and inside every limit, so it starts no breach. Such
readings are still judged in full within five minutes, which is far sooner than a flat line or a drift can be told.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.alarms.reconciling import CLOCK_TOLERANCE
from engine.alarms.status import TagState
from engine.domain.forecasts import Side
from engine.domain.watching.limits import Limit
from engine.permits.periods import DAY, applies_at

FULL_CHECK_EVERY = pd.Timedelta(minutes=5)
_STAGGER = pd.Timedelta(seconds=47)  # between tags, so that their full checks do not all fall in one round


def routine_range(state: TagState, readings: pd.DataFrame, limits: Sequence[Limit]) -> tuple[float, float] | None:
    """Give the open range of routine values after a full check, or None unless all was plainly well."""
    last, schedule = state.last, state.schedule
    if not (last and schedule) or last.is_sample or schedule.left_behind or state.tag.parts or state.future:
        return None
    if not all(_is_plainly_met(limit, state) for limit in limits):
        return None
    lately = readings.iloc[readings["time"].searchsorted(last.time - DAY) :]
    if lately["doubt"].iloc[-1]:
        return None
    sound = lately["value"].to_numpy()[lately["doubt"].to_numpy() == 0]
    low = max([sound.min(), *(limit.value for limit in limits if limit.side is Side.BELOW)])
    high = min([sound.max(), *(limit.value for limit in limits if limit.side is Side.ABOVE)])
    return low, high


def _is_plainly_met(limit: Limit, state: TagState) -> bool:
    """Tell whether a few more readings inside the limit could change neither its status nor, by much, its figure."""
    latest = state.latest.get(limit.id)
    if not latest or latest.is_beyond or latest.spells.standing or not latest.reading["complies"]:
        return False
    if limit.other_tag_ids or not limit.is_on_tag_scale:
        return False
    if latest.period:
        is_short = isinstance(limit.averaging, pd.Timedelta) and limit.averaging < DAY
        return not (is_short or latest.period.is_over or latest.period.end <= state.read_at)
    return not (math.isinf(latest.reading["allowance"]) and applies_at(limit, state.read_at + FULL_CHECK_EVERY))


def may_wait(state: TagState, now: pd.Timestamp) -> bool:
    """Tell whether the tag was quiet at a full check that is still recent."""
    offset = state.tag.id * _STAGGER.value
    checked, present = ((time.value + offset) // FULL_CHECK_EVERY.value for time in (state.read_at, now))
    return state.routine is not None and checked == present


def with_routine_readings(state: TagState, readings: pd.DataFrame, now: pd.Timestamp) -> TagState | None:
    """Move the state on to the last of the readings that follow its full check, or give None if any is not routine."""
    if readings.empty or not (state.routine and state.last and state.schedule):
        return None
    (low, high), values, time = state.routine, readings["value"].to_numpy(), readings["time"].iloc[-1]
    is_marked = any(readings[mark].to_numpy().any() for mark in ("qualifier", "quality", "date_only"))
    moved_on = time - state.last.time
    longest_wait = min(state.last.longest_pause, FULL_CHECK_EVERY)
    is_on_time = pd.Timedelta(0) <= moved_on <= longest_wait and time <= now + CLOCK_TOLERANCE
    if is_marked or not is_on_time or not np.all((low < values) & (values < high) & (values != 0)):
        return None
    latest = {}
    for number, each in state.latest.items():
        reading = each.reading.copy()
        reading["time"], reading["value"] = time, values[-1]
        latest[number] = replace(each, reading=reading)
    return replace(
        state,
        last=replace(state.last, time=time, known=state.last.known + moved_on),
        schedule=replace(state.schedule, due=state.schedule.due + moved_on),
        latest=latest,
    )
