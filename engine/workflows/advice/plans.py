"""Saves a what-if's courses as the plan. Each is stored as typed readings, so that it can be undone like any import."""

import numpy as np
import pandas as pd

from engine.advice.comparison import WhatIf
from engine.advice.levers import Course
from engine.cleaning.cadence import update_interval
from engine.domain.clock import format_time
from engine.domain.display.numbers import format_number, format_value
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.readings import known_from, make_readings
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import Event
from engine.plant.readings import load_readings
from engine.plant.tags import get_tag
from engine.workflows.data.flagging import recent_readings
from engine.workflows.forecasts.known_ahead import LONGEST_DAY
from engine.workflows.ingest.lab_results import store_typed_readings
from engine.workflows.signing import journal_change
from engine.workflows.workspace import Workspace

_A_DAY = pd.DateOffset(days=1)


def describe_plan(workspace: Workspace, what_if: WhatIf) -> str:
    """Say what will follow from using the courses as the plan, and refuse courses that cannot be."""
    changes = [
        f"{lever.tag.name}: {_in_figures(workspace, what_if, lever.tag, c)}" for lever, c in what_if.courses.items()
    ]
    consequence = tr(
        "Forecasts and warnings will count on this plan until newer values are imported. "
        "It changes nothing at the plant itself."
    )
    return "\n".join([*changes, consequence])


def use_as_plan(workspace: Workspace, what_if: WhatIf, by: str, comment: str = "") -> None:
    """Store the courses for the times that are still to come, and record in the journal who did."""
    edges = pd.DatetimeIndex([what_if.present.origin, *what_if.present.times])
    with workspace.plant.transaction():
        for lever, course in what_if.courses.items():
            tag = get_tag(workspace.plant, lever.tag.id)
            detail = _in_figures(workspace, what_if, tag, course)
            journal_change(workspace, Event.PLAN_CHANGED, tag.name, by, comment, detail)
            store_typed_readings(workspace, tag, _as_readings(workspace, tag, edges, course))


def _in_figures(workspace: Workspace, what_if: WhatIf, tag: Tag, course: Course) -> str:
    """Give the range and the times of the part of a course that is still to come, which is all that can be saved."""
    now, times = workspace.clock.now(), what_if.present.times
    coming = [value for time, value in zip(times, course, strict=True) if time > now]
    if not coming:
        raise ClearwellError(tr("These times have passed, so there is nothing to plan. Import newer readings first."))
    if tag.parts:
        raise ClearwellError(tr("{tag} is worked out from other tags. Plan those instead.", tag=tag.name))
    lowest = f"{format_number(min(coming))}–" if min(coming) < max(coming) else ""
    start = format_time(max(now, what_if.present.origin))
    return f"{lowest}{format_value(max(coming), tag.unit)}, {start} → {format_time(times[-1])}"


def _as_readings(workspace: Workspace, tag: Tag, edges: pd.DatetimeIndex, course: Course) -> pd.DataFrame:
    """Give each step's value to every reading that is stored in it, or else to new ones spaced as the tag's are."""
    now = workspace.clock.now()
    stored = load_readings(workspace.plant, tag, edges[0] - LONGEST_DAY, edges[-1])
    known = pd.DatetimeIndex(known_from(stored, tag))
    coming = (known > max(now, edges[0])) & (known <= edges[-1])
    stored, steps = stored[coming], edges.searchsorted(known[coming]) - 1
    parts = [make_readings(stored["time"], np.take(course, steps), date_only=stored["date_only"])]
    recent = recent_readings(workspace, tag, now)
    interval = update_interval(recent)
    by_date = len(recent) > 0 and recent["date_only"].all() and edges[1] - edges[0] > LONGEST_DAY / 2
    to_give = np.flatnonzero(edges[1:] > now)
    if len(recent) and interval > 1.5 * (edges[1] - edges[0]):
        # Values between the tag's own times would outlive the import that replaces the plan, so only changes go there.
        is_due = np.diff((edges - known_from(recent, tag).max()) // interval) > 0
        to_give = to_give[is_due[to_give] | (np.diff(np.take(course, to_give), prepend=np.nan) != 0)]
    for step in np.setdiff1d(to_give, steps):
        count = max(1, (edges[step + 1] - edges[step]) // interval)
        times = pd.date_range(end=edges[step + 1], periods=count, freq=interval)
        times = times[times > now]
        # A value with only a date counts from the end of that day.
        parts.append(make_readings(times.normalize() - _A_DAY if by_date else times, course[step], date_only=by_date))
    return pd.concat(parts).drop_duplicates("time").sort_values("time", ignore_index=True)
