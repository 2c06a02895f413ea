"""A run of forecasts at consecutive origins, from which blend weights and intervals are learnt."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.domain.grid import Grid
from engine.forecasting import series
from engine.forecasting.framing import Framed
from engine.models.protocol import Array, Model


@dataclass(frozen=True)
class Track:
    forecasts: Array
    """(members, origins, steps), in the target's unit; NaN where none was made."""
    values: Array
    """(origins,): the target's own value at each origin."""
    scale: Array
    """(origins,): how much the target had been moving."""

    @property
    def steps(self) -> int:
        return int(self.forecasts.shape[2])

    @property
    def outcomes(self) -> Array:
        """(origins, steps): what followed. Only `arrived` may bring these to an origin."""
        return series.ahead_of(self.values, np.arange(len(self.values)), self.steps)

    def arrived(self, by_origin: Array) -> Array:
        """Move each (origin, step) entry to the row at which its outcome became known."""
        ahead = np.arange(1, self.steps + 1)
        rows = np.arange(len(self.values))[:, None] - ahead
        return np.where(rows >= 0, by_origin[np.maximum(rows, 0), ahead - 1], np.nan)


def track_of(grid: Grid, first: int, forecasts: Array) -> Track:
    """The track of `forecasts`, made at each row from `first` to the last."""
    values = grid.values[grid.target].to_numpy(float)
    moves = np.abs(series.change(values, 1))
    return Track(forecasts, values[first:], series.fading_mean(moves, 48)[first:])


def forecasts_of(members: Iterable[Model], framed: Framed) -> Array:
    """(members, origins, steps), in the target's unit."""
    predictions = np.stack([member.predict(framed.inputs) for member in members])
    return framed.anchor[:, None] + framed.scale[:, None] * predictions
