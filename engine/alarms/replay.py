"""How well forecasts would have warned of the breaches that followed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.alarms.warnings import is_warning
from engine.domain.alarms import Condition


@dataclass(frozen=True)
class ReplayScore:
    warn_probability: float
    warned: int
    missed: int
    warnings: int
    false_warnings: int
    median_lead: pd.Timedelta | None

    @property
    def breaches(self) -> int:
        return self.warned + self.missed


@dataclass(frozen=True)
class Replay:
    """Past forecasts beside past breaches; scoring them at any warning probability is quick."""

    probabilities: pd.Series
    """Of a breach within the horizon, by the origin of each forecast."""
    horizon: pd.Timedelta
    breaches: Sequence[Condition]

    def score(self, warn_probability: float) -> ReplayScore:
        """A warning is true if a breach begins within the horizon of a forecast that upheld it.

        As in live use, nothing is warned of while a breach stands. Lead time runs from when the warning was raised,
        and counts for at most the horizon.
        """
        origins = pd.DatetimeIndex(self.probabilities.index)
        begins = [breach.started for breach in self.breaches if origins[0] < breach.started]
        begins = [time for time in begins if time <= origins[-1] + self.horizon]
        warning_of = self._warnings(origins, warn_probability)
        leads, came_true = [], set()
        for begin in begins:
            within = slice(*origins.searchsorted([begin - self.horizon, begin]))
            upheld = np.flatnonzero(warning_of[within] >= 0) + within.start
            upheld = upheld[origins[upheld] >= self._last_end_before(begin, origins[0])]
            if len(upheld):
                came_true.update(warning_of[upheld])
                leads.append(begin - origins[upheld[0]])
        warnings = int(warning_of.max(initial=-1)) + 1
        lead = pd.Series(leads).median() if leads else None
        return ReplayScore(
            warn_probability, len(leads), len(begins) - len(leads), warnings, warnings - len(came_true), lead
        )

    def _warnings(self, origins: pd.DatetimeIndex, warn_probability: float) -> np.ndarray:
        """For each origin, the number of the warning that stands then, or -1."""
        in_breach = np.zeros(len(origins), bool)
        for breach in self.breaches:
            in_breach[
                origins.searchsorted(breach.started) : origins.searchsorted(breach.ended) if breach.ended else None
            ] = True
        numbers, count, standing = np.full(len(origins), -1), 0, False
        for index, probability in enumerate(self.probabilities):
            was, standing = standing, not in_breach[index] and is_warning(probability, warn_probability, standing)
            count += standing and not was
            numbers[index] = count - 1 if standing else -1
        return numbers

    def _last_end_before(self, time: pd.Timestamp, earliest: pd.Timestamp) -> pd.Timestamp:
        """A warning of one breach earns nothing for the next."""
        return max((each.ended for each in self.breaches if each.ended and each.ended <= time), default=earliest)
