"""A run of forecasts at consecutive origins, from whose errors blend weights and intervals are learnt."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.domain.measurements.grid import Grid
from engine.forecasting.features import series
from engine.forecasting.features.builder import Features
from engine.forecasting.features.default import latest_values
from engine.forecasting.features.seasonality import Seasonality
from engine.forecasting.pretrained.network import PretrainedForecast, pretrained_forecast
from engine.models.protocol import Array

# These are judgements.
BLEND_MEMORY = 500  # the weights follow the errors of this many origins: long enough that one event does not decide
_SHARPNESS = 10  # a member's weight is its error to minus this power, so 7 % more error halves it
_HEAD_START = 0.03  # every member starts level, as if it had made errors of the usual size for this share of the memory


@dataclass(frozen=True)
class ForecastHistory:
    forecasts: Array
    """(members, origins, steps), in the target's unit; NaN where none was made."""
    values: Array
    """(origins,): the target's own value at each origin."""
    latest: Array
    """(origins,): the same, with gaps filled from before."""
    pretrained: PretrainedForecast
    seasonality: Seasonality

    @property
    def steps(self) -> int:
        return int(self.forecasts.shape[2])

    @cached_property
    def outcomes(self) -> Array:
        """(origins, steps): what followed each origin that had a value. It lies in the future: see `arrived`."""
        outcomes = series.ahead_of(self.values, np.arange(len(self.values)), self.steps)
        return np.where(np.isnan(self.values)[:, None], np.nan, outcomes)

    def arrived(self, by_origin: Array, weights: Array | float = 1.0) -> Array:
        """Return, for each row, the mean of the (origin, step) entries whose outcome became known at it."""
        ahead = np.arange(1, self.steps + 1)
        rows = np.arange(len(self.values))[:, None] - ahead
        return series.mean_of_known(np.where(rows >= 0, by_origin[np.maximum(rows, 0), ahead - 1], np.nan), weights)

    def blend(self) -> tuple[Array, Array]:
        """Return (members, origins) weights that follow the members' recent errors, and the blended forecasts."""
        errors = [self.arrived(np.abs(self.outcomes - forecasts)) for forecasts in self.forecasts]
        usual = self.seasonality.usual_move
        recent = np.array([series.ewma(each, BLEND_MEMORY, usual, _HEAD_START) for each in errors])
        weights = (recent / recent.min(axis=0)) ** -_SHARPNESS
        weights /= weights.sum(axis=0)
        return weights, np.einsum("mo,mos->os", weights, self.forecasts)


def forecast_history(grid: Grid, features: Features, forecasts: Array, seasonality: Seasonality) -> ForecastHistory:
    """Put `forecasts` beside what the target did. They and `features` are from each of the grid's last rows."""
    values = grid.values[grid.target].to_numpy(float)
    origins = np.arange(len(values) - forecasts.shape[1], len(values))
    pretrained = features.pretrained or pretrained_forecast(values, origins, forecasts.shape[2], seasonality)
    return ForecastHistory(forecasts, values[origins], latest_values(grid)[origins], pretrained, seasonality)
