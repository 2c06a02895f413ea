"""Works out each running period's outlook, and keeps it until its readings or its forecast move on."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.alarms.checking import LOOK_BACKS
from engine.alarms.profiles import in_unit_of
from engine.alarms.status import TagState
from engine.alarms.warnings import is_likely_to_fail
from engine.domain.forecasts import Forecast
from engine.domain.watching.limits import Calendar, Limit
from engine.domain.watching.outlooks import PeriodOutlook
from engine.permits.figures import PeriodFigure, figure_at
from engine.permits.means import short_means
from engine.permits.outlook.endings import possible_endings, standing_of, with_endings
from engine.permits.outlook.rest import step_of
from engine.permits.periods import DAY, AveragingPeriod, applies_at, days_of, period_of
from engine.plant import journal
from engine.workflows.alarms.evidence import TagEvidence
from engine.workflows.alarms.limits import all_limits
from engine.workflows.forecasts.updates import current_forecast
from engine.workflows.permits.figures import TagFigures
from engine.workflows.workspace import Workspace

_LONGEST_HISTORY = 1461  # steps; four years of days show the seasons, and older ones tell of another plant
_SAMPLED_HISTORY = 160 * DAY  # as many daily samples as the simulation uses
_REDRAWS_A_STEP = 12  # an online signal's futures are drawn again every 5 min for a day, and every 2 h for a month
_OLDEST_FORECAST_STEPS = 2  # an older forecast has not seen the latest readings, which the history has
_SILENT_INTERVALS, _SHORTEST_SILENCE = 3, 3 * DAY
"""A period with no results has no outlook once the tag has been silent for both of these. They are judgements."""


@dataclass(frozen=True)
class DrawnEndings:
    """A period's possible final figures, and what they were drawn from."""

    figure: PeriodFigure
    read_at: pd.Timestamp
    last_reading: pd.Timestamp | None
    forecast: Forecast | None
    endings: np.ndarray


def period_outlooks(workspace: Workspace) -> dict[int, PeriodOutlook]:
    """Give the outlook of each limit that has a running period, by its id, as of the last check of the alarms."""
    alarms = (alarm for alarm in journal.open_alarms(workspace.plant) if alarm.active)
    warned = {alarm.condition.limit_id: alarm.condition for alarm in alarms if alarm.condition.outlook}
    outlooks = {}
    for tag, stored in all_limits(workspace):
        if stored.averaging and (limit := in_unit_of(tag, stored)):
            figures = TagFigures(workspace, TagEvidence(workspace, tag))
            state, forecast = workspace.checks.states.get(tag.id), current_forecast(workspace, tag.id)
            if outlook := running_outlook(workspace, figures, limit, state, forecast):
                outlooks[limit.id] = replace(
                    outlook, is_warning=is_likely_to_fail(outlook, limit, warned.get(limit.id))
                )
    return outlooks


def running_outlook(
    workspace: Workspace, figures: TagFigures, limit: Limit, state: TagState | None, forecast: Forecast | None
) -> PeriodOutlook | None:
    """Give the outlook of a limit's period that is running now, if it has one. `state` is from the latest check."""
    now = workspace.clock.now()
    if not limit.averaging or not applies_at(limit, now):
        return None
    last = (state.last and state.last.time) if state else figures.evidence.last_time
    forecast = forecast if forecast and last and _has_seen(forecast, last) else None
    is_silent = not last or now - last > _longest_silence(state, figures)
    drawn = workspace.checks.endings.get(limit.id)
    if not (drawn and state and _still_holds(drawn, limit, state, forecast, now)):
        figure = _running_figure(state, limit, now) or figure_at(figures.periods(limit, now, now), limit, now, now)
        endings = np.zeros(0) if is_silent and not figure.results else _draw(figures, figure, forecast, now)
        drawn = DrawnEndings(figure, state.read_at if state else now, last, forecast, endings)
        workspace.checks.endings[limit.id] = drawn
    standing = standing_of(_running_figure(state, limit, now) or drawn.figure, figures.evidence.tag.unit)
    if is_silent and not standing.results:
        return standing
    outlook = with_endings(standing, limit, drawn.endings)
    risk = _forecast_risk(forecast, limit, outlook) if forecast and not outlook.is_lost else None
    return outlook if risk is None else replace(outlook, chance=risk)


def _running_figure(state: TagState | None, limit: Limit, now: pd.Timestamp) -> PeriodFigure | None:
    """Give the figure that the check has worked out already, if that is of the running period."""
    period = latest.period if state and (latest := state.latest.get(limit.id)) else None
    return period if period and period.limit == limit and period.end == _end_of_running(limit, now) else None


def _end_of_running(limit: Limit, now: pd.Timestamp) -> pd.Timestamp:
    return period_of(limit).bounds(now, now)[-1]


def _draw(figures: TagFigures, figure: PeriodFigure, forecast: Forecast | None, now: pd.Timestamp) -> np.ndarray:
    limit, source = figure.limit, figures.evidence
    if source.last_time is None:
        return np.zeros(0)
    if isinstance(limit.averaging, Calendar):
        steps, means = days_of(limit), figures.days(limit)
    else:
        evidence = source.for_limit(limit, source.last_time - LOOK_BACKS[0])
        are_samples = bool(evidence.readings["is_sample"].all())
        evidence = source.for_limit(limit, source.last_time - _SAMPLED_HISTORY) if are_samples else evidence
        steps = AveragingPeriod(step_of(limit, are_samples), limit.day_starts)
        means = short_means(evidence, limit, steps)
    return possible_endings(means[means["time"] <= now].tail(_LONGEST_HISTORY), steps, figure, forecast)


def _still_holds(
    drawn: DrawnEndings, limit: Limit, state: TagState, forecast: Forecast | None, now: pd.Timestamp
) -> bool:
    """Tell whether nothing is new, or only so little of an online signal that the futures would be the same."""
    if drawn.figure.limit != limit or drawn.figure.end != _end_of_running(limit, now):
        return False
    if (drawn.read_at, drawn.forecast) == (state.read_at, forecast):
        return True
    if drawn.figure.is_sample or not (state.last and drawn.last_reading) or bool(forecast) != bool(drawn.forecast):
        return False
    moved_on = state.last.time - drawn.last_reading
    return pd.Timedelta(0) < moved_on < step_of(limit, are_samples=False) / _REDRAWS_A_STEP


def _longest_silence(state: TagState | None, figures: TagFigures) -> pd.Timedelta:
    return max(_SILENT_INTERVALS * (state or figures.evidence).interval, _SHORTEST_SILENCE)


def _has_seen(forecast: Forecast, last_reading: pd.Timestamp) -> bool:
    step = forecast.times[0] - forecast.origin
    return abs(last_reading - forecast.origin) <= _OLDEST_FORECAST_STEPS * step


def _forecast_risk(forecast: Forecast, limit: Limit, outlook: PeriodOutlook) -> float | None:
    """Give the forecaster's own chance where this period is the one that ends within its horizon.

    That chance is counted over the model's real errors, which its band only sums up.
    """
    step, length = forecast.times[0] - forecast.origin, outlook.end - outlook.start
    reaches_the_end = outlook.end - step <= forecast.times[-1] < outlook.end + length - step
    risks = (risk.probability for risk in forecast.risks if risk.threshold in limit.thresholds[:1])
    return next(risks, None) if reaches_the_end and forecast.origin >= outlook.start - step else None
