"""Several tags on one regular, causal time axis: what every model and ranking is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from engine.domain.forecasts import Threshold
from engine.domain.measurements.tags import Tag


@dataclass(frozen=True)
class Counted:
    """What a limit has measured of the target, by the rules of its own verdicts."""

    rows: pd.DataFrame
    """For some of the grid's rows: the `total` of the readings that count, their `weight`, which is 1 for a whole row,
    and the `allowance` by which the limit is easier then."""
    shift: pd.Timedelta
    """A row belongs to the averaging period that holds its time plus this."""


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
    presumed: tuple[float, float] = (float("-inf"), float("inf"))
    """The range that its unit suggests, which its own readings may disprove."""
    revisions: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """For a tag in `ahead`, which holds the first values given: each row's `time`, new `value` and when it `arrived`.

    They are in order of arrival. Only a tag that was revised has an entry.
    """
    counted: Mapping[Threshold, Counted] = field(default_factory=dict)
    """What has been measured so far against each threshold that is averaged or eases in cold water."""

    def until(self, time: pd.Timestamp) -> "Grid":
        """Return the grid as it stood at `time`."""
        return replace(self, values=self.values.loc[:time], observed=self.observed.loc[:time])

    def with_latest_revisions(self) -> "Grid":
        """Return the grid for a live forecast, which also knows the revisions that arrived after the last row."""
        if not self.revisions:
            return self
        last, values, revisions = self.values.index[-1], self.values.copy(), {}
        for tag, revised in self.revisions.items():
            revisions[tag] = revised.assign(arrived=revised["arrived"].clip(upper=last))
            if len(newer := revised.loc[revised["time"] == last, "value"]):
                values.loc[last, tag] = newer.iloc[-1]
        return replace(self, values=values, revisions=revisions)

    def last_given(self, tag: str) -> pd.Series:
        """Return a known-ahead tag's values as they were last revised, on the whole of `ahead`'s axis."""
        given = self.ahead[tag].copy()
        if tag in self.revisions:
            revised = self.revisions[tag].drop_duplicates("time", keep="last")
            given.loc[revised["time"]] = revised["value"].to_numpy()
        return given

    def rows(self, start: int, end: int | None) -> "Grid":
        """Return the grid with only these rows, by position."""
        return replace(self, values=self.values.iloc[start:end], observed=self.observed.iloc[start:end])
