"""Loads what the Overview shows of the chosen tag beyond its tile."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.domain.display.trends import Trend
from engine.workflows.overview.statuses import WatchStatus
from engine.workflows.permits.standings import Standing, standings
from engine.workflows.trends.loading import load_trend
from engine.workflows.workspace import Workspace

_SCREENS_LOADED = 8  # so that the plot can be panned back


@dataclass(frozen=True)
class TagDetail:
    trend: Trend
    standings: Sequence[Standing] | None
    """None for a tag that has limits but no readings to show."""


def load_detail(workspace: Workspace, status: WatchStatus) -> TagDetail:
    if status.last is None:
        return TagDetail(status.trend, None if status.has_limits else ())
    start, end = status.span
    trend = load_trend(workspace, status.tag, end - (end - start) * _SCREENS_LOADED)
    return TagDetail(replace(trend, past_forecasts=None), standings(workspace, status.tag.id))
