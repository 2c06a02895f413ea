"""The samples that give a derived tag no value, for want of a flow or of another part.

Leaving one out must never help a period to comply.
"""

from collections.abc import Sequence

import pandas as pd

from engine.cleaning.derived.means import day_bounds, days_of
from engine.cleaning.derived.pairing import SAME_SAMPLE
from engine.cleaning.flags import exclusion_flags, has_flag
from engine.domain.measurements.flags import FAULTS, FROZEN, Exclusion, Flag
from engine.domain.measurements.tags import Tag


def sets_the_pace(interval: pd.Timedelta, slowest: pd.Timedelta) -> bool:
    """Tell whether each sample of a part calls for a sum. One that is taken twice as often as another does not."""
    return 2 * interval > slowest


def unpaired_samples(
    part: pd.DataFrame,
    derived: pd.DataFrame,
    start: pd.Timestamp | None,
    others_until: pd.Timestamp | None,
    day_starts: pd.Timedelta,
    *,
    is_load: bool,
) -> pd.DataFrame:
    """Pick the samples whose day has no derived value, or only one from a failed meter. Both tables begin at `start`.

    Each has only its day's date. It `is_missed` once the other parts have gone on without it, and until then it waits.
    """
    samples = part[part["is_sample"] & ~has_flag(part["doubt"], Flag.EXCLUDED)]
    samples = samples.assign(time=days_of(samples, day_starts), date_only=True)
    if len(samples):
        # To exclude one part of a sum is to exclude the bottle, but a load's sample outlives its flow.
        has_failed = has_flag(derived["doubt"], FAULTS | FROZEN if is_load else (FAULTS | FROZEN) & ~Flag.EXCLUDED)
        given, working = (_days_served(each, day_starts, is_load) for each in (derived, derived[~has_failed]))
        # A doubtful sample makes its own derived value doubtful, which says nothing of the other parts.
        is_paired = samples["time"].isin(working) | (
            samples["time"].isin(given) & has_flag(samples["doubt"], ~Flag.NO_DETECTION_LIMIT)
        )
        samples = samples[~is_paired & (start is None or samples["time"] >= start)]
    ends = day_bounds(pd.DatetimeIndex(samples["time"]), day_starts)[1]
    return samples.assign(is_missed=others_until is not None and ends <= others_until, lacks_flow=is_load)


def not_excluded(samples: pd.DataFrame, derived: Tag, exclusions: Sequence[Exclusion]) -> pd.DataFrame:
    """Drop the samples of the days that someone has excluded from the derived tag itself."""
    return samples[exclusion_flags(samples, derived, exclusions) == 0]


def _days_served(derived: pd.DataFrame, day_starts: pd.Timedelta, is_load: bool) -> pd.DatetimeIndex:
    """List the days whose samples these values rest on. A sum has the time of its last part, which may be the next."""
    days, timed = days_of(derived, day_starts), derived.loc[~derived["date_only"], ["time", "date_only"]]
    if is_load:
        return days
    return days.append(
        days_of(timed.assign(time=timed["time"] - pd.Timedelta(microseconds=SAME_SAMPLE - 1)), day_starts)
    )
