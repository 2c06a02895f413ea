"""From the plant file to the grid that models and rankings are given."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.cleaning.axis import Axis, align_axis, first_clock_change
from engine.cleaning.cadence import SAMPLE_COUNT, SAMPLE_SPAN, latest_cadence, update_interval
from engine.cleaning.flags import exclusion_flags, flag_readings
from engine.cleaning.physical_ranges import physical_range, presumed_range
from engine.cleaning.resampling import step_means, step_observations, step_revisions
from engine.cleaning.times import LOOKBACK, microseconds
from engine.cleaning.timing import Timing, check_step, choose_timing, estimate_step
from engine.domain.errors import NotEnoughHistoryError
from engine.domain.flags import Flag
from engine.domain.grid import Grid
from engine.domain.language import tr
from engine.domain.progress import Progress
from engine.domain.readings import Quality, known_from, stated_times
from engine.domain.tags import Tag
from engine.domain.watches import Watch
from engine.plant.queries import nth_reading_time
from engine.plant.readings import load_readings
from engine.plant.revisions import load_revised
from engine.plant.tags import TAGS, get_tag
from engine.workflows.data.flagging import (
    EXCLUSIONS,
    Flagger,
    on_site_of,
    recent_readings,
    stored_sources,
    tag_interval,
)
from engine.workflows.workspace import Workspace

MOST_CELLS = 20_000_000
"""A longer history keeps its latest rows."""
LONGEST_DAY = pd.Timedelta(hours=25)
_INSTANT = pd.Timedelta(microseconds=1)
_PACE_SETTERS = 24
_RECENT_STEPS = 28


@dataclass(frozen=True)
class _Cutoff:
    """The time up to which readings count."""

    time: pd.Timestamp
    is_live: bool
    """A result that is dated today and is in the plant already need not wait for midnight."""

    def known(self, readings: pd.DataFrame, tag: Tag) -> pd.DataFrame:
        known = (readings["time"] + tag.delay if self.is_live else known_from(readings, tag)) <= self.time
        return readings if known.all() else readings[known]


def resolve_timing(
    workspace: Workspace, watch: Watch, *, until: pd.Timestamp | None = None, for_estimate: bool = False
) -> Timing:
    """The watch's step and number of steps, with whatever it leaves open chosen from the data."""
    target, cutoff = get_tag(workspace.plant, watch.tag_id), _cutoff(workspace, until, for_estimate)
    return _timing(workspace, watch, _known_lately(workspace, target, cutoff), cutoff.time, for_estimate)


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

    The last row lies after that time when its step is complete early, as when a daily sample is taken before its hour.

    `last_rows` and `inputs` (names of tags) give just that part of the whole grid, quickly. `for_estimate` puts each
    of the target's results in the row when its sample was taken, and goes on to the other tags' last complete step.
    """
    target, cutoff = get_tag(workspace.plant, watch.tag_id), _cutoff(workspace, until, for_estimate)
    lately, until = _known_lately(workspace, target, cutoff), cutoff.time
    timing = _timing(workspace, watch, lately, until, for_estimate)
    candidates = candidate_tags(workspace, watch, for_estimate=for_estimate)
    others = [tag for tag in candidates if inputs is None or tag.name in inputs]
    placed = replace(target, delay=pd.Timedelta(0)) if for_estimate else target

    axis, start = _find_axis(workspace, placed, timing.step, until)
    end = _end_of_last_step(lately, placed, axis)
    if for_estimate:
        end = min(max(end, _newest_input(workspace, candidates, until) or end), until)
    most_rows = MOST_CELLS // (len(candidates) + 1)
    edges = _edges(axis, start, end, min(last_rows or most_rows, most_rows))
    if len(edges) < 2:
        raise NotEnoughHistoryError(tr("{tag} does not have one complete step of readings yet.", tag=target.name))
    edges_ahead = edges.append(axis.rows_after(edges[-1], timing.steps))

    tags = [target, *others]
    earliest = edges[0] - max(tag.delay for tag in tags) - LONGEST_DAY
    flagger = Flagger(workspace, earliest, edges_ahead[-1] if any(tag.known_ahead for tag in others) else until)
    readings = cutoff.known(flagger.readings(target, warnings=False), target)
    observed = step_observations(readings, known_from(readings, placed), edges)
    values, ahead, revisions = {target.name: step_means(readings, known_from(readings, placed), edges)}, {}, {}
    for index, tag in enumerate(others):
        progress.report((index + 1) / len(tags), tr("Reading {tag}", tag=tag.name))
        readings = flagger.readings(tag, warnings=False)
        if tag.known_ahead:
            ahead[tag.name], revised = _given_ahead(workspace, tag, readings, edges_ahead, until)
            values[tag.name] = _as_known_at_each_row(ahead[tag.name], revised, edges[1:])
            if len(revised):
                revisions[tag.name] = revised
        else:
            readings = cutoff.known(readings, tag)
            values[tag.name] = step_means(readings, known_from(readings, tag), edges)
    return Grid(
        target.name,
        timing.step,
        {tag.name: tag for tag in tags},
        pd.DataFrame(values, edges[1:]),
        observed,
        pd.DataFrame(ahead, edges_ahead[1:], dtype=np.float64),
        physical_range(target).possible,
        presumed_range(target),
        revisions,
    )


def _cutoff(workspace: Workspace, until: pd.Timestamp | None, for_estimate: bool) -> _Cutoff:
    now = workspace.clock.now()
    return _Cutoff(now, not for_estimate) if until is None else _Cutoff(min(until.tz_convert(now.tz), now), False)


def _given_ahead(
    workspace: Workspace, tag: Tag, readings: pd.DataFrame, edges: pd.DatetimeIndex, until: pd.Timestamp
) -> tuple[np.ndarray, pd.DataFrame]:
    """Return a known-ahead tag's step means as first given, and the revisions that had arrived by `until`."""
    start = edges[0] - tag.delay - LONGEST_DAY
    versions = load_revised(workspace.plant, tag, start - LOOKBACK, edges[-1])
    is_first = versions["arrived"].isna()
    if is_first.all():
        return step_means(readings, known_from(readings, tag), edges), pd.DataFrame()
    # The flags of today's readings would tell of later revisions.
    exclusions, flags = EXCLUSIONS.all(workspace.plant), np.zeros(len(versions), np.uint16)
    flags[is_first] = flag_readings(versions[is_first], tag, exclusions, warnings=False)
    revised = versions[~is_first]
    is_unsound = (revised["quality"] == Quality.BAD) | ~revised["value"].between(*physical_range(tag).possible)
    flags[~is_first] = np.where(is_unsound, Flag.IMPOSSIBLE, exclusion_flags(revised, tag, exclusions))
    versions = versions.assign(flags=flags)
    first, arrived = versions[is_first], versions[is_first | (versions["arrived"] <= until)]
    return step_means(first, known_from(first, tag), edges), step_revisions(arrived, known_from(arrived, tag), edges)


def _as_known_at_each_row(first_given: np.ndarray, revised: pd.DataFrame, rows: pd.DatetimeIndex) -> np.ndarray:
    values = first_given[: len(rows)].copy()
    if len(revised):
        in_time = revised[revised["time"].between(revised["arrived"], rows[-1])].drop_duplicates("time", keep="last")
        values[rows.get_indexer(in_time["time"])] = in_time["value"]
    return values


def _known_lately(workspace: Workspace, target: Tag, cutoff: _Cutoff) -> pd.DataFrame:
    readings = _one_per_sampling(cutoff.known(recent_readings(workspace, target, cutoff.time - target.delay), target))
    if readings.empty:
        raise NotEnoughHistoryError(tr("{tag} has no readings up to this time. Import some first.", tag=target.name))
    return readings


def _one_per_sampling(readings: pd.DataFrame) -> pd.DataFrame:
    """Leave out further results with the same time or date, which say nothing of how often a tag is measured."""
    return readings[~stated_times(readings["time"]).duplicated()]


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
    opening = _one_per_sampling(_first_readings(workspace, target, None, until))
    known = known_from(opening, target)
    axis = align_axis(known, opening["value"].to_numpy(), step)
    if axis.follows_wall_clock and (change := first_clock_change(known.iloc[0])) is not None:
        later = _first_readings(workspace, target, change, until)
        if len(later):
            axis = axis.after_clock_change(known_from(later, target).iloc[0])
    return axis, known.min()


def _first_readings(workspace: Workspace, tag: Tag, start: pd.Timestamp | None, until: pd.Timestamp) -> pd.DataFrame:
    plant, sources = workspace.plant, stored_sources(tag, {each.id: each for each in TAGS.all(workspace.plant)})
    begun = (
        max(nth_reading_time(plant, [source], 1, start, until) or until for source in sources) if tag.sum_of else start
    )
    sampled = max(nth_reading_time(plant, [source], SAMPLE_COUNT, begun, until) or until for source in sources)
    end = min(sampled + pd.Timedelta(microseconds=SAMPLE_SPAN), until)
    if not tag.sum_of:
        return load_readings(plant, tag, start, end)
    early = Flagger(workspace, begun, end).readings(tag, warnings=False)
    return early if len(early) else Flagger(workspace, begun, until).readings(tag, warnings=False)


def _end_of_last_step(lately: pd.DataFrame, target: Tag, axis: Axis) -> pd.Timestamp:
    """Return the row of the last reading if its step is complete, or else that reading's time.

    It is complete once no further reading is due in it, or it has as many new results as recent steps had.
    """
    known, cadence = known_from(lately, target), latest_cadence(lately)
    last = known.max()
    row = axis.rows_after(last - _INSTANT, 1)[0]
    if row - last < pd.Timedelta(microseconds=cadence.logged):
        return row
    if cadence.is_held:
        known = known[lately["value"].diff().abs() > cadence.jitter]
    edges = axis.rows(row - axis.reach(_RECENT_STEPS), row)
    counts = np.diff(np.searchsorted(np.sort(microseconds(known)), microseconds(edges), side="right"))
    earlier = counts[:-1][counts[:-1] > 0]
    expected = np.quantile(earlier, 0.5, method="lower") if len(earlier) else axis.step / cadence.updated
    return row if counts[-1] >= expected else last


def _newest_input(workspace: Workspace, candidates: list[Tag], until: pd.Timestamp) -> pd.Timestamp | None:
    live = [tag for tag in candidates if not tag.known_ahead]
    return nth_reading_time(workspace.plant, live, 1, end=until, backwards=True)


def _edges(axis: Axis, start: pd.Timestamp, end: pd.Timestamp, most_rows: int) -> pd.DatetimeIndex:
    """The last rows from `start` to `end`, after the row that comes before them."""
    span = min((end - start).value // 1000 // axis.step + 1, most_rows)
    rows = axis.rows(end - axis.reach(max(span, 0) + 1), end)
    return rows[max(rows.searchsorted(start) - 1, len(rows) - most_rows - 1, 0) :]
