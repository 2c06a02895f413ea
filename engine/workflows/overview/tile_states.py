"""Sums up in a few words how a watched tag stands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from engine.alarms.status import LimitStatus, TagState
from engine.alarms.wording.alarms import describe_condition, fault_name
from engine.alarms.wording.names import amount, name_of
from engine.alarms.wording.standing import LastReading, describe_standing
from engine.domain.display.numbers import format_number, format_percent
from engine.domain.display.trends import Trend
from engine.domain.durations import describe_duration
from engine.domain.forecasts import Forecast, Side
from engine.domain.language import tr
from engine.domain.watching.alarms import Alarm, AlarmKind, Cause, Condition, State, Status
from engine.domain.watching.limits import Limit, Statistic
from engine.explanation.wording import clear_direction

_SUREST = 0.99  # as in a forecast's headline


@dataclass(frozen=True)
class TileState:
    words: str
    kind: AlarmKind | None = None
    """The kind of alarm whose colour and symbol it takes, or None if nothing is abnormal."""
    sentence: str = ""
    """The same in full, for what is abnormal."""
    is_over: bool = False
    """The alarm has ended, and only waits to be acknowledged."""
    priority: int = 0
    is_waiting: bool = False
    """Its alarm has yet to be acknowledged."""

    @property
    def gravity(self) -> tuple[bool, bool, int, int]:
        """A key that sorts breaches first, then warnings, faults and alarms that have ended, and last the rest."""
        return self.kind is None, self.is_over, list(AlarmKind).index(self.kind) if self.kind else 0, -self.priority


@dataclass(frozen=True)
class TagFacts:
    trend: Trend
    last: LastReading | None
    alarms: Sequence[Alarm]
    """The tag's open alarms."""
    statuses: Sequence[LimitStatus]
    checked: TagState | None
    awaits_first_check: bool
    grade: str
    now: pd.Timestamp


def tile_state(facts: TagFacts) -> TileState:
    """Give the gravest thing that is true of the tag. It reads as calm only if nothing is wrong or unknown."""
    abnormal = [_of_alarm(alarm, facts) for alarm in facts.alarms]
    if not facts.awaits_first_check:
        abnormal += [_of_status(status, facts) for status in facts.statuses if status.status is not Status.OK]
    if abnormal:
        return min(abnormal, key=lambda state: (state.gravity, not state.is_waiting))
    return TileState(tr("Checking…") if facts.awaits_first_check and facts.statuses else _calm_words(facts))


def _of_alarm(alarm: Alarm, facts: TagFacts) -> TileState:
    sentence = describe_standing(alarm, facts.last, facts.now)
    state = TileState("", alarm.kind, sentence, not alarm.active, alarm.priority, alarm.needs_acknowledging)
    if not alarm.active:
        ended = {
            AlarmKind.MEASURED: tr("Was in breach"),
            AlarmKind.FORECAST: tr("Warning ended"),
            AlarmKind.FAULT: tr("Fault ended"),
        }
        return replace(
            state, words=ended[alarm.kind], sentence=tr("Ended, but not acknowledged: {text}", text=sentence)
        )
    if alarm.kind is AlarmKind.MEASURED:
        words = _breach_words(alarm.condition.limit)
    elif alarm.kind is AlarmKind.FORECAST:
        words = _warning_words(alarm.condition, facts.trend.forecast)
    else:
        words = _fault_words(alarm.condition, facts)
    is_silenced = alarm.state in (State.SHELVED, State.OUT_OF_SERVICE)
    return replace(state, words=f"{words} · {name_of(alarm.state)}" if is_silenced else words)


def _of_status(status: LimitStatus, facts: TagFacts) -> TileState:
    """Word a limit that is not met, or not known to be, for the time before its alarm sounds."""
    checked, words = facts.checked, name_of(status.status)
    if status.status is Status.UNKNOWN and checked:
        latest = checked.latest.get(status.limit.id)
        if fault := checked.silence(facts.now) or (latest and latest.spells.standing):
            words = _fault_words(fault, facts)
        elif latest and latest.period and latest.is_beyond:
            words = tr("Mean beyond its limit")
    return TileState(words, status.status.kind, status.reason)


def _fault_words(fault: Condition, facts: TagFacts) -> str:
    if fault.cause is Cause.STALE and facts.last and facts.last.time < facts.now:
        return tr("No reading for {age}", age=describe_duration(facts.now - facts.last.time))
    return fault_name(fault.cause)


def _breach_words(limit: Limit | None) -> str:
    if not limit or not limit.averaging:
        return tr("In breach")
    is_mean = limit.statistic in (Statistic.MEAN, Statistic.GEOMEAN) and not limit.influent_tag_id
    return tr("Mean in breach") if is_mean else tr("Period in breach")


def _warning_words(warning: Condition, forecast: Forecast | None) -> str:
    limit = warning.limit
    if limit is None or warning.probability is None:
        return describe_condition(warning)
    is_high = limit.side is Side.ABOVE
    values = {
        "chance": format_percent(min(warning.probability, _SUREST)),
        "bound": amount(limit.levels[warning.next_level].value, "", 6),
    }
    if limit.averaging:
        return (
            tr("{chance} to end over {bound}", **values) if is_high else tr("{chance} to end under {bound}", **values)
        )
    if warning.cause is Cause.ESTIMATE or forecast is None:
        return tr("{chance} over {bound}", **values) if is_high else tr("{chance} under {bound}", **values)
    if (horizon := forecast.times[-1] - forecast.origin) >= pd.Timedelta(days=1):  # a time of day would be ambiguous
        values["span"] = describe_duration(horizon)
        return (
            tr("{chance} over {bound} in {span}", **values)
            if is_high
            else tr("{chance} under {bound} in {span}", **values)
        )
    values["time"] = f"{forecast.times[-1]:%H:%M}"
    return (
        tr("{chance} over {bound} by {time}", **values) if is_high else tr("{chance} under {bound} by {time}", **values)
    )


def _calm_words(facts: TagFacts) -> str:
    trend = facts.trend
    if facts.last and facts.last.doubt:
        return facts.last.doubt
    if trend.estimate:
        return tr("Estimate ≈ {value}", value=format_number(trend.estimate.median[0]))
    if facts.grade:
        return facts.grade
    if trend.limits:
        return _limit_words(trend)
    if facts.statuses:
        return name_of(Status.OK)
    return (
        _heading(trend.forecast) if trend.forecast and trend.forecast.times[-1] >= facts.now else tr("No limit is set")
    )


def _limit_words(trend: Trend) -> str:
    """Name the tightest limit on each side. Those on single readings go first, since the tile shows a reading."""
    single = [limit for limit in trend.limits if not limit.on_mean]
    highs, lows = (
        [each.value for each in single or trend.limits if each.side is side] for side in (Side.ABOVE, Side.BELOW)
    )
    low, high = (amount(value, "", 6) for value in (max(lows, default=0), min(highs, default=0)))
    bounds = tr("{low} to {high}", low=low, high=high) if highs and lows else f"≤ {high}" if highs else f"≥ {low}"
    return tr("Limit {bounds}", bounds=bounds) if single else tr("Limit on the mean {bounds}", bounds=bounds)


def _heading(forecast: Forecast) -> str:
    way = clear_direction(forecast, len(forecast.times) - 1)
    return {1: tr("Expected to rise"), 0: tr("Little change expected"), -1: tr("Expected to fall")}[way]
