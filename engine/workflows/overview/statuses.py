"""Gives each watched tag's present state, in the operator's words."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.alarms.profiles import in_unit_of
from engine.alarms.reconciling import CLOCK_TOLERANCE
from engine.alarms.wording.standing import LastReading
from engine.domain.display.envelope import Envelope
from engine.domain.display.trends import Trend
from engine.domain.durations import describe_duration
from engine.domain.errors import PlantFileError
from engine.domain.forecasts import Forecast
from engine.domain.language import tr
from engine.domain.measurements.tags import Tag
from engine.domain.watching.alarms import AlarmKind
from engine.domain.watching.limits import ClassScale
from engine.domain.watching.watches import Watch
from engine.workflows.alarms.handling import AlarmSummary, alarm_summary, stopped_checks
from engine.workflows.alarms.limits import lines_of, scale_of
from engine.workflows.data.watches import list_tags
from engine.workflows.forecasts.estimating import Estimator, estimate_verdict
from engine.workflows.forecasts.headlines import Headline, cautions, describe_estimate, headline
from engine.workflows.forecasts.updates import current_forecast, forecast_obstacle
from engine.workflows.overview.order import watched_in_order
from engine.workflows.overview.recent_readings import LEAST_SHOWN, RecentReadings, RecentReadingsCache
from engine.workflows.overview.tile_states import TagFacts, TileState, tile_state
from engine.workflows.workspace import Workspace

_ROOM_AFTER = 0.02


@dataclass(frozen=True)
class WatchStatus:
    tag: Tag
    watch: Watch
    state: TileState
    last: LastReading | None
    trend: Trend
    """Its readings within `span`, with its limits and forecast."""
    span: tuple[pd.Timestamp, pd.Timestamp]
    """The stretch of time worth showing."""
    headline: Headline
    cautions: tuple[str, ...]
    estimate: str
    has_limits: bool
    age: str = ""
    """How long ago the last reading was, such as "5 h"."""
    grade: str = ""
    designated_use: str = ""


@dataclass(frozen=True)
class Overview:
    now: pd.Timestamp
    has_tags: bool
    watched: tuple[WatchStatus, ...]
    """The abnormal first, the gravest leading, and the rest in the operator's order."""


def load_overview(workspace: Workspace, cache: RecentReadingsCache | None = None) -> Overview:
    """Load each watched tag's state from what is stored, which needs no model and none of their libraries.

    Whoever loads it again and again passes the same `cache` each time.
    """
    awaits_first_check = not workspace.checks.statuses and not workspace.checks.states and not stopped_checks(workspace)
    summary, tags = alarm_summary(workspace), {tag.id: tag for tag in list_tags(workspace)}
    cache = cache or RecentReadingsCache(workspace)
    cache.catch_up(tags)
    watched = (
        _status_or_fault(workspace, cache, tag, watch, summary, awaits_first_check)
        for tag, watch in watched_in_order(workspace)
    )
    return Overview(summary.now, bool(tags), tuple(sorted(watched, key=lambda status: status.state.gravity)))


def _status_or_fault(
    workspace: Workspace,
    cache: RecentReadingsCache,
    tag: Tag,
    watch: Watch,
    summary: AlarmSummary,
    awaits_first_check: bool,
) -> WatchStatus:
    """Give a tag that cannot be read a tile that says so, since its trouble must not hide the others."""
    try:
        return _status(workspace, cache, tag, watch, summary, awaits_first_check)
    except PlantFileError:
        raise
    except Exception:
        now = summary.now
        if tag.id not in workspace.checks.logged:
            logging.getLogger(__name__).exception("Tag %s could not be shown", tag.id)
        state = TileState(
            tr("Cannot be read"), AlarmKind.FAULT, tr("Its readings could not be loaded. The log says why.")
        )
        nothing = Trend(tag, Envelope(pd.DatetimeIndex([]), np.empty(0), pd.Timedelta(0)), now)
        has_limits = any(status.tag.id == tag.id for status in summary.statuses)
        return WatchStatus(
            tag, watch, state, None, nothing, (now - LEAST_SHOWN, now), Headline("", 0), (), "", has_limits
        )


def _status(
    workspace: Workspace,
    cache: RecentReadingsCache,
    tag: Tag,
    watch: Watch,
    summary: AlarmSummary,
    awaits_first_check: bool,
) -> WatchStatus:
    now = summary.now
    statuses = [status for status in summary.statuses if status.tag.id == tag.id]
    limits = [limit for status in statuses if (limit := in_unit_of(tag, status.limit))]
    forecast = current_forecast(workspace, tag.id)
    estimate = current_forecast(workspace, tag.id, Estimator) if watch.estimate else None
    recent = cache.of(tag, forecast.times[-1] - forecast.origin if forecast else pd.Timedelta(0))
    last, scale = recent.last, scale_of(limits, tag)
    trend = replace(
        recent.trend,
        now=now,
        limits=lines_of(limits, now),
        bands=scale.bands if scale else (),
        forecast=forecast,
        estimate=estimate,
    )
    band = scale.band_of(last.value) if scale and last else None
    grade = _grade(tr(tag.parameter) or tag.name, scale, band.rank) if scale and band else ""
    alarms = [alarm for alarm in summary.alarms if not set(tag.stored_ids).isdisjoint(alarm.condition.tag_ids)]
    checked = workspace.checks.states.get(tag.id)
    return WatchStatus(
        tag,
        watch,
        tile_state(TagFacts(trend, last, alarms, statuses, checked, awaits_first_check, grade, now)),
        last,
        trend,
        _span(recent, forecast, estimate),
        headline(forecast, limits, now) if forecast else _no_headline(workspace, tag),
        tuple(cautions(forecast, now)) if forecast else (),
        _estimate_sentence(workspace, watch, trend),
        bool(statuses),
        "" if last is None else _age(now - last.time),
        grade,
        band.use if band else "",
    )


def _span(
    recent: RecentReadings, forecast: Forecast | None, estimate: Forecast | None
) -> tuple[pd.Timestamp, pd.Timestamp]:
    start, last = recent.span
    end = max([last, *(each.times[-1] for each in (forecast, estimate) if each)])
    return start, end + (end - start) * _ROOM_AFTER


def _no_headline(workspace: Workspace, tag: Tag) -> Headline:
    return Headline(forecast_obstacle(workspace, tag.id) or tr("The first forecast is on its way."), 0)


def _grade(parameter: str, scale: ClassScale, rank: int) -> str:
    """Name a class after its parameter, since a river's official grade leaves TN out."""
    if rank < len(scale.levels):
        return tr("{parameter} class {grade}", parameter=parameter, grade=tr(scale.levels[rank].grade))
    return tr("{parameter} class: worse than {grade}", parameter=parameter, grade=tr(scale.levels[-1].grade))


def _estimate_sentence(workspace: Workspace, watch: Watch, trend: Trend) -> str:
    if trend.estimate:
        return f"{describe_estimate(trend.estimate, workspace.clock.now())} {estimate_verdict(workspace, trend.tag)}"
    return forecast_obstacle(workspace, watch.tag_id, Estimator) if watch.estimate else ""


def _age(age: pd.Timedelta) -> str:
    if age < -CLOCK_TOLERANCE:
        return tr("future")
    return describe_duration(max(age, pd.Timedelta(0)))  # a logger's clock may run a little ahead
