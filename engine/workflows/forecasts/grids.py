"""From the plant file to the grid that models and rankings are given."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.cleaning.cadence import update_interval
from engine.cleaning.physical_ranges import physical_range, presumed_range
from engine.cleaning.resampling import step_means, step_observations
from engine.cleaning.timing import Timing, check_step, choose_timing, estimate_step
from engine.domain.errors import NotEnoughHistoryError
from engine.domain.forecasts import Threshold
from engine.domain.language import tr
from engine.domain.measurements.grid import Counted, Grid
from engine.domain.measurements.readings import known_from
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.domain.watching.limits import Limit
from engine.domain.watching.watches import Watch
from engine.permits.assessment import TEMPERATURE_HOLDS
from engine.permits.means import counted_by_row
from engine.plant.queries import nth_reading_time
from engine.plant.tags import TAGS, get_tag
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.data.flagging import Flagger, on_site_of, recent_readings, stored_sources, tag_interval
from engine.workflows.forecasts.grid_rows import end_of_last_step, find_axis, one_per_sampling, row_edges
from engine.workflows.forecasts.known_ahead import LONGEST_DAY, as_known_at_each_row, given_ahead
from engine.workflows.workspace import Workspace

MOST_CELLS = 20_000_000  # a larger grid keeps only its latest rows; these take 160 MB, which the memory budget allows
_MOST_TAGS_SAMPLED = 24  # an estimate's step follows the intervals of at most this many tags, as each costs a query


@dataclass(frozen=True)
class _Cutoff:
    """The time up to which readings count."""

    time: pd.Timestamp
    is_live: bool
    """Whether a result that is dated today, and is in the plant already, counts without waiting for midnight."""

    @classmethod
    def at(cls, workspace: Workspace, until: pd.Timestamp | None) -> "_Cutoff":
        now = workspace.clock.now()
        return cls(now, is_live=True) if until is None else cls(min(until.tz_convert(now.tz), now), is_live=False)

    def known(self, readings: pd.DataFrame, tag: Tag) -> pd.DataFrame:
        known = (readings["time"] + tag.delay if self.is_live else known_from(readings, tag)) <= self.time
        return readings if known.all() else readings[known]


@dataclass(frozen=True)
class _GridPlan:
    """All that differs between the grid of a forecast and that of an estimate."""

    target: Tag
    cutoff: _Cutoff
    recent: pd.DataFrame
    """The target's latest readings."""
    timing: Timing
    candidates: list[Tag]
    target_delay: pd.Timedelta
    """How long after its sample was taken each of the target's results is placed."""
    extend_to: pd.Timestamp | None = None
    """If given, the rows go on to this time even after the target's last complete step, but never past the cutoff."""


def resolve_timing(workspace: Workspace, watch: Watch, *, until: pd.Timestamp | None = None) -> Timing:
    """Return a forecast's step and number of steps, with whatever the watch leaves open chosen from the data."""
    recent = _recent_readings(workspace, get_tag(workspace.plant, watch.tag_id), _Cutoff.at(workspace, until))
    return choose_timing(update_interval(recent), watch.step, watch.horizon)


def estimate_timing(workspace: Workspace, watch: Watch) -> Timing:
    """Return an estimate's one step, which follows the other tags unless the watch sets it."""
    cutoff = _Cutoff.at(workspace, workspace.clock.now())
    recent = _recent_readings(workspace, get_tag(workspace.plant, watch.tag_id), cutoff)
    return _estimate_timing(workspace, watch, recent, _estimate_candidates(workspace, watch), cutoff.time)


def candidate_tags(workspace: Workspace, watch: Watch) -> list[Tag]:
    """List the tags that may be inputs: those at the target's own site and the pinned ones, less the barred."""
    target = get_tag(workspace.plant, watch.tag_id)
    return [
        tag
        for tag in TAGS.all(workspace.plant)
        if tag.id != target.id and tag.id not in watch.barred and (tag.id in watch.pinned or on_site_of(target, tag))
    ]


def pinned_names(workspace: Workspace, watch: Watch) -> tuple[str, ...]:
    return tuple(tag.name for tag in candidate_tags(workspace, watch) if tag.id in watch.pinned)


def load_grid(
    workspace: Workspace,
    watch: Watch,
    *,
    until: pd.Timestamp | None = None,
    last_rows: int | None = None,
    inputs: Collection[str] | None = None,
    progress: Progress,
) -> Grid:
    """Load the grid as it stood at `until`, or as it stands now. Readings dated after now never count.

    The last row lies after that time when its step is complete early, as when a daily sample is taken before its hour.
    `last_rows` and `inputs` (names of tags) give just that part of the whole grid, quickly.
    """
    target, cutoff = get_tag(workspace.plant, watch.tag_id), _Cutoff.at(workspace, until)
    recent = _recent_readings(workspace, target, cutoff)
    timing = choose_timing(update_interval(recent), watch.step, watch.horizon)
    plan = _GridPlan(target, cutoff, recent, timing, candidate_tags(workspace, watch), target.delay)
    return _load(workspace, plan, last_rows, inputs, progress)


def load_estimate_grid(
    workspace: Workspace,
    watch: Watch,
    *,
    until: pd.Timestamp | None = None,
    last_rows: int | None = None,
    inputs: Collection[str] | None = None,
    progress: Progress,
) -> Grid:
    """Load a grid as `load_grid` does, but with each of the target's results in the row when its sample was taken.

    The rows go on past the last result, to the other tags' last complete step.
    """
    target, cutoff = get_tag(workspace.plant, watch.tag_id), _Cutoff.at(workspace, until or workspace.clock.now())
    recent, candidates = _recent_readings(workspace, target, cutoff), _estimate_candidates(workspace, watch)
    timing = _estimate_timing(workspace, watch, recent, candidates, cutoff.time)
    measured = [tag for tag in candidates if not tag.known_ahead]
    newest = nth_reading_time(workspace.plant, measured, 1, end=cutoff.time, backwards=True) or recent["time"].min()
    plan = _GridPlan(target, cutoff, recent, timing, candidates, target_delay=pd.Timedelta(0), extend_to=newest)
    return _load(workspace, plan, last_rows, inputs, progress)


def with_counted(grid: Grid, evidence: TagEvidence, limits: Sequence[Limit], start: pd.Timestamp) -> Grid:
    """Add what counts against each limit that is averaged or eases in cold water, in the rows from `start` on.

    The forecast's risks then use the permit's own arithmetic.
    """
    rows = grid.values.index[grid.values.index >= start - TEMPERATURE_HOLDS - grid.step]
    counted: dict[Threshold, Counted] = {}
    for limit in (each for each in limits if each.thresholds and (each.averaging or each.cold_water)):
        known = evidence.for_limit(limit, rows[0] - grid.step)
        counted |= dict.fromkeys(limit.thresholds, counted_by_row(known, limit, rows, grid.step))
    return replace(grid, counted=counted)


def _estimate_timing(
    workspace: Workspace, watch: Watch, recent: pd.DataFrame, candidates: list[Tag], until: pd.Timestamp
) -> Timing:
    if watch.step is not None:
        check_step(watch.step)
        return Timing(watch.step, 1)
    sample = candidates[:: len(candidates) // _MOST_TAGS_SAMPLED + 1]
    intervals = [tag_interval(workspace, tag, until) for tag in sample]
    return Timing(estimate_step(intervals, date_only=bool(recent["date_only"].all())), 1)


def _load(
    workspace: Workspace, plan: _GridPlan, last_rows: int | None, inputs: Collection[str] | None, progress: Progress
) -> Grid:
    target, cutoff, until = plan.target, plan.cutoff, plan.cutoff.time
    placed = replace(target, delay=plan.target_delay)
    axis, start = find_axis(workspace, placed, plan.timing.step, until)
    end = end_of_last_step(plan.recent, placed, axis)
    if plan.extend_to is not None:
        end = min(max(end, plan.extend_to), until)
    most_rows = MOST_CELLS // (len(plan.candidates) + 1)
    edges = row_edges(axis, start, end, min(last_rows or most_rows, most_rows))
    if len(edges) < 2:
        raise NotEnoughHistoryError(tr("{tag} does not have one complete step of readings yet.", tag=target.name))
    edges_ahead = edges.append(axis.rows_after(edges[-1], plan.timing.steps))

    others = [tag for tag in plan.candidates if inputs is None or tag.name in inputs]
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
            ahead[tag.name], revised = given_ahead(workspace, tag, readings, edges_ahead, until)
            values[tag.name] = as_known_at_each_row(ahead[tag.name], revised, edges[1:])
            if len(revised):
                revisions[tag.name] = revised
        else:
            readings = cutoff.known(readings, tag)
            values[tag.name] = step_means(readings, known_from(readings, tag), edges)
    return Grid(
        target.name,
        plan.timing.step,
        {tag.name: tag for tag in tags},
        pd.DataFrame(values, edges[1:]),
        observed,
        pd.DataFrame(ahead, edges_ahead[1:], dtype=np.float64),
        physical_range(target).possible,
        presumed_range(target),
        revisions,
    )


def _recent_readings(workspace: Workspace, target: Tag, cutoff: _Cutoff) -> pd.DataFrame:
    """Load the target's latest readings that count, and refuse a target that has none."""
    readings = one_per_sampling(cutoff.known(recent_readings(workspace, target, cutoff.time - target.delay), target))
    if readings.empty:
        raise NotEnoughHistoryError(tr("{tag} has no readings up to this time. Import some first.", tag=target.name))
    return readings


def _estimate_candidates(workspace: Workspace, watch: Watch) -> list[Tag]:
    """Also leave out the target's parts and the sums that hold it, which are the answer by another name."""
    tags = {tag.id: tag for tag in TAGS.all(workspace.plant)}
    own = set(stored_sources(get_tag(workspace.plant, watch.tag_id), tags))
    candidates = candidate_tags(workspace, watch)
    return [tag for tag in candidates if tag.id in watch.pinned or own.isdisjoint(stored_sources(tag, tags))]
