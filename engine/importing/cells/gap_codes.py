"""Judges numbers that loggers write for "no value", such as 9999 and -1, which an instrument can also truly read.

Only a code that cannot be a reading is left out. Any other is kept, with a quality that says how far to trust it.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from engine.domain.measurements.readings import Qualifier, Quality
from engine.domain.quantities.parameters import ValueTraits, value_traits
from engine.domain.vocabulary import resource

NO_READING = int(max(Quality)) + 1
"""The verdict, worse than any `Quality`, on a code that is left out."""

# These thresholds are judgements. A number this large is a float's maximum, such as 3.4E+38, and no measurement.
_HUGE = 1e30
# A code follows on from a reading within three of the series' mean steps, or within 1.5, so that -1 follows from 0.
_USUAL_STEPS = 3
_LEAST_REACH = 1.5
# A reading within this share of a code shows that the tag truly reaches that size.
_SAME_SIZE = 0.3
# A concentration this close to -1 or -2 suggests an analyser whose zero has drifted.
_DRIFT = 0.3
# A series this close to -1 or -2 could plausibly dip there.
_NEAR_ZERO = 5


@dataclass(frozen=True)
class _Neighbours:
    """Describes the ordinary readings beside each place where one code stands."""

    distance: np.ndarray
    """To the ordinary reading before or after it, whichever is nearer in value."""
    follows_on: np.ndarray
    """Whether it lies between those two, or an ordinary step from one of them."""


def may_be_gap_code(value: np.ndarray) -> np.ndarray:
    """Tell which numbers are among those that loggers use for a gap."""
    if not len(value) or (value.min() > -1 and value.max() < 999):
        return np.zeros(len(value), bool)
    return _is_among(value, "usual", "large", "small") | (np.abs(value) > _HUGE)


def judge_gap_codes(value: np.ndarray, qualifier: np.ndarray, parameter: str, unit: str) -> np.ndarray:
    """Return a `Quality`, or `NO_READING`, for each number of one series, which is in order of time."""
    verdicts = np.zeros(len(value), np.int8)
    is_code = may_be_gap_code(value)
    if not is_code.any():
        return verdicts
    traits, others = value_traits(parameter, unit), value[~is_code]
    at = np.flatnonzero(is_code)
    places = at - np.arange(len(at))  # among the others
    no_readings = [code for code in np.unique(value[at]) if _is_no_reading(code, others, traits)]
    is_exact, is_kept = qualifier[at] == Qualifier.EXACT, ~np.isin(value[at], no_readings)
    verdicts[at[is_exact & ~is_kept]] = NO_READING  # a result of ">9999" is no gap
    at, places = at[is_exact & is_kept], places[is_exact & is_kept]
    if not len(at):
        return verdicts
    neighbours = _neighbours(value[at], places, others)
    for code in np.unique(value[at]):
        here = value[at] == code
        own = _Neighbours(neighbours.distance[here], neighbours.follows_on[here])
        is_small = _is_among(code, "small")
        verdicts[at[here]] = _judge_small(own, others, traits) if is_small else _judge_large(code, own, others, traits)
    return verdicts


def _is_among(value: np.ndarray | float, *kinds: str) -> np.ndarray:
    """Compare in single precision, in which many loggers keep their numbers: 999999999 then becomes 1E+09."""
    with np.errstate(over="ignore"):
        return np.isin(np.asarray(value, np.float32), _codes(kinds))


@cache
def _codes(kinds: tuple[str, ...]) -> np.ndarray:
    return np.unique(np.array([code for kind in kinds for code in resource("gap_codes")[kind]], np.float32))


def _is_no_reading(code: float, others: np.ndarray, traits: ValueTraits) -> bool:
    if _is_among(code, "small"):
        return False
    if abs(code) > _HUGE or traits.bounded or (code < 0 and traits.signed is False):
        return True
    return bool(_is_among(code, "usual")) and not _has_similar_readings(code, others)


def _has_similar_readings(code: float, others: np.ndarray) -> bool:
    margin = _SAME_SIZE * abs(code)
    return bool(((others > code - margin) & (others < code + margin)).any())


def _neighbours(codes: np.ndarray, places: np.ndarray, others: np.ndarray) -> _Neighbours:
    if not len(others):
        return _Neighbours(np.full(len(codes), np.inf), np.zeros(len(codes), bool))
    before, after = others[np.maximum(places - 1, 0)], others[np.minimum(places, len(others) - 1)]
    distance = np.minimum(np.abs(codes - before), np.abs(codes - after))
    # A frost goes on from -1 to -2, so a code may be one further out than the nearest code of its unbroken run.
    starts = np.flatnonzero(np.diff(places, prepend=-1))
    nearest = np.repeat(np.minimum.reduceat(distance, starts), np.diff(starts, append=len(codes)))
    step = np.abs(np.diff(others)).mean() if len(others) > 1 else 0.0
    is_near = (nearest <= max(_USUAL_STEPS * step, _LEAST_REACH)) & (distance <= nearest + 1)
    return _Neighbours(distance, is_near | ((before - codes) * (after - codes) < 0))


def _judge_small(neighbours: _Neighbours, others: np.ndarray, traits: ValueTraits) -> np.ndarray | int:
    """Judge -1 or -2."""
    if traits.signed is False:  # though an analyser whose zero has drifted can get there
        return np.where(neighbours.distance <= _DRIFT, Quality.UNCERTAIN, Quality.BAD)
    if not len(others):
        return Quality.UNCERTAIN
    goes_negative = bool((others < 0).any())
    is_sure = neighbours.follows_on & (goes_negative or bool(traits.signed))
    is_plausible = neighbours.follows_on | (neighbours.distance <= _NEAR_ZERO) | goes_negative
    return np.select([is_sure, is_plausible], [Quality.GOOD, Quality.UNCERTAIN], Quality.BAD)


def _judge_large(code: float, neighbours: _Neighbours, others: np.ndarray, traits: ValueTraits) -> np.ndarray | int:
    """Judge a code such as 9999 or -99."""
    if not len(others):
        return Quality.UNCERTAIN if traits.large else Quality.BAD
    has_similar = _has_similar_readings(code, others)
    is_top_of_scale = len(neighbours.distance) > 1 and not (np.abs(others) > abs(code)).any()
    is_sure = neighbours.follows_on & has_similar & (not is_top_of_scale)
    return np.where(is_sure, Quality.GOOD, Quality.UNCERTAIN if has_similar else Quality.BAD)
