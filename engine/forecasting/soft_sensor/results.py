"""The target's own results as an estimate sees them: which are back, how old they are, and how much each still says."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from engine.domain.measurements.grid import Grid
from engine.forecasting.features import series
from engine.models.protocol import Array

# These are judgements.
AGE_BANDS = 4  # an estimate is trained and checked with the newest result at this many ages, from usual to old
_OLD = pd.Timedelta(days=14)  # a result is old after this long, or after four times its usual age if that is longer
_LATEST = 12  # this many results are weighed one by one; earlier ones count only in the slow level


@dataclass(frozen=True)
class ResultTiming:
    """How old the newest result is when an estimate is made. All three are in rows."""

    wait: int
    """From a sample to its result. It is at least 1, since an estimate never reads the result that it stands in for."""
    usual_age: int
    old_age: int

    @classmethod
    def of(cls, grid: Grid) -> Self:
        wait = max(1, -(-grid.tags[grid.target].delay // grid.step))
        gap = series.usual_gap(grid.values[grid.target].to_numpy(float))
        usual = gap * -(-wait // gap)
        return cls(wait, usual, max(_OLD // grid.step, 4 * usual))

    @property
    def waits(self) -> list[int]:
        """The real wait, and then the longer ones that bring the newest result to each further band of age."""
        return [self.wait, *np.geomspace(self.usual_age, self.old_age, AGE_BANDS)[1:].round().astype(int).tolist()]

    def band(self, ages: Array) -> Array:
        """Place ages on a log scale, from 0 for the usual age or less to `AGE_BANDS - 1` for an old result."""
        return np.interp(np.log(ages), np.log([self.usual_age, self.old_age]), [0, AGE_BANDS - 1])


@dataclass(frozen=True)
class LatestResults:
    """The latest results that were back at each origin. Each array is (origins, results), newest first."""

    rows: Array
    """Their rows, and -1 where there are no more."""
    ages: Array
    """In rows, and infinite where there are no more."""

    @classmethod
    def at(cls, results: Array, origins: Array, wait: int, memory: int) -> Self:
        """Find the results from at least `wait` rows before each origin, and at most `memory` rows before that."""
        known = np.append(-1, np.flatnonzero(~np.isnan(results)))
        newest = known[1:].searchsorted(origins - wait, side="right")
        rows = known[np.maximum(newest[:, None] - np.arange(_LATEST), 0)]
        rows[origins[:, None] - rows >= wait + memory] = -1
        return cls(rows, np.where(rows < 0, np.inf, origins[:, None] - rows))

    def weights(self, lasting: float, fade_rows: float) -> Array:
        """Return the weights with which their departures from a slow level best predict the departure now (kriging).

        The share `lasting` of a departure's variance fades over `fade_rows` rows, and the rest is noise. So a fresh
        result counts for much, and the weights all sink to zero as the results age.
        """
        exists = self.rows >= 0
        apart = np.abs(self.rows[:, :, None] - self.rows[:, None])
        among = lasting * np.exp(-apart / fade_rows) * (exists[:, :, None] & exists[:, None])
        to_now = lasting * np.exp(-self.ages / fade_rows)
        return np.linalg.solve(among + (1 - lasting) * np.eye(_LATEST), to_now[..., None])[..., 0]
