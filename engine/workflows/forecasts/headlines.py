"""A forecast as a table, and in the operator's words."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from engine.alarms.wording.names import amount
from engine.domain.clock import format_time
from engine.domain.display.numbers import format_chance, format_percent, format_together
from engine.domain.durations import describe_duration
from engine.domain.forecasts import BreachRisk, Forecast, ModelChoice, Side, Threshold
from engine.domain.language import tr, translatable
from engine.domain.watching.limits import Limit, outward
from engine.explanation.wording import clear_direction, direction, main_reason
from engine.forecasting.evaluation.scores import CLEAR_GAIN
from engine.models.titles import model_title
from engine.permits.periods import period_of

_WORTH_A_MENTION = 0.1  # from this chance on, by judgement, the headline says that a breach "may" come
_LIKELY = 0.495  # and from this one, which is shown as 50 %, that it is "likely"
_THREATS = {
    (Side.ABOVE, True): translatable("{tag} is likely ({chance}) to pass {value}, {limit}, by {end}."),
    (Side.ABOVE, False): translatable("{tag} may ({chance}) pass {value}, {limit}, by {end}."),
    (Side.BELOW, True): translatable("{tag} is likely ({chance}) to fall below {value}, {limit}, by {end}."),
    (Side.BELOW, False): translatable("{tag} may ({chance}) fall below {value}, {limit}, by {end}."),
}
_COURSES = {
    1: translatable("{tag} is expected to rise to about {value} ({lower} to {upper}) at {time}."),
    -1: translatable("{tag} is expected to fall to about {value} ({lower} to {upper}) at {time}."),
    0: translatable("{tag} is expected to be about {value} ({lower} to {upper}) at {time}, close to the last reading."),
}


@dataclass(frozen=True)
class Headline:
    text: str
    step: int
    """The forecast point that it speaks of."""
    is_warning: bool = False


def forecast_table(forecast: Forecast) -> pd.DataFrame:
    columns = {"time": forecast.times, "forecast": forecast.median, "lower": forecast.lower, "upper": forecast.upper}
    return pd.DataFrame({"origin": forecast.origin, **{name: list(values) for name, values in columns.items()}})


def is_past(forecast: Forecast, now: pd.Timestamp) -> bool:
    return forecast.times[-1] < now


def cautions(forecast: Forecast, now: pd.Timestamp) -> list[str]:
    """List what the operator should know before leaning on a forecast."""
    sentences = []
    if is_past(forecast, now) and not forecast.is_estimate:
        sentences.append(
            tr("As of {time}: import newer readings for a current forecast.", time=format_time(forecast.origin))
        )
    if forecast.model != ModelChoice().label:
        sentences.append(tr("Made by {model}, and not by the standard model.", model=model_title(forecast.model)))
    sentences += worse_than_simple_rule(forecast.measured_gain)
    if forecast.fell_back and forecast.is_estimate:
        sentences.append(
            tr("Other tags told no more than the latest results do, so this estimate follows those alone.")
        )
    elif forecast.fell_back:
        sentences.append(tr("No model beat the last reading, so this forecast repeats it."))
    if forecast.missing_inputs:
        sentences.append(tr("Made without {tags}: no recent readings.", tags=", ".join(forecast.missing_inputs)))
    sentences += (
        tr("{tag} is given only until {time}, so the rest is less sure.", tag=tag, time=format_time(time))
        for tag, time in forecast.given_until
    )
    sentences += (
        tr(
            "{tag} has no values between {start} and {end}, so this is less sure.",
            tag=tag,
            start=format_time(start),
            end=format_time(end),
        )
        for tag, start, end in forecast.given_gaps
    )
    sentences += (
        tr(
            "{tag} is given every {coming} ahead, but each value is read as the amount in {past}, as in its history. "
            "If they are totals for {coming}, this forecast is wrong.",
            tag=tag,
            coming=describe_duration(coming),
            past=describe_duration(past),
        )
        for tag, coming, past in forecast.respaced
    )
    return sentences


def worse_than_simple_rule(gain: float | None) -> list[str]:
    """Return the sentence for a model that was measured to lose to a simple rule, and none for any other."""
    if gain is None or gain > -CLEAR_GAIN:
        return []
    return [
        tr(
            "On past readings its error was {loss} above the best simple rule's, so its warnings may miss breaches.",
            loss=format_percent(-gain),
        )
    ]


def headline(forecast: Forecast, limits: Sequence[Limit], now: pd.Timestamp) -> Headline:
    """Word the first new breach of the limit that matters most, or else where the tag is heading, and say why."""
    risks = {risk.threshold: risk for risk in forecast.risks}
    threats = [
        (limit, level, risks[threshold])
        for limit in limits
        for level, threshold in enumerate(limit.thresholds)
        if threshold in risks
        and risks[threshold].probability >= min(_WORTH_A_MENTION, limit.warn_probability)
        and risks[threshold].likely_time is not None
        and _is_decided_ahead(forecast, threshold)
    ]
    if not threats:
        last = len(forecast.times) - 1
        return Headline(_heading_for(forecast, last, now), last)
    likely = [threat for threat in threats if threat[2].probability >= _LIKELY]
    limit, level, risk = (
        max(likely, key=lambda threat: (threat[0].priority, -threat[1]))
        if likely
        else max(threats, key=lambda threat: threat[2].probability)
    )
    step = forecast.times.index(risk.likely_time)
    text = f"{_threat(forecast, limit.title(level), risk, now)} {_why(forecast, step, risk.threshold)}"
    return Headline(text, step, risk.probability >= limit.warn_probability and not is_past(forecast, now))


def describe_estimate(estimate: Forecast, now: pd.Timestamp) -> str:
    sentence = tr(
        "Estimate for {time}, not a measurement: {value} ({lower} to {upper}).",
        time=_when(estimate.origin, now),
        **describe_point(estimate, 0),
    )
    return f"{sentence} {main_reason(estimate, 0)}"


def _heading_for(forecast: Forecast, step: int, now: pd.Timestamp) -> str:
    """Say which way the tag goes from its last reading. Only a clear move is given a reason."""
    way = clear_direction(forecast, step)
    course = tr(
        _COURSES[way], tag=forecast.tag, time=_when(forecast.times[step], now), **describe_point(forecast, step)
    )
    return f"{course} {main_reason(forecast, step)}" if way else course


def _threat(forecast: Forecast, limit_title: str, risk: BreachRisk, now: pd.Timestamp) -> str:
    """Give the chance over the whole horizon, and apart from it the time by which half of those breaches begin."""
    threshold = risk.threshold
    chance = tr(
        _THREATS[threshold.side, risk.probability >= _LIKELY],
        tag=tr("The mean of {tag}", tag=forecast.tag) if threshold.averaging else forecast.tag,
        chance=format_chance(risk.probability),
        value=amount(threshold.value, forecast.unit, 9),
        limit=limit_title,
        end=_when(forecast.times[-1], now),
    )
    if threshold.averaging or len(forecast.times) == 1:  # a mean is judged when its period ends
        return chance
    return f"{chance} {tr('The likeliest time is about {time}.', time=_when(risk.likely_time, now))}"


def _is_decided_ahead(forecast: Forecast, threshold: Threshold) -> bool:
    """Tell whether a new breach can come within the horizon. A period that ends later is its outlook's to speak of."""
    if not threshold.averaging:
        return outward(threshold.side) * (forecast.last_value - threshold.value) <= 0
    step = forecast.times[0] - forecast.origin
    return period_of(threshold).bounds(forecast.origin, forecast.origin)[-1] - step <= forecast.times[-1]


def _why(forecast: Forecast, step: int, threshold: Threshold) -> str:
    """Give the reason for a threat. A mean may be threatened by where the tag has been, whichever way it goes now."""
    if threshold.averaging and direction(forecast, step) != outward(threshold.side):
        return tr("The risk comes from the level of {tag} so far, and not from a further move.", tag=forecast.tag)
    return main_reason(forecast, step, threshold.side)


def describe_point(forecast: Forecast, step: int) -> dict[str, str]:
    """Format the `value` at one step, and its `lower` and `upper` bounds, for a sentence."""
    value, lower, upper = format_together(forecast.median[step], forecast.lower[step], forecast.upper[step])
    return {"value": f"{value} {forecast.unit}".strip(), "lower": lower, "upper": upper}


def _when(time: pd.Timestamp, now: pd.Timestamp) -> str:
    days = (time.date() - now.date()).days
    if days == 1:
        return tr("{time} tomorrow", time=f"{time:%H:%M}")
    return f"{time:%H:%M}" if days == 0 else format_time(time)
