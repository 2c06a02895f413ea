"""The share that each member has in a forecast follows its recent errors."""

import numpy as np

from engine.domain.forecasts import ModelChoice
from engine.forecasting.features import series
from engine.forecasting.uncertainty.history import ForecastHistory
from engine.models.protocol import Array
from engine.models.registry import AUTO

_AUTO_MEMBERS = ("pretrained", "linear", "boosted-correction", "dense-correction")
MEMORY = 500

_SHARPNESS = 10
"""A member with 7 % more error than another gets half its weight."""


def member_names(choice: ModelChoice) -> tuple[str, ...]:
    return _AUTO_MEMBERS if choice.name == AUTO else (choice.name,)


def blend(history: ForecastHistory) -> tuple[Array, Array]:
    """The (members, origins) weights, and the (origins, steps) forecasts that they give."""
    # Every member starts level, as if each had made a few errors of the usual size.
    errors = [history.arrived(np.abs(history.outcomes - forecasts)) for forecasts in history.forecasts]
    recent = np.array([series.ewma(each, MEMORY, history.seasonality.usual_move, 0.03) for each in errors])
    weights = (recent / recent.min(axis=0)) ** -_SHARPNESS
    weights /= weights.sum(axis=0)
    return weights, np.einsum("mo,mos->os", weights, history.forecasts)
