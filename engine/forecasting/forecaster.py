"""A trained forecaster: the members, and what blends them and sizes their interval."""

from dataclasses import dataclass

import numpy as np

from engine.domain.grid import Grid
from engine.forecasting import blending
from engine.forecasting.ensemble import Ensemble
from engine.forecasting.features import hindsight
from engine.forecasting.features.covariates import known_ahead
from engine.forecasting.features.default import DefaultFeatureBuilder
from engine.forecasting.features.seasonality import Seasonality
from engine.forecasting.pretrained import context
from engine.forecasting.training.trained import TrainedModel
from engine.forecasting.uncertainty import intervals
from engine.forecasting.uncertainty.intervals import Calibration
from engine.models.protocol import Array


@dataclass(frozen=True)
class TrainedForecaster(TrainedModel):
    default_builder = DefaultFeatureBuilder

    seasonality: Seasonality
    calibration: Calibration
    holdout_forecasts: Array
    """(members, origins, steps): forecasts from the last rows of training, by members that had not seen those rows."""
    tails: Ensemble | None
    """The models that stretch each side of the interval. Only `auto` has them."""
    fell_back: bool = False
    """Whether `auto` failed to beat the last reading, and so repeats it."""

    @property
    def rows_needed(self) -> int:
        read = max(self.feature_builder.rows_needed, context.rows_needed(self.seasonality.cycle))
        return read + history_rows(self.metadata.task.steps) + hindsight.ROWS_NEEDED

    def missing_inputs(self, grid: Grid, origins: Array) -> dict[str, Array]:
        """Also count a tag that is known in advance as missing where its values end before the horizon does."""
        missing, steps = super().missing_inputs(grid, origins), self.metadata.task.steps
        for name, tag in self.metadata.inputs.items():
            if tag.known_ahead:
                missing[name] |= np.isnan(known_ahead(grid, name, origins, steps, tag.max_gap_rows)[:, -1])
        return missing


def history_rows(steps: int) -> int:
    """Count the earlier origins whose errors a forecast's blend and interval look back on."""
    return blending.MEMORY + intervals.MEMORY + 2 * steps
