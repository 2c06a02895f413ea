"""How wrong a forecast may be, learnt from the errors of forecasts made on data that the models had not seen."""

from dataclasses import dataclass

import numpy as np

from engine.forecasting import series
from engine.forecasting.track import Track
from engine.models.protocol import SEED, Array

MISS = 0.10
MEMORY = 300
_PATHS = 400


@dataclass(frozen=True)
class Calibration:
    profile: Array
    """(steps,): the usual size of an error, in the target's unit."""
    paths: Array
    """(paths, steps): ways in which a forecast goes wrong, in units of its spread."""

    @property
    def bounds(self) -> Array:
        return np.quantile(self.paths, [MISS / 2, 1 - MISS / 2])


def calibrate(track: Track, median: Array) -> Calibration:
    errors = track.outcomes - median
    profile = np.array([series.usual_size(column) for column in errors.T])
    misses = errors / spread_of(track, median, profile)
    misses = np.nan_to_num(misses[~np.isnan(misses).all(axis=1)])
    return Calibration(profile, misses[np.random.default_rng(SEED).integers(len(misses), size=_PATHS)])


def spread_of(track: Track, median: Array, profile: Array) -> Array:
    sizes = series.mean_of_known(track.arrived(np.abs(track.outcomes - median)) / profile)
    return series.fading_mean(sizes, 96, 1.0, 0.3)[:, None] * profile
