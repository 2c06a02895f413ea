"""Flags one tag's readings by its own history. Each flag depends only on that reading and earlier ones."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from engine.cleaning.cadence import held_values
from engine.cleaning.physical_ranges import physical_range
from engine.cleaning.rules.drop_outs import drop_outs, find_zero_runs
from engine.cleaning.rules.flat_lines import flat_lines
from engine.cleaning.rules.jumps import jumps
from engine.cleaning.times import microseconds
from engine.domain.measurements.flags import Exclusion, Flag
from engine.domain.measurements.readings import Qualifier, Quality
from engine.domain.measurements.tags import Tag

_ZEROS_A_HABIT = 3  # a judgement


def flag_readings(
    readings: pd.DataFrame, tag: Tag, exclusions: Iterable[Exclusion] = (), *, warnings: bool = True
) -> np.ndarray:
    """Return the `Flag` bits of each reading. Without `warnings`, the rules that cannot find a fault are skipped."""
    if readings.empty:
        return np.zeros(0, np.uint16)
    times, values, physical = microseconds(readings["time"]), readings["value"].to_numpy(), physical_range(tag)
    exact = readings["qualifier"].to_numpy() == Qualifier.EXACT
    held, jitter = held_values(times, values)

    flags = flat_lines(times, values, jitter, physical) * exact
    if warnings:
        flags |= jumps(times, values, held) | drop_outs(times, find_zero_runs(readings, tag), tag)
    quality = readings["quality"].to_numpy()
    for flag, where in (
        (Flag.HELD, held),
        (Flag.IMPOSSIBLE, are_impossible(values, exact, tag)),
        (Flag.NO_DETECTION_LIMIT, (values == 0) & (readings["qualifier"].to_numpy() == Qualifier.BELOW)),
        (Flag.BAD_QUALITY, quality == Quality.BAD),
        (Flag.UNCERTAIN, quality == Quality.UNCERTAIN),
    ):
        flags[where] |= np.uint16(flag)
    return flags | exclusion_flags(readings, tag, exclusions)


def are_impossible(values: np.ndarray, exact: np.ndarray, tag: Tag) -> np.ndarray:
    """Tell which values the tag's parameter cannot take."""
    physical = physical_range(tag)
    lowest, highest = physical.possible
    return (values < lowest - physical.offset) | (values > highest) | ((values == 0) & exact & physical.never_zero)


def exclusion_flags(readings: pd.DataFrame, tag: Tag, exclusions: Iterable[Exclusion]) -> np.ndarray:
    flags, times = np.zeros(len(readings), np.uint16), readings["time"]
    for exclusion in exclusions:
        if exclusion.applies_to(tag):
            flags[times.searchsorted(exclusion.start) : times.searchsorted(exclusion.end, "right")] = Flag.EXCLUDED
    return flags


def believe_samples(values: np.ndarray, flags: np.ndarray, is_sample: np.ndarray) -> np.ndarray:
    """Clear the flags that suit an instrument but not a laboratory.

    One that often reports zero may do so again, and its lowest result may be its detection limit.
    """
    flags = flags.copy()
    falls_to_zero = np.cumsum(np.diff(values == 0, prepend=False) & (values == 0))
    flags[is_sample & (falls_to_zero > _ZEROS_A_HABIT)] &= ~np.uint16(Flag.DROP_OUT)
    is_lowest = values == np.minimum.accumulate(np.where(values > 0, values, np.inf))
    flags[is_sample & is_lowest] &= ~np.uint16(Flag.STILL)
    return flags


def usable_values(readings: pd.DataFrame) -> np.ndarray:
    """Return the values as models take them: a result below the detection limit counts as half that limit."""
    values = readings["value"].to_numpy()
    below = readings["qualifier"].to_numpy() == Qualifier.BELOW
    return np.where(below, values / 2, values) if below.any() else values


def value_bounds(readings: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return the values with non-detects as zero, and with them at their limit. A derived tag brings its own bounds."""
    if "at_least" in readings:
        return readings["at_least"].to_numpy(), readings["at_most"].to_numpy()
    values = readings["value"].to_numpy()
    return np.where(readings["qualifier"].to_numpy() == Qualifier.BELOW, np.minimum(values, 0), values), values


def has_flag(flags: np.ndarray | pd.Series, wanted: Flag) -> np.ndarray:
    """Tell which readings have any of the wanted flags."""
    return (np.asarray(flags) & np.uint16(wanted)) != 0
