"""Decides which readings of a derived tag's parts describe the same water.

Each function returns one frame for each part, all of one length. The first holds the derived readings' times.
A day runs from `day_starts`, as a permit's does.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.cleaning.derived.means import NUMBERS, daily_means, days_of, means_between
from engine.cleaning.flags import believe_samples, usable_values, value_bounds
from engine.cleaning.spacing import find_samples, spacing_of, with_samples_marked
from engine.cleaning.times import HOUR, microseconds
from engine.domain.measurements.flags import JUMPS, Flag
from engine.domain.measurements.readings import Qualifier, stated_times

SAME_SAMPLE = HOUR  # a judgement: parts read closer together than this describe the same water
_RECENT_GAPS = 20  # a judgement: the shortest of so many shows how often a historian looks for a change
_COLUMNS = ["time", "value", "at_least", "at_most", "open_ended", "flags", "quality", "date_only", "is_sample"]


def as_part(readings: pd.DataFrame, typed_in: pd.DatetimeIndex, *, is_carried: bool) -> pd.DataFrame:
    """Prepare a tag's flagged readings for pairing: with bounds in place of qualifiers, and the samples marked.

    A sample that a control system holds until the next counts once if it `is_carried` by a load's flow. Elsewhere it
    stays held, since the other parts may be entered hours later.
    """
    if is_carried:
        readings = with_samples_marked(readings, typed_in)
        is_sample = readings["is_sample"].to_numpy()
    else:
        known_samples = readings["date_only"].to_numpy() | readings["time"].isin(typed_in).to_numpy()
        is_sample = find_samples(microseconds(readings["time"]), known_samples)
    at_least, at_most = value_bounds(readings)
    return readings.assign(
        flags=believe_samples(readings["value"].to_numpy(), readings["flags"].to_numpy(np.uint16), is_sample),
        value=usable_values(readings),
        at_least=at_least,
        at_most=at_most,
        open_ended=readings["qualifier"] == Qualifier.ABOVE,
        is_sample=is_sample,
    )


def pair_by_time(parts: Sequence[pd.DataFrame], day_starts: pd.Timedelta) -> list[pd.DataFrame]:
    """Pair the parts whenever one is read and every other was read within the hour before, or is at rest.

    On a day for which one has a result with no time, the others count by their daily means. A sample is paired with
    an online signal only once, so that the result is a sample too.
    """
    dated = pd.concat([part[part["date_only"]] for part in parts])
    if len(dated):
        parts = [_by_date(part, days_of(dated, day_starts).unique().sort_values(), day_starts) for part in parts]
    times = pd.DatetimeIndex(pd.concat([part["time"] for part in parts])).unique().sort_values()
    parts = [_with_rests_filled(_with_spacing(part), times, SAME_SAMPLE) for part in parts]
    latest = [_latest_rows(part, times) for part in parts]
    complete = np.all([rows >= 0 for rows in latest], axis=0)
    complete[complete] = _is_news([rows[complete] for rows in latest], parts)
    return [part.iloc[rows[complete]].assign(time=times[complete]) for part, rows in zip(parts, latest, strict=True)]


def pair_with_flow(concentration: pd.DataFrame, flow: pd.DataFrame, day_starts: pd.Timedelta) -> list[pd.DataFrame]:
    """Give each reading of a concentration the flow that carried it.

    A sample takes its day's flow, as permits prescribe, unless the flow was noted with it. An online reading takes the
    mean flow since the one before. Where the flow is only known by the day, it gives way to its own daily mean.
    """
    flow = flow.assign(**{name: flow[name].clip(lower=0) for name in NUMBERS})  # no reading takes a discharge back
    concentration, flow = _with_spacing(concentration), _with_spacing(flow)
    samples, online = concentration[concentration["is_sample"]], concentration[~concentration["is_sample"]]
    metered, noted = flow[~flow["is_sample"]], flow[flow["is_sample"] & ~flow["date_only"]]
    noted_rows = np.where(samples["date_only"], -1, _latest_rows(noted, pd.DatetimeIndex(samples["time"])))
    sampled_days = days_of(flow[flow["is_sample"]], day_starts).unique().sort_values()
    unmetered = sampled_days.difference(days_of(metered, day_starts)) if len(sampled_days) else sampled_days
    by_day = _higher_by_day(samples[noted_rows < 0], daily_means(online, unmetered, day_starts), day_starts)
    pairs = [
        (samples[noted_rows >= 0], noted.iloc[noted_rows[noted_rows >= 0]]),
        _with_daily_flow(by_day, flow, day_starts),
        _with_mean_flow(online, metered),
    ]
    carried, flows = (pd.concat([pair[side][_COLUMNS] for pair in pairs], ignore_index=True) for side in (0, 1))
    stated = stated_times(carried["time"]).sort_values(kind="stable")
    times = stated + stated.groupby(stated).cumcount().to_numpy().astype("timedelta64[us]")
    return [carried.loc[times.index].assign(time=times), flows.loc[times.index]]


def _is_news(latest: Sequence[np.ndarray], parts: Sequence[pd.DataFrame]) -> np.ndarray:
    """Mark the pairings that hold no sample, or one that the pairing before did not."""
    samples = np.array(
        [np.where(part["is_sample"].to_numpy()[rows], rows, -1) for part, rows in zip(parts, latest, strict=True)]
    )
    return (samples < 0).all(axis=0) | (np.diff(samples, prepend=-1) != 0).any(axis=0)


def _higher_by_day(samples: pd.DataFrame, means: pd.DataFrame, day_starts: pd.Timedelta) -> pd.DataFrame:
    """Join samples and an analyser's daily means. Where a day has both, the higher stands."""
    highest = samples["value"].groupby(days_of(samples, day_starts)).max().reindex(means["time"]).to_numpy()
    means = means[~(means["value"].to_numpy() <= highest)]
    return pd.concat([samples[~days_of(samples, day_starts).isin(means["time"])], means])


def _with_daily_flow(
    samples: pd.DataFrame, flow: pd.DataFrame, day_starts: pd.Timedelta
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Pair samples with their days' flows. Each loses its time, since its load is not known until the day is over."""
    days = days_of(samples, day_starts)
    means = daily_means(flow, days.unique(), day_starts)
    rows = pd.DatetimeIndex(means["time"]).get_indexer(days)
    return samples.assign(time=days, date_only=True)[rows >= 0], means.iloc[rows[rows >= 0]]


def _with_mean_flow(online: pd.DataFrame, metered: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    if metered.empty:
        return online.iloc[:0], metered
    online, metered = _at_the_pace_of(online, metered), _with_last_at_rest(metered)
    times = microseconds(online["time"])
    latest = metered.iloc[np.maximum(np.searchsorted(microseconds(metered["time"]), times, "right") - 1, 0)]
    begins, lasts = latest["stands_from"].to_numpy(), latest["stands_for"].to_numpy()
    # The span ends with the latest flow reading's own step, so that two tags that are logged together pair exactly.
    ends = np.minimum(np.maximum(begins + latest["step"].to_numpy(), times + 1), begins + lasts)
    means = means_between(metered, ends - online["step"].to_numpy(), ends)
    means["flags"] |= latest["flags"].to_numpy() & np.uint16(JUMPS | Flag.HELD)
    stands = (begins <= times) & (times < begins + lasts) & means["value"].notna().to_numpy()
    return online[stands], means.assign(time=online["time"].array, date_only=False, is_sample=False)[stands]


def _at_the_pace_of(online: pd.DataFrame, metered: pd.DataFrame) -> pd.DataFrame:
    """Repeat a concentration that is at rest for each reading of the flow, or a storm meanwhile would be lost."""
    if not online["longest_rest"].any():
        return online
    gaps = pd.Series(np.diff(microseconds(online["time"]), prepend=np.nan))
    scan = gaps.rolling(_RECENT_GAPS, min_periods=1).min().fillna(SAME_SAMPLE).to_numpy()
    filled = _with_rests_filled(online, pd.DatetimeIndex(metered["time"]), 1.5 * scan)  # with room for a late scan
    return filled.assign(step=np.minimum(filled["step"], np.diff(microseconds(filled["time"]), prepend=0)))


def _with_last_at_rest(metered: pd.DataFrame) -> pd.DataFrame:
    """Let the last reading stand as the earlier ones did, where only changes are logged."""
    stands_for = metered["stands_for"].to_numpy(copy=True)
    stands_for[-1] = max(stands_for[-1], metered["longest_rest"].iloc[-1])
    return metered.assign(stands_for=stands_for)


def _with_rests_filled(part: pd.DataFrame, times: pd.DatetimeIndex, after: np.ndarray | int) -> pd.DataFrame:
    """Where only changes are logged, repeat each reading at those times at which it has stood for at least `after`."""
    if not part["longest_rest"].any():
        return part
    own, wanted = microseconds(part["time"]), microseconds(times)
    rows = np.maximum(np.searchsorted(own, wanted, "right") - 1, 0)
    age = wanted - own[rows]
    rests = (age >= np.broadcast_to(after, len(own))[rows]) & (age <= part["longest_rest"].to_numpy()[rows])
    repeats = part.iloc[rows[rests]].assign(time=times[rests])
    repeats["flags"] &= ~np.uint16(JUMPS)  # a signal that stays where it landed did go there
    return pd.concat([part, repeats]).sort_values("time", ignore_index=True)


def _by_date(part: pd.DataFrame, dates: pd.DatetimeIndex, day_starts: pd.Timedelta) -> pd.DataFrame:
    """Replace the timed readings of these dates by one dated result each, unless the part has its own."""
    means = daily_means(_with_spacing(part), dates.difference(days_of(part[part["date_only"]], day_starts)), day_starts)
    kept = part[part["date_only"] | ~days_of(part, day_starts).isin(dates)]
    return pd.concat([kept[_COLUMNS], means[_COLUMNS]]).sort_values("time", ignore_index=True)


def _with_spacing(part: pd.DataFrame) -> pd.DataFrame:
    return part.assign(**vars(spacing_of(microseconds(part["time"]), part["is_sample"].to_numpy())))


def _latest_rows(readings: pd.DataFrame, times: pd.DatetimeIndex) -> np.ndarray:
    own, wanted = microseconds(readings["time"]), microseconds(times)
    rows = np.searchsorted(own, wanted, "right") - 1
    return np.where(rows >= np.searchsorted(own, wanted - SAME_SAMPLE, "right"), rows, -1)
