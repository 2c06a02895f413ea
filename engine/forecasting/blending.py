"""Blending the members' forecasts, with weights that follow their recent errors."""

import numpy as np

from engine.domain.forecasts import ModelChoice
from engine.forecasting.features import series
from engine.forecasting.uncertainty.history import ForecastHistory
from engine.models.protocol import Array
from engine.models.registry import AUTO

_AUTO_MEMBERS = ("pretrained", "linear", "boosted-correction", "dense-correction")

# These are judgements.
MEMORY = 500  # the weights follow the errors of this many origins: long enough that one event does not decide
_SHARPNESS = 10  # a member's weight is its error to minus this power, so 7 % more error halves it
_HEAD_START = 0.03  # every member starts level, as if it had made errors of the usual size for this share of the memory


def member_names(choice: ModelChoice) -> tuple[str, ...]:
    return _AUTO_MEMBERS if choice.name == AUTO else (choice.name,)


def blend(history: ForecastHistory) -> tuple[Array, Array]:
    """Return the (members, origins) weights, and the (origins, steps) forecasts that they give."""
    errors = [history.arrived(np.abs(history.outcomes - forecasts)) for forecasts in history.forecasts]
    recent = np.array([series.ewma(each, MEMORY, history.seasonality.usual_move, _HEAD_START) for each in errors])
    weights = (recent / recent.min(axis=0)) ** -_SHARPNESS
    weights /= weights.sum(axis=0)
    return weights, np.einsum("mo,mos->os", weights, history.forecasts)
