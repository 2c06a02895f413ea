"""Tuning a model: which settings are searched, and how a trial is judged on data later than it learnt from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from engine.domain.errors import ClearwellError
from engine.domain.forecasts import ForecastTask, ModelChoice
from engine.domain.language import tr
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.ensemble import Ensemble
from engine.forecasting.training.training_set import TrainingSet, make_training_set
from engine.models.protocol import Array, Examples, Settings
from engine.models.registry import AUTO, member_names, window_rows
from engine.tuning.grid_search import Fold, grid_search, time_ordered_folds
from engine.tuning.optimisers import OPTIMISERS
from engine.tuning.search import search
from engine.tuning.space import Dimension
from engine.tuning.trials import Budget, SearchResult

GRID = "grid"

# The ranges are judgements that reach well to each side of every default. The papers' own were not available.
_PENALTY = Dimension("penalty", 1, 3000, log=True)
_TREE_DEPTH = Dimension("depth", 2, 8, integer=True)
_LEAF_WEIGHT = Dimension("min_child_weight", 5, 300, integer=True, log=True)
_COLUMN_SHARE = Dimension("colsample", 0.2, 1)
_WINDOW = Dimension("window", 3, 24, integer=True, log=True)
_RECURRENT = (
    Dimension("units", 8, 96, integer=True, log=True),
    Dimension("epochs", 5, 100, integer=True, log=True),
    Dimension("learning_rate", 0.0005, 0.02, log=True),
)
_CONVOLUTIONAL = (Dimension("kernel", 2, 7, integer=True), *_RECURRENT)

SPACES: Mapping[str, Sequence[Dimension]] = {
    AUTO: (_PENALTY, _TREE_DEPTH, _LEAF_WEIGHT, _COLUMN_SHARE),
    "linear": (_PENALTY,),
    "xgboost": (_TREE_DEPTH, _LEAF_WEIGHT, _COLUMN_SHARE, Dimension("learning_rate", 0.02, 0.3, log=True)),
    "random-forest": (
        Dimension("depth", 4, 20, integer=True),
        Dimension("leaf", 2, 60, integer=True, log=True),
        _COLUMN_SHARE,
    ),
    "bp": (
        Dimension("units", 8, 128, integer=True, log=True),
        Dimension("penalty", 0.001, 10, log=True),
        Dimension("learning_rate", 0.0003, 0.02, log=True),
    ),
    "svr": (
        Dimension("cost", 0.05, 20, log=True),
        Dimension("epsilon", 0.005, 0.3, log=True),
        Dimension("sharpness", 0.02, 3, log=True),
    ),
    **dict.fromkeys(("lstm", "bilstm", "attention-lstm"), _RECURRENT),
    **dict.fromkeys(("cnn-lstm", "at-cbilstm", "tcn-lstm", "cnn-gru-attention", "tcn-bilstm"), _CONVOLUTIONAL),
}
GRIDS: Mapping[str, Mapping[str, Sequence[float]]] = {
    "xgboost": {"depth": (3, 5, 7), "learning_rate": (0.05, 0.1, 0.2), "trees": (100, 200)},
    "random-forest": {"depth": (6, 12, 18), "leaf": (3, 10, 30), "colsample": (0.33, 0.66)},
}


def optimisers_for(choice: ModelChoice) -> tuple[str, ...]:
    """Name the optimisers that can tune this model, the usual one first. A model with no settings has none."""
    if choice.name not in SPACES:
        return ()
    return (GRID, *OPTIMISERS) if choice.name in GRIDS else tuple(OPTIMISERS)


def with_settings(choice: ModelChoice, settings: Settings) -> ModelChoice:
    return replace(choice, settings={**choice.settings, **settings})


def tune(grid: Grid, task: ForecastTask, optimiser: str, budget: Budget, progress: Progress) -> SearchResult:
    """Search from the task's own settings, which are the first trial. `grid` must end before any test period."""
    choice = task.model
    _check(choice, optimiser)
    progress.report(0, tr("Choosing inputs"))
    first = make_training_set(grid, task, progress.part(0, 0))
    Ensemble.untrained(member_names(choice), {})  # so that loading libraries is not charged to the first trial
    if optimiser == GRID:
        return _search_grid(first.examples, choice, budget, progress)

    @lru_cache(maxsize=2)
    def training_set_for(window: float | None) -> TrainingSet:
        if window is None:
            return first
        resized = replace(task, model=with_settings(choice, {"window": window}), inputs=first.feature_builder.tags)
        return make_training_set(grid, resized, Progress())

    def loss(settings: Settings, trial: Progress) -> float:
        training_set = training_set_for(settings.get("window"))
        validation = training_set.validation
        stopping = validation.take(slice(0)) if choice.name == AUTO else validation
        predicted = _predict(with_settings(choice, settings), training_set.training, stopping, validation, trial)
        return validation.error(predicted)

    # A recipe's window is part of the recipe.
    sized = window_rows(choice) and not choice.recipe
    space = [*SPACES[choice.name], *([_WINDOW] if sized else [])]
    return search(loss, space, budget, progress, optimiser, start={})


def _search_grid(examples: Examples, choice: ModelChoice, budget: Budget, progress: Progress) -> SearchResult:
    def loss(settings: Settings, fold: Fold) -> float:
        validation, nothing = examples.take(fold.validation), examples.take(slice(0))
        training, silent = examples.take(fold.train), Progress(lambda _: progress.check())
        predicted = _predict(with_settings(choice, settings), training, nothing, validation, silent)
        if choice.settings.get("squared_loss"):
            return _unexplained_variance(validation, predicted)
        return validation.error(predicted)

    folds = time_ordered_folds(len(examples), gap=examples.inputs.steps)
    return grid_search(loss, GRIDS[choice.name], folds, budget, progress, start={})


def _predict(
    choice: ModelChoice, training: Examples, stopping: Examples, validation: Examples, progress: Progress
) -> Array:
    members = Ensemble.fit(member_names(choice), choice.settings, training, stopping, progress)
    return members.predict(validation.inputs).mean(axis=0)


def _unexplained_variance(examples: Examples, predicted: Array) -> float:
    """Return 1 - R², which is paper C's criterion."""
    known = examples.weights > 0
    outcomes = examples.outcomes[known]
    return float(np.mean((predicted[known] - outcomes) ** 2) / (outcomes.var() or 1))


def _check(choice: ModelChoice, optimiser: str) -> None:
    known = optimisers_for(choice)
    if not known:
        raise ClearwellError(tr("{model} has no settings to tune. Choose another model.", model=choice.name))
    if optimiser not in known:
        raise ClearwellError(
            tr(
                '"{name}" cannot tune {model}. Choose from: {known}.',
                name=optimiser,
                model=choice.name,
                known=", ".join(known),
            )
        )
