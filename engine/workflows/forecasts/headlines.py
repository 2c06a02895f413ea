"""A forecast as a table, and in the operator's words."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from engine.domain.clock import format_time
from engine.domain.forecasts import BreachRisk, Forecast, ModelChoice, Side
from engine.domain.language import tr
from engine.domain.limits import Limit, outward
from engine.domain.numbers import format_number, format_percent, format_value
from engine.explanation.wording import main_reason
from engine.forecasting.evaluation.scores import CLEAR_GAIN

_WORTH_A_MENTION = 0.1  # from this chance on, by judgement, the headline says that a breach "may" come
_LIKELY = 0.5  # and from this one, that it is "likely"
_SUREST = 0.99  # no chance is shown as higher, since 500 sampled paths cannot show that a breach is certain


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
        sentences.append(tr("Made by the model {model}, not by the usual auto.", model=forecast.model))
    sentences += worse_than_simple_rule(forecast.measured_gain)
    if forecast.fell_back:
        sentences.append(tr("No model beat the last reading, so this forecast repeats it."))
    if forecast.missing_inputs:
        sentences.append(tr("Made without {tags}: no recent readings.", tags=", ".join(forecast.missing_inputs)))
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
        and (threshold.averaging or outward(limit.side) * (forecast.last_value - threshold.value) <= 0)
    ]
    if not threats:
        last = len(forecast.times) - 1
        return Headline(f"{_heading_for(forecast, last, now)} {main_reason(forecast, last)}", last)
    likely = [threat for threat in threats if threat[2].probability >= _LIKELY]
    limit, level, risk = (
        max(likely, key=lambda threat: (threat[0].priority, -threat[1]))
        if likely
        else max(threats, key=lambda threat: threat[2].probability)
    )
    step = forecast.times.index(risk.likely_time)
    text = f"{_threat(forecast, limit.title(level), risk, now)} {main_reason(forecast, step)}"
    return Headline(text, step, risk.probability >= limit.warn_probability and not is_past(forecast, now))


def describe_estimate(estimate: Forecast, now: pd.Timestamp) -> str:
    sentence = tr(
        "Estimate for {time}, not a measurement: {value} ({lower} to {upper}).",
        time=_when(estimate.origin, now),
        **_point(estimate, 0),
    )
    return f"{sentence} {main_reason(estimate, 0)}"


def _heading_for(forecast: Forecast, step: int, now: pd.Timestamp) -> str:
    return tr(
        "{tag} is heading for about {value} ({lower} to {upper}) at {time}.",
        tag=forecast.tag,
        time=_when(forecast.times[step], now),
        **_point(forecast, step),
    )


def _threat(forecast: Forecast, limit_title: str, risk: BreachRisk, now: pd.Timestamp) -> str:
    threshold = risk.threshold
    values = {
        "tag": tr("The mean of {tag}", tag=forecast.tag) if threshold.averaging else forecast.tag,
        "chance": format_percent(min(risk.probability, _SUREST)),
        "value": format_value(threshold.value, forecast.unit),
        "limit": limit_title,
        "time": _when(risk.likely_time, now),
    }
    if threshold.side is Side.ABOVE:
        if risk.probability >= _LIKELY:
            return tr("{tag} is likely ({chance}) to pass {value}, {limit}, at about {time}.", **values)
        return tr("{tag} may ({chance}) pass {value}, {limit}, at about {time}.", **values)
    if risk.probability >= _LIKELY:
        return tr("{tag} is likely ({chance}) to fall below {value}, {limit}, at about {time}.", **values)
    return tr("{tag} may ({chance}) fall below {value}, {limit}, at about {time}.", **values)


def _point(forecast: Forecast, step: int) -> dict[str, str]:
    """Format the value and the interval at one step for a sentence."""
    return {
        "value": format_value(forecast.median[step], forecast.unit),
        "lower": format_number(forecast.lower[step]),
        "upper": format_number(forecast.upper[step]),
    }


def _when(time: pd.Timestamp, now: pd.Timestamp) -> str:
    days = (time.date() - now.date()).days
    if days == 1:
        return tr("{time} tomorrow", time=f"{time:%H:%M}")
    return f"{time:%H:%M}" if days == 0 else format_time(time)
