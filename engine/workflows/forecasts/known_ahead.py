"""The grid's values of a tag that is known in advance, such as a rain forecast, which may be revised."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from engine.cleaning.cadence import latest_cadence
from engine.cleaning.flags import exclusion_flags, flag_readings
from engine.cleaning.physical_ranges import physical_range
from engine.cleaning.resampling import step_means, step_revisions
from engine.cleaning.times import LOOKBACK
from engine.domain.measurements.flags import Flag
from engine.domain.measurements.readings import Quality, known_from
from engine.domain.measurements.tags import Tag
from engine.plant.readings import load_readings, load_revised
from engine.workflows.data.flagging import EXCLUSIONS, recent_readings
from engine.workflows.workspace import Workspace

LONGEST_DAY = pd.Timedelta(hours=25)
"""A reading with a date but no time becomes known at most this long after it, on the day that the clocks go back."""
_RESPACED = 1.5  # a judgement: spacings that differ by this factor are no accident of the clock


def given_ahead(
    workspace: Workspace, tag: Tag, readings: pd.DataFrame, edges: pd.DatetimeIndex, until: pd.Timestamp
) -> tuple[np.ndarray, pd.DataFrame]:
    """Return a known-ahead tag's step means as first given, and the revisions that had arrived by `until`."""
    start = edges[0] - tag.delay - LONGEST_DAY
    versions = load_revised(workspace.plant, tag, start - LOOKBACK, edges[-1])
    is_first = versions["arrived"].isna()
    if is_first.all():
        return step_means(readings, known_from(readings, tag), edges), pd.DataFrame()
    # The flags of today's readings would tell of later revisions.
    exclusions, flags = EXCLUSIONS.all(workspace.plant), np.zeros(len(versions), np.uint16)
    flags[is_first] = flag_readings(versions[is_first], tag, exclusions, warnings=False)
    revised = versions[~is_first]
    is_unsound = (revised["quality"] == Quality.BAD) | ~revised["value"].between(*physical_range(tag).possible)
    flags[~is_first] = np.where(is_unsound, Flag.IMPOSSIBLE, exclusion_flags(revised, tag, exclusions))
    versions = versions.assign(flags=flags)
    first, arrived = versions[is_first], versions[is_first | (versions["arrived"] <= until)]
    return step_means(first, known_from(first, tag), edges), step_revisions(arrived, known_from(arrived, tag), edges)


def as_known_at_each_row(first_given: np.ndarray, revised: pd.DataFrame, rows: pd.DatetimeIndex) -> np.ndarray:
    """Return each row's value as first given, or as revised if the revision had arrived by that row."""
    values = first_given[: len(rows)].copy()
    if len(revised):
        in_time = revised[revised["time"].between(revised["arrived"], rows[-1])].drop_duplicates("time", keep="last")
        values[rows.get_indexer(in_time["time"])] = in_time["value"]
    return values


def respaced_amounts(
    workspace: Workspace, tags: Iterable[Tag], origin: pd.Timestamp, end: pd.Timestamp
) -> Iterator[tuple[str, pd.Timedelta, pd.Timedelta]]:
    """Yield each rain tag whose readings are spaced differently after the origin, with that spacing and the earlier.

    Nothing says whether such values are totals for the new spacing or samples of the old, so they are not rescaled.
    """
    for tag in tags:
        if tag.known_ahead and tag.parameter == "rainfall" and "/" not in tag.unit and not tag.parts:
            parts = load_readings(workspace.plant, tag, origin, end), recent_readings(workspace, tag, origin)
            if min(map(len, parts)) > 1:
                coming, past = (pd.Timedelta(microseconds=latest_cadence(part).logged) for part in parts)
                if max(coming, past) > _RESPACED * min(coming, past):
                    yield tag.name, coming, past
