"""Notices a file that has a stored tag's heading and other dates, but may be from another place."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from engine.cleaning.times import microseconds
from engine.domain.display.numbers import format_number
from engine.domain.errors import Question
from engine.domain.imports import Coverage
from engine.domain.language import tr
from engine.domain.measurements.readings import Quality
from engine.domain.quantities.parameters import value_traits
from engine.importing.tags.changes import CHANGED, SAME_PLACE, SEPARATE, Arrival, Provenance
from engine.plant.file import PlantFile
from engine.plant.imports import load_coverage
from engine.plant.readings import load_readings

# These are judgements, made so that an event at the plant is stored and sounds its alarm. Each side needs this many
# readings, and their usual values must differ by this factor, or by the larger one if only one tag shows it.
_FEWEST_READINGS = 5
_FACTOR, _FACTOR_ALONE = 2, 3
# Readings that reach to within this time of the present are never held back, and nor is a file that starts as soon
# after the stored readings end, unless it keeps to its level for longer than an upset does.
_SOON = pd.Timedelta(days=2)
_LONGEST_UPSET = pd.Timedelta(days=7)
# The nearest week settles nearly every file. Only one that differs from it is compared with the nearest year.
_COMPARED_WITH = (pd.Timedelta(days=7), pd.Timedelta(days=366))
_TAGS_COMPARED = 9
# Readings between stored ones show another place if about as many of each stay this share of their level apart.
_FEWEST_BETWEEN, _MOST_UNEVEN, _SHARE_APART = 8, 4, 0.1


def ask_about_place(plant: PlantFile, arrivals: Sequence[Arrival], provenance: Provenance) -> Question | None:
    """Return a question if the file's tags lie apart from their stored readings."""
    known = [arrival for arrival in arrivals if arrival.tag.id]
    shares_times = any(arrival.comparison and not arrival.comparison.is_new.all() for arrival in known)
    if not known or shares_times:
        return None
    apart = _apart_meanwhile(plant, known) or ([] if provenance.same_feed else _apart_at_other_times(plant, known))
    if not apart:
        return None
    arrival, usual = apart[0]
    text = tr(
        "Its {tag} is about {level}, where the stored readings are about {usual}, and it shares no time with them. "
        "Is it from the same place, or from another, with tags of its own?",
        tag=arrival.tag.label,
        level=format_number(float(np.median(_sound_values(arrival.readings)))),
        usual=format_number(usual),
    )
    return Question(CHANGED, text, (SAME_PLACE, SEPARATE))


def ask_about_rivals(arrivals: Sequence[Arrival], rivals: Mapping[int, str]) -> tuple[list[Arrival], Question | None]:
    """Pick the arrivals whose tag another live source brings, and ask about them. `rivals` names it, by tag id.

    Two servers seldom share a time, so nothing else would show that their "TN" is of two places. One that repeats the
    stored readings is plainly of the same.
    """
    contested = [one for one in arrivals if one.tag.id in rivals]
    compared = [one.comparison for one in contested if one.comparison]
    if not contested or sum(each.is_repeat.sum() - each.is_changed.sum() for each in compared) > 0:
        return [], None
    text = tr(
        "{tag} already comes from {source}. Is this source's from the same place, or from another, with tags of "
        "its own?",
        tag=contested[0].tag.label,
        source=rivals[contested[0].tag.id],
    )
    return contested, Question(CHANGED, text, (SAME_PLACE, SEPARATE))


def _apart_meanwhile(plant: PlantFile, known: Sequence[Arrival]) -> list[tuple[Arrival, float]]:
    """List the tags, with their stored level, that run beside their stored readings, as a second logger's would.

    That is no upset, however recent it is, since one place cannot have both levels at once.
    """
    compared, apart = [one for one in known if one.comparison and not one.tag.known_ahead][:_TAGS_COMPARED], []
    for one in compared:
        times = one.readings["time"]
        stored = load_readings(plant, one.tag, max(times.iloc[0], times.iloc[-1] - _LONGEST_UPSET), times.iloc[-1])
        own = one.readings[times.between(stored["time"].min(), stored["time"].max())] if len(stored) else stored
        fewer, more = sorted((len(own), len(stored)))
        if fewer < _FEWEST_BETWEEN or more > _MOST_UNEVEN * fewer:  # such as a laboratory's beside an analyser's
            continue
        meanwhile = np.interp(microseconds(own["time"]), microseconds(stored["time"]), stored["value"])
        usual, (low, high) = float(np.median(meanwhile)), np.quantile(own["value"] - meanwhile, (0.1, 0.9))
        if max(low, -high) > _SHARE_APART * abs(usual):
            apart.append((one, usual))
    return apart


def _apart_at_other_times(plant: PlantFile, known: Sequence[Arrival]) -> list[tuple[Arrival, float]]:
    """List the tags that lie wholly outside the levels that they have had, with their usual one, if most of them do."""
    if max(arrival.readings["time"].iloc[-1] for arrival in known) > plant.clock.now() - _SOON:
        return []
    coverage = load_coverage(plant, [arrival.tag for arrival in known])
    telling = [one for one in known if one.tag.id in coverage and _can_tell(one, coverage[one.tag.id])][:_TAGS_COMPARED]
    factor = _FACTOR if len(telling) > 1 else _FACTOR_ALONE
    apart = [(one, usual) for one in telling if (usual := _level_if_apart(plant, one, coverage[one.tag.id], factor))]
    return apart if 2 * len(apart) >= len(telling) else []


def _can_tell(arrival: Arrival, stored: Coverage) -> bool:
    """Tell whether a tag's level could show another place. Temperatures and flows change as much with the season."""
    tag, time = arrival.tag, arrival.readings["time"]
    if tag.known_ahead or value_traits(tag.parameter).signed or tag.parameter == "pH":
        return False
    may_be_upset = abs(time.iloc[0] - stored.latest) <= _SOON and time.iloc[-1] - time.iloc[0] < _LONGEST_UPSET
    return min(len(time), stored.count) >= _FEWEST_READINGS and not may_be_upset


def _level_if_apart(plant: PlantFile, arrival: Arrival, stored: Coverage, factor: float) -> float:
    """Return the stored readings' usual value if the file's are far from them, and otherwise 0."""
    nearest = min(max(arrival.readings["time"].iloc[0], stored.earliest), stored.latest)
    arriving, usual = _sound_values(arrival.readings), 0.0
    for reach in _COMPARED_WITH:
        values = _sound_values(load_readings(plant, arrival.tag, nearest - reach, nearest + reach))
        is_enough = min(len(values), len(arriving)) >= _FEWEST_READINGS
        if is_enough and not _are_apart(arriving, values, factor):
            return 0.0
        usual = float(np.median(values)) if is_enough else 0.0
    return usual


def _are_apart(one: np.ndarray, other: np.ndarray, factor: float) -> bool:
    low, high = sorted((one, other), key=lambda values: float(np.median(values)))
    return bool(0 < factor * np.median(low) <= np.median(high) and np.quantile(low, 0.95) < np.quantile(high, 0.05))


def _sound_values(readings: pd.DataFrame) -> np.ndarray:
    return readings["value"].to_numpy()[readings["quality"].to_numpy() != Quality.BAD]
