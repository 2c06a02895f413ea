"""From the plant file to the grid that models and rankings are given."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.cleaning.axis import Axis, align_axis, first_clock_change
from engine.cleaning.cadence import SAMPLE_COUNT, SAMPLE_SPAN, latest_cadence, update_interval
from engine.cleaning.nature import nature_of
from engine.cleaning.resampling import step_means, step_observations
from engine.cleaning.timing import Timing, check_step, choose_timing, estimate_step
from engine.domain.errors import NotEnoughHistoryError
from engine.domain.grid import Grid
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.readings import known_from
from engine.domain.tags import Tag
from engine.domain.watches import Watch
from engine.plant.readings import load_readings
from engine.plant.surveys import nth_time
from engine.plant.tags import TAGS, get_tag
from engine.workflows.flagging import Flagger, on_site_of, recent_readings, stored_sources, tag_interval
from engine.workflows.workspace import Workspace

__all__ = ["Timing", "candidate_tags", "load_grid", "resolve_timing"]

MOST_CELLS = 20_000_000
"""A longer history keeps its latest rows."""
LONGEST_DAY = pd.Timedelta(hours=25)
_INSTANT = pd.Timedelta(microseconds=1)
_PACE_SETTERS = 24


def resolve_timing(
    workspace: Workspace, watch: Watch, *, until: pd.Timestamp | None = None, for_estimate: bool = False
) -> Timing:
    """The watch's step and number of steps, with whatever it leaves open chosen from the data."""
    target, until = get_tag(workspace.plant, watch.tag_id), _cutoff(workspace, until)
    return _timing(workspace, watch, _known_lately(workspace, target, until), until, for_estimate)


def candidate_tags(workspace: Workspace, watch: Watch, *, for_estimate: bool = False) -> list[Tag]:
    """The target's own site and the pinned tags, less the barred.

    An estimate also leaves out the target's parts and the sums that hold it, which are the answer by another name.
    """
    tags = {tag.id: tag for tag in TAGS.all(workspace.plant)}
    target = get_tag(workspace.plant, watch.tag_id)
    own = set(stored_sources(target, tags)) if for_estimate else set()
    return [
        tag
        for tag in tags.values()
        if tag.id != target.id
        and tag.id not in watch.barred
        and (tag.id in watch.pinned or (on_site_of(target, tag) and own.isdisjoint(stored_sources(tag, tags))))
    ]


def load_grid(
    workspace: Workspace,
    watch: Watch,
    *,
    until: pd.Timestamp | None = None,
    last_rows: int | None = None,
    for_estimate: bool = False,
    inputs: Collection[str] | None = None,
    progress: Progress,
) -> Grid:
    """The grid as it stood at `until`, or stands now; readings dated after now never count.

    `last_rows` and `inputs` (names of tags) give just that part of the whole grid, quickly. `for_estimate` puts each
    of the target's results in the row when its sample was taken, and goes on to the other tags' last complete step.
    """
    target, until = get_tag(workspace.plant, watch.tag_id), _cutoff(workspace, until)
    lately = _known_lately(workspace, target, until)
    timing = _timing(workspace, watch, lately, until, for_estimate)
    candidates = candidate_tags(workspace, watch, for_estimate=for_estimate)
    others = [tag for tag in candidates if inputs is None or tag.name in inputs]
    placed = replace(target, delay=pd.Timedelta(0)) if for_estimate else target

    axis, start = _find_axis(workspace, placed, timing.step, until)
    end = _end_of_last_step(lately, placed, axis)
    if for_estimate:
        end = max(end, _newest_input(workspace, candidates, until) or end)
    most_rows = MOST_CELLS // (len(candidates) + 1)
    edges = _edges(axis, start, min(end, until), min(last_rows or most_rows, most_rows))
    if len(edges) < 2:
        raise NotEnoughHistoryError(tr("{tag} does not have one complete step of readings yet.", tag=target.name))
    edges_ahead = edges.append(axis.rows_after(edges[-1], timing.steps))

    tags = [target, *others]
    earliest = edges[0] - max(tag.delay for tag in tags) - LONGEST_DAY
    flagger = Flagger(workspace, earliest, edges_ahead[-1] if any(tag.known_ahead for tag in others) else until)
    readings = _known_by(flagger.readings(target, warnings=False), target, until)
    observed = step_observations(readings, known_from(readings, placed), edges)
    values, ahead = {target.name: step_means(readings, known_from(readings, placed), edges)}, {}
    for index, tag in enumerate(others):
        progress.report((index + 1) / len(tags), tr("Reading {tag}", tag=tag.name))
        readings = flagger.readings(tag, warnings=False)
        means = step_means(readings, known_from(readings, tag), edges_ahead if tag.known_ahead else edges)
        values[tag.name] = means[: len(edges) - 1]
        if tag.known_ahead:
            ahead[tag.name] = means
    return Grid(
        target.name,
        timing.step,
        {tag.name: tag for tag in tags},
        pd.DataFrame(values, edges[1:]),
        observed,
        pd.DataFrame(ahead, edges_ahead[1:], dtype=np.float64),
        nature_of(target).possible,
    )


def _cutoff(workspace: Workspace, until: pd.Timestamp | None) -> pd.Timestamp:
    now = workspace.clock.now()
    return now if until is None else min(until.tz_convert(now.tz), now)


def _known_by(readings: pd.DataFrame, tag: Tag, until: pd.Timestamp) -> pd.DataFrame:
    known = known_from(readings, tag) <= until
    return readings if known.all() else readings[known]


def _known_lately(workspace: Workspace, target: Tag, until: pd.Timestamp) -> pd.DataFrame:
    readings = _known_by(recent_readings(workspace, target, until - target.delay), target, until)
    if readings.empty:
        raise NotEnoughHistoryError(tr("{tag} has no readings up to this time. Import some first.", tag=target.name))
    return readings


def _timing(
    workspace: Workspace, watch: Watch, lately: pd.DataFrame, until: pd.Timestamp, for_estimate: bool
) -> Timing:
    if not for_estimate:
        return choose_timing(update_interval(lately), watch.step, watch.horizon)
    if watch.step is not None:
        check_step(watch.step)
        return Timing(watch.step, 1)
    candidates = candidate_tags(workspace, watch, for_estimate=True)
    sample = candidates[:: len(candidates) // _PACE_SETTERS + 1]
    intervals = [tag_interval(workspace, tag, until) for tag in sample]
    return Timing(estimate_step(intervals, date_only=bool(lately["date_only"].all())), 1)


def _find_axis(workspace: Workspace, target: Tag, step: pd.Timedelta, until: pd.Timestamp) -> tuple[Axis, pd.Timestamp]:
    """The axis, and when the target's first reading became known."""
    opening = _first_readings(workspace, target, None, until)
    known = known_from(opening, target)
    axis = align_axis(known, opening["value"].to_numpy(), step)
    if axis.follows_wall_clock and (change := first_clock_change(known.iloc[0])) is not None:
        later = _first_readings(workspace, target, change, until)
        if len(later):
            axis = axis.after_clock_change(known_from(later, target).iloc[0])
    return axis, known.min()


def _first_readings(workspace: Workspace, tag: Tag, start: pd.Timestamp | None, until: pd.Timestamp) -> pd.DataFrame:
    plant, sources = workspace.plant, stored_sources(tag, {each.id: each for each in TAGS.all(workspace.plant)})
    begun = max(nth_time(plant, [source], 1, start, until) or until for source in sources) if tag.sum_of else start
    sampled = max(nth_time(plant, [source], SAMPLE_COUNT, begun, until) or until for source in sources)
    end = min(sampled + pd.Timedelta(microseconds=SAMPLE_SPAN), until)
    if not tag.sum_of:
        return load_readings(plant, tag, start, end)
    early = Flagger(workspace, begun, end).readings(tag, warnings=False)
    return early if len(early) else Flagger(workspace, begun, until).readings(tag, warnings=False)


def _end_of_last_step(lately: pd.DataFrame, target: Tag, axis: Axis) -> pd.Timestamp:
    """The step that holds the last reading is complete only if no further reading is due in it."""
    last = known_from(lately, target).max()
    row = axis.rows_after(last - _INSTANT, 1)[0]
    return row if row - last < pd.Timedelta(microseconds=latest_cadence(lately).logged) else last


def _newest_input(workspace: Workspace, candidates: list[Tag], until: pd.Timestamp) -> pd.Timestamp | None:
    live = [tag for tag in candidates if not tag.known_ahead]
    return nth_time(workspace.plant, live, 1, end=until, backwards=True)


def _edges(axis: Axis, start: pd.Timestamp, end: pd.Timestamp, most_rows: int) -> pd.DatetimeIndex:
    """The last rows from `start` to `end`, after the row that comes before them."""
    span = min((end - start).value // 1000 // axis.step + 1, most_rows)
    rows = axis.rows(end - axis.reach(max(span, 0) + 1), end)
    return rows[max(rows.searchsorted(start) - 1, len(rows) - most_rows - 1, 0) :]
