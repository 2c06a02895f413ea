"""What came of an alarm, in a sentence."""

import pandas as pd

from engine.alarms.series import judged_series
from engine.alarms.wording.names import amount
from engine.domain.clock import format_time
from engine.domain.durations import describe_duration
from engine.domain.forecasts import Forecast
from engine.domain.language import tr
from engine.domain.watching.alarms import Alarm, AlarmKind, Condition
from engine.permits.assessment import excess, is_beyond
from engine.permits.evidence import Evidence


def describe_outcome(
    alarm: Alarm, as_raised: Condition, forecast: Forecast | None, later: Evidence | None, now: pd.Timestamp
) -> str:
    """Say what came of an alarm. `later` holds today's readings for the time of the forecast."""
    if alarm.withdrawn:
        return tr("It was withdrawn, as the readings behind it were undone or corrected.")
    if alarm.kind is AlarmKind.FORECAST and forecast and later and as_raised.limit and as_raised.limit.thresholds:
        return _outcome_of_warning(as_raised, forecast, later, now)
    condition = alarm.condition
    if alarm.active or condition.ended is None:
        course = tr("It still stands.")
    else:
        lasted = describe_duration(condition.ended - condition.started)
        course = tr("It ended at {time}, after {span}.", time=format_time(condition.ended), span=lasted)
    if condition.limit is None or condition.value is None or condition.value_at is None:
        return course
    worst = amount(condition.value, condition.limit.figure_unit)
    return f"{course} {tr('The worst was {value}, at {time}.', value=worst, time=format_time(condition.value_at))}"


def _outcome_of_warning(warning: Condition, forecast: Forecast, later: Evidence, now: pd.Timestamp) -> str:
    limit = warning.limit
    assert limit
    series = judged_series(later, limit, now)
    slack = later.interval / 2 if forecast.is_estimate else pd.Timedelta(0)
    averaging = limit.thresholds[0].averaging or pd.Timedelta(0)
    start, end = forecast.origin - slack - averaging, forecast.times[-1] + slack
    within = series[(series["time"] > start) & (series["time"] <= end)]
    beyond = within[is_beyond(within, limit, warning.next_level)]
    worst = amount(within["value"].iloc[excess(within, limit).argmax()], limit.unit) if len(within) else ""
    if len(beyond):
        time = format_time(beyond["time"].iloc[0])
        return tr("It came true at {time}, and reached {value}.", time=time, value=worst)
    if within.empty or series["time"].iloc[-1] < end - 2 * slack - averaging:
        return tr("It has not come true so far; the readings do not cover the whole forecast.")
    return tr("It did not come true. The nearest was {value}.", value=worst)
