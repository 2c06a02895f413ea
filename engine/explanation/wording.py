"""Puts a forecast's SHAP values in plain words. They say what went with what in the past, never what causes what."""

import pandas as pd

from engine.domain.display.numbers import format_together, format_value
from engine.domain.durations import describe_duration
from engine.domain.forecasts import Contribution, Forecast, InputRole, Side
from engine.domain.language import tr
from engine.domain.watching.limits import outward

# These are judgements of what an operator would call high, worth a mention, or no change.
_HIGH, _LOW = 0.8, 0.2  # the top and the bottom fifth of a tag's recent readings
_WORTH_NAMING = 0.05  # the least pull that is named, as a share of the interval's half-width
_LITTLE_CHANGE = 4  # a move of up to this many such pulls is "little change"
_CLOSE_SECOND = 0.5  # a second reason is named if it pulls this share as hard as the first
_FURTHER = 0.5  # a tag's coming move is named if it is this share of its latest one
SMALLEST_SHOWN = 1e-4  # holds the figures to five decimals when every pull is near zero


def main_reason(forecast: Forecast, step: int, threat: Side | None = None) -> str:
    """Explain the point at `forecast.times[step]` in a sentence, such as "Mainly: turbidity up since 06:00".

    After a warning of passing a limit on the side `threat`, only a move to that side is given as the reason.
    """
    if forecast.fell_back:
        return tr("Mainly: the latest results.") if forecast.is_estimate else tr("Mainly: the last reading, repeated.")
    if threat and direction(forecast, step) != outward(threat):
        return tr("The risk comes from the forecast's spread, and not from a move towards the limit.")
    reasons = [reason(forecast, contribution, step) for contribution in _leading(forecast, step)]
    if not reasons:
        return _without_a_leader(forecast, step)
    if len(reasons) == 1:
        return tr("Mainly: {reason}.", reason=reasons[0])
    return tr("Mainly: {reason}; also {second_reason}.", reason=reasons[0], second_reason=reasons[1])


def caveat() -> str:
    return tr("This shows what has gone together in the past. It does not prove a cause.")


def describe_base(forecast: Forecast, step: int) -> str:
    if _near_last_reading(forecast, step, forecast.explanation.base[step]):
        return tr("close to the last reading")
    return tr("the answer with every input as usual")


def noticeable(forecast: Forecast, step: int) -> float:
    """Return the smallest pull that is not lost in the forecast's uncertainty, or in the rounding of its figures."""
    return max(_WORTH_NAMING * (forecast.upper[step] - forecast.lower[step]) / 2, largest_figure(forecast, step) / 20)


def largest_figure(forecast: Forecast, step: int) -> float:
    """Return the size that an explanation's figures show to two digits: its largest pull, or a hundredth of its sum."""
    pulls = (abs(each.values[step]) for each in forecast.explanation.contributions)
    return max(SMALLEST_SHOWN, abs(forecast.median[step]) / 100, *pulls)


def source_name(tag: str, role: InputRole) -> str:
    if role is InputRole.CALENDAR:
        return tr("Time of day and week")
    return tr("{tag}, its own past", tag=tag) if role is InputRole.OWN_PAST else tag


def reason(forecast: Forecast, contribution: Contribution, step: int) -> str:
    """Say what the model saw in one tag."""
    tag = contribution.tag
    if tag in forecast.missing_inputs:
        return tr("{tag} has no recent reading", tag=tag)
    if abs(contribution.values[step]) <= noticeable(forecast, step):
        return tr("no clear effect")
    if contribution.role is InputRole.CALENDAR:
        return tr("the usual pattern for this time")
    if contribution.role is InputRole.OWN_PAST:
        return _own_past(contribution, contribution.values[step])
    if expected := _expected(contribution, step):
        return expected
    # An estimate rests on where tags stand, a forecast on how they move.
    if forecast.is_estimate or not contribution.change or contribution.since is None:
        return _level(contribution)
    return _movement(contribution, contribution.since, forecast.origin)


def direction(forecast: Forecast, step: int) -> int:
    """Return 1 for a point above the last reading, -1 for one below, and 0 for one that is level with it.

    An estimate starts from the usual inputs, and not from the last result.
    """
    start = forecast.explanation.base[step] if forecast.is_estimate else forecast.last_value
    move = forecast.median[step] - start
    return 0 if abs(move) <= noticeable(forecast, step) else 1 if move > 0 else -1


def clear_direction(forecast: Forecast, step: int) -> int:
    """Return the `direction` of a move that is worth an operator's notice, and 0 for little change."""
    return 0 if _near_last_reading(forecast, step, forecast.median[step]) else direction(forecast, step)


def _leading(forecast: Forecast, step: int) -> list[Contribution]:
    """Pick the one or two that pull hardest the way the forecast went. One that pulls against it explains nothing."""
    contributions, way = forecast.explanation.contributions, direction(forecast, step)
    pulls = sorted(((way * each.values[step], each) for each in contributions), key=lambda pull: -pull[0])[:2]
    return [each for pull, each in pulls if pull > noticeable(forecast, step) and pull >= _CLOSE_SECOND * pulls[0][0]]


def _without_a_leader(forecast: Forecast, step: int) -> str:
    """Explain a forecast that no tag pulls on. The reason for a warning can be where the tag already is."""
    if not _near_last_reading(forecast, step, forecast.median[step]):
        return tr("No tag stands out.")
    standing = next(
        (each.standing for each in forecast.explanation.contributions if each.role is InputRole.OWN_PAST), 0.5
    )
    if standing >= _HIGH:
        return tr("Mainly: {tag} already high, with little change expected.", tag=forecast.tag)
    if standing <= _LOW:
        return tr("Mainly: {tag} already low, with little change expected.", tag=forecast.tag)
    return tr("Mainly: the last reading, with little change expected.")


def _near_last_reading(forecast: Forecast, step: int, value: float) -> bool:
    return not forecast.is_estimate and abs(value - forecast.last_value) <= _LITTLE_CHANGE * noticeable(forecast, step)


def _own_past(contribution: Contribution, pull: float) -> str:
    tag, change = contribution.tag, contribution.change
    high, low = contribution.standing >= _HIGH, contribution.standing <= _LOW
    if pull > 0 and change > 0:
        return tr("{tag} already high and rising", tag=tag) if high else tr("{tag} already rising", tag=tag)
    if pull < 0 and change < 0:
        return tr("{tag} already low and falling", tag=tag) if low else tr("{tag} already falling", tag=tag)
    if pull < 0 and (change > 0 or high):
        return tr("{tag} usually falls back after readings like these", tag=tag)
    if pull > 0 and (change < 0 or low):
        return tr("{tag} usually comes back up after readings like these", tag=tag)
    return tr("the recent pattern of {tag} itself", tag=tag)


def _expected(contribution: Contribution, step: int) -> str:
    """Say where a tag that is known in advance goes up to this step, unless its latest move is the greater news."""
    latest, coming = contribution.latest, contribution.coming[: step + 1]
    if latest is None or not coming:
        return ""
    rises = sum(coming) > latest * len(coming)
    furthest = max(coming) if rises else min(coming)
    values = {"tag": contribution.tag, "value": format_value(furthest, contribution.unit)}
    if abs(furthest - latest) < _FURTHER * abs(contribution.change):
        return ""
    if len({*format_together(furthest, latest)}) == 1:
        return tr("{tag} expected to stay at {value}", **values)
    return (
        tr("{tag} expected to rise to {value}", **values)
        if rises
        else tr("{tag} expected to fall to {value}", **values)
    )


def _level(contribution: Contribution) -> str:
    if contribution.standing >= _HIGH:
        return tr("{tag} higher than usual", tag=contribution.tag)
    if contribution.standing <= _LOW:
        return tr("{tag} lower than usual", tag=contribution.tag)
    return tr("the recent readings of {tag}", tag=contribution.tag)


def _movement(contribution: Contribution, since: pd.Timestamp, origin: pd.Timestamp) -> str:
    """Say which way a tag has moved, and since when. A time of day alone is clear only within the same day."""
    tag, up = contribution.tag, contribution.change > 0
    if since.date() == origin.date():
        time = since.strftime("%H:%M")
        if up:
            return tr("{tag} up since {time}", tag=tag, time=time)
        return tr("{tag} down since {time}", tag=tag, time=time)
    span = describe_duration(origin - since)
    if up:
        return tr("{tag} up over the last {span}", tag=tag, span=span)
    return tr("{tag} down over the last {span}", tag=tag, span=span)
