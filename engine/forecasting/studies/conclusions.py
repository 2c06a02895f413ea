"""Says in a sentence what a study has found."""

from collections.abc import Sequence

from engine.domain.display.numbers import format_percent, format_value
from engine.domain.language import tr
from engine.forecasting.evaluation.scores import CLEAR_GAIN, Score


def describe_best(scores: Sequence[tuple[str, Score]], unit: str) -> str:
    """Name the row with the least error, and set it beside the best simple rule. All cover the same readings."""
    name, best = min(scores, key=lambda each: each[1].errors.mae)
    if not best.enough:
        return tr("Tested against {count} readings, which is too few to judge by.", count=best.count)
    closest = tr("{model} came closest, typically within {error}.", model=name, error=_error(best, unit))
    return f"{closest} {_against_rules(best)}"


def describe_test(tuned: Score, in_service: Score, unit: str) -> str:
    """Set a tuned model's score on the test period beside that of the model in service."""
    figures = tr(
        "Test score: on {count} later readings the tuned model was typically off by {error}, "
        "the model in service by {present}, and the best simple rule by {rule}.",
        rule=format_value(tuned.rules[tuned.best_rule].mae, unit),
        count=tuned.count,
        error=_error(tuned, unit),
        present=_error(in_service, unit),
    )
    if not tuned.enough:
        return f"{figures} {tr('That is too few readings to judge by.')}"
    if tuned.errors.mae < (1 - CLEAR_GAIN) * in_service.errors.mae:
        verdict = tr("The tuned model is better.")
    elif tuned.errors.mae > (1 + CLEAR_GAIN) * in_service.errors.mae:
        verdict = tr("The tuned model is worse, so keep the one in service.")
    else:
        verdict = tr("The tuned model is no clear gain.")
    return f"{verdict} {figures}"


def _error(score: Score, unit: str) -> str:
    return format_value(score.errors.mae, unit)


def _against_rules(score: Score) -> str:
    if abs(score.gain) < CLEAR_GAIN:
        return tr("It is level with the best simple rule.")
    if score.gain > 0:
        return tr("It is {gain} better than the best simple rule.", gain=format_percent(score.gain))
    return tr("It is {gain} worse than the best simple rule.", gain=format_percent(-score.gain))
