"""Finds the warnings that one tag's forecast, estimate and running periods call for."""

from collections.abc import Iterator, Sequence

from engine.alarms.status import TagState
from engine.alarms.warnings import find_warning, is_current, levels_passed, warning_of_period, with_its_period
from engine.domain.forecasts import Forecast
from engine.domain.watching.alarms import Alarm, Cause, Condition
from engine.domain.watching.limits import Limit
from engine.plant import journal
from engine.workflows.forecasts.estimating import Estimator
from engine.workflows.forecasts.forecasting import Forecaster
from engine.workflows.forecasts.updates import current_forecast
from engine.workflows.permits.figures import TagFigures
from engine.workflows.permits.outlooks import running_outlook
from engine.workflows.workspace import Workspace


def tag_warnings(
    workspace: Workspace, figures: TagFigures, state: TagState, limits: Sequence[Limit], active: Sequence[Alarm]
) -> Iterator[Condition]:
    if not limits:
        return
    forecast, estimate = (current_forecast(workspace, state.tag.id, kind) for kind in (Forecaster, Estimator))
    for limit in limits:
        standing = {each.condition.cause: each.condition for each in active if each.condition.limit_id == limit.id}
        warned = standing.get(Cause.FORECAST)
        warning = _warning_from(workspace, forecast, state, limit, warned)
        if warning and forecast and limit.averaging:
            warning = with_its_period(warning, forecast, state.interval)
        if outlook := running_outlook(workspace, figures, limit, state, forecast):
            warning = warning_of_period(outlook, limit, warning, warned, state.tag.name, workspace.clock.now())
        yield from filter(
            None, (warning, _warning_from(workspace, estimate, state, limit, standing.get(Cause.ESTIMATE)))
        )


def _warning_from(
    workspace: Workspace, forecast: Forecast | None, state: TagState, limit: Limit, warned: Condition | None
) -> Condition | None:
    if not forecast or not is_current(forecast, workspace.clock.now(), state.interval):
        return None
    if _has_lost_its_readings(forecast, state) or _is_answered_by_sample(forecast, state, limit):
        return None
    breaches = journal.breach_alarms(workspace.plant, limit.id, forecast.origin)
    passed = levels_passed((alarm.condition for alarm in breaches), forecast.origin)
    return find_warning(forecast, limit, passed, warned.level if warned else None)


def _has_lost_its_readings(forecast: Forecast, state: TagState) -> bool:
    return state.last is None or (not forecast.is_estimate and forecast.origin >= state.last.known + state.interval)


def _is_answered_by_sample(forecast: Forecast, state: TagState, limit: Limit) -> bool:
    """Tell whether this is an estimate for a time that a sound and compliant sample has since spoken for."""
    last, latest = state.last, state.latest.get(limit.id)
    if not (forecast.is_estimate and last and last.is_sample and latest):
        return False
    return last.known - state.tag.delay >= forecast.origin and bool(latest.reading["complies"])
