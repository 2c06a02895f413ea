"""Which rows each study has, and about how long each takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import pandas as pd

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import ModelChoice
from engine.domain.language import tr, translatable
from engine.domain.measurements.grid import Grid
from engine.forecasting.features.recipes import LONGEST_WINDOW, choice_named, describe_choice
from engine.forecasting.training.searches import with_settings
from engine.models.registry import AUTO, window_rows

TRIALS_IN_ABLATION = 12  # for each search; few, by judgement, since each trains a network
_MOST_INPUTS = 8  # a sweep of input sets stops at this many tags, by judgement, since each set takes a backtest
_WINDOW_DAYS, _WINDOW_ROWS = range(1, 7), range(3, 10)
"""The windows of a sweep lie on both sides of the papers' best: three days in paper A, and five rows in paper B."""


class StudyKind(StrEnum):
    SERVICE = "service"
    LEADERBOARD = "leaderboard"
    SCHEMES = "schemes"
    WINDOWS = "windows"
    ABLATION = "ablation"
    REDUCED = "reduced"


STUDY_TITLES = {
    StudyKind.LEADERBOARD: translatable("Leaderboard"),
    StudyKind.SCHEMES: translatable("Input schemes (paper A)"),
    StudyKind.WINDOWS: translatable("Window sweep (papers A and B)"),
    StudyKind.ABLATION: translatable("Ablation (paper B)"),
    StudyKind.REDUCED: translatable("Reduced input sets (paper C)"),
}


@dataclass(frozen=True)
class Entrant:
    """One row of a study, before it is run."""

    choice: ModelChoice
    optimiser: str = ""
    """The optimiser, if any, that first tunes it on the history before the test period."""
    estimates: bool = False
    """Whether it tells the target's present value from other tags, as paper C does, instead of forecasting."""


def plan(kind: StudyKind, grid: Grid, models: Sequence[ModelChoice]) -> tuple[Entrant, ...]:
    """List a study's rows. `models` are those of a leaderboard, and in a sweep they replace the paper's own."""
    match kind:
        case StudyKind.SERVICE | StudyKind.LEADERBOARD:
            choices = list(models)
        case StudyKind.SCHEMES:
            # The paper compares its schemes with the plain LSTM, on one day's window.
            bases = [with_settings(base, {"window_days": 1}) for base in _recipe_with_models("paper-a", models, "lstm")]
            choices = [with_settings(base, {"top": top}) for base in bases for top in _input_counts(grid)]
        case StudyKind.WINDOWS:
            bases = list(models) or [choice_named("paper-a"), choice_named("paper-b")]
            choices = [choice for base in bases for choice in _windows(base, grid.step)]
        case StudyKind.REDUCED:
            bases = _recipe_with_models("paper-c", models, "xgboost", "random-forest")
            sets = (with_settings(base, {"top": top}) for base in bases for top in reversed(_input_counts(grid)))
            return tuple(Entrant(choice, estimates=True) for choice in sets)
        case StudyKind.ABLATION:
            return _ablation()
    return tuple(Entrant(choice) for index, choice in enumerate(choices) if choice not in choices[:index])


def describe_entrant(kind: StudyKind, entrant: Entrant) -> str:
    choice, settings = entrant.choice, entrant.choice.settings
    if kind is StudyKind.ABLATION:
        parts = ["SG" if settings["smoothing"] else "", "MIC" if settings["top"] else "", entrant.optimiser.upper()]
        return " + ".join([choice.name, *filter(None, parts)])
    if kind in (StudyKind.SCHEMES, StudyKind.REDUCED):
        return tr("{model}, top {count}", model=choice.name, count=round(settings["top"]))
    if kind is StudyKind.WINDOWS and "window_days" in settings:
        return tr("{model}, window {count} d", model=choice.name, count=round(settings["window_days"]))
    if kind is StudyKind.WINDOWS:
        return tr("{model}, window {count} steps", model=choice.name, count=round(settings["window"]))
    return describe_choice(choice)


def usual_seconds(entrant: Entrant, readings: int) -> float:
    """Guess a row's time on one core of an office PC. A study corrects it by the rows that it has finished."""
    choice, size = entrant.choice, min(readings, 8000) / 8000
    if window_rows(choice):
        seconds = 3 + 20 * size if choice.recipe else 4 + 6 * size
    elif choice.recipe:
        seconds = 0.5 + size
    else:
        seconds = {AUTO: 40, "xgboost": 8, "random-forest": 6}.get(choice.name, 4) * (0.3 + size)
    return seconds * (1 + TRIALS_IN_ABLATION * bool(entrant.optimiser))


def _recipe_with_models(recipe: str, models: Sequence[ModelChoice], *usual: str) -> list[ModelChoice]:
    names = list(dict.fromkeys(model.name for model in models)) or usual
    if AUTO in names:
        raise ClearwellError(tr("auto chooses its own inputs, so it cannot take part in this study. Name one model."))
    return [replace(choice_named(recipe), name=name) for name in names]


def _input_counts(grid: Grid) -> range:
    others = int((grid.values.drop(columns=grid.target).nunique() > 1).sum())
    if not others:
        raise ClearwellError(
            tr("This study compares sets of other tags, and {tag} has none at its site. Import more.", tag=grid.target)
        )
    return range(1, min(others, _MOST_INPUTS) + 1)


def _windows(base: ModelChoice, step: pd.Timedelta) -> list[ModelChoice]:
    if not base.recipe and not window_rows(base):
        raise ClearwellError(tr("{model} reads no window. Choose a network or a paper's recipe.", model=base.name))
    if "window_days" in base.settings and 1 <= pd.Timedelta(days=1) / step <= LONGEST_WINDOW / max(_WINDOW_DAYS):
        return [with_settings(base, {"window_days": days}) for days in _WINDOW_DAYS]
    in_rows = replace(base, settings={name: value for name, value in base.settings.items() if name != "window_days"})
    return [with_settings(in_rows, {"window": rows}) for rows in _WINDOW_ROWS]


def _ablation() -> tuple[Entrant, ...]:
    """Add the parts of paper B one row at a time. Random search shows what as many trials give by chance alone."""
    selected = with_settings(choice_named("paper-b"), {"kernel": 7, "learning_rate": 0.001, "epochs": 50})
    smoothed = with_settings(selected, {"top": 0})
    plain = with_settings(smoothed, {"smoothing": 0})
    tuned = (Entrant(selected, optimiser) for optimiser in ("ssa", "issa", "random"))
    return (Entrant(plain), Entrant(smoothed), Entrant(selected), *tuned)
