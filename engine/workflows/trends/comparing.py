"""Loads a group of trends over one stretch of time, and shares them out among plots and axes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from engine.domain.display.envelope import Envelope, gap_threshold
from engine.domain.display.trends import Earlier, Trend, TrendGroup
from engine.domain.measurements.tags import Tag
from engine.domain.progress import Progress
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.data.flagging import flagged_readings
from engine.workflows.data.watches import list_tags
from engine.workflows.trends.loading import load_trend
from engine.workflows.trends.means import period_means
from engine.workflows.workspace import Workspace

MOST_IN_A_PLOT = 8
"""As many as there are colours to tell them apart. Further tags go into a further plot."""


@dataclass(frozen=True)
class Stretch:
    """The time to load: `reach` back from `until`. None for either means as far as the readings go."""

    reach: pd.Timedelta | None
    until: pd.Timestamp | None = None


@dataclass(frozen=True)
class LoadedTrends:
    trends: Sequence[Trend] = ()
    newest: pd.Timestamp | None = None
    """The time of the last reading of any of them, whether or not it was loaded."""


def load_group(workspace: Workspace, group: TrendGroup, stretch: Stretch, progress: Progress) -> LoadedTrends:
    tags = {tag.id: tag for tag in list_tags(workspace)}
    sources = [TagEvidence(workspace, tags[tag_id], tags) for tag_id in group.tag_ids if tag_id in tags]
    newest = max(filter(None, (source.last_time for source in sources)), default=None)
    last = stretch.until or newest
    start = last - stretch.reach if last and stretch.reach else None
    trends = []
    for source in sources:
        progress.check()
        trends.append(
            replace(
                load_trend(workspace, source.tag, start, stretch.until),
                means=period_means(workspace, source, group.mean, start) if group.mean else None,
                earlier=_earlier(workspace, source, group.earlier, start, stretch.until) if group.earlier else None,
            )
        )
    return LoadedTrends(trends, newest)


def share_out(tags: Sequence[Tag], *, overlaid: bool, right_axis: Collection[int]) -> list[dict[int, bool]]:
    """Return each plot's tag ids, with whether each is on the second axis. An axis never holds two units."""
    if not overlaid:
        return [{tag.id: False} for tag in tags]
    plots: list[tuple[dict[int, bool], dict[bool, str]]] = []
    for tag in tags:
        sides = (True,) if tag.id in right_axis else (False, True)
        places = (
            (placed, units, side)
            for placed, units in [*plots, ({}, {})]
            for side in sides
            if len(placed) < MOST_IN_A_PLOT and units.get(side, tag.unit) == tag.unit
        )
        placed, units, side = next(places)
        if not placed:
            plots.append((placed, units))
        placed[tag.id], units[side] = side, tag.unit
    return [dict.fromkeys(placed, False) if all(placed.values()) else placed for placed, _ in plots]


def _earlier(
    workspace: Workspace, source: TagEvidence, earlier: Earlier, start: pd.Timestamp | None, end: pd.Timestamp | None
) -> Envelope:
    """Load the readings of that much earlier, and move them forward on the wall clock, as the plant's habits do."""
    longest = pd.Timestamp(2000, 1, 1) + earlier.offset - pd.Timestamp(2000, 1, 1) + pd.Timedelta(hours=1)
    readings = flagged_readings(
        workspace, source.tag, start and start - longest, end and end - longest + pd.Timedelta(days=2)
    )
    wall = readings["time"].dt.tz_localize(None)
    kept = ~((wall.dt.month == 2) & (wall.dt.day == 29) & (earlier is Earlier.YEAR))  # it has no day to fall on
    gap = gap_threshold(readings["time"], source.interval) if len(readings) else pd.Timedelta(0)
    return Envelope(wall[kept] + earlier.offset, readings["value"][kept].to_numpy(), gap)
