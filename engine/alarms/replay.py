"""How well forecasts would have warned of the breaches that followed, beside a plain pre-alarm on the reading."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd

from engine.alarms.episodes import deadband_for
from engine.alarms.warnings import is_warning
from engine.domain.watching.alarms import Condition
from engine.domain.watching.limits import Limit, outward

_PRE_ALARMS_TRIED = 200  # quantiles of the readings; a judgement, fine enough to match any count of warnings


class WarningRule(StrEnum):
    FORECAST = "forecast"
    PRE_ALARM = "pre-alarm"


@dataclass(frozen=True)
class Breach:
    """A breach as a forecaster meets it, by the times at which its readings became known."""

    warnable_from: pd.Timestamp
    """The first origin whose warning is about this breach."""
    known: pd.Timestamp
    """From here on it is too late to warn."""
    stands_until: pd.Timestamp | None
    """Nothing is warned of from `known` to here. None if it still stands."""


@dataclass(frozen=True)
class ReplayScore:
    rule: WarningRule
    setting: float
    """A forecast's warning probability, or a pre-alarm's threshold in the tag's unit."""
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
    """Past forecasts and readings beside past breaches. Scoring them at any warning probability is quick."""

    limit: Limit
    probabilities: pd.Series
    """Of a breach within the horizon, by the origin of each forecast."""
    readings: pd.Series
    """At the same origins, the latest step's reading that came nearest to the limit."""
    horizon: pd.Timedelta
    breaches: Sequence[Breach]

    def score(self, warn_probability: float) -> ReplayScore:
        """Score the warnings that the forecasts would have raised at this probability."""
        raises, upholds = (
            np.array([is_warning(each, warn_probability, already) for each in self.probabilities])
            for already in (False, True)
        )
        return self._score(WarningRule.FORECAST, warn_probability, raises, upholds)

    def pre_alarm_like(self, forecast: ReplayScore) -> ReplayScore:
        """Score the pre-alarm whose count of warnings is nearest to the forecast's; of several, the best."""
        return min(
            self._pre_alarms,
            key=lambda each: (abs(each.warnings - forecast.warnings), each.missed, each.false_warnings),
        )

    @cached_property
    def _pre_alarms(self) -> list[ReplayScore]:
        """Score thresholds from the highest reading inwards, as far as the one that warns most often.

        Further in, warnings become fewer only because they never end.
        """
        sign = outward(self.limit.side)
        badness = sign * self.readings.to_numpy()
        levels = np.append(badness[~np.isnan(badness)], sign * self.limit.value)
        levels = np.unique(np.quantile(levels, np.linspace(0, 1, _PRE_ALARMS_TRIED), method="nearest"))[::-1]
        deadband = deadband_for(self.limit)
        scores = []
        for level in levels.tolist():
            # It sounds on the way towards the limit, and not again on the way back from a breach.
            is_on = _latched(badness > level, badness > level - deadband)
            scores.append(self._score(WarningRule.PRE_ALARM, sign * level, _onsets(is_on), is_on))
        return scores[: int(np.argmax([each.warnings for each in scores])) + 1]

    def _score(self, rule: WarningRule, setting: float, raises: np.ndarray, upholds: np.ndarray) -> ReplayScore:
        """Score a rule, given the origins at which it raises a warning and those at which it keeps one standing.

        A warning is true if it stood in time for a breach. Lead time runs from the first origin at which it did.
        """
        standing = _latched(raises & ~self._in_breach, upholds & ~self._in_breach)
        numbers = np.cumsum(_onsets(standing))
        leads, came_true = [], set()
        for first, late, known in self._chances:
            if len(in_time := np.flatnonzero(standing[first:late]) + first):
                came_true.update(numbers[in_time].tolist())
                leads.append(known - self._origins[in_time[0]])
        warnings, lead = int(numbers[-1]), pd.Series(leads).median() if leads else None
        missed = len(self._chances) - len(leads)
        return ReplayScore(rule, setting, len(leads), missed, warnings, warnings - len(came_true), lead)

    @cached_property
    def _origins(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.probabilities.index)

    @cached_property
    def _chances(self) -> list[tuple[int, int, pd.Timestamp]]:
        """For each breach in the replay: the first origin that could warn of it, the first too late, and its time."""
        origins = self._origins
        return [
            (origins.searchsorted(breach.warnable_from), origins.searchsorted(breach.known), breach.known)
            for breach in self.breaches
            if origins[0] < breach.known <= origins[-1] + self.horizon
        ]

    @cached_property
    def _in_breach(self) -> np.ndarray:
        origins, stands = self._origins, np.zeros(len(self._origins), bool)
        for breach in self.breaches:
            end = None if breach.stands_until is None else origins.searchsorted(breach.stands_until)
            stands[origins.searchsorted(breach.known) : end] = True
        return stands


def breaches_as_met(
    found: Sequence[Condition], readings: pd.DataFrame, limit: Limit, horizon: pd.Timedelta
) -> list[Breach]:
    """Say when each breach could have been warned of. `readings` has `time`, `date_only` and when each was `known`."""
    return (
        _periods_as_met(found, readings, limit, horizon) if limit.averaging else _runs_as_met(found, readings, horizon)
    )


def _runs_as_met(found: Sequence[Condition], readings: pd.DataFrame, horizon: pd.Timedelta) -> list[Breach]:
    """Count a run of results in breach once, since no warning is given while one stands."""

    def known(time: pd.Timestamp) -> pd.Timestamp:
        return readings["known"].iloc[min(readings["time"].searchsorted(time), len(readings) - 1)]

    runs: list[Breach] = []
    for condition in found:
        begins, ends = known(condition.started), condition.ended and known(condition.ended)
        cleared = runs[-1].stands_until if runs else begins - horizon
        if cleared is None or begins <= cleared:
            runs[-1] = Breach(runs[-1].warnable_from, runs[-1].known, ends)
        else:
            runs.append(Breach(max(begins - horizon, cleared), begins, ends))
    return runs


def _periods_as_met(
    found: Sequence[Condition], readings: pd.DataFrame, limit: Limit, horizon: pd.Timedelta
) -> list[Breach]:
    """Count each period by itself. It can be warned of until its last reading is known, whatever else stands."""
    assert isinstance(limit.averaging, pd.Timedelta)
    # A dated result belongs to the permit day that starts on its date.
    times = readings["time"].mask(readings["date_only"], readings["time"] + limit.day_starts).dt.tz_localize(None)
    breaches = []
    for condition in found:
        start = condition.started.tz_localize(None)
        known = readings["known"].iloc[slice(*times.searchsorted([start, start + limit.averaging]))]
        if len(known):
            breaches.append(Breach(min(known.min(), known.max() - horizon), known.max(), known.max()))
    return breaches


def _latched(sets: np.ndarray, holds: np.ndarray) -> np.ndarray:
    """Return the state of a switch that comes on with `sets` and stays on while it `holds`."""
    rows = np.arange(len(sets))
    return np.maximum.accumulate(np.where(sets, rows, -1)) > np.maximum.accumulate(np.where(holds, -1, rows))


def _onsets(is_on: np.ndarray) -> np.ndarray:
    return is_on & ~np.append(False, is_on[:-1])
