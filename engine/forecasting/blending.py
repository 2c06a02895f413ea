"""The share that each member has in a forecast."""

import numpy as np

from engine.forecasting.track import Track
from engine.models.protocol import Array

MEMBERS = ("linear", "xgboost")


def blend(track: Track) -> tuple[Array, Array]:
    """The (members, origins) weights, and the (origins, steps) forecasts that they give."""
    weights = np.full(track.forecasts.shape[:2], 1 / len(track.forecasts))
    return weights, np.einsum("mo,mos->os", weights, track.forecasts)
