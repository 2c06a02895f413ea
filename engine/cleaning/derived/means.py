"""Averages one part of a derived tag over days, or over the time between another part's readings."""

import numpy as np
import pandas as pd

from engine.cleaning.flags import has_flag
from engine.cleaning.spacing import ENOUGH_COVERAGE
from engine.cleaning.times import microseconds
from engine.domain.clock import MIDNIGHT, date_of_day, day_after, start_of_day
from engine.domain.measurements.flags import DOUBTFUL, FLAT_LINE, JUMPS, Flag

NUMBERS = ("value", "at_least", "at_most")


def daily_means(part: pd.DataFrame, days: pd.DatetimeIndex, day_starts: pd.Timedelta) -> pd.DataFrame:
    """Give a dated result for each of these days that the part has one for.

    It is the mean of the day's dated results, or else of its online signal, or else of its samples. An online signal
    gives none until it has reached the end of the day.
    """
    dated, is_sample = part["date_only"], part["is_sample"]
    found = [part.iloc[:0]]
    for kind in (part[dated], part[~is_sample], part[is_sample & ~dated]):
        if len(kind) and len(days):
            starts, ends = map(microseconds, day_bounds(days, MIDNIGHT if kind["date_only"].iloc[0] else day_starts))
            means = means_between(kind, starts, ends).assign(time=days, date_only=True, is_sample=True)
            is_over = kind["is_sample"].iloc[-1] | (ends <= kind["stands_from"].iloc[-1] + kind["stands_for"].iloc[-1])
            found.append(means[is_over & means["value"].notna()])
    return pd.concat(found).drop_duplicates("time").sort_values("time", ignore_index=True)


def days_of(readings: pd.DataFrame, day_starts: pd.Timedelta) -> pd.DatetimeIndex:
    """Date each reading by the day that holds it. A result with only a date keeps that date."""
    times = pd.DatetimeIndex(readings["time"])
    dates = start_of_day(times)
    return dates.where(readings["date_only"].to_numpy(bool), date_of_day(times, day_starts)) if day_starts else dates


def day_bounds(dates: pd.DatetimeIndex, day_starts: pd.Timedelta) -> tuple[pd.DatetimeIndex, pd.DatetimeIndex]:
    """Return when the days that start on these dates begin, and when they end."""
    return start_of_day(dates, day_starts), day_after(dates, day_starts)


def means_between(readings: pd.DataFrame, starts: np.ndarray, ends: np.ndarray) -> pd.DataFrame:
    """Average readings over spans given in microseconds: samples equally, and an online signal by time.

    A mean is of the sound readings, and is flagged if they cover too little. With none, it is of the doubtful ones and
    carries their flags. A flat line above that mean counts too, as when a storm holds a meter at the top of its range.
    It is NaN where there are no readings at all.
    """
    is_sample = readings["is_sample"].iloc[0]
    begins = microseconds(readings["time"]) if is_sample else readings["stands_from"].to_numpy()
    lengths = np.ones(len(begins), np.int64) if is_sample else readings["stands_for"].to_numpy()
    first, stop = np.searchsorted(begins + lengths, starts, "right"), np.searchsorted(begins, ends)
    counts = np.maximum(stop - first, 0)
    span = np.repeat(np.arange(len(starts)), counts)
    rows = np.arange(len(span)) + np.repeat(first - (np.cumsum(counts) - counts), counts)
    overlap = np.minimum((begins + lengths)[rows], ends[span]) - np.maximum(begins[rows], starts[span])

    def total(terms: np.ndarray) -> np.ndarray:
        return np.bincount(span, terms, len(starts))

    doubt = readings["flags"].to_numpy()[rows] & np.uint16(DOUBTFUL & ~JUMPS)
    sound = total(overlap * (doubt == 0))
    values, is_wanting = readings["value"].to_numpy()[rows], (sound == 0)[span]
    is_high = values * sound[span] > total(overlap * (doubt == 0) * values)[span]
    used = (doubt == 0) | is_wanting | (is_high & ~has_flag(doubt, ~FLAT_LINE))
    weight = overlap * used
    is_partial = (sound > 0) & (sound < ENOUGH_COVERAGE * (counts if is_sample else ends - starts))
    flags, quality = is_partial * np.uint16(Flag.PARTIAL), np.zeros(len(starts), np.int8)
    np.bitwise_or.at(flags, span, doubt * is_wanting)
    np.maximum.at(quality, span, readings["quality"].to_numpy()[rows] * used)
    with np.errstate(invalid="ignore"):
        means = {name: total(weight * readings[name].to_numpy()[rows]) / total(weight) for name in NUMBERS}
    open_ended = total(used & readings["open_ended"].to_numpy()[rows]) > 0
    return pd.DataFrame({**means, "open_ended": open_ended, "flags": flags, "quality": quality})
