"""What a trained forecaster and a trained estimator have in common: members that read features built from a grid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from engine.domain.forecasts import ForecastTask
from engine.domain.measurements.grid import Grid
from engine.forecasting.ensemble import Ensemble
from engine.forecasting.features import hindsight, series
from engine.forecasting.features.builder import FeatureBuilder, Features
from engine.forecasting.features.recipes import RecipeFeatureBuilder
from engine.models.protocol import Array, Inputs

MOST_ROWS = 30_000
"""Training reads no further back than this. It is a judgement that bounds the time: ten months of 15-minute steps."""

# These are judgements too.
_BACK_FILL = 1.2  # a history that has gained a fifth more values in the past is worth a refit
_LEAST_WIDENING = 1.05  # a missing input always widens the interval, since a small sample may show no loss by chance
_TRIAL_ORIGINS = 400  # the loss without each input is measured on no more than this, to keep training quick


@dataclass(frozen=True)
class InputTag:
    """How a model copes when one of the other tags that it reads goes missing."""

    max_gap_rows: int
    """After this many rows with no value, the tag counts as missing."""
    widening: tuple[float, ...]
    """The factor by which the interval at each step grows while the tag is missing."""
    known_ahead: bool


@dataclass(frozen=True)
class ModelMetadata:
    """What a model was trained for, and on which data."""

    target: str
    step: pd.Timedelta
    task: ForecastTask
    inputs: Mapping[str, InputTag]
    readings: int
    """How many of the target's values it learnt from."""
    trained_until: pd.Timestamp
    refit_due: pd.Timestamp


@dataclass(frozen=True)
class TrainedModel:
    """All that is needed to predict from a grid and to explain the prediction. Subclasses add the interval."""

    default_builder: ClassVar[type[FeatureBuilder]]

    metadata: ModelMetadata
    feature_builder: FeatureBuilder
    members: Ensemble
    baseline: Inputs
    """The mean training inputs, as one origin. SHAP values are measured from them, and they replace a missing tag."""

    @classmethod
    def builder_class(cls, task: ForecastTask) -> type[FeatureBuilder]:
        return RecipeFeatureBuilder if task.model.recipe else cls.default_builder

    @property
    def tags(self) -> tuple[str, ...]:
        """The other tags that the model reads."""
        return self.feature_builder.tags

    @property
    def rows_needed(self) -> int:
        """The number of last rows that give the same prediction as the whole history."""
        return self.feature_builder.rows_needed + hindsight.ROWS_NEEDED

    def features_at(self, grid: Grid, origins: Array) -> Features:
        """Build the members' inputs, with the baseline in place of any tag that has gone missing."""
        return self.feature_builder.build(grid, origins).without(self.missing_inputs(grid, origins), self.baseline)

    def missing_inputs(self, grid: Grid, origins: Array) -> dict[str, Array]:
        """Tell, for each input tag, at which origins it has been silent or faulty for too long."""
        return {
            name: np.isnan(series.forward_fill(grid.values[name].to_numpy(float), tag.max_gap_rows)[origins])
            for name, tag in self.metadata.inputs.items()
        }

    def missing_now(self, grid: Grid) -> tuple[str, ...]:
        """Name the input tags that are missing at the grid's last row."""
        missing = self.missing_inputs(grid, np.array([len(grid.values) - 1]))
        return tuple(name for name, [is_missing] in missing.items() if is_missing)

    def widening_for_inputs(self, grid: Grid, origins: Array) -> Array:
        """Return (origins, steps): the factor by which missing inputs widen the interval."""
        widening = np.ones((len(origins), self.metadata.task.steps))
        for name, missing in self.missing_inputs(grid, origins).items():
            widening[missing] *= self.metadata.inputs[name].widening
        return widening

    def needs_refit(self, grid: Grid) -> bool:
        """Tell whether enough has arrived since training, or the history has changed. Only the target is read."""
        metadata = self.metadata
        if (grid.target, grid.step) != (metadata.target, metadata.step):
            return True
        history = grid.values[grid.target].loc[: metadata.trained_until].iloc[-MOST_ROWS:]
        back_filled = history.count() > _BACK_FILL * metadata.readings
        return bool(back_filled) or not metadata.trained_until <= grid.values.index[-1] < metadata.refit_due


def measure_inputs(
    grid: Grid,
    tags: Sequence[str],
    members: Ensemble,
    holdout: Features,
    truth: Array,
    baseline: Inputs,
    weights: Array | None = None,
) -> dict[str, InputTag]:
    """Measure how much the error on the holdout grows without each tag. `weights` are the members'."""
    known = np.flatnonzero(~np.isnan(truth).all(axis=1))
    origins = known[:: len(known) // _TRIAL_ORIGINS + 1]
    features = holdout.take(origins)

    def error(trial: Features) -> Array:
        errors = np.average(members.forecast(trial), 0, weights) - truth[origins]
        return np.array([series.usual_size(at_step) for at_step in errors.T])

    with_all = error(features)

    def input_tag(tag: str) -> InputTag:
        widening = np.maximum(error(features.without({tag: True}, baseline)) / with_all, _LEAST_WIDENING)
        max_gap_rows = series.max_gap_rows(grid.values[tag].to_numpy(float), tag in grid.ahead)
        return InputTag(max_gap_rows, tuple(widening.tolist()), known_ahead=tag in grid.ahead)

    return {tag: input_tag(tag) for tag in tags}
