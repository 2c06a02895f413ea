"""Each paper's method as published, made causal: its cleaning, its choice of inputs, its window and its model.

A recipe predicts the target's scaled level, where the product's own features predict its change.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from engine.cleaning import preprocessing
from engine.domain.errors import ClearwellError
from engine.domain.forecasts import ForecastTask, ModelChoice
from engine.domain.language import tr
from engine.domain.measurements.grid import Grid
from engine.domain.progress import Progress
from engine.forecasting.features import series
from engine.forecasting.features.builder import Features, Sources
from engine.models.protocol import Array, Inputs, Settings
from engine.models.registry import find_model, model_names, window_rows
from engine.models.titles import model_title

LONGEST_WINDOW = 72  # in rows, which is paper A's three days when hourly; more would train too slowly
_PERCENTILES = np.linspace(0, 1, 401)
_SHORT_GAP = pd.Timedelta(hours=3)  # paper B joins up gaps that are shorter than this
_SMOOTHING_ORDER = 2
"""The Savitzky-Golay order. Paper B's 4, on its window of 5, passes through every point and changes nothing."""


@dataclass(frozen=True)
class Recipe:
    model: str
    settings: Settings
    """The model's settings, with `top` (how many tags; 0 for all), `window` or `window_days`, and `smoothing`."""
    measure: str
    """The measure that ranks the other tags for `top`. With no `top`, paper C's consensus chooses among them."""
    own_past: bool = False
    drops_outliers: bool = False
    joins_gaps: bool = False
    z_scores: bool = False


# The papers' own settings, but for the departures that docs/methods.md lists.
_PLAIN_ADAM = {"squared_loss": 1, "averaging": 0}
_AT_CBILSTM = {"learning_rate": 0.001, "batch": 256, "epochs": 256, "patience": 40, **_PLAIN_ADAM}
_TCN_BILSTM = {"kernel": 4, "units": 32, "learning_rate": 0.01, "epochs": 100, "patience": 10, **_PLAIN_ADAM}
_TREES = {"trees": 150, "colsample": 1, "squared_loss": 1}
RECIPES = {
    "paper-a": Recipe("at-cbilstm", {"top": 3, "window_days": 3, **_AT_CBILSTM}, "dcc", drops_outliers=True),
    "paper-b": Recipe(
        "tcn-bilstm", {"top": 4, "window": 5, "smoothing": 5, **_TCN_BILSTM}, "mic", own_past=True, joins_gaps=True
    ),
    "paper-c": Recipe("xgboost", {"window": 1, **_TREES}, "permutation", z_scores=True),
}


def choice_names() -> tuple[str, ...]:
    return (*model_names(), *RECIPES)


def choice_named(name: str) -> ModelChoice:
    """Return the model or recipe that `--model NAME` means."""
    if name in RECIPES:
        return ModelChoice(RECIPES[name].model, RECIPES[name].settings, recipe=name)
    if name not in choice_names():
        raise ClearwellError(
            tr('There is no model "{name}". Choose one of: {names}.', name=name, names=", ".join(choice_names()))
        )
    return ModelChoice(name)


def describe_choice(choice: ModelChoice) -> str:
    return tr("{model} (adjusted)", model=choice.label) if describe_departures(choice) else choice.label


def choice_title(choice: ModelChoice) -> str:
    """Name a choice for people. `describe_choice` gives the short form, for tables that programs read."""
    title = model_title(choice.label)
    return tr("{model}, adjusted", model=title) if describe_departures(choice) else title


def describe_departures(choice: ModelChoice) -> str:
    """List how a choice differs from what its name alone gives."""
    usual = choice_named(choice.label)
    departures = [choice.name] if choice.name != usual.name else []
    departures += [f"{key} {value:g}" for key, value in choice.settings.items() if value != usual.settings.get(key)]
    return ", ".join(departures)


@dataclass(frozen=True)
class RecipeFeatureBuilder:
    recipe: str
    target: str
    steps: int
    tags: tuple[str, ...]
    window: int
    flat: bool
    """Whether the model reads no window, so that the window's rows are laid side by side in the table."""
    smoothing: int
    short_gap: int
    percentiles: Mapping[str, tuple[float, ...]]
    """Each tag's percentiles, which stand in for its training rows wherever cleaning or scaling needs them."""

    @classmethod
    def learn(cls, grid: Grid, task: ForecastTask, progress: Progress) -> Self:
        choice = task.model
        tags = choose_tags(grid, task, progress) if task.inputs is None else task.inputs
        if not tags and not RECIPES[choice.recipe].own_past:
            raise ClearwellError(
                tr(
                    "{recipe} forecasts from other tags alone, and {tag} has none to use. Choose another model.",
                    recipe=choice.recipe,
                    tag=grid.target,
                )
            )
        percentiles = grid.values[[grid.target, *tags]].quantile(_PERCENTILES).fillna(0)
        return cls(
            recipe=choice.recipe,
            target=grid.target,
            steps=task.steps,
            tags=tags,
            window=_window(choice, grid.step),
            flat=not find_model(choice.name).window,
            smoothing=int(choice.settings.get("smoothing", 0)),
            short_gap=max(0, -(-_SHORT_GAP // grid.step) - 1),
            percentiles={tag: tuple(values) for tag, values in percentiles.items()},
        )

    @property
    def rows_needed(self) -> int:
        return self.window + self.smoothing + self.short_gap + 1

    def target_values(self, grid: Grid) -> Array:
        return self._cleaned(grid, self.target).to_numpy(float)

    def build(self, grid: Grid, origins: Array) -> Features:
        read = (self.target, *self.tags) if RECIPES[self.recipe].own_past else self.tags
        window = np.stack([self._window_of(grid, tag, origins) for tag in read], axis=-1).astype(np.float32)
        count = len(origins)
        by_step = np.empty((count, self.steps, 0), np.float32)
        if self.flat:
            inputs = Inputs(window.reshape(count, -1), by_step, window[:, :0, :0])
            sources = Sources(table=read * self.window)
        else:
            inputs, sources = Inputs(window[:, 0, :0], by_step, window), Sources(window=read)
        zero, one = self._scaled(pd.Series([0.0, 1.0]), self.target)
        return Features(inputs, sources, np.full(count, -zero / (one - zero)), np.full(count, 1 / (one - zero)))

    def _window_of(self, grid: Grid, tag: str, origins: Array) -> Array:
        """Return the tag's scaled (origins, rows) windows. Whatever is still missing takes the training mean."""
        values = self._cleaned(grid, tag)
        rows = origins[:, None] - np.arange(self.window)[::-1]
        window = series.at(values.to_numpy(float), rows)
        if RECIPES[self.recipe].joins_gaps and self.short_gap:
            # A gap can be joined up only once the reading after it has arrived. Until then the last reading stands.
            joined = preprocessing.interpolate_closed_gaps(values, self.short_gap).to_numpy(float)
            forward_filled = series.forward_fill(values.to_numpy(float), self.short_gap)
            closed = rows <= series.last_known_row(values.to_numpy(float))[origins, None]
            window = np.where(closed, series.at(joined, rows), series.at(forward_filled, rows))
        filled = preprocessing.fill_with_mean(pd.Series(window.ravel()), self._reference(tag))
        return self._scaled(filled, tag).to_numpy().reshape(window.shape)

    def _cleaned(self, grid: Grid, tag: str) -> pd.Series:
        values = grid.values[tag]
        if RECIPES[self.recipe].drops_outliers:
            values = preprocessing.drop_iqr_outliers(values, pd.Series(self.percentiles[tag]))
        if self.smoothing:
            values = preprocessing.savitzky_golay(values, self.smoothing, _SMOOTHING_ORDER)
        return values

    def _scaled(self, values: pd.Series, tag: str) -> pd.Series:
        scale = preprocessing.z_score if RECIPES[self.recipe].z_scores else preprocessing.min_max
        return scale(values, self._reference(tag))

    def _reference(self, tag: str) -> pd.Series:
        rows = pd.Series(self.percentiles[tag])
        return preprocessing.drop_iqr_outliers(rows, rows) if RECIPES[self.recipe].drops_outliers else rows


def choose_tags(grid: Grid, task: ForecastTask, progress: Progress) -> tuple[str, ...]:
    """Return the pinned tags and then the recipe's own choice, best first."""
    from engine.selection.inputs import choose_estimate_inputs
    from engine.selection.ranking import rank_by

    recipe = RECIPES[task.model.recipe]
    if "top" not in task.model.settings:
        return choose_estimate_inputs(grid, task.pinned, progress)
    values = grid.values.loc[:, (grid.values.nunique() > 1) | (grid.values.columns == grid.target)]
    top = int(task.model.settings["top"])
    if not top:
        return tuple(values.columns.drop(grid.target))
    if recipe.drops_outliers:
        values = preprocessing.drop_iqr_outliers(values, values)
    if smoothing := int(task.model.settings.get("smoothing", 0)):
        values = values.apply(preprocessing.savitzky_golay, args=(smoothing, _SMOOTHING_ORDER))
    ranked = rank_by(recipe.measure, values, grid.target, progress).index[:top]
    return tuple(tag for tag in dict.fromkeys([*task.pinned, *ranked]) if tag in values and tag != grid.target)


def _window(choice: ModelChoice, step: pd.Timedelta) -> int:
    if "window_days" in choice.settings:
        rows = round(pd.Timedelta(days=choice.settings["window_days"]) / step)
    else:
        rows = int(choice.settings.get("window", window_rows(choice)))
    return min(max(rows, 1), LONGEST_WINDOW)
