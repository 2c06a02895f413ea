"""Several tags on one regular, causal time axis: what every model and ranking is given."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from engine.domain.tags import Tag


@dataclass(frozen=True)
class Grid:
    """Row t holds what became known in (t - step, t], and nothing that became known later.

    The last row is the target's last complete step. Gaps are NaN: nothing is filled, smoothed or scaled here.
    """

    target: str
    step: pd.Timedelta
    tags: Mapping[str, Tag]
    values: pd.DataFrame
    """A column for each tag, the target included: the mean of its readings, less those flagged as faults."""
    observed: pd.DataFrame
    """The target's raw readings as `mean`, `lowest` and `highest`: what scores and limits are judged on.

    Only what is no measurement at all is left out: bad quality, an impossible value, an excluded period.
    """
    ahead: pd.DataFrame
    """Tags known in advance, on the same axis continued for a horizon past the last row.

    Often it has no columns. Its index still gives the times ahead, which across a clock change are not evenly spaced.
    """
    possible: tuple[float, float] = (float("-inf"), float("inf"))
    """The range that the target can physically take."""

    def until(self, time: pd.Timestamp) -> "Grid":
        """The grid as it stood at `time`."""
        return replace(self, values=self.values.loc[:time], observed=self.observed.loc[:time])

    def rows(self, start: int, end: int | None) -> "Grid":
        """Only these rows, by position."""
        return replace(self, values=self.values.iloc[start:end], observed=self.observed.iloc[start:end])
