"""Derives a tag's readings as the sum of others, such as TN = TKN + nitrate + nitrite."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.cleaning.flags import has_flag, usable_values
from engine.cleaning.times import HOUR, microseconds
from engine.domain.flags import FAULTS, FROZEN, Flag
from engine.domain.quantities.species import element_of
from engine.domain.quantities.tag_units import FullUnit, stated_unit, unit_of
from engine.domain.readings import Qualifier, make_readings
from engine.domain.tags import Tag

_SAME_SAMPLE = HOUR  # a judgement: parts read closer together than this describe the same water


def sum_readings(parts: Sequence[tuple[Tag, pd.DataFrame]], whole: Tag) -> pd.DataFrame:
    """Make a flagged reading whenever a part is read and every other part was read within the hour before.

    The sum carries its parts' flags. It is below the detection limit only if all of them are, and `at_most` is its
    value with every such part at its limit. Beside a part that has only dates, the others count by their daily means.
    """
    if any(readings["date_only"].any() for _, readings in parts):
        dates = pd.concat([readings["time"][readings["date_only"]] for _, readings in parts]).dt.normalize()
        parts = [(tag, _by_date(readings, dates)) for tag, readings in parts]
    times = pd.DatetimeIndex(pd.concat([readings["time"] for _, readings in parts])).unique().sort_values()
    latest = [_latest_rows(readings, times) for _, readings in parts]
    complete = np.all([rows >= 0 for rows in latest], axis=0)
    taken = [(tag, readings.iloc[rows[complete]]) for (tag, readings), rows in zip(parts, latest, strict=True)]

    def stacked(column: str) -> np.ndarray:
        return np.array([readings[column].to_numpy() for _, readings in taken])

    below = (stacked("qualifier") == Qualifier.BELOW).all(axis=0)
    above = (stacked("qualifier") == Qualifier.ABOVE).any(axis=0)
    tags = [tag for tag, _ in parts]
    total = np.sum([part_in_sum(usable_values(rows), tag, whole, tags) for tag, rows in taken], axis=0)
    at_most = np.sum([part_in_sum(rows["value"].to_numpy(), tag, whole, tags) for tag, rows in taken], axis=0)
    flags, held = stacked("flags"), np.uint16(Flag.HELD)
    return make_readings(
        times[complete],
        np.round(np.where(below, 2 * total, total), 12),  # so that 0.1 + 1.1 + 0.3 complies with a limit of 1.5
        np.select([below, above], [Qualifier.BELOW, Qualifier.ABOVE], Qualifier.EXACT),
        stacked("quality").max(axis=0),
        stacked("date_only").any(axis=0),
    ).assign(
        flags=np.bitwise_or.reduce(flags) & ~held | np.bitwise_and.reduce(flags) & held, at_most=np.round(at_most, 12)
    )


def unit_of_sum(whole: Tag, parts: Sequence[Tag]) -> FullUnit:
    """Return what the parts are added as: what the sum states, else the species that all share, else their element."""
    stated, species = stated_unit(whole), {unit_of(part).species for part in parts} - {""}
    if stated.species:
        return stated
    shared = species if len(species) == 1 else {element_of(each) for each in species}
    return replace(stated, species=min(shared) if len(shared) == 1 else "")


def part_in_sum(values: np.ndarray, part: Tag, whole: Tag, parts: Sequence[Tag]) -> np.ndarray:
    """Convert one part's values to what they add to the sum."""
    unit, wanted = unit_of(part), unit_of_sum(whole, parts)
    return unit.convert(values, wanted) if unit.converts_to(wanted) else values


def _by_date(readings: pd.DataFrame, dates: pd.Series) -> pd.DataFrame:
    """Replace the timed readings of these dates by one dated result each, the mean of those that are no fault."""
    days = readings["time"].dt.normalize()
    replaced = ~readings["date_only"] & days.isin(dates)
    sound = readings[replaced & ~has_flag(readings["flags"], FAULTS | FROZEN) & ~days.isin(days[readings["date_only"]])]
    by_day = pd.Series(usable_values(sound), sound.index).groupby(days).mean()
    is_open_ended = (sound["qualifier"] == Qualifier.ABOVE).groupby(days).any()
    means = make_readings(by_day.index, by_day, is_open_ended, date_only=True).assign(flags=np.uint16(0))
    return pd.concat([readings[~replaced], *([means] if len(means) else [])]).sort_values("time", ignore_index=True)


def _latest_rows(readings: pd.DataFrame, times: pd.DatetimeIndex) -> np.ndarray:
    own, wanted = microseconds(readings["time"]), microseconds(times)
    rows = np.searchsorted(own, wanted, "right") - 1
    return np.where(rows >= np.searchsorted(own, wanted - _SAME_SAMPLE, "right"), rows, -1)
